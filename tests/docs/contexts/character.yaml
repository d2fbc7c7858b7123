# A character on the sample shot, with whiskers and eyes.
plush: 1
frames: {of: skin}
nodes:
  skin: {type: read, file: ../run.usdc, prims: /char/body/skin}
  bare: {type: read, file: ../run.usdc, prims: /char/body/skin, time: 1}
  skin_at_rest: {type: attribute_create, in: bare, name: fur, value: 0.01}
  volume: {type: read, file: ../run.usdc, prims: /char/body/volume}
  sim: {type: read, file: ../run.usdc, prims: /char/cloth/jacket/sim}
  thick: {type: read, file: ../run.usdc, prims: /char/cloth/jacket/render}
  hairs: {type: read, file: ../run.usdc, prims: /char/fur}
  whiskers: {type: groom, in: bare, name: /char/whiskers, count: 8, length: 0.05}
  groom: {type: merge, in: [hairs, whiskers]}
  eyes: {type: sphere, radius: 0.01, name: /char/eyes}
  fx: {type: charfx, skin: skin, volume: volume, sim: sim, render: thick, groom: groom}
  jacket: {type: merge, in: [fx.render]}
  final: {type: merge, in: [fx.render, fx.fur]}
