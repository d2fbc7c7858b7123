# Three captured clips from different skeletons, joined into one performance that a character with cloth and fur plays:
#   plush run graphs/examples/mocap_character.yaml --set character=character.usdc --set mocap=FOLDER
# The character is laid out as docs/charfx.md describes, and skinned. The clips are from the CMU motion capture library.
plush: 1
frames: 1-150
params:
  character: {type: path, doc: A skinned character in its bind pose.}
  mocap: {type: path, doc: The folder that holds the clips.}
nodes:
  rig: {type: read_clip, file: $character}

  # `retarget` allows for each file's own unit and joint names.
  walk_file: {type: read_clip, file: $mocap/cmu_02_01_walk.bvh}
  turn_file: {type: read_clip, file: $mocap/cmu_144_03_turn.bvh}
  run_file: {type: read_clip, file: $mocap/cmu_16_36_run.bvh}
  walk_part: {type: motionclip_retime, in: walk_file, to: 56}
  turn_part: {type: motionclip_retime, in: turn_file, to: 66}
  run_part: {type: motionclip_retime, in: run_file, from: 2, units: clip_frames} # Its first frame is a T pose.
  walk: {type: retarget, in: walk_part, skeleton: rig, plant_feet: true}
  turn: {type: retarget, in: turn_part, skeleton: rig, plant_feet: true}
  run_once: {type: retarget, in: run_part, skeleton: rig, plant_feet: true}
  run: {type: motionclip_cycle, in: run_once, count: 3, search: 12}

  # Cloth and fur start from the bind pose, so the performance does too.
  bind_pose: {type: motionclip_retime, in: rig, frame: {keys: {1: 1, 13: 1}}}
  performance: {type: motionclip_sequence, in: [bind_pose, walk, turn, run], blend: 14, search: 8}
  pose: {type: motionclip_evaluate, in: performance}

  skin_bound: {type: read, file: $character, prims: "**/body/skin", skin_weights: true}
  volume_bound: {type: read, file: $character, prims: "**/body/volume", skin_weights: true}
  skin: {type: skin, in: skin_bound, pose: pose}
  volume: {type: skin, in: volume_bound, pose: pose}
  sim: {type: read, file: $character, prims: "**/cloth/*/sim"}
  garments: {type: read, file: $character, prims: "**/cloth/*/render"}
  groom: {type: read, file: $character, prims: "**/fur"}
  fx: {type: charfx, skin: skin, volume: volume, sim: sim, render: garments, groom: groom}

  shot: {type: write_clip, in: performance, file: performance.usdc, over: $character}
  sheet: {type: contact_sheet, in: [fx.skin, fx.render, fx.fur], file: performance.png, count: 12}
