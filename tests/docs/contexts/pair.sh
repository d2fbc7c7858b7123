#!/usr/bin/env bash
# Writes a shot of two characters, of which the second has no animation.
set -euo pipefail

cat >follower.yaml <<'END'
plush: 1
params: {source: {type: path}, name: {type: string}}
nodes:
  anim: {type: read, file: $source, prims: /char/body/volume}
  solve: {type: jiggle, in: anim}
  save: {type: write, in: solve, file: $name.usdc}
END
cat >pair.yaml <<'END'
plush: 1
frames: 1-24
nodes:
  ann: {type: graph, file: follower.yaml, name: ann, source: run.usdc}
  bob: {type: graph, file: follower.yaml, name: bob, source: bob.usdc}
END
