"""Run by Blender: imports each BVH file of a JSON job, and saves where its joints are on the job's frames."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
from io_anim_bvh import import_bvh

# Blender 3.4's importer asks for the mode "rU", which means "r" and which Python 3.11 has dropped.
import_bvh.open = lambda path, _mode: open(path)


def play(path: str, frames: list[int]) -> dict[str, Any]:
    for thing in list(bpy.data.objects):
        bpy.data.objects.remove(thing)
    began = time.perf_counter()
    bpy.ops.import_anim.bvh(filepath=path, axis_forward="Y", axis_up="Z", frame_start=1)  # Axes as they are.
    rig, places = bpy.context.object, []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append([bone.head[:] for bone in rig.pose.bones])
    return {"seconds": time.perf_counter() - began, "names": rig.pose.bones.keys(), "places": places}


def main() -> None:
    job = Path(sys.argv[-1])
    answers = {path: play(path, frames) for path, frames in json.loads(job.read_text()).items()}
    job.with_suffix(".answer").write_text(json.dumps(answers))


if __name__ == "__main__":
    main()
