# A heart whose fibers wind round its cavity, one way inside and the other way outside, so that it wrings as it pumps:
#   plush run graphs/examples/heart.yaml
plush: 1
frames: 1-48
params:
  amplitude: {default: 1.0, doc: At 0 it stops.}
nodes:
  balls:
    type: wrangle
    name: /heart
    with:
      limbs: # A colour, and then balls: [x, y, z, radius].
        left_ventricle: [[0.5, 0.05, 0.05], [0, 0, 0, 0.044], [0, -0.025, 0, 0.038], [0, -0.064, 0, 0.014]]
        right_ventricle: [[0.5, 0.05, 0.05], [-0.026, 0.008, 0.008, 0.03], [-0.012, -0.04, 0.008, 0.02]]
        right_atrium: [[0.33, 0.04, 0.08], [-0.042, 0.036, 0, 0.021], [-0.026, 0.046, 0.022, 0.011]]
        left_atrium: [[0.33, 0.04, 0.08], [0.022, 0.042, -0.016, 0.02], [0.034, 0.04, 0.014, 0.01]]
        aorta: [[0.75, 0.1, 0.08], [-0.008, 0.035, 0, 0.013], [-0.018, 0.066, 0.004, 0.013], [-0.014, 0.086, 0, 0.013],
                [0.002, 0.096, -0.008, 0.0125], [0.018, 0.09, -0.02, 0.012], [0.024, 0.06, -0.034, 0.011]]
        first_branch: [[0.75, 0.1, 0.08], [-0.012, 0.094, 0, 0.006], [-0.02, 0.12, 0, 0.0052]]
        second_branch: [[0.75, 0.1, 0.08], [0.001, 0.1, -0.007, 0.0045], [0, 0.126, -0.007, 0.004]]
        third_branch: [[0.75, 0.1, 0.08], [0.011, 0.098, -0.014, 0.0045], [0.017, 0.122, -0.015, 0.004]]
        pulmonary_trunk: [[0.16, 0.17, 0.5], [-0.004, 0.036, 0.026, 0.012], [0.008, 0.056, 0.022, 0.011],
                          [0.018, 0.068, 0.008, 0.01], [0.048, 0.07, 0, 0.008]]
        vena_cava: [[0.1, 0.16, 0.5], [-0.044, 0.054, -0.004, 0.01], [-0.043, 0.098, -0.006, 0.009]]
    code: |
      for _, limb in pairs(limbs) do
        local points = {}
        for i = 2, #limb do
          local ball = limb[i]
          points[i - 1] = add_point({ball[1], ball[2], ball[3]}, {radius = ball[4], Cd = limb[1]})
        end
        add_curve(points)
      end
  field: {type: volume_from_points, in: balls, radius: {attribute: radius}, melt: 0.003, voxel: 0.0016}
  surface: {type: volume_to_mesh, in: field}
  fine_balls: {type: subdivide, in: balls, scheme: linear, levels: 2}
  outside:
    type: wrangle
    in: surface
    inputs: {balls: fine_balls}
    code: |
      local nearest = 1
      for _, ball in ipairs(balls:near(P, 0.05)) do
        local gap = distance(P, balls:point("P", ball)) - balls:point("radius", ball)
        if gap < nearest then nearest, Cd = gap, balls:point("Cd", ball) end
      end
      -- Coronary vessels branch over the ventricles, in a bed of fat.
      local low = smoothstep(0.034, 0.028, P.y)
      local groove = abs(P.x - 0.012 - 0.25 * P.y - 0.003 * sin(110 * P.y))
      local twig = abs(sin(110 * (P.y + 0.9 * groove) + noise(P * 70))) / 110 + 0.035 * groove
      Cd = mix(Cd, vec(0.8, 0.52, 0.25), 0.85 * low * smoothstep(0.008, 0.002, groove + 0.004 * noise(P * 150)))
      local vessel = low * smoothstep(0.0024, 0.0008, min(groove, twig + 0.0004))
      Cd = mix(Cd, vec(0.22, 0.01, 0.05), vessel)
      P = P + N * 0.001 * vessel
      inner = false
  ball: {type: sphere, name: /cavity, radius: 1, rows: 24, columns: 32}
  cavity:
    type: wrangle
    in: ball
    code: |
      P = vec(0.024 * P.x * (1 + 0.25 * P.y), 0.036 * P.y - 0.012, 0.024 * P.z * (1 + 0.25 * P.y))
      Cd = vec(0.8, 0.25, 0.22)
  shape:
    type: wrangle
    in: outside
    inputs: {cavity: cavity}
    over: once
    code: |
      -- The cavity's wall faces inwards, and so is taken out of the solid.
      local points = {}
      for i = 0, cavity.point_count - 1 do
        points[i] = add_point(cavity:point("P", i), {Cd = cavity:point("Cd", i), inner = true})
      end
      for face = 0, cavity.face_count - 1 do
        local corners = {}
        for _, point in ipairs(cavity:points(face)) do table.insert(corners, 1, points[point]) end
        add_face(corners)
      end

  heart:
    type: creature
    in: shape
    extras: cavity
    medium: space
    points: 3000
    layers: [{surface: true, value: 1}, {surface: true, group: inner, value: 0}]
    amplitudes: [{at: [0, -0.03, 0], radius: 0.055, value: 1}, {at: [0, 0.1, 0], radius: 0.055, value: 0}]
    waves_from: {at: [0, -0.08, 0]}
    wave_speed: 1.5
    period: 1
    along: {keys: {0: 1, 0.25: 0.7, 0.35: 0.7, 0.65: 1, 1: 1}, interp: smooth}
    across: {keys: {0: 1, 0.25: 0.95, 0.35: 0.95, 0.65: 1, 1: 1}, interp: smooth}
    amplitude: $amplitude
  blood: {type: split, in: heart, parts: /cavity}
  save: {type: write, in: heart, file: heart.usdc}

  leaning: {type: transform, in: blood.other, rotate: [0, 0, 18]}
  front: {type: wrangle, in: heart.tets, over: face, code: "remove(P.z > 0)"}
  section: {type: transform, in: front, rotate: [0, 0, 18]}
  sheet:
    type: contact_sheet
    in: {beat: leaning, section: section}
    file: heart.png
    frames: [25, 29, 33, 38]
    angle: [0, 5]
    width: 320
    height: 400
    ground: false
    gloss: 0.7
    per_part:
      flesh: {parts: "*_tets", color_by: layer, gloss: 0}
overrides:
  heart/frames: {set: {around: [0, 1, 0], helix: [30, -60]}}
  heart/prepared:
    nodes:
      held: {type: wrangle, in: input.in, code: "pin = smoothstep(0.05, 0.08, P.y)"}
    output: held
  heart/solve: {set: {self_contact: false, damping: 20}}
