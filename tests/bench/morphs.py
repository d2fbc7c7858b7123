"""Building and blending 100 morph targets on 100,000 points, beside Blender's shape keys. All on one thread.

Blender runs this file too, for its half.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np

SIDE = 317
TARGETS = 100
FRAMES = 50
RUNS = 2
# The radius of the patch that a target moves, on a sheet one metre across.
CASES = {"a twentieth of the points": 0.135, "every point": 2.0}


def centre(target: int) -> tuple[float, float]:
    return target % 10 / 10 - 0.45, target // 10 / 10 - 0.45


def weight(target: int, frame: int) -> float:
    return 0.1 + 0.005 * target + 0.3 * frame / FRAMES


def blender_seconds(radius: float) -> float:
    """For one frame, with nothing else in the scene."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SIDE - 1, y_subdivisions=SIDE - 1, size=1, calc_uvs=False)
    sheet = bpy.context.object
    base = np.empty((SIDE * SIDE, 3), np.float32)
    sheet.shape_key_add().data.foreach_get("co", base.ravel())
    keys = [sheet.shape_key_add(from_mix=False) for _ in range(TARGETS)]
    for target, key in enumerate(keys):
        points = base.copy()
        points[:, 2] = 0.1 * np.maximum(radius - np.linalg.norm(base[:, :2] - centre(target), axis=1), 0)
        key.data.foreach_set("co", points.ravel())
    graph, spent = bpy.context.evaluated_depsgraph_get(), []
    for frame in 0, FRAMES:
        for target, key in enumerate(keys):
            key.value = weight(target, frame)
            key.keyframe_insert("value", frame=frame)
    for frame in range(FRAMES):
        began = time.perf_counter()
        bpy.context.scene.frame_set(frame)
        assert len(sheet.evaluated_get(graph).data.vertices) == SIDE * SIDE
        spent.append(time.perf_counter() - began)
    return float(np.median(spent))


def plush_graph(radius: float, normals: bool) -> str:
    nodes: dict[str, object] = {"sheet": {"type": "grid", "size": [1, 1], "rows": SIDE, "columns": SIDE}}
    nodes["base"] = {"type": "normals", "in": "sheet", "bypass": not normals}
    for target in range(TARGETS):
        code = f"P.y = 0.1 * max({radius} - length(P - vec({centre(target)[0]}, 0, {centre(target)[1]})), 0)"
        nodes[f"t{target}"] = {"type": "wrangle", "in": "sheet", "arrays": True, "code": code}
    keys = {f"t{t}": {"keys": {1: weight(t, 0), FRAMES + 1: weight(t, FRAMES)}} for t in range(TARGETS)}
    nodes["build"] = {"type": "morph", "in": "base", "targets": {name: name for name in keys}}
    nodes["blend"] = {"type": "morph", "in": "build.morphs", "weights": keys}
    return json.dumps({"plush": 1, "frames": [1, FRAMES], "nodes": nodes})


def main() -> None:
    import common

    def seconds(radius: float, normals: bool) -> tuple[float, float]:
        with common.scratch() as folder:
            Path(folder, "graph.yaml").write_text(plush_graph(radius, normals))
            nodes = common.plush_run(folder, "graph.yaml", "blend", "--threads", 1)[1]
        assert nodes["blend"]["cooked"] == FRAMES
        return nodes["build"]["seconds"], nodes["blend"]["seconds"] / FRAMES

    common.need("blender")
    system = {"PATH": "/usr/bin:/bin"}  # Blender takes its Python from the path, and needs the system's.
    peer = common.timed(str(shutil.which("blender")), "-b", "-t", 1, "-P", __file__, env=system).json()
    for case, radius in CASES.items():
        targets = f"{TARGETS} targets that each move {case}"
        common.figure(f"Building {targets}", min(seconds(radius, True)[0] for _ in range(RUNS)), "s", most=1)
        ours = min(seconds(radius, False)[1] for _ in range(RUNS))
        common.speedup(f"Blending {targets}", ours * 1e3, "ms", "Blender", peer[case] * 1e3, least=5)


if __name__ == "__main__" and "bpy" in sys.modules:
    print(json.dumps({case: blender_seconds(radius) for case, radius in CASES.items()}))
elif __name__ == "__main__":
    main()
