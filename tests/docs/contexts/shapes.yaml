# Small things for the general nodes to work on.
plush: 1
frames: 1-3
nodes:
  sheet: {type: grid}
  banner: {type: attribute_create, in: sheet, name: pin, value: 1.0}
  ball: {type: sphere}
  roots: {type: scatter, in: ball, count: 50}
  fur: {type: groom, in: ball, count: 50}
  jacket: {type: grid, name: /char/jacket/sim}
  scarf: {type: transform, in: sheet, translate: [0, 0.1, 0]}
  named_scarf: {type: rename, in: scarf, to: /char/scarf}
  garments: {type: merge, in: [jacket, named_scarf]}
  drape: {type: cloth_solve, in: garments}
