# Worms that fall on one another and writhe, each to its own beat:
#   plush run graphs/examples/worm_heap.yaml
plush: 1
frames: 1-60
params:
  worms: {type: int, default: 8, min: 1}
nodes:
  shape: {type: worm_shape}
  worm:
    type: creature
    in: shape
    points: 500
    waves_from: {at: [0.3, 0.03, 0]}
    wave_speed: 0.4
    # Its flanks pull against each other, so it bends.
    amplitudes:
      - {group: left, value: 1}
      - {group: right, value: -1}

  # One worm's skin and flesh, copied into a crossed stack.
  both: {type: merge, in: [shape, worm.fields]}
  places:
    type: wrangle
    with: {worms: $worms}
    code: for i = 1, worms do add_point(vec(0), {id = i}) end
  stack:
    type: foreach
    in: places
    by: id
    nodes:
      moved:
        type: transform
        in: both
        rotate: $({0, 67 * iteration, 0})
        translate: $({0.07 * math.sin(2.4 * iteration), 0.07 * iteration, 0.07 * math.cos(2.4 * iteration)})
      late:
        type: wrangle
        in: moved
        with: {lag: $(0.37 * iteration)}
        code: phase = phase + lag
      named: {type: rename, in: late, to: "/copy_$(iteration){path}"}
    output: named
  flesh: {type: split, in: stack, parts: "**/*_tets"}

  solve:
    type: procdef_solve
    in: flesh
    along: {keys: {0: 0.8, 0.5: 1.2, 1: 0.8}, interp: smooth}
    period: 1.5
    keep_volume: true
    stiffness: 3
    damping: 8
    friction: 0.7
    clearance: 0.2
  skins: {type: embed, in: flesh.other, tets: solve}
  save: {type: write, in: skins, file: worm_heap.usdc}
  sheet:
    type: contact_sheet
    in: skins
    file: worm_heap.png
    count: 6
    angle: [15, 35]
    target: [0, 0.08, 0]
    zoom: 1.3
    gloss: 0.7
overrides:
  worm/frames: {set: {in_layers: false}}
  worm/pre:
    nodes:
      flanks:
        type: wrangle
        in: input.in
        code: "local z = P.z - 0.025 * sin(7 * (P.x + 0.3) / 0.6); left = z > 0.018; right = z < -0.018"
    output: flanks
