plush: 1
template:
  name: rabbit_gait
  version: 1
  doc: Starts from the bind pose on frame 1, and is running along +Z half a second later.

inputs:
  in: {type: geometry, doc: "Any output of rabbit_body, with its weights."}

params:
  speed: {type: float, default: 1.2, min: 0, unit: m/s, doc: Over the ground.}
  pace: {type: float, default: 1.5, min: 0, unit: 1/s, doc: Strides a second.}
  phase: {type: float, default: 0, doc: How far into a stride it begins.}
  vigour: {type: float, default: 1, min: 0, max: 1.2, doc: How far the limbs swing.}
  glance: {type: float, default: 0, unit: degrees, doc: Turns the head to its left.}

nodes:
  pose:
    type: wrangle
    in: input.in
    arrays: true
    types: {ear: float}
    with:
      speed: $speed
      pace: $pace
      begin: $phase
      vigour: $vigour
      glance: $glance
      # Degrees through one stride, which begins in mid-air with this leg ahead.
      hips: {keys: {0: -90, 0.25: -15, 0.5: 56, 0.75: -35, 1: -90}, interp: smooth, cycle: true}
      knees: {keys: {0: 2, 0.25: 25, 0.5: 15, 0.75: 85, 1: 2}, interp: smooth, cycle: true}
      ankles: {keys: {0: 30, 0.25: -20, 0.5: 35, 0.75: 5, 1: 30}, interp: smooth, cycle: true}
    code: |
      local X, Y, Z = vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)
      local effort, stride = vigour * smoothstep(0, 0.5, time), pace * time + begin
      local function bend(weight, joint, axis, degrees)
        P = rotate(P - joint, axis, weight * effort * degrees) + joint
      end
      local function swing(phase) return cos(2 * pi * phase) end

      -- The limbs are posed as if on the left, and the right ones are half a stride behind.
      local side = where(less(P.x, 0), -1, 1)
      local phase = stride + (1 - side) / 4
      P.x = P.x * side
      bend(ankle, {0.09, 0.045, -0.01}, X, ankles(phase))
      bend(knee, {0.085, 0.13, 0.015}, X, knees(phase))
      bend(hip, {0.065, 0.21, 0.015}, X, hips(phase))
      bend(elbow, {0.165, 0.407, 0}, {0.26, 0.97, 0}, -28 + 22 * swing(phase))
      bend(shoulder, {0.085, 0.43, 0}, Z, -12 + 22 * swing(phase) ^ 2 - 4 * swing(phase))
      bend(shoulder, {0.085, 0.43, 0}, Y, 10 + 38 * swing(phase))
      bend(smoothstep(0.35, 0.9, ear), {0.07, 0.89, -0.025}, X, -20 - 12 * side * swing(stride - 0.1))
      bend(smoothstep(0, 0.4, ear), {0.045, 0.76, -0.025}, X, -28 + 8 * swing(2 * stride - 0.25))
      P.x = P.x * side

      P.y = P.y - 0.008 * effort * neck -- It tucks its head in.
      bend(neck, {0, 0.52, 0}, Z, -0.15 * glance)
      bend(neck, {0, 0.52, 0}, Y, glance - 10 * swing(stride))
      bend(neck, {0, 0.52, 0}, X, -19)
      bend(spine, {0, 0.3, 0}, Y, 10 * swing(stride))
      bend(1, {0, 0.22, 0}, X, 17)
      local travelled = speed * (clamp(time, 0, 0.5) ^ 2 + max(time - 0.5, 0))
      P = P + {0, effort * (0.04 + 0.028 * swing(2 * stride)), travelled}

outputs: {out: pose}
