# Clover is nearest to the camera, so she gets a full coat and finer cloth.
plush: 1
params: {hairs: 40000, glance: -35}
overrides:
  coat: {set: {width: 0.0009}}
  fx: {set: {edge: 0.015}}
