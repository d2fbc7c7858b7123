# Writes the files that examples read: the rigged figure in two more formats, and two pictures.
plush: 1
frames: 1-40
nodes:
  rig: {type: read_clip, file: character.usda}
  step: {type: rig_pose, in: rig, joints: {Hips: {translate: [0, 0, $(time)]}}}
  walk: {type: motionclip, in: step}
  bound: {type: read, file: character.usda, skin_weights: true}
  wider: {type: transform, in: bound, scale: [1.2, 1, 1]}
  face: {type: morph, in: bound, targets: {smile: wider}}
  capture: {type: write_clip, in: walk, file: walk.bvh}
  gltf: {type: write_clip, in: walk, skinned: face.morphs, file: ann.glb}
  calm: {type: render, in: bound, file: out/wind_0/rabbit.png, frames: [1], width: 16, height: 16}
  gale: {type: render, in: wider, file: out/wind_9/rabbit.png, frames: [1], width: 16, height: 16}
