# The right sleeve keeps its shape of frame 17 for a few frames, riding on the arm, and blends back into the
# simulation. Run it after the rabbit's own graph, with the same cache, and the cloth is not simulated again.
plush: 1
extends: ../characters/rabbit.yaml
frames: 1-24
overrides:
  fx/cloth/post:
    nodes:
      # Chosen by its place in the bind pose, so it outlives a republish with other points.
      elbow:
        type: group
        in: original
        name: elbow
        shape: sphere
        center: [-0.185, 0.407, 0]
        radius: 0.025
        falloff: 0.05
        frames: [1]
      held:
        type: freeze
        in: elbow
        body: input.skin
        frame: 17
        group: elbow
        weight: {keys: {15: 0, 17: 1, 19: 1, 22: 0}, interp: smooth}
    output: held
  picture: {set: {file: frozen_elbow.png, frames: [19]}}
