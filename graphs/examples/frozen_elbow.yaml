# The right sleeve keeps its shape of frame 14 for a few frames, riding on the arm, and blends back into the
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
        radius: 0.035
        falloff: 0.03
        frames: [1]
      held:
        type: freeze
        in: elbow
        body: input.skin
        frame: 14
        group: elbow
        mix: {keys: {14: 0, 16: 1, 21: 1, 24: 0}, interp: smooth}
    output: held
  picture: {set: {file: frozen_elbow.png}}
