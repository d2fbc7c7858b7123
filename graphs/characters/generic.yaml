# Cloth and fur for any character that is laid out as docs/charfx.md describes:
#   plush run graphs/characters/generic.yaml --set shot=walk.usdc
plush: 1
frames: {of: skin}
preroll: {of: skin}
params:
  shot: {type: path, doc: The animation as it was published.}
  root: {default: /char, doc: The character's prim.}
  skin: {default: $root/body/skin, doc: A pattern for its animated skin.}
  volume: {default: $root/body/volume, doc: A pattern for its skin with room for fur.}
  sim: {default: $root/cloth/*/sim, doc: A pattern for its thin garments.}
  render: {default: $root/cloth/*/render, doc: A pattern for its thick garments.}
  fur: {default: $root/fur, doc: A pattern for its groom.}
  props: {default: '**', doc: 'A pattern for the prims, outside the character, that it may touch.'}
  others: {default: '**/body/volume', doc: A pattern for the bodies of other characters.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The air's mean velocity.}
  previews: {default: false, doc: Also render a contact sheet.}
  block: {type: string, default: '', doc: A pattern of the quality measures that fail the shot.}
nodes:
  skin: {type: read, file: $shot, prims: $skin}
  volume: {type: read, file: $shot, prims: $volume, allow_empty: true}
  props:
    type: read
    file: $shot
    prims: $props ^$root ^**/body/skin ^**/body/volume ^**/cloth/*/sim ^**/cloth/*/render ^**/fur
    purposes: default render
    visible_only: true
    allow_empty: true
  others: {type: read, file: $shot, prims: $others ^$root, allow_empty: true}

  skin_rest: {type: read, file: $shot, prims: $skin, time: rest}
  volume_rest: {type: read, file: $shot, prims: $volume, time: rest, allow_empty: true}
  sim: {type: read, file: $shot, prims: $sim, time: rest, allow_empty: true}
  render: {type: read, file: $shot, prims: $render, time: rest, allow_empty: true}
  groom: {type: read, file: $shot, prims: $fur, time: rest, allow_empty: true}

  # A shot that does not begin in the bind pose is led in from it.
  skin_led: {type: preroll, in: skin, rest: skin_rest}
  volume_led: {type: preroll, in: volume, rest: volume_rest, body: skin, body_rest: skin_rest}
  sim_placed: {type: align, in: sim, from: skin_rest, to: skin_led}
  render_placed: {type: align, in: render, from: skin_rest, to: skin_led}
  groom_placed: {type: align, in: groom, from: skin_rest, to: skin_led}

  fx:
    type: charfx
    skin: skin_led
    volume: volume_led
    sim: sim_placed
    render: render_placed
    groom: groom_placed
    props: props
    others: others
    wind: $wind
    block: $block

  collider: {type: rename, in: fx.collider, to: $root/body/collider}
  solved: {type: rename, in: fx.solved, to: solved}
  working: {type: merge, in: [solved, collider]}
  # Renderers pass over guides.
  unrendered: {type: attribute_create, in: working, name: purpose, value: guide, over: part}
  result: {type: merge, in: [fx.render, fx.fur, fx.flesh, unrendered]}
  save: {type: write, in: result, file: result.usda, over: $shot}
  # The walls of a room would hide the character.
  furniture: {type: delete, in: fx.props, group: hollow, allow_empty: true}
  sheet:
    type: contact_sheet
    in: [fx.skin, fx.dressed, fx.fur, furniture]
    focus: $skin
    file: sheet.png
    bypass: $(not previews)
  report:
    type: quality_report
    findings: fx.findings
    in: [fx.skin, fx.solved]
    file: quality.html
    thumbnails: $(previews and 6 or 0)
