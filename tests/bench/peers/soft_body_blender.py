"""Drops the points and edges of a JSON file on the ground as Blender's soft body, and prints the time of a frame."""

import json
import sys
import time

import bpy
import numpy as np


def main() -> None:
    path, frames = sys.argv[sys.argv.index("--") + 1 :]
    with open(path, encoding="utf-8") as file:
        lattice = json.load(file)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.context.object.modifiers.new("collision", "COLLISION")
    bpy.context.object.collision.thickness_outer = 0.002

    mesh = bpy.data.meshes.new("body")
    mesh.from_pydata([(x, -z, y) for x, y, z in lattice["points"]], lattice["edges"], [])
    body = bpy.data.objects.new("body", mesh)
    scene.collection.objects.link(body)
    settings = body.modifiers.new("soft", "SOFT_BODY").settings
    settings.use_goal = False
    settings.use_edges = True
    # All else is as Blender sets it: stiffer springs or collision with itself would slow it further.

    scene.frame_set(1)
    began, cpu_began = time.perf_counter(), time.process_time()
    for frame in range(2, int(frames) + 2):
        scene.frame_set(frame)
    wall, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    points = body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    heights = np.array([point.co.z for point in points])
    print(json.dumps({"wall": wall / int(frames), "cpu": cpu / int(frames), "height": float(np.ptp(heights))}))


main()
