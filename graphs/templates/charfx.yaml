plush: 1
template:
  name: charfx
  version: 1
  doc: From an animated body to final cloth and fur. A character without either leaves those inputs out.
inputs:
  skin: {type: mesh, doc: The animated skin. On the start frame it is in the bind pose.}
  volume: {type: mesh, optional: true, doc: 'What cloth lies on: the skin with room for fur, or else the skin.'}
  sim: {type: mesh, optional: true, doc: 'The thin garments in the bind pose, with `st` and `pin`.'}
  render: {type: geometry, optional: true, doc: The thick garments in the bind pose.}
  groom: {type: curves, optional: true, doc: The fur in the bind pose.}
  props: {type: geometry, optional: true, doc: The set. Meshes that come near the character become colliders.}
  others: {type: mesh, optional: true, doc: The bodies of other characters. Each gives way by half.}
  wind_field: {type: volume, optional: true, doc: Velocities that add to the wind.}
params:
  gap: {default: 0.0, min: 0, unit: m, doc: Room for cloth wherever the body touches. 0 scales with the body.}
  jiggle: {default: 0.0, min: 0, doc: 'How much the flesh lags and swings: a number, or a map on both skin and volume.'}
  edge: {default: 0.0, min: 0, unit: m, doc: The length of simulated cloth edges. 0 keeps the number of points.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The air's mean velocity.}
  gust: {default: 0.5, min: 0, doc: 'How far the wind strays, as a share of its speed.'}
  keep: {default: 0.1, min: 0, max: 1, doc: The share of the hairs that are simulated as guides.}
  fur_solver:
    type: enum
    choices: [basic, advanced]
    default: basic
    doc: '`basic` keeps short fur under the cloth; `advanced` adds inertia, wind and contact between hairs.'
  block: {type: string, default: '', doc: 'The quality measures that fail the shot, such as `escape flips`.'}
  warn: {type: string, default: '**', doc: A pattern of the quality measures that warn.}
presets:
  breeze: {wind: [2, 0, 0], fur_solver: advanced}
  windy: {wind: [6, 0, 0], gust: 0.6, fur_solver: advanced}
  gale: {wind: [15, 0, 0], gust: 0.7, fur_solver: advanced}
nodes:
  body:
    type: body
    skin: input.skin
    volume: input.volume
    garments: input.sim
    props: input.props
    others: input.others
    gap: $gap
    jiggle: $jiggle
    open: true
  cloth:
    type: cloth
    sim: input.sim
    render: input.render
    collider: body.obstacles
    skin: body.skin
    wind_field: input.wind_field
    edge: $edge
    wind: $wind
    gust: $gust
    open: true
  dressed: {type: dressed, in: cloth.render, solved: cloth.solved}
  cover: {type: merge, in: [dressed, body.props]}
  fur:
    type: fur
    groom: input.groom
    skin: body.skin
    cloth: cover
    wind_field: input.wind_field
    solver: $fur_solver
    keep: $keep
    wind: $wind
    gust: $gust
    open: true
  quality:
    type: quality
    skin: body.skin
    solved: cloth.solved
    render: cloth.render
    fur: fur
    sim: input.sim
    groom: input.groom
    block: $block
    warn: $warn
    open: true
outputs:
  skin: body.skin
  flesh: body.flesh
  collider: body.collider
  solved: cloth.solved
  render: quality.render
  dressed: dressed
  fur: quality.fur
  findings: quality.findings
  props: body.props
