# One shot of the rabbit: `make demo` runs it. It holds only what differs from the character, so a fix to the character
# or to a template reaches it.
plush: 1
extends: ../characters/rabbit.yaml

params:
  glance: -44
  wind: [0, 0, -1]

nodes:
  meadow: {type: meadow}

overrides:
  # A slot is a place that a template leaves for our own nodes. `original` is what would have passed through it.
  fx/fur/pre:
    nodes:
      windswept: {type: wrangle, in: original, arrays: true, code: "P = P + 0.003 * u ^ 2 * noise3(45 * P)"}
    output: windswept

  # What a template has not opened can still be changed, for a reason. `plush overrides` lists the reasons.
  body/left_ear:
    set: {rotate: [0, 20, -16]}
    force: This camera should see into both ears.

  picture:
    set:
      in: {append: [meadow]}
      width: 1200
      height: 750
      samples: 24
      focus: /rabbit/**
      zoom: 1.24
      pan: [0.02, 0.01]
      blur: 0.03
      sky_color: [0.16, 0.42, 0.85]
      horizon_color: [0.78, 0.85, 0.84]
      ground_color: [0.3, 0.43, 0.11]
      clear_distance: 14
