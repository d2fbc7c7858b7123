# The rabbit runs past a desk and drags an arm along it. Nobody says that the desk is a collider: it is found among
# the set because it comes near. The rabbit's collider gives way to it, and the sleeve is drawn between the two.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
nodes:
  block: {type: box, size: [0.4, 0.36, 0.9], name: /set/desk}
  desk: {type: transform, in: block, translate: [-0.36, 0.18, 0.95]}
  moved: {type: transform, in: block, translate: [-3, 0.18, 4]}
  far_desk: {type: rename, in: moved, to: far_desk}
  set: {type: merge, in: [desk, far_desk]}
overrides:
  fx: {set: {props: set}}
  picture: {set: {in: [fx.skin, fx.render, fx.fur, face, fx.props], file: desk.png, angle: [-20, 15]}}
