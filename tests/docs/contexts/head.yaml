# A head and its sculpts.
plush: 1
frames: 1-3
nodes:
  ball: {type: sphere}
  head: {type: wrangle, in: ball, code: "left_half, lips = P.x > 0, P.y < 0"}
  smile_sculpt: {type: transform, in: head, scale: [1.2, 1, 1]}
  frown_sculpt: {type: transform, in: head, scale: [0.8, 1, 1]}
  open_sculpt: {type: transform, in: head, scale: [1, 1.2, 1]}
  ajar_sculpt: {type: transform, in: head, scale: [1, 1.1, 1.1]}
