"""Loading and playing a BVH file beside Blender, and choosing the best 100 of its 1,007 poses."""

import json
import shutil
from pathlib import Path

from common import PROJECT, SHARED, figure, need, plush_run, scratch, target, timed

CLIP = SHARED / "data/mocap/rokoko_dance.bvh"
FRAMES, REPEATS = 1007, 5
GRAPH = f"""
plush: 1
frames: 1-{FRAMES}
fps: 100
nodes:
  clip: {{type: read_clip, file: {json.dumps(str(CLIP))}}}
  pose: {{type: motionclip_evaluate, in: clip}}
  keys: {{type: motionclip_extract_key_poses, in: clip, count: 100}}
"""


def blender_seconds(folder: str) -> float:
    """The import and every frame, without Blender's start."""
    need("blender")
    job = Path(folder, "job.json")
    job.write_text(json.dumps({str(CLIP): list(range(1, FRAMES + 1))}))
    script = PROJECT / "tests/referee/motion_blender.py"
    timed(str(shutil.which("blender")), "-b", "-P", script, "--", job, env={"PATH": "/usr/bin:/bin"})
    answer = json.loads(job.with_suffix(".answer").read_text())
    return answer[str(CLIP)]["seconds"]


def main() -> None:
    need(CLIP)
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(GRAPH)
        runs = []
        for _ in range(REPEATS):
            runs.append(plush_run(folder, "graph.yaml", "pose")[0])
            shutil.rmtree(Path(folder, "cache"))
        ours, keys = min(runs, key=lambda run: run.wall), plush_run(folder, "graph.yaml", "keys")[0]
        target(f"the best 100 keys of {FRAMES} poses", keys.wall, "s", most=5)
        figure("its processor time", keys.cpu, "s")
        figure(f"plush: a whole run that loads 60 joints and plays {FRAMES} frames", ours.wall * 1e3, "ms")
        figure("plush: its processor time", ours.cpu * 1e3, "ms")
        theirs = blender_seconds(folder)
    figure("Blender: the import and the same frames", theirs * 1e3, "ms")
    target("faster than Blender by", theirs / ours.wall, "times", least=20)


if __name__ == "__main__":
    main()
