"""The creature examples and other people's meshes, measured through OpenUSD."""

import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom
from scipy.spatial import cKDTree

PROJECT = Path(__file__).resolve().parents[2]
MESHES = Path(os.environ.get("PLUSH_SHARED", PROJECT.parent / "shared")).resolve() / "data/meshes"
GRAPH = """
plush: 1
frames: 1-13
params: {file: {type: path}}
nodes:
  shape: {type: read, file: $file}
  beast: {type: creature, in: shape, points: 1000, medium: space, along: 1.25, keep_volume: false}
  skin: {type: write, in: beast, file: skin.usdc}
  flesh: {type: write, in: beast.tets, file: flesh.usdc}
overrides:
  beast/frames: {set: {in_layers: false}}
  beast/solve: {set: {ease: 0.15, damping: 40, stiffness: 4}}
"""


def points(prim, frame):
    return np.array(UsdGeom.PointBased(prim).GetPointsAttr().Get(frame), dtype=float)


def triangles(prim):
    mesh = UsdGeom.Mesh(prim)
    corners, counts = np.array(mesh.GetFaceVertexIndicesAttr().Get(1)), np.array(mesh.GetFaceVertexCountsAttr().Get(1))
    starts = np.cumsum(counts) - counts
    fans = [starts[counts > k + 1, None] + [0, k, k + 1] for k in range(1, counts.max() - 1)]
    return corners[np.concatenate(fans)]


def enclosed(places, faces):
    return np.linalg.det(places[faces] - places.mean(0)).sum() / 6


def tet_volumes(places, tets):
    return np.linalg.det(places[tets[:, 1:]] - places[tets[:, :1]]) / 6


class Creatures(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.stages = []

    def plush(self, graph, *words):
        command = [os.environ["PLUSH"], "run", graph, *words, "--quiet", "--cache", "cache"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def prims(self, name):
        self.stages.append(Usd.Stage.Open(str(self.folder / name)))
        return [prim for prim in self.stages[-1].Traverse() if prim.IsA(UsdGeom.PointBased)]

    def example(self, name, *words):
        out = f"out{len(self.stages)}"
        self.plush(PROJECT / f"graphs/examples/{name}.yaml", "save", "--out", out, *words)
        return self.prims(f"{out}/{name}.usdc")

    def travels(self, name, axis):
        (body,) = self.example(name)
        first, last = points(body, 1), points(body, self.stages[-1].GetEndTimeCode())
        length = np.ptp(first[:, axis])
        self.assertGreater((last - first)[:, axis].mean() / length, 0.5)
        (body,) = self.example(name, "--set", "amplitude=0", "--frames", "1-60")
        self.assertLess(np.linalg.norm((points(body, 60) - points(body, 24)).mean(0)) / length, 0.002)

    def test_the_worm_crawls_by_deformation_alone(self):
        self.travels("worm", 0)

    def test_the_jellyfish_swims_by_deformation_alone(self):
        self.travels("jellyfish", 1)

    def test_the_heart_twists_and_pumps(self):
        prims = {prim.GetName(): prim for prim in self.example("heart", "--frames", "1-25")}
        volumes = [enclosed(points(prims["cavity"], frame), triangles(prims["cavity"])) for frame in (1, 10, 25)]
        self.assertLess(volumes[1] / volumes[0], 0.5)
        self.assertAlmostEqual(volumes[2] / volumes[0], 1, delta=0.05)
        rest, squeezed = (points(prims["heart"], frame) for frame in (1, 10))
        turns = []
        for height in (-0.055, 0.01):
            ring = abs(rest[:, 1] - height) < 0.005
            before, after = (each[ring] @ [1, 0, 1j] for each in (rest, squeezed))
            turns.append(np.degrees(np.angle(np.vdot(before - before.mean(), after - after.mean()))))
        self.assertGreater(abs(turns[0] - turns[1]), 10)

    def deepest_overlap(self, *words):
        """Of the largest balls that fit in two worms, as a share of their radii."""
        worms = self.example("worm_heap", *words)
        worst = 0
        for frame in range(1, int(self.stages[-1].GetEndTimeCode()) + 1, 2):
            skins = [points(worm, frame) for worm in worms]
            spines = [skin[1:-1].reshape(-1, 24, 3).mean(1) for skin in skins]
            radii = [cKDTree(skin).query(spine)[0] for skin, spine in zip(skins, spines)]
            for a, b in itertools.permutations(range(len(worms)), 2):
                distances, nearest = cKDTree(spines[b]).query(spines[a])
                worst = max(worst, (1 - distances / (radii[a] + radii[b][nearest])).max())
        return worst

    def test_worms_in_a_heap_stay_out_of_each_other(self):
        self.assertLess(self.deepest_overlap(), 0.1)
        self.assertGreater(self.deepest_overlap("--set", "solve.body_contact=false", "--frames", "1-9"), 0.7)

    def stretches(self, file):
        (self.folder / "graph.yaml").write_text(GRAPH)
        self.plush("graph.yaml", "--set", f"file={file}")
        (skin,), (flesh,) = self.prims("out/skin.usdc"), self.prims("out/flesh.usdc")
        before, after = (each - each.mean(0) for each in (points(skin, 1), points(skin, 13)))
        growth = np.linalg.svd(np.linalg.lstsq(before, after, rcond=None)[0], compute_uv=False)
        np.testing.assert_allclose(growth, [1.25, 1, 1], atol=0.02)
        return skin, UsdGeom.TetMesh(flesh)

    @unittest.skipUnless(MESHES.exists(), "the shared meshes are absent")
    def test_ordinary_meshes_get_tets_that_openusd_agrees_with(self):
        for name in ("spot", "koala"):
            with self.subTest(name):
                self.stages.clear()
                skin, flesh = self.stretches(MESHES / f"{name}.obj")
                volumes = tet_volumes(points(flesh, 1), np.array(flesh.GetTetVertexIndicesAttr().Get(1)))
                self.assertAlmostEqual(volumes.sum() / enclosed(points(skin, 1), triangles(skin)), 1, delta=0.06)
                self.assertEqual(len(UsdGeom.TetMesh.FindInvertedElements(flesh, 13)), 0)
                ours = np.array(flesh.GetSurfaceFaceVertexIndicesAttr().Get(1))
                theirs = np.array(UsdGeom.TetMesh.ComputeSurfaceFaces(flesh, 1))
                self.assertEqual(sorted(np.sort(ours).tolist()), sorted(np.sort(theirs).tolist()))
                self.assertAlmostEqual(enclosed(points(flesh, 1), ours) / volumes.sum(), 1, places=5)
                del skin, flesh

    def test_a_tet_mesh_from_openusd_is_a_creature(self):
        stage = Usd.Stage.CreateNew(str(self.folder / "brick.usdc"))
        UsdGeom.SetStageMetersPerUnit(stage, 1)
        mesh = UsdGeom.TetMesh.Define(stage, "/brick")
        mesh.CreatePointsAttr([(2 * (i & 1), i >> 1 & 1, i >> 2) for i in range(8)])
        mesh.CreateTetVertexIndicesAttr([(0, a, a | b, 7) for a, b in itertools.permutations((1, 2, 4), 2)])
        stage.Save()
        self.stretches(self.folder / "brick.usdc")
