# A few glued bricks, with forces on them, and a blade.
plush: 1
frames: 1-3
nodes:
  bricks: {type: brick_wall, rows: 3, columns: 2}
  glue: {type: connect_pieces, in: bricks}
  constraints: {type: merge, in: [glue]}
  pieces: {type: attribute_create, in: bricks, name: force, value: [0, 0, 5000]}
  blade: {type: box, size: [0.05, 0.02, 0.6]}
  swing: {type: transform, in: blade, translate: {keys: {1: [0.4, 0.1, 0], 3: [0, 0.1, 0]}}}
  push: {type: force_points, in: swing}
