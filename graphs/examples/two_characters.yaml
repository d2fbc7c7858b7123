# A rabbit and its mirror image close in until their arms rub. Each is given the other's body, and gives way by half.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
params:
  hairs: 60000
  beside:
    type: vec3
    default: {keys: {1: [0.7, 0, 0.15], 14: [0.38, 0, 0.15]}, interp: smooth}
    doc: The twin's place.
nodes:
  twin_skin: {type: transform, in: skin, scale: [-1, 1, 1], translate: $beside}
  twin_volume: {type: transform, in: volume, scale: [-1, 1, 1], translate: $beside}
  twin_face: {type: transform, in: face, scale: [-1, 1, 1], translate: $beside}
  twin_sim: {type: transform, in: jacket.sim, scale: [-1, 1, 1], translate: [0.7, 0, 0.15]}
  twin_render: {type: transform, in: jacket.render, scale: [-1, 1, 1], translate: [0.7, 0, 0.15]}
  twin_coat: {type: transform, in: coat, scale: [-1, 1, 1], translate: [0.7, 0, 0.15]}
  twin:
    type: charfx
    skin: twin_skin
    volume: twin_volume
    sim: twin_sim
    render: twin_render
    groom: twin_coat
    others: volume
overrides:
  fx: {set: {others: twin_volume}}
  picture:
    set:
      in: [fx.skin, fx.render, fx.fur, face, twin.skin, twin.render, twin.fur, twin_face]
      file: two_characters.png
      frames: [22]
      angle: [-35, 12]
