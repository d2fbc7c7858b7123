"""Run inside Blender by morph_test.py: imports files, and saves where it finds their points and joints."""

import json
import sys

import bpy
import numpy as np

np.bool = bool  # Blender 3.4's importer uses a name that NumPy has dropped.


def play(animation):
    """The importer keeps each animation as NLA tracks of its name."""
    for holder in [*bpy.data.objects, *bpy.data.shape_keys]:
        data = holder.animation_data
        if data and animation:
            tracks = [track for track in data.nla_tracks if track.name == animation]
            data.action = tracks[0].strips[0].action if tracks else None


def y_up(points):
    return [[p[0], p[2], -p[1]] for p in points]


def snapshot(frame):
    bpy.context.scene.frame_set(frame)
    graph, points, joints, faces = bpy.context.evaluated_depsgraph_get(), [], {}, 0
    for thing in bpy.context.scene.objects:
        posed = thing.evaluated_get(graph)
        if thing.type == "MESH":
            points += y_up(posed.matrix_world @ vertex.co for vertex in posed.data.vertices)
            faces += len(posed.data.polygons)
        if thing.type == "ARMATURE":
            joints |= {bone.name: y_up([posed.matrix_world @ bone.head])[0] for bone in posed.pose.bones}
    return {"points": points, "joints": joints, "faces": faces}


def run(job):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = job["fps"]
    bpy.ops.import_scene.gltf(filepath=job["file"])
    play(job["animation"])
    if "fbx" in job:
        bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, max(job["frames"])
        bpy.ops.export_scene.fbx(
            **job["fbx"], bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False, bake_anim_simplify_factor=0
        )
    return [snapshot(frame) for frame in job["frames"]]


with open(sys.argv[-2], encoding="utf-8") as jobs, open(sys.argv[-1], "w", encoding="utf-8") as results:
    json.dump([run(job) for job in json.load(jobs)], results)
