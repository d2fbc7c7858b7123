# Two rabbits close in until they run shoulder to shoulder. Each is given the other's body, and gives way by half.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
params:
  hairs: 60000
  beside: {type: vec3, default: {keys: {1: [0.7, 0, 0], 18: [0.27, 0, 0]}, interp: smooth}, doc: The twin's place.}
nodes:
  twin_skin: {type: transform, in: skin, translate: $beside}
  twin_volume: {type: transform, in: volume, translate: $beside}
  twin_face: {type: transform, in: face, translate: $beside}
  twin_sim: {type: align, in: jacket.sim, from: skin, to: twin_skin}
  twin_render: {type: align, in: jacket.render, from: skin, to: twin_skin}
  twin_coat: {type: align, in: coat, from: skin, to: twin_skin}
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
      angle: [-15, 8]
