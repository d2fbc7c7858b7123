# One shot of the rabbit. It holds only what differs from the character, so a fix to the character reaches it.
plush: 1
extends: ../characters/rabbit.yaml

params:
  glance: -28
  wind: [0, 0.5, -1.5]

nodes:
  meadow: {type: meadow}

overrides:
  # A slot is a place that a template leaves for us. This one follows the solver, so editing it simulates no cloth.
  fx/cloth/post:
    nodes:
      ironed: {type: smooth, in: original, iterations: 3, keep_volume: true}
    output: ironed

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
      zoom: 1.15
      blur: 0.025
      sky_color: [0.25, 0.5, 0.85]
      horizon_color: [0.8, 0.86, 0.78]
      ground_color: [0.33, 0.46, 0.12]
