plush: 1
template:
  name: fur
  version: 1
  doc: Thins a groom to guides, solves them on the skin and under the cloth, and moves the full groom with them.
inputs:
  groom: {type: curves, optional: true, doc: The full groom at rest. It may have several parts.}
  skin: {type: mesh, doc: The animated skin.}
  cloth: {type: mesh, optional: true, doc: "Final garments and props, which the hair does not cross."}
  rest: {type: mesh, optional: true, doc: "The skin that the groom was made on, if not that of the start frame."}
  wind_field: {type: volume, optional: true, doc: Velocity volumes for the advanced solver.}
params:
  solver:
    type: enum
    choices: [basic, advanced]
    default: basic
    doc: "`basic` keeps short fur under the cloth; `advanced` adds inertia, wind and contact between hairs."
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The mean wind. Only the advanced solver feels it.}
  gust: {type: float, default: 0.5, min: 0, max: 10, doc: "How far the wind strays, as a share of its speed."}
  velocities: {type: bool, default: false, doc: Gives the groom velocities for motion blur.}
  keep: {type: float, default: 0.1, min: 0, max: 1, doc: The share of the hairs that become guides.}
presets:
  breeze: {solver: advanced, wind: [2, 0, 0]}
  windy: {solver: advanced, wind: [6, 0, 0], gust: 0.6}
  gale: {solver: advanced, wind: [15, 0, 0], gust: 0.7}
nodes:
  pre: {type: slot, in: input.groom, skin: rest}
  rest: {type: fallback, in: [input.rest, input.skin]}
  cull: {type: guide_cull, in: pre, keep: $keep, min_count: 200, open: true}
  guides: {type: slot, in: cull, groom: pre, skin: rest}
  bind: {type: bind, in: guides, skin: input.skin, rest: rest, open: true}
  goal: {type: slot, in: bind, skin: input.skin, cloth: input.cloth, keeps: [topology]}
  solve: {type: fur_solve, in: goal, skin: input.skin, cloth: input.cloth, open: true}
  hair:
    type: hair_solve
    in: guides
    skin: input.skin
    rest: rest
    cloth: input.cloth
    wind_field: input.wind_field
    wind: $wind
    gust: $gust
    open: true
  chosen: {type: switch, in: [solve, hair], index: $(solver == "advanced")}
  solved: {type: slot, in: chosen, skin: input.skin, cloth: input.cloth, keeps: [topology]}
  interpolate:
    type: interpolate
    in: pre
    guides: solved
    guides_rest: guides
    skin: input.skin
    rest: rest
    cloth: input.cloth
    tuck: always
    farm: {chunk: 10}
    open: true
  post: {type: slot, in: interpolate, skin: input.skin, cloth: input.cloth, keeps: [topology]}
  velocity: {type: velocity, in: post, bypass: $(not velocities), open: true}
outputs: {out: velocity, guides: solved}
