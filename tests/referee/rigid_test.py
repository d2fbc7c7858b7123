"""OpenUSD puts rigid pieces where plush does, from one shape and an animated transform."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
from pxr import Usd, UsdGeom

FRAME = 9
GRAPH = """plush: 1
frames: 1-12
params: {file: pieces.usdc, over: {type: path, default: ""}}
nodes:
  stone: {type: sphere, radius: 0.2, rows: 6, columns: 8, name: /set/stone}
  high: {type: transform, in: stone, translate: [3, 0.5, 0]}
  seeds: {type: fracture_points, in: high, count: 6}
  pieces: {type: voronoi_fracture, in: high, points: seeds}
  solve: {type: rigid_solve, in: pieces, spin: [100, 200, 300]}
  moved: {type: transform_pieces, in: pieces, points: solve}
  usd: {type: write, in: moved, file: $file, over: $over}
  obj: {type: write, in: moved, file: pieces.$F.obj}
"""
SET = '#usda 1.0\n(\n metersPerUnit = 0.01\n upAxis = "Z"\n defaultPrim = "set"\n)\ndef Xform "set" {}\n'


class Rigid(unittest.TestCase):
    def check(self, name, over, to_ours):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "graph.yaml").write_text(GRAPH)
            Path(folder, "set.usda").write_text(SET)
            sets = ["--set", f"file={name}"] + (["--set", "over=set.usda"] if over else [])
            subprocess.run([os.environ["PLUSH"], "run", "graph.yaml", "--quiet", *sets], cwd=folder, check=True)
            lines = Path(folder, f"out/pieces.{FRAME}.obj").read_text().splitlines()
            expected = numpy.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)
            stage = Usd.Stage.Open(str(Path(folder, "out", name)))
            found = []
            for mesh in (UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)):
                self.assertEqual(mesh.GetPointsAttr().GetNumTimeSamples(), 0)
                matrix = numpy.array(mesh.ComputeLocalToWorldTransform(FRAME))
                found.append(numpy.array(mesh.GetPointsAttr().Get()) @ matrix[:3, :3] + matrix[3, :3])
            numpy.testing.assert_allclose(numpy.concatenate(found) @ to_ours, expected, atol=1e-5)
            if not over:
                subprocess.run(["usdchecker", f"out/{name}"], cwd=folder, check=True, capture_output=True)

    def test_crate(self):
        self.check("pieces.usdc", False, numpy.eye(3))

    def test_text_over_a_set_in_centimetres_with_z_up(self):
        self.check("pieces.usda", True, 0.01 * numpy.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))
