"""Blender's rigid bodies on a wall's pieces, joined by breakable fixed constraints and struck by a moving blade.

Usage: blender -b -P rigid_blender.py -- SCENE.json
"""

import json
import sys
import time
from typing import Any

import bpy
from mathutils import Vector

IMPACT_SECONDS = 0.01  # Turns a strength in newtons into Blender's impulse, as rigid_solve does.


def z_up(place: list[float]) -> Vector:
    return Vector((place[0], -place[2], place[1]))


def add_mesh(collection: Any, shape: dict[str, Any]) -> Any:
    points = [z_up(point) for point in shape["points"]]
    centre = sum(points, Vector()) / len(points)
    mesh = bpy.data.meshes.new(f"mesh{len(bpy.data.meshes)}")
    mesh.from_pydata([point - centre for point in points], [], shape["faces"])
    thing = bpy.data.objects.new(mesh.name, mesh)
    thing.location = centre
    collection.objects.link(thing)
    return thing


def build(wall: dict[str, Any]) -> list[Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.rigidbody.world_add()
    world = bpy.context.scene.rigidbody_world
    world.substeps_per_frame, world.solver_iterations = wall["substeps"], wall["iterations"]
    bodies, joints = bpy.data.collections.new("bodies"), bpy.data.collections.new("joints")
    pieces = [add_mesh(bodies, piece) for piece in wall["pieces"]]
    blade = add_mesh(bodies, wall["blade"])
    corners = [[x, y, z] for x in (-30, 30) for y in (-1, 0) for z in (-30, 30)]
    ground = add_mesh(bodies, {"points": corners, "faces": []})
    empties = [bpy.data.objects.new(f"joint{i}", None) for i in range(len(wall["bonds"]))]
    for empty in empties:
        joints.objects.link(empty)
    world.collection, world.constraints = bodies, joints
    bpy.context.scene.collection.children.link(bodies)

    for thing, piece in zip(pieces, wall["pieces"]):
        thing.rigid_body.type = "PASSIVE" if piece["anchored"] else "ACTIVE"
        thing.rigid_body.mass = piece["mass"]
    for thing in *pieces, blade, ground:
        thing.rigid_body.collision_shape = "BOX" if thing is ground else "CONVEX_HULL"
        thing.rigid_body.use_margin, thing.rigid_body.collision_margin = True, 0.001
    ground.rigid_body.type = "PASSIVE"
    blade.rigid_body.kinematic = True
    for frame, place in enumerate(wall["path"], 1):
        blade.location = z_up(place)
        blade.keyframe_insert("location", frame=frame)
    for empty, (a, b, strength) in zip(empties, wall["bonds"]):
        empty.location = (pieces[a].location + pieces[b].location) / 2
        joint = empty.rigid_body_constraint
        joint.object1, joint.object2 = pieces[a], pieces[b]
        joint.use_breaking, joint.breaking_threshold = True, strength * IMPACT_SECONDS
    return pieces


def main() -> None:
    with open(sys.argv[-1], encoding="utf-8") as file:
        wall = json.load(file)
    pieces = build(wall)
    bpy.context.scene.frame_set(1)
    wall_clock, processor = time.perf_counter(), time.process_time()
    for frame in range(2, len(wall["path"]) + 1):
        bpy.context.scene.frame_set(frame)
    seconds, cpu = time.perf_counter() - wall_clock, time.process_time() - processor
    moved = sum((piece.matrix_world.translation - piece.location).length > 0.05 for piece in pieces)
    print(json.dumps({"seconds": seconds, "cpu": cpu, "moved": moved}))


main()
