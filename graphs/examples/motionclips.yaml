# Motion clips, from a stride that is made here to trails, key poses and a skinned figure:
#   plush run graphs/examples/motionclips.yaml
plush: 1
frames: 1-113
nodes:
  figure:
    type: skeleton
    joints:
      - {name: Hips, at: [0, 0.92, 0]}
      - {name: Chest, parent: Hips, at: [0, 1.2, 0]}
      - {name: Neck, parent: Chest, at: [0, 1.42, 0]}
      - {name: Head, parent: Neck, at: [0, 1.52, 0], tip: [0, 0.12, 0.06]}
      - {name: LeftArm, parent: Chest, at: [0.2, 1.38, 0]}
      - {name: LeftForeArm, parent: LeftArm, at: [0.27, 1.1, 0]}
      - {name: LeftHand, parent: LeftForeArm, at: [0.32, 0.86, 0], tip: [0, -0.08, 0]}
      - {name: RightArm, parent: Chest, at: [-0.2, 1.38, 0]}
      - {name: RightForeArm, parent: RightArm, at: [-0.27, 1.1, 0]}
      - {name: RightHand, parent: RightForeArm, at: [-0.32, 0.86, 0], tip: [0, -0.08, 0]}
      - {name: LeftUpLeg, parent: Hips, at: [0.11, 0.88, 0]}
      - {name: LeftLeg, parent: LeftUpLeg, at: [0.12, 0.48, 0]}
      - {name: LeftFoot, parent: LeftLeg, at: [0.13, 0.08, 0], tip: [0, -0.03, 0.15]}
      - {name: RightUpLeg, parent: Hips, at: [-0.11, 0.88, 0]}
      - {name: RightLeg, parent: RightUpLeg, at: [-0.12, 0.48, 0]}
      - {name: RightFoot, parent: RightLeg, at: [-0.13, 0.08, 0], tip: [0, -0.03, 0.15]}

  # One stride, keyed on frames 1 to 25 and recorded as a clip.
  stepping:
    type: rig_pose
    in: figure
    joints:
      Hips: {translate: '$({0, 0.025 * (math.cos(4 * math.pi * time + math.pi) - 1), 1.3 * time})'}
      Chest: {rotate: {keys: {1: [3, 7, 0], 13: [3, -7, 0], 25: [3, 7, 0]}, interp: smooth}}
      LeftUpLeg: {rotate: {keys: {1: [-26, 0, 0], 13: [18, 0, 0], 21: [-28, 0, 0], 25: [-26, 0, 0]}, interp: smooth}}
      RightUpLeg: {rotate: {keys: {1: [18, 0, 0], 9: [-28, 0, 0], 13: [-26, 0, 0], 25: [18, 0, 0]}, interp: smooth}}
      LeftLeg: {rotate: {keys: {1: [4, 0, 0], 12: [10, 0, 0], 18: [62, 0, 0], 25: [4, 0, 0]}, interp: smooth}}
      RightLeg: {rotate: {keys: {1: [14, 0, 0], 6: [62, 0, 0], 13: [4, 0, 0], 25: [14, 0, 0]}, interp: smooth}}
      LeftArm: {rotate: '$({24 * math.cos(2 * math.pi * time), 0, 0})'}
      RightArm: {rotate: '$({-24 * math.cos(2 * math.pi * time), 0, 0})'}
      LeftForeArm: {rotate: [-25, 0, 0]}
      RightForeArm: {rotate: [-25, 0, 0]}
  stride: {type: motionclip, in: stepping, frames: [1, 25]}
  walk: {type: motionclip_cycle, in: stride, count: 2}

  # The same steps on the spot, sent round a bend.
  on_the_spot: {type: motionclip_extract_locomotion, in: walk}
  marker: {type: skeleton, joints: [{name: path}]}
  rounding:
    type: rig_pose
    in: marker
    joints:
      path:
        translate: '$({1.65 * (1 - math.cos(time * math.pi / 4)), 0, 1.65 * math.sin(time * math.pi / 4)})'
        rotate: '$({0, 45 * time, 0})'
  bend: {type: motionclip, in: rounding, frames: [1, 49]}
  turn: {type: motionclip_extract_locomotion, in: on_the_spot, apply: bend}

  hurry: {type: motionclip_retime, in: stride, speed: 1.5}
  journey: {type: motionclip_sequence, in: [walk, turn, hurry]}

  # A wave of two poses, faded in over one arm.
  arm_out: {type: rig_pose, in: figure, joints: {RightArm: {rotate: [0, 0, -100]}, RightForeArm: {rotate: [0, 0, -25]}}}
  arm_up: {type: rig_pose, in: arm_out, joints: {RightForeArm: {rotate: [0, 0, -60]}}}
  held: {type: motionclip, in: arm_out, frames: [1, 13], rate: 2}
  flap: {type: motionclip_pose_insert, in: held, pose: arm_up, frame: 7}
  wave: {type: motionclip_cycle, in: flap, count: 9}
  waving:
    type: motionclip_blend
    in: journey
    other: wave
    joints: RightArm
    children: true
    weight: {keys: {20: 0, 32: 1, 68: 1, 80: 0}, interp: smooth}

  # The left foot steps over something: its trail is lifted, and the leg bends to follow.
  foot: {type: motionclip_extract, in: waving, joints: LeftFoot, from: 13, to: 25}
  lifted: {type: wrangle, in: foot.trails, code: 'P.y = P.y + 0.2 * math.sin(math.pi * u)'}
  final: {type: motionclip_update, in: waving, poses: lifted, chain: 2}

  # For an animator: the 14 best poses, or one in eight, and the former as Bézier channels.
  keys: {type: motionclip_extract_key_poses, in: final, count: 14}
  eights: {type: motionclip_pose_delete, in: final, every: 8, invert: true, keep_ends: true}
  bake: {type: motionclip_bake, in: keys, source: final, file: journey.keys}
  save: {type: write_clip, in: final, file: journey.bvh}

  ghosts: {type: motionclip_extract, in: eights, width: 0.035}
  key_ghosts: {type: motionclip_extract, in: keys, width: 0.035}
  paths: {type: motionclip_extract, in: final, joints: Head *Hand *Foot, width: 0.03}
  trails:
    type: render
    in: [ghosts, paths.trails]
    file: trails.png
    frames: [1]
    color_by: frame
    angle: [-50, 22]
    zoom: 1.3
    ground_color: [0.05, 0.055, 0.07]
    width: 960
    height: 540
  key_poses: {type: render, in: key_ghosts, file: key_poses.png, frames: [1], color_by: frame, angle: [-50, 22]}

  # Flesh on the bones, which watches a point beside the path.
  rods: {type: bones, in: figure}
  flesh: {type: volume_from_points, in: rods, radius: 0.06, melt: 0.02, voxel: 0.02}
  body: {type: volume_to_mesh, in: flesh}
  bound: {type: skin_weights, in: body, pose: figure}
  pose: {type: motionclip_evaluate, in: final}
  watching: {type: look_at, in: pose, target: [-2, 1.6, 4]}
  skinned: {type: skin, in: bound, pose: watching, method: dual_quaternion}
  sheet:
    type: contact_sheet
    in: skinned
    file: skinned.png
    count: 8
    columns: 4
    angle: [-30, 10]
    width: 220
    height: 280
