# The rabbit runs past a desk and rubs its side along the edge. Nobody says that the desk is a collider: it is found
# among the set because it comes near. The rabbit's collider gives way to it, and the jacket is drawn between the two.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
nodes:
  board: {type: box, size: [0.4, 0.04, 0.8], name: /set/desk/top}
  top: {type: transform, in: board, translate: [0, 0.28, 0]}
  block: {type: box, size: [0.28, 0.26, 0.68], name: /set/desk/base}
  base: {type: transform, in: block, translate: [0, 0.13, 0]}
  whole: {type: merge, in: [top, base]}
  oak: {type: attribute_create, in: whole, name: Cd, value: [0.3, 0.16, 0.07]}
  desk: {type: transform, in: oak, rotate: [0, 4, 0], translate: [-0.344, 0, 0.7]}
  moved: {type: transform, in: oak, translate: [-3, 0, 4]}
  far_desk: {type: rename, in: moved, to: "/far{path}"}
  set: {type: merge, in: [desk, far_desk]}
overrides:
  fx: {set: {props: set}}
  picture:
    set: {in: [fx.skin, fx.render, fx.fur, face, fx.props], file: desk.png, frames: [22], angle: [0, 15], zoom: 1.3}
