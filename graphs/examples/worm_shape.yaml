plush: 1
template:
  name: worm_shape
  version: 1
  doc: An earthworm, 0.6 m long, that lies on the ground with its head towards +X.
nodes:
  ball: {type: sphere, name: /worm, radius: 1, rows: 241, columns: 24}
  body:
    type: wrangle
    in: ball
    code: |
      local s = acos(clamp(-P.y, -1, 1)) / pi -- From the tail, at 0, to the head.
      local saddle = smoothstep(0.67, 0.69, s) * smoothstep(0.79, 0.77, s)
      local groove = (1 - saddle) * (0.5 + 0.5 * cos(80 * pi * s)) ^ 2
      local radius = 0.028 * (1 - abs(2 * s - 1) ^ 5) ^ 0.55 * (1 + 0.1 * saddle - 0.07 * groove)
      local round = normalize(vec(0, -P.x, P.z))
      P = vec(0.6 * s - 0.3, 0.031, 0.025 * sin(7 * s)) + round * radius
      local skin = mix(vec(0.6, 0.24, 0.19), vec(0.42, 0.1, 0.1), smoothstep(0.4, 1, s))
      Cd = mix(skin, vec(0.8, 0.42, 0.28), saddle) * (1 - 0.4 * groove) * (1 - 0.2 * round.y)
outputs: {out: body}
