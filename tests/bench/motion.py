"""Loading and playing a BVH file beside Blender, and choosing the best 100 of its 1,007 poses."""

import json
import shutil
from pathlib import Path

from common import PROJECT, SHARED, figure, need, plush_run, scratch, speedup, timed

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
        figure(f"The best 100 keys of {FRAMES:,} poses", keys.wall, "s", most=5)
        figure("Choosing the keys, in CPU time", keys.cpu, "s")
        figure("Loading and playing, in CPU time", ours.cpu * 1e3, "ms")
        theirs = blender_seconds(folder)
    what = f"Loading a BVH file and playing its {FRAMES:,} frames"
    speedup(what, ours.wall * 1e3, "ms", "Blender", theirs * 1e3, least=20)


if __name__ == "__main__":
    main()
