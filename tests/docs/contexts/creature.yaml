# A creature with the groups that hints name.
plush: 1
frames: 1-84
nodes:
  ball: {type: sphere, radius: 0.1}
  resting: {type: transform, in: ball, translate: [0, 0.1, 0], scale: [2, 1, 1]}
  marked: {type: wrangle, in: resting, code: "back, belly, cavity = P.y > 0.15, P.y < 0.05, P.x > 0.15"}
  grub: {type: creature, in: marked, points: 150, along: {keys: {0: 0.9, 0.5: 1.1, 1: 0.9}}}
