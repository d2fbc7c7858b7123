# One rabbit of a crowd, at low resolution. scripts/crowd.lua runs it for each row of a table:
#   plush run graphs/characters/extra.yaml --params graphs/crowd/rabbits.csv --row name=clover
plush: 1
extends: rabbit.yaml
frames: 1-24

params:
  hairs: 3000
  name: {type: string, default: rabbit, doc: Of its files.}
  gait: {type: enum, choices: [stroll, jog, run, sprint], default: run, doc: How it moves if it has no clip.}
  clip: {type: path, default: '', doc: "A person's motion, in any format that read_clip takes."}
  offset: {type: float, default: 0, min: 0, unit: frames, doc: How far into its gait or clip it begins.}
  fabric: {type: enum, choices: [cotton, denim, silk, wool, leather], default: wool, doc: Of the jacket.}
  place: {type: vec3, default: [0, 0, 0], unit: m, doc: Where it starts.}

x-gait: &gait
  speed: "$(({stroll = 0.35, jog = 0.8, run = 1.2, sprint = 1.7})[gait])"
  pace: "$(({stroll = 0.9, jog = 1.3, run = 1.5, sprint = 1.8})[gait])"
  vigour: "$(({stroll = 0.45, jog = 0.7, run = 0.9, sprint = 1})[gait])"
  phase: $(offset / 16)
x-with-a-clip: &captured {bypass: $(clip == '')}

nodes:
  rig:
    type: skeleton
    joints:
      - {name: Hips, at: [0, 0.24, 0]}
      - {name: Spine, parent: Hips, at: [0, 0.33, 0]}
      - {name: Neck, parent: Spine, at: [0, 0.49, 0]}
      - {name: Head, parent: Neck, at: [0, 0.55, 0], tip: [0, 0.45, 0]}
      - {name: LeftArm, parent: Spine, at: [0.1, 0.425, 0]}
      - {name: LeftForeArm, parent: LeftArm, at: [0.175, 0.405, 0]}
      - {name: LeftHand, parent: LeftForeArm, at: [0.25, 0.385, 0], tip: [0.04, -0.01, 0]}
      - {name: RightArm, parent: Spine, at: [-0.1, 0.425, 0]}
      - {name: RightForeArm, parent: RightArm, at: [-0.175, 0.405, 0]}
      - {name: RightHand, parent: RightForeArm, at: [-0.25, 0.385, 0], tip: [-0.04, -0.01, 0]}
      - {name: LeftUpLeg, parent: Hips, at: [0.07, 0.21, 0]}
      - {name: LeftLeg, parent: LeftUpLeg, at: [0.085, 0.13, 0.015]}
      - {name: LeftFoot, parent: LeftLeg, at: [0.09, 0.045, -0.01], tip: [0, -0.01, 0.17]}
      - {name: RightUpLeg, parent: Hips, at: [-0.07, 0.21, 0]}
      - {name: RightLeg, parent: RightUpLeg, at: [-0.085, 0.13, 0.015]}
      - {name: RightFoot, parent: RightLeg, at: [-0.09, 0.045, -0.01], tip: [0, -0.01, 0.17]}

  # Cloth and fur start from the bind pose, so the clip is led in from it.
  take: {type: read_clip, file: $clip, <<: *captured}
  part: {type: motionclip_retime, in: take, from: $(2 + offset), <<: *captured}
  fitted: {type: retarget, in: part, skeleton: rig, <<: *captured}
  standing: {type: motionclip, in: rig, frames: [1, 7], <<: *captured}
  led_in: {type: motionclip_sequence, in: [standing, fitted], blend: 12, <<: *captured}
  pose: {type: motionclip_evaluate, in: led_in, <<: *captured}

  skin_bound: {type: skin_weights, in: body.skin, pose: rig, <<: *captured}
  volume_bound: {type: skin_weights, in: body.volume, pose: rig, <<: *captured}
  face_bound: {type: skin_weights, in: body.face, pose: rig, joints: Head, <<: *captured}
  skin_posed: {type: skin, in: skin_bound, pose: pose, <<: *captured}
  volume_posed: {type: skin, in: volume_bound, pose: pose, <<: *captured}
  face_posed: {type: skin, in: face_bound, pose: pose, <<: *captured}

  # Every rabbit is modelled and simulated at the origin, and so shares all that does not move.
  whole: {type: merge, in: [fx.skin, fx.render, fx.fur]}
  placed: {type: transform, in: whole, translate: $place}
  save: {type: write, in: placed, file: $name.usdc}

overrides:
  body: {set: {voxel: 0.014}}
  coat: {set: {width: 0.002}}
  skin: {set: {in: skin_posed, <<: *gait}, bypass: $(clip ~= '')}
  volume: {set: {in: volume_posed, <<: *gait}, bypass: $(clip ~= '')}
  face: {set: {in: face_posed, <<: *gait}, bypass: $(clip ~= '')}
  fx: {set: {edge: 0.025}}
  fx/body/trim: {set: {detail: 0.014}}
  fx/cloth/solve: {set: {preset: $fabric}}
  picture: {set: {file: $name.png, width: 160, height: 200, samples: 3, angle: [-50, 8]}}
