# An earthworm that crawls by a wave of swelling, which runs from its head to its tail:
#   plush run graphs/examples/worm.yaml
plush: 1
frames: 1-168
params:
  amplitude: {default: 1.0, doc: At 0 it lies still.}
nodes:
  shape: {type: worm_shape}
  worm:
    type: creature
    in: shape
    points: 700
    waves_from: {at: [0.3, 0.03, 0]}
    wave_speed: 0.375
    period: 0.8
    along: {keys: {0: 0.62, 0.5: 1.45, 1: 0.62}, interp: smooth}
    amplitude: $amplitude
    stiffness: 2
  save: {type: write, in: worm, file: worm.usdc}
  sheet:
    type: contact_sheet
    in: worm
    file: worm.png
    count: 6
    angle: [15, 25]
    target: [0.24, 0.03, 0]
    zoom: 0.53
    width: 560
    height: 280
    gloss: 0.7
overrides:
  worm/frames: {set: {in_layers: false}}
