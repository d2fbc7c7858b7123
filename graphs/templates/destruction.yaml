plush: 1
template:
  name: destruction
  version: 1
  doc: Breaks solids where a blade will pass, glues the pieces, simulates the blow and sheds debris.
inputs:
  in: {type: mesh, doc: 'Solids such as bricks, one part each. Those far from the blow stay whole.'}
  coat: {type: mesh, optional: true, doc: 'What cracks all over, such as mortar and stucco.'}
  blade: {type: mesh, optional: true, doc: 'What strikes, animated. It acts as forces: it cuts, and never collides.'}
  collider: {type: mesh, optional: true, doc: Surfaces that pieces and debris bounce off.}
params:
  pieces: {type: int, default: 500, min: 0, doc: How many points break `in`. Chips add half as many again.}
  coat_pieces: {type: int, default: 400, min: 0, doc: How many break `coat`.}
  reach: {default: 0.18, min: 0.000001, unit: m, doc: How far from the blade its blow is felt.}
  force: {default: 150.0, unit: N, doc: The blade's push. It moves every piece as if that weighed a kilogram.}
  direction: {type: vec3, default: [0, 0, 0], doc: 'Adds to the push, which otherwise follows the blade.'}
  strength: {default: 6000.0, min: 0, unit: N, doc: The impact that parts two pieces of one solid.}
  outer_strength: {default: 1500.0, min: 0, unit: N, doc: The impact that parts all other pieces.}
  break_threshold: {default: 0.01, min: 0, doc: The share of its strength at which the blade's push breaks a joint.}
  footing: {default: 0.01, min: 0, unit: m, doc: Pieces this near to the ground never move. 0 for none.}
  debris: {default: 4.0, min: 0, unit: 1/s, doc: Particles shed by each point where pieces have just parted.}
  seed: {type: int, default: 0, doc: Picks another way to break.}
nodes:
  blade_rest: {type: timeshift, in: input.blade, frame: $(first)}
  edge: {type: scatter, in: input.blade, rest: blade_rest, count: 600, seed: $seed, open: true}
  moving_edge: {type: velocity, in: edge, method: backward}
  push:
    type: force_points
    in: moving_edge
    strength: $force
    ramp: {keys: {0: 1, 1: 0.6}}
    outward: 0.2
    onward: 0.8
    direction: $direction
    turbulence: 1.2
    seed: $seed
    open: true
  forces: {type: slot, in: push, blade: input.blade, doc: The points whose `force` the pieces feel.}
  path: {type: trail, in: edge, from: $(first), to: $(last), open: true}

  seeds:
    type: fracture_points
    in: input.in
    impact: path
    count: $pieces
    radius: $reach
    far_density: 0.002
    clusters: $(pieces // 12)
    jitter: $(reach / 12)
    seed: $seed
    open: true
  coat_seeds:
    type: fracture_points
    in: input.coat
    impact: path
    count: $coat_pieces
    radius: $(1.5 * reach)
    far_density: 0.2
    seed: $seed
    open: true
  fracture: {type: voronoi_fracture, in: input.in, points: seeds, own_points: true, open: true}
  coat_fracture: {type: voronoi_fracture, in: input.coat, points: coat_seeds, open: true}
  crumbs:
    type: attribute_remove
    doc: Pieces of the coat hold to each other no better than to anything else.
    in: coat_fracture
    attributes: source
    allow_empty: true
  all: {type: merge, in: [fracture, crumbs]}
  broken_up: {type: slot, in: all, doc: 'The pieces, before they are glued: remove some, or break them further.'}

  glue:
    type: connect_pieces
    in: broken_up
    strength: $strength
    outer_strength: $outer_strength
    cluster_size: $(reach / 3)
    cluster_strength: 2
    seed: $seed
    open: true
  glued: {type: slot, in: glue, pieces: broken_up, doc: 'The constraints: paint their `strength`, or remove some.'}

  solve:
    type: rigid_solve
    in: broken_up
    constraints: glued
    collider: input.collider
    forces: forces
    force_radius: $reach
    ignore_mass: true
    break_by_force: false
    footing: $footing
    drag_rate: 0.3
    max_speed: 12
    each_step:
      nodes:
        rule:
          type: wrangle
          in: input.in
          inputs: {pieces: input.pieces}
          over: curve
          arrays: true
          with: {threshold: $break_threshold}
          code: |
            local push = max(length(pieces:point("force", piece_a)), length(pieces:point("force", piece_b)))
            broken = less(threshold * strength, push)
      output: rule
    open: true
  post:
    type: slot
    in: solve
    constraints: solve.constraints
    doc: 'A point for each piece: fixes that need no new simulation.'
  dressed: {type: slot, in: broken_up, doc: 'The pieces at rest, for colour and detail that the simulation never sees.'}
  move: {type: transform_pieces, in: dressed, points: post, keep_others: false, open: true}

  source: {type: debris_source, in: dressed, points: post, spacing: $(reach / 6), seed: $seed, open: true}
  obstacles: {type: merge, in: [move, input.collider]}
  dust: {type: particle_solve, in: source, collider: obstacles, rate: $debris, name: /debris, seed: $seed, open: true}
outputs: {out: move, debris: dust, points: post, constraints: solve.constraints, rest: dressed}
