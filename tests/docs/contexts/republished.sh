#!/usr/bin/env bash
# Runs a shot, and then changes its animation from frame 60 and one parameter.
set -euo pipefail

cat >publish.yaml <<'END'
plush: 1
frames: 1-100
params: {late: 0}
nodes:
  box: {type: box}
  moved: {type: transform, in: box, translate: [$(time), $(frame >= 60 and late or 0), 0]}
  save: {type: write, in: moved, file: anim.usdc}
END
cat >shot.yaml <<'END'
plush: 1
frames: 1-100
nodes:
  anim: {type: read, file: anim.usdc}
  sim: {type: jiggle, in: anim}
  lift: {type: transform, in: sim, translate: [0, 1, 0]}
  save: {type: write, in: lift, file: result.usdc}
END
plush run publish.yaml --out .
plush run shot.yaml
plush run publish.yaml --out . --set late=1
sed -i 's/\[0, 1, 0\]/[0, 2, 0]/' shot.yaml
