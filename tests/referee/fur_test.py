"""Fur against the judge, and through OpenUSD."""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from main_job import SHOTS, faults, judge, needs_shots, plush, run
from pxr import Usd, UsdGeom

GRAPH = """
plush: 1
frames: 1-4
params: {shot: {type: path}, solver: basic}
nodes:
  skin: {type: read, file: $shot, prims: /skin}
  groom: {type: read, file: $shot, prims: /hair/*}
  fur: {type: fur, groom: groom, skin: skin, solver: $solver, velocities: true}
  save: {type: write, in: fur, file: result.usda, over: $shot, dense: 1000}
"""
STEP = np.array([0.002, 0, 0])  # Of the skin, in each frame.
SHAPES = {  # The basis, the wrap, the point counts, and the heights of the first points in hair lengths.
    "linear": (None, "nonperiodic", (2, 5, 9), ()),
    "bezier": ("bezier", "nonperiodic", (4, 7), ()),
    "phantom": ("bspline", "nonperiodic", (8, 9), (-0.1, 0)),
    "repeated": ("bspline", "nonperiodic", (6, 8), (0, 0, 0)),
    "pinned": ("catmullRom", "pinned", (3, 6), ()),
}


def add_hair(stage, name, random):
    basis, wrap, sizes, first_heights = SHAPES[name]
    counts, points = random.choice(sizes, 400), []
    for count in counts:
        heights = np.concatenate([first_heights, np.linspace(0, 1, count)[len(first_heights) :]])
        root = random.uniform(-0.4, 0.4, 3) * [1, 0, 1]
        points += [root + 0.02 * np.array([0.3 * height**2, height, 0]) for height in heights]
    curves = UsdGeom.BasisCurves.Define(stage, f"/hair/{name}")
    curves.CreateTypeAttr("cubic" if basis else "linear")
    if basis:
        curves.CreateBasisAttr(basis)
    curves.CreateWrapAttr(wrap)
    curves.CreateCurveVertexCountsAttr(counts.tolist())
    curves.CreatePointsAttr(np.array(points))
    curves.CreateWidthsAttr(random.uniform(1e-4, 2e-4, len(points)))


def make_scene(path):
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    skin = UsdGeom.Mesh.Define(stage, "/skin")
    skin.CreateFaceVertexCountsAttr([4])
    skin.CreateFaceVertexIndicesAttr([0, 1, 2, 3])
    for frame in range(1, 5):
        skin.CreatePointsAttr().Set(
            np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) + (frame - 1) * STEP, frame
        )
    for seed, name in enumerate(SHAPES):
        add_hair(stage, name, np.random.default_rng(seed))
    stage.Save()
    return stage


class Fur(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.result = self.folder / "out/result.usda"

    def test_every_kind_of_curve_plays_back_from_clips(self):
        scene, graph = make_scene(self.folder / "scene.usdc"), self.folder / "graph.yaml"
        graph.write_text(GRAPH)
        for solver, tolerance in (("basic", 2e-6), ("advanced", 2e-4)):
            done = plush(
                self.folder,
                "run",
                self.folder / "scene.usdc",
                "--set",
                f"solver={solver}",
                "--out",
                solver,
                graph=graph,
            )
            self.assertEqual(done.returncode, 0, done.stdout)
            self.assertNotIn("warning", done.stdout)
            result = Usd.Stage.Open(str(self.folder / solver / "result.usda"))
            for name in SHAPES:
                with self.subTest(solver=solver, name=name):
                    rest, posed = (UsdGeom.BasisCurves.Get(stage, f"/hair/{name}") for stage in (scene, result))
                    self.assertEqual(
                        posed.GetPointsAttr().GetResolveInfo(3).GetSource(), Usd.ResolveInfoSourceValueClips
                    )
                    for kept in ("type", "basis", "wrap", "curveVertexCounts", "widths"):
                        self.assertEqual(*(each.GetPrim().GetAttribute(kept).Get(3) for each in (rest, posed)))
                    moved = np.array(posed.GetPointsAttr().Get(3)) - np.array(rest.GetPointsAttr().Get())
                    self.assertLess(abs(moved - 2 * STEP).max(), tolerance)
                    self.assertLess(abs(np.array(posed.GetVelocitiesAttr().Get(3)) - 24 * STEP).max(), 24 * tolerance)

    @needs_shots
    @unittest.skipUnless(os.environ.get("PLUSH_LONG") == "1", "set PLUSH_LONG=1 to run every shot")
    def test_the_judge_passes_both_solvers_on_every_shot(self):
        for shot in sorted(set(SHOTS.glob("*.usdc")) - {SHOTS / "character.usdc"}):
            for solver in ("basic", "advanced"):
                with self.subTest(shot=shot.stem, solver=solver):
                    run(self.folder, shot, "--set", f"fx.fur_solver={solver}")
                    fur = [each for each in judge(shot, self.result, every=5) if each["part"] == "/char/fur"]
                    print(
                        shot.stem, solver, *(f"{each['measure']} {each['value']:.3g}" for each in fur), file=sys.stderr
                    )
                    self.assertIn("hair_through_cloth", [each["measure"] for each in fur])
                    self.assertEqual(faults(fur), [])
            shutil.rmtree(self.folder / "cache")


if __name__ == "__main__":
    unittest.main()
