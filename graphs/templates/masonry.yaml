plush: 1
template:
  name: masonry
  version: 1
  doc: A brick wall on the origin, with mortar in its joints and stucco on its front, which faces +Z.
params:
  rows: {type: int, default: 12, min: 1, doc: Courses of bricks.}
  columns: {type: int, default: 6, min: 1, doc: Bricks in the first course.}
  brick: {type: vec3, default: [0.24, 0.053, 0.115], unit: m, doc: The size of a brick.}
  gap: {type: vec2, default: [0.01, 0.01], unit: m, doc: Between bricks and between courses.}
  recess: {default: 0.004, min: 0, unit: m, doc: How far the mortar lies behind the faces of the bricks.}
  stucco: {default: 0.012, min: 0, unit: m, doc: Its thickness over the bricks. 0 for none.}
nodes:
  bricks: {type: brick_wall, rows: $rows, columns: $columns, size: $brick, gap: $gap, name: /wall/bricks, open: true}
  core:
    type: box
    name: /wall/mortar
    size: $(vec(columns * (brick.x + gap.x) - gap.x, rows * (brick.y + gap.y) - gap.y, brick.z - 2 * recess))
  core_placed: {type: transform, in: core, translate: '$(vec(0, (rows * (brick.y + gap.y) - gap.y) / 2, 0))'}
  mortar: {type: subtract, in: core_placed, cutters: bricks}

  coat:
    type: box
    name: /wall/stucco
    size: $(vec(columns * (brick.x + gap.x) - gap.x, rows * (brick.y + gap.y) - gap.y, stucco + recess))
  coat_placed:
    type: transform
    in: coat
    translate: $(vec(0, (rows * (brick.y + gap.y) - gap.y) / 2, (brick.z + stucco - recess) / 2))
  envelope:
    type: box
    doc: The bricks with their joints filled, so that the stucco is one sheet.
    size: $(vec(columns * (brick.x + gap.x), 2 * rows * (brick.y + gap.y), brick.z))
  plaster: {type: subtract, in: coat_placed, cutters: envelope}
  no_plaster: {type: merge}
  stucco_if_any: {type: switch, in: [no_plaster, plaster], index: $(stucco > 0)}
outputs: {bricks: bricks, mortar: mortar, stucco: stucco_if_any}
