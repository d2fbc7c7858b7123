plush: 1
template:
  name: rabbit_body
  version: 1
  doc: A rabbit in its bind pose, a metre tall and facing +Z, with maps for its fur and weights for its gait.

params:
  color: {type: vec3, default: [0.56, 0.31, 0.14], doc: Of the coat.}
  cream: {type: vec3, default: [0.9, 0.83, 0.7], doc: "Of the muzzle, belly, paws and tail."}
  pink: {type: vec3, default: [0.85, 0.33, 0.3], doc: Of the nose and the insides of the ears.}
  voxel: {type: float, default: 0.006, min: 0.002, max: 0.02, unit: m, doc: The size of the faces of its body.}

nodes:
  # The body: strings of balls, melted together.
  balls:
    type: wrangle
    name: /rabbit/skin/body
    with:
      limbs: # Each ball is [x, y, z, radius]. What lies off centre is mirrored.
        trunk: [[0, 0.272, 0.008, 0.124], [0, 0.42, 0, 0.082], [0, 0.54, 0, 0.054]]
        skull: [[0, 0.665, -0.005, 0.108], [0, 0.645, 0.015, 0.108], [0, 0.618, 0.1, 0.046]]
        cheek: [[0.058, 0.602, 0.034, 0.07], [0.082, 0.6, 0.012, 0.054]]
        muzzle: [[0.022, 0.598, 0.122, 0.03], [0.036, 0.602, 0.108, 0.03]]
        chin: [[0, 0.57, 0.045, 0.05], [0, 0.553, 0.094, 0.028]]
        arm: [[0.06, 0.435, 0, 0.033], [0.24, 0.387, 0, 0.026], [0.277, 0.377, 0, 0.033]]
        thumb: [[0.263, 0.383, 0.024, 0.012], [0.273, 0.383, 0.042, 0.012]]
        leg: [[0.065, 0.205, 0, 0.072], [0.085, 0.13, 0.015, 0.046], [0.09, 0.05, -0.01, 0.028]]
        foot: [[0.09, 0.03, -0.015, 0.028], [0.095, 0.038, 0.115, 0.038]]
        inner_toe: [[0.072, 0.026, 0.12, 0.021], [0.06, 0.024, 0.155, 0.021]]
        middle_toe: [[0.097, 0.028, 0.14, 0.02], [0.098, 0.026, 0.175, 0.022]]
        outer_toe: [[0.12, 0.026, 0.12, 0.021], [0.134, 0.024, 0.152, 0.021]]
        tail: [[0, 0.225, -0.12, 0.025], [0, 0.25, -0.2, 0.036]]
    code: |
      for _, limb in pairs(limbs) do
        for side = 1, limb[1][1] == 0 and 1 or -1, -2 do
          local points = {}
          for i, ball in ipairs(limb) do
            points[i] = add_point({side * ball[1], ball[2], ball[3]}, {radius = ball[4]})
          end
          add_curve(points)
        end
      end
  field: {type: volume_from_points, in: balls, radius: {attribute: radius}, melt: 0.016, voxel: $voxel}
  surface: {type: volume_to_mesh, in: field}
  smoothed: {type: smooth, in: surface, iterations: 6, keep_volume: true}

  # Its markings, and the maps that the groom reads: `fur` (length), `density` and `flow`.
  painted:
    type: wrangle
    in: smoothed
    arrays: true
    with: {color: $color, cream: $cream, pink: $pink}
    code: |
      local here = vec(abs(P.x), P.y, P.z)
      -- An airbrush: 1 around a place and its mirror image, fading to 0 at `size`.
      local function dab(place, size) return smoothstep(1, 0.65, length((here - place) / size)) end

      local face = dab({0, 0.63, 0.11}, {0.14, 0.15, 0.12})
      local eye = dab({0.058, 0.662, 0.098}, {0.046, 0.055, 0.055})
      local brow = dab({0.064, 0.726, 0.07}, {0.02, 0.008, 0.04})
      local muzzle = dab({0, 0.585, 0.14}, {0.085, 0.06, 0.07})
      local jaw = dab({0, 0.565, 0.11}, {0.16, 0.075, 0.14})
      local cheek, blush = dab({0.14, 0.595, 0}, 0.065), dab({0.098, 0.612, 0.08}, 0.036)
      local quiff, tail = dab({0, 0.775, 0.025}, 0.03), dab({0, 0.25, -0.21}, 0.085)
      local bib, belly = dab({0, 0.48, 0.07}, {0.1, 0.085, 0.08}), dab({0, 0.33, 0.11}, {0.1, 0.26, 0.11})
      local paw = dab({0.3, 0.37, 0}, 0.075) + dab({0.095, 0.02, 0.16}, 0.12)
      local dressed = dab({0.05, 0.4, -0.01}, {0.17, 0.14, 0.17}) * (1 - bib)

      -- The mouth lies between two parabolas that meet at the corners of a smile.
      local upper, lower = 0.573 + 6 * P.x ^ 2, 0.55 + 12 * P.x ^ 2
      local mouth = smoothstep(-0.003, 0.002, min(upper - P.y, P.y - lower)) * smoothstep(0.07, 0.08, P.z)
      local tongue = dab({0, 0.553, 0.125}, {0.026, 0.012, 0.03})

      Cd = mix(color, cream, min(jaw + bib + belly + paw + tail + 0.7 * eye, 1))
      Cd = mix(Cd, 0.5 * color, 0.7 * brow)
      Cd = mix(Cd, pink, 0.35 * blush)
      Cd = mix(Cd, mix(vec(0.1, 0.008, 0.012), 0.8 * pink, tongue), mouth)

      fur = mix(0.026, 0.009, min(face + paw, 1)) * (1 - 0.6 * max(max(eye, muzzle), dressed))
      fur = fur + 0.025 * quiff + 0.02 * tail + 0.014 * cheek + 0.006 * bib
      density = (1 + 1.5 * min(face + paw + tail, 1)) * (1 - mouth)
      flow = mix(vec(0.2 * P.x, -1, -0.4), normalize(P - {0, 0.62, 0.17}), smoothstep(0.5, 0.55, P.y))

  # An ear is a ball, drawn out and pressed into a spoon.
  ear_ball: {type: sphere, rows: 40, columns: 40, name: /rabbit/skin/ear}
  ear:
    type: wrangle
    in: ear_ball
    arrays: true
    with: {color: $color, cream: $cream, pink: $pink}
    code: |
      local along = (P.y + 1) / 2
      local inside = smoothstep(0.3, 0.6, P.z)
      local back = mix(color, 0.45 * color, smoothstep(0.8, 1, along))
      local lining = mix(mix(pink, cream, 0.35), 0.85 * pink, smoothstep(0.6, 1, P.z))
      Cd = mix(mix(back, cream, smoothstep(-0.1, 0.25, P.z)), lining, inside)
      fur, density, flow, ear = mix(0.012, 0.005, inside), 2 - inside, vec(0, 1, 0), along

      local across = P.x * (0.028 + 0.032 * sin(2.6 * along))
      P = vec(across, 0.35 * along, 0.011 * P.z + 10 * across ^ 2)
  left_ear: {type: transform, in: ear, rotate: [0, 35, -12], translate: [0.038, 0.725, -0.025]}

  # An eye looks along its pole, so that the pupil and the iris are rings of points.
  eye_ball: {type: sphere, rows: 80, columns: 96, name: /rabbit/face/eye}
  eye:
    type: wrangle
    in: eye_ball
    arrays: true
    code: |
      local ring = length(vec(P.x, P.z))
      local iris = mix(vec(0.02, 0.008, 0.004), {0.3, 0.1, 0.015}, smoothstep(-0.3, 0.7, P.z))
      Cd = mix(vec(0.003), iris, smoothstep(0.5, 0.55, ring) - smoothstep(0.74, 0.82, ring))
  left_eye:
    type: transform
    in: eye
    scale: [0.029, 0.02, 0.036]
    rotate: [84, 33, 0]
    translate: [0.054, 0.662, 0.096]

  tooth_ball: {type: sphere, name: /rabbit/face/tooth}
  left_tooth:
    type: wrangle
    in: tooth_ball
    code: |
      Cd = vec(1, 0.97, 0.9)
      P = sign(P) * abs(P) ^ 0.4 * {0.0064, 0.011, 0.0025} + {0.0066, 0.573, 0.139}

  left_whiskers:
    type: wrangle
    name: /rabbit/face/whiskers
    code: |
      for whisker = 0, 3 do
        local points = {}
        for i = 0, 8 do
          local reach = i / 8 * (0.15 - 0.012 * whisker)
          local rise = 0.32 - 0.17 * whisker - 1.8 * reach
          local place = vec(0.04, 0.606 - 0.005 * whisker, 0.132) + reach * vec(1, rise, 0.1)
          points[i + 1] = add_point(place, {Cd = vec(0.3, 0.22, 0.16), width = 0.0013 * (1 - i / 10)})
        end
        add_curve(points)
      end

  left: {type: merge, in: [left_ear, left_eye, left_tooth, left_whiskers]}
  mirrored: {type: transform, in: left, scale: [-1, 1, 1]}
  right: {type: rename, in: mirrored, to: "right_{name}"}

  nose_ball: {type: sphere, name: /rabbit/face/nose}
  nose:
    type: wrangle
    in: nose_ball
    with: {pink: $pink}
    code: |
      Cd = pink
      P = P * {0.016 + 0.009 * P.y, 0.0125, 0.012} + {0, 0.623, 0.147}

  whole: {type: merge, in: [painted, left, right, nose]}

  # The glints lie to the same side in both eyes, so they are painted after the mirroring.
  glints:
    type: wrangle
    in: whole
    parts: "**/*eye"
    arrays: true
    code: |
      local from_glint = length(vec(P.x - 0.06 * sign(P.x) - 0.003, P.y - 0.676))
      Cd = mix(Cd, 1, smoothstep(0.008, 0.0064, from_glint))

  # How much each point follows each joint.
  weights:
    type: wrangle
    in: glints
    arrays: true
    code: |
      local x, y = abs(P.x), P.y
      local on_arm = rotate(vec(x - 0.06, y - 0.435, P.z), {0, 0, 1}, 15)
      local off_arm = length(vec(on_arm.y, on_arm.z)) - 0.25 * on_arm.x
      shoulder = smoothstep(0, 0.07, on_arm.x) * smoothstep(0.06, 0.035, off_arm)
      elbow = smoothstep(0.08, 0.14, on_arm.x) * shoulder
      hip = smoothstep(0.3, 0.13, y) * smoothstep(0, fit(y, 0.13, 0.22, 0.01, 0.1), x) * smoothstep(-0.13, -0.07, P.z)
      knee = smoothstep(0.165, 0.095, y) * hip
      ankle = smoothstep(0.09, 0.035, y - 0.6 * max(P.z, 0)) * knee
      spine = smoothstep(0.24, 0.36, y)
      neck = smoothstep(0.475, 0.535, y)
  parts: {type: split, in: weights, parts: "/rabbit/skin/*"}

  # What the cloth rests on: the body, swollen by the fur that it presses down.
  body: {type: split, in: parts, parts: "**/body"}
  volume: {type: wrangle, in: body, arrays: true, code: "P = P + N * (0.003 + 0.25 * fur)"}

outputs: {skin: parts, face: parts.other, volume: volume}
