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
params:
  keep: {type: float, default: 0.1, min: 0, max: 1, doc: The share of the hairs that become guides.}
nodes:
  pre: {type: slot, in: input.groom, skin: rest}
  rest: {type: fallback, in: [input.rest, input.skin]}
  cull: {type: guide_cull, in: pre, keep: $keep, at_least: 200, open: true}
  guides: {type: slot, in: cull, groom: pre, skin: rest}
  bind: {type: bind, in: guides, skin: input.skin, rest: rest, open: true}
  goal: {type: slot, in: bind, skin: input.skin, cloth: input.cloth, keeps: [topology]}
  solve: {type: fur_solve, in: goal, skin: input.skin, cloth: input.cloth, open: true}
  solved: {type: slot, in: solve, skin: input.skin, cloth: input.cloth, keeps: [topology]}
  interpolate:
    type: interpolate
    in: pre
    guides: solved
    rest_guides: guides
    skin: input.skin
    rest: rest
    cloth: input.cloth
    tuck: always
    open: true
  post: {type: slot, in: interpolate, skin: input.skin, cloth: input.cloth, keeps: [topology]}
outputs: {out: post, guides: solved}
