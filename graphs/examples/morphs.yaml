# A face with a widget of each kind, a sheet of their positions, and a tension map over its range of motion:
#   plush run graphs/examples/morphs.yaml
plush: 1
frames: 1-5
params:
  size: {default: 200, unit: pixels, doc: Of each picture on the sheets.}
nodes:
  ball: {type: sphere, name: /head, radius: 1, rows: 130, columns: 170}
  head:
    type: wrangle
    in: ball
    code: |
      -- `at` is where a point lies on the unit sphere, which the targets go by. The face looks along +z.
      at = P
      local front = smoothstep(0, 0.4, P.z)
      local function oval(x, y, wide, tall)
        return front * smoothstep(1.15, 0.85, length(vec((abs(at.x) - x) / wide, (at.y - y) / tall)))
      end
      local nose = 0.26 * front * exp(-50 * at.x ^ 2 - 36 * (at.y + 0.1) ^ 2)
      local ear = 0.2 * exp(-30 * at.y ^ 2 - 70 * at.z ^ 2)
      local eye, brow, lip = oval(0.33, 0.17, 0.15, 0.11), oval(0.34, 0.39, 0.2, 0.035), oval(0, -0.45, 0.33, 0.075)
      P = vec(0.085 * at.x * (1 + ear), 0.1 * at.y + 0.2, 0.085 * (at.z + nose + 0.02 * (eye + brow + lip)))
      Cd = mix(vec(0.8, 0.5, 0.36), vec(0.9), eye)
      local pupil, hair = oval(0.32, 0.17, 0.06, 0.07), smoothstep(0.6, 0.64, at.y - 0.6 * min(at.z - 0.4, 0))
      Cd = mix(Cd, vec(0.07, 0.03, 0.015), max(brow, pupil, hair))
      Cd = mix(mix(Cd, vec(0.6, 0.13, 0.12), lip), vec(0.06, 0, 0), oval(0, -0.45, 0.28, 0.022))
      left_half = smoothstep(-0.15, 0.15, at.x)
      lips, brows = oval(0, -0.45, 0.4, 0.16) > 0.5, oval(0.34, 0.39, 0.25, 0.12) > 0.5
      eyes, cheeks, snout = oval(0.33, 0.17, 0.17, 0.1) > 0.5, oval(0.6, -0.15, 0.2, 0.2) > 0.5, nose > 0.06

  # Each target is the head, with the points round one place on each side pushed outwards, up and forwards.
  smile: &pushed
    type: wrangle
    in: head
    with: {spot: [0.33, -0.45], reach: [0.2, 0.24], push: [0.008, 0.016, 0]}
    code: |
      local function near(x)
        return exp(-((at.x - x) / reach.x) ^ 2 - ((at.y - spot.y) / reach.y) ^ 2) * smoothstep(0, 0.3, at.z)
      end
      P = P + (push * near(spot.x) + vec(-push.x, push.y, push.z) * near(-spot.x)) * (spot.x == 0 and 0.5 or 1)
  frown: {<<: *pushed, with: {spot: [0.33, -0.45], reach: [0.2, 0.24], push: [0, -0.012, 0]}}
  raise: {<<: *pushed, with: {spot: [0.34, 0.42], reach: [0.3, 0.18], push: [0, 0.012, -0.004]}}
  scowl: {<<: *pushed, with: {spot: [0.17, 0.38], reach: [0.2, 0.2], push: [-0.002, -0.011, 0.006]}}
  puff: {<<: *pushed, with: {spot: [0.7, -0.3], reach: [0.3, 0.3], push: [0.012, 0, 0.012]}}
  hollow: {<<: *pushed, with: {spot: [0.7, -0.3], reach: [0.3, 0.3], push: [-0.012, 0, -0.01]}}
  long: {<<: *pushed, with: {spot: [0, -0.1], reach: [0.13, 0.14], push: [0, -0.003, 0.04]}}
  snub: {<<: *pushed, with: {spot: [0, -0.1], reach: [0.2, 0.2], push: [0, 0.012, -0.004]}}
  broad: {<<: *pushed, with: {spot: [0.12, -0.15], reach: [0.12, 0.14], push: [0.008, 0, 0.014]}}
  open:
    type: wrangle
    in: head
    with: {drop: 0.024, jut: -0.004}
    code: &jaw |
      local edge = 0.025 + 1.5 * max(abs(at.x) - 0.15, 0) ^ 2
      P = P + vec(0, -drop, jut) * smoothstep(edge, -edge, at.y + 0.45) * exp(-2 * at.x ^ 2)
        * smoothstep(-0.3, 0.3, at.z)
  ajar: {type: wrangle, in: head, code: *jaw, with: {drop: 0.012, jut: 0.005}}
  tall: {type: transform, in: head, scale: [0.94, 1.15, 1], translate: [0, -0.03, 0]}
  wide: {type: transform, in: head, scale: [1.2, 1, 1]}

  face:
    type: morph
    in: head
    targets:
      {smile: smile, frown: frown, raise: raise, scowl: scowl, puff: puff, hollow: hollow, long: long, snub: snub,
       broad: broad, open: open, ajar: ajar, tall: tall, wide: wide}
    inbetweens:
      ajar: {of: open, at: 0.5}
    splits:
      smile: {mask: left_half, into: [smile_left, smile_right]}
      frown: {mask: left_half, into: [frown_left, frown_right]}
      raise: {mask: left_half, into: [raise_left, raise_right]}
    widgets: &widgets
      build: {kind: none, targets: [tall, wide]}
      jaw: {kind: linear, targets: open}
      cheeks: {kind: bilinear, targets: [hollow, puff], on: cheeks}
      nose: {kind: triangular, targets: [snub, broad, long], on: snout}
      brows: {kind: parametric_axis, targets: [raise_right, raise_left, scowl, raise], on: [brows, eyes]}
      mouth: {kind: parametric_corners, targets: [frown_right, frown_left, smile_right, smile_left], on: lips}

  # Each of these moves one handle over the frames, and makes a row of the sheet.
  jaw: {type: morph, in: face.morphs, widgets: *widgets, handles: {jaw: {keys: {1: 0, 5: 1}, interp: linear}}}
  cheeks: {type: morph, in: face.morphs, widgets: *widgets, handles: {cheeks: {keys: {1: -1, 5: 1}, interp: linear}}}
  nose:
    type: morph
    in: face.morphs
    widgets: *widgets
    handles: {nose: {keys: {1: [0, 0], 2: [0, 1], 3: [-0.866, -0.5], 5: [0.866, -0.5]}, interp: linear}}
  brows:
    type: morph
    in: face.morphs
    widgets: *widgets
    handles: {brows: {keys: {1: [-1, 0], 2: [1, 0], 3: [0, -1], 4: [0, 1], 5: [1, -1]}}}
  mouth:
    type: morph
    in: face.morphs
    widgets: *widgets
    handles: {mouth: {keys: {1: [-1, -1], 2: [0, -1], 3: [-1, 1], 4: [0, 1], 5: [1, 1]}}}
  sheet:
    type: contact_sheet
    in: {linear: jaw, bilinear: cheeks, triangular: nose, axis: brows, corners: mouth}
    file: morphs.png
    title: One widget a row
    count: 5
    width: $size
    height: $size
    angle: [18, 3]
    ground: false
    samples: 6

  range:
    type: morph
    in: face.morphs
    weights:
      smile: {keys: {1: 0, 2: 1, 3: 0, 5: 1}, interp: step}
      raise: {keys: {1: 0, 2: 1, 3: 0}, interp: step}
      scowl: {keys: {1: 0, 3: 1, 4: 0}, interp: step}
      puff: {keys: {1: 0, 3: 1, 4: 0}, interp: step}
      open: {keys: {1: 0, 4: 1}, interp: step}
  strain: {type: tension, in: range, rest: head, full: 0.5}
  strain_sheet:
    type: contact_sheet
    in: {face: range, tension: strain}
    file: morphs_tension.png
    title: Red is stretched, and blue compressed
    count: 5
    width: $size
    height: $size
    angle: [18, 3]
    ground: false
    samples: 6
