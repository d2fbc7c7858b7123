# Bramble leads the crowd in a blue jacket, and the eye follows him, so his cloth is calmed.
plush: 1
overrides:
  jacket: {set: {color: [0.03, 0.12, 0.5]}}
  fx/cloth/post:
    nodes:
      calm: {type: dejitter, in: original, radius: 2}
    output: calm
