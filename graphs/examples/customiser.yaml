# A character customiser: the face of morphs.yaml, on a neck that can follow the viewer's camera.
#   plush view graphs/examples/customiser.yaml
plush: 1
extends: morphs.yaml
frames: 1

params:
  camera: {type: vec3, default: [0, 0.2, 1], unit: m, doc: Where the head looks. The viewer can set it.}

nodes:
  rig:
    type: skeleton
    joints:
      - {name: neck, at: [0, 0.08, 0]}
      - {name: head, parent: neck, at: [0, 0.12, 0], tip: [0, 0.3, 0]}
  gaze: {type: look_at, in: rig, target: $camera, weight: 0.7}
  bound: {type: skin_weights, in: face, pose: rig, influences: 2}
  looking: {type: skin, in: bound, pose: gaze}
  portrait: {type: render, in: looking, file: portrait.png, width: 600, height: 600, angle: [18, 3], ground: false}

overrides:
  sheet: {bypass: true}
  strain_sheet: {bypass: true}
