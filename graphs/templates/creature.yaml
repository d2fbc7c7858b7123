plush: 1
template:
  name: creature
  version: 1
  doc: Fills a surface with flesh that moves by its own stretching, with no skeleton, and carries the surface on it.
inputs:
  in: {type: geometry, doc: 'The creature at rest: closed meshes, or tets. Each part is a body.'}
  extras: {type: geometry, optional: true, doc: 'What rides along and adds no flesh: eyes, spines, hair.'}
  collider: {type: mesh, optional: true, doc: Solids or sheets that it meets.}
params:
  points: {type: int, default: 1500, min: 10, doc: About how many regions each body has.}
  layers: {type: list, default: [], doc: 'Hints of layer, from 0 inside to 1 outside. With none it goes by depth.'}
  flow: {type: list, default: [], doc: Hints of the first direction. With none it is the longest axis.}
  amplitudes: {type: list, default: [], doc: Hints of signed amplitude. With none it is 1.}
  waves_from: {type: list, default: [], doc: Hints of where the motion starts. With none all moves at once.}
  wave_speed: {default: 1.0, min: 0.000001, unit: m/s, doc: How fast it travels from there.}
  along: {type: ramp, default: 1, doc: Length along the flow over a cycle.}
  across: {type: ramp, default: 1, doc: Length across the flow.}
  through: {type: ramp, default: 1, doc: Length through the layers.}
  period: {default: 1.0, min: 0.001, unit: s, doc: Of a cycle.}
  amplitude: {default: 1.0, doc: Scales the whole motion. At 0 the body is passive.}
  keep_volume: {default: true, doc: Directions with no chart give way to keep the volume.}
  stiffness: {default: 1.0, min: 0, doc: 'Of the flesh: a number or a map.'}
  medium: {type: enum, choices: [land, water, space], default: land, doc: 'Gravity and ground, drag, or neither.'}
  pushes: {type: list, default: [], doc: Keyed shoves.}
  drags: {type: list, default: [], doc: Keyed hands.}
  touches: {type: list, default: [], doc: Keyed touches that send out waves.}
nodes:
  tets: {type: tetrahedralize, in: input.in, points: $points, open: true}
  pre: {type: slot, in: tets, doc: The bare tets. Make groups for hints here.}
  layers: {type: layer_field, in: pre, hints: $layers, open: true}
  frames: {type: frame_field, in: layers, hints: $flow, open: true}
  amplitudes: {type: amplitude_field, in: frames, hints: $amplitudes, open: true}
  phases: {type: phase_field, in: amplitudes, hints: $waves_from, wave_speed: $wave_speed, open: true}
  prepared: {type: slot, in: phases, keeps: [topology], doc: 'Paint pins, stiffness and fields here.'}
  solve:
    type: procdef_solve
    in: prepared
    collider: input.collider
    along: $along
    across: $across
    through: $through
    period: $period
    amplitude: $amplitude
    keep_volume: $keep_volume
    stiffness: $stiffness
    gravity: $({0, medium == "land" and -9.81 or 0, 0})
    ground: $(medium == "land")
    drag: $(medium == "water" and 1 or 0)
    damping: $(medium == "water" and 1 or 4)
    pushes: $pushes
    drags: $drags
    touches: $touches
    open: true
  post: {type: slot, in: solve, rest: prepared, keeps: [topology], doc: Fixes that need no new simulation.}
  riders: {type: merge, in: [input.in, input.extras]}
  skin: {type: embed, in: riders, tets: post, rest: prepared}
outputs: {out: skin, tets: post, fields: prepared, fibers: frames.fibers}
