"""The walk as a studio might save it: in centimetres, Z up, left-handed, at 25 frames a second from frame 1001, under
a root layer that states no rate, and under a parent that moves."""

import os
import unittest

from main_job import SHOTS, faults, judge, needs_shots, run
from usd_oracle import UsdCase, flipped_order, shape_of, snapshot, world_of

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, Vt

FIRST, FPS = 1001, 25
TO_STUDIO = np.array([[100, 0, 0], [0, 0, 100], [0, -100, 0]])


def time_of(frame):
    """The studio stage's time code for one of the walk's frames."""
    return (frame - 1 + FIRST) * 24 / FPS


def vectors(points):
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(points, np.float32))


def parent_at(frame):
    turn = Gf.Rotation(Gf.Vec3d(0.2, 0, 1), 0.7 * (frame - 1))
    return Gf.Matrix4d().SetTransform(turn, Gf.Vec3d(1.5, -0.5, 0.1) * (frame - 1))


def make_left_handed(mesh):
    order = flipped_order(np.array(mesh.GetFaceVertexCountsAttr().Get()))
    mesh.GetFaceVertexIndicesAttr().Set(np.array(mesh.GetFaceVertexIndicesAttr().Get())[order])
    mesh.CreateOrientationAttr("leftHanded")
    if st := UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st"):
        st.SetIndices(Vt.IntArray.FromNumpy(np.array(st.GetIndices())[order] if st.IsIndexed() else order))


def save_for_studio(folder, frames):
    """The body keeps its path through the world. The garments and the groom ride on the parent."""
    walk, layer = Usd.Stage.Open(str(SHOTS / "walk.usdc")), Sdf.Layer.OpenAsAnonymous(str(SHOTS / "walk.usdc"))
    stage = Usd.Stage.Open(layer)
    parent = UsdGeom.Xformable(stage.GetPrimAtPath("/char")).AddTransformOp()
    for frame in frames:
        parent.Set(parent_at(frame), frame - 1 + FIRST)
    for prim in filter(None, map(UsdGeom.PointBased, stage.Traverse())):
        points, source = prim.GetPointsAttr(), walk.GetAttributeAtPath(prim.GetPointsAttr().GetPath())
        points.Clear()
        prim.GetExtentAttr().Clear()
        points.Set(vectors(np.array(source.Get()) @ TO_STUDIO))
        for frame in frames if source.GetNumTimeSamples() else []:
            back = np.array(parent_at(frame).GetInverse())
            points.Set(vectors(np.array(source.Get(frame)) @ TO_STUDIO @ back[:3, :3] + back[3, :3]), frame - 1 + FIRST)
        if mesh := UsdGeom.Mesh(prim):
            make_left_handed(mesh)
        else:
            UsdGeom.Curves(prim).GetWidthsAttr().Set(
                [100 * width for width in UsdGeom.Curves(prim).GetWidthsAttr().Get()]
            )
    layer.timeCodesPerSecond = layer.framesPerSecond = FPS
    layer.startTimeCode, layer.endTimeCode = FIRST, frames[-1] - 1 + FIRST
    UsdGeom.SetStageUpAxis(stage, "Z")
    UsdGeom.SetStageMetersPerUnit(stage, 0.01)
    layer.Export(str(folder / "animation.usdc"))
    (folder / "shot.usda").write_text(
        '#usda 1.0\n(upAxis = "Z"; metersPerUnit = 0.01; subLayers = [@animation.usdc@])\n'
    )
    return folder / "shot.usda"


def bring_back(result, path, frames):
    """Saves what the result says of cloth, fur and collider in the space and time of the walk."""
    stage = Usd.Stage.CreateNew(str(path))
    for prim in result.Traverse():
        if prim.GetName() not in ("render", "fur", "solved", "collider"):
            continue
        copy = UsdGeom.PointBased(stage.DefinePrim(prim.GetPath(), prim.GetTypeName()))
        for frame in frames:
            world = world_of(prim, time_of(frame))
            points = np.array(prim.GetAttribute("points").Get(time_of(frame)))
            copy.CreatePointsAttr().Set(vectors(points @ world[:3, :3] + world[3, :3]), frame)
        if prim.GetName() in ("solved", "collider"):
            shape = shape_of(prim, time_of(frames[-1]))
            UsdGeom.Mesh(copy).CreateFaceVertexCountsAttr(shape.counts.tolist())
            UsdGeom.Mesh(copy).CreateFaceVertexIndicesAttr(shape.corners.tolist())
            if "st" in shape.primvars:
                st = UsdGeom.PrimvarsAPI(copy).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
                st.Set(shape.primvars["st"])
    stage.Save()


@needs_shots
class Studio(UsdCase):
    def test_it_reads_as_the_walk_and_is_written_back_in_place(self):
        shot = save_for_studio(self.folder, range(1, 7))
        self.run_graph(
            frames={"of": "read"},
            nodes={
                "read": {"type": "read", "file": str(shot), "prims": "/char/body"},
                "flat": {"type": "write", "in": "read", "file": "flat.usdc"},
                "move": {"type": "transform", "in": "read", "translate": [1, 1, 1]},
                "over": {"type": "write", "in": "move", "file": "over.usda", "over": str(shot)},
            },
        )
        walk, flat, over = Usd.Stage.Open(str(SHOTS / "walk.usdc")), *map(self.open_result, ("flat.usdc", "over.usda"))
        self.assertEqual(
            (flat.GetStartTimeCode(), flat.GetEndTimeCode(), flat.GetTimeCodesPerSecond()), (1001, 1006, 25)
        )
        for stage in (walk, over):
            stage.SetPopulationMask(Usd.StagePopulationMask(["/char/body"]))
        self.assert_same(snapshot(flat, FIRST + 4), snapshot(walk, 5))
        self.assert_same(snapshot(over, time_of(5)), snapshot(walk, 5), 1)

    @unittest.skipUnless(os.environ.get("PLUSH_LONG"), "set PLUSH_LONG=1 to simulate it")
    def test_the_judge_passes_the_main_job_on_it(self):
        frames = range(1, 101)
        run(self.folder, save_for_studio(self.folder, frames))
        bring_back(self.open_result("result.usda"), self.folder / "back.usdc", frames)
        self.assertEqual(faults(judge(SHOTS / "walk.usdc", self.folder / "back.usdc", every=15)), [])


if __name__ == "__main__":
    unittest.main()
