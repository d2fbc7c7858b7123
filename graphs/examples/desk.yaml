# The rabbit runs past a desk and drags an arm along it. Nobody says that the desk is a collider: it is found among
# the set because it comes near. The rabbit's collider gives way to it, and the sleeve is drawn between the two.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
nodes:
  block: {type: box, size: [0.4, 0.4, 0.9], name: /set/desk}
  oak: {type: attribute_create, in: block, name: Cd, value: [0.3, 0.16, 0.07]}
  desk: {type: transform, in: oak, translate: [-0.445, 0.2, 0.95]}
  moved: {type: transform, in: oak, translate: [-3, 0.2, 4]}
  far_desk: {type: rename, in: moved, to: far_desk}
  set: {type: merge, in: [desk, far_desk]}
overrides:
  fx: {set: {props: set}}
  picture: {set: {in: [fx.skin, fx.render, fx.fur, face, fx.props], file: desk.png, angle: [-10, 15], zoom: 1.5}}
