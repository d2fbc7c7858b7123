# One shot of the rabbit. It holds only what differs from the character, so a fix to the character reaches it.
plush: 1
extends: ../characters/rabbit.yaml

params:
  glance: -44
  wind: [0, 0.5, -1.5]

nodes:
  meadow: {type: meadow}

overrides:
  # A slot is a place that a template leaves for us. This one comes after the solvers, so editing it simulates nothing.
  fx/fur/post:
    nodes:
      ruffled: {type: wrangle, in: original, arrays: true, code: "P = P + 0.003 * u * noise3(45 * P)"}
    output: ruffled

  # What a template has not opened can still be changed, for a reason. `plush overrides` lists the reasons.
  body/left_ear:
    set: {rotate: [0, 20, -16]}
    force: This camera should see into both ears.

  picture:
    set:
      in: {append: [meadow]}
      focus: /rabbit/**
      width: 1200
      height: 750
      samples: 24
      zoom: 1.24
      clear_distance: 14
      pan: [0.02, 0.01]
      blur: 0.025
      sky_color: [0.25, 0.5, 0.85]
      horizon_color: [0.8, 0.85, 0.8]
      ground_color: [0.33, 0.46, 0.12]
