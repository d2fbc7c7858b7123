# The right sleeve keeps its shape of frame 14 for half a second, riding on the arm, and blends back into the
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
        center: [-0.165, 0.407, 0]
        radius: 0.06
        falloff: 0.04
        frames: [1]
      held:
        type: freeze
        in: elbow
        body: input.collider
        frame: 14
        group: elbow
        mix: {keys: {14: 0, 16: 1, 26: 1, 30: 0}, interp: smooth}
    output: held
  picture: {set: {file: frozen_elbow.png}}
