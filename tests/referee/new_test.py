"""`plush new` on the walk, laid out as other studios might, and on files that are no shots at all."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
from main_job import GENERIC, PLUSH, SHARED, SHOTS, needs_shots
from pxr import Sdf, Usd, UsdGeom

LONG = bool(os.environ.get("PLUSH_LONG"))
SOURCES = {
    "skin": "/char/body/skin",
    "volume": "/char/body/volume",
    "shirt_sim": "/char/cloth/shirt/sim",
    "shirt": "/char/cloth/shirt/render",
    "skirt_sim": "/char/cloth/skirt/sim",
    "skirt": "/char/cloth/skirt/render",
    "fur": "/char/fur",
}
MAYA = {
    "skin": "/Hero/geo_GRP/Body_GEO",
    "volume": "/Hero/cfx_GRP/bodyCollider",
    "shirt_sim": "/Hero/cfx_GRP/TShirt_SIM",
    "shirt": "/Hero/geo_GRP/TShirt_GEO",
    "skirt_sim": "/Hero/cfx_GRP/Skirt_SIM",
    "skirt": "/Hero/geo_GRP/Skirt_GEO",
    "fur": "/Hero/xgen/description1",
}
NAMELESS = {piece: f"/World/item_{number}" for number, piece in enumerate(sorted(SOURCES))}
RENDER_ONLY = {"skin": "/Body", "shirt": "/Shirt", "skirt": "/Skirt"}


def lay_out(path, *layouts, frames=2):
    """Each layout is one character, 2 m from the last, and says where the walk's prims go."""
    stage = Usd.Stage.CreateNew(str(path))
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    UsdGeom.SetStageUpAxis(stage, "Y")
    stage.SetStartTimeCode(1)
    stage.SetEndTimeCode(frames)
    for number, layout in enumerate(layouts):
        for piece, target in layout.items():
            for above in Sdf.Path(target).GetPrefixes()[:-1]:
                stage.DefinePrim(above, "Xform")
            prim = stage.DefinePrim(target)
            prim.GetReferences().AddReference(str(SHOTS / "walk.usdc"), SOURCES[piece])
            UsdGeom.Xformable(prim).AddTranslateOp().Set((2.0 * number, 0, 0))
    stage.Save()
    return stage


@needs_shots
class New(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.shot = self.folder / "shot.usda"

    def plush(self, *words, status=0):
        done = subprocess.run([PLUSH, *map(str, words)], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def inspect(self, node, *graph):
        return json.loads(self.plush("inspect", *(graph or ["character.yaml"]), node, "--json"))

    def assert_reads(self, **wanted):
        found = {node: sorted(part["name"] for part in self.inspect(node)["parts"]) for node in wanted}
        self.assertEqual(found, {node: sorted(paths) for node, paths in wanted.items()})

    def assert_reads_layout(self, layout):
        pieces = {"skin": "skin", "volume": "volume", "sim": "shirt_sim skirt_sim", "render": "shirt skirt"}
        self.assert_reads(**{node: [layout[each] for each in names.split()] for node, names in pieces.items()})
        self.assert_reads(groom=[layout["fur"]])

    def test_on_our_own_layout_it_reads_what_generic_does(self):
        for shot in sorted(SHOTS.glob("*.usdc")) if LONG else [SHOTS / "walk.usdc", SHOTS / "kick.usdc"]:
            with self.subTest(shot.name):
                self.plush("new", shot, f"{shot.stem}.yaml")
                for node in ("skin", "volume", "sim", "render", "groom", "props", "others"):
                    ours = self.inspect(node, f"{shot.stem}.yaml")["digest"]
                    self.assertEqual(ours, self.inspect(node, GENERIC, "--set", f"shot={shot}")["digest"], node)

    def test_other_names(self):
        lay_out(self.shot, MAYA, frames=30)
        self.plush("new", self.shot)
        self.assert_reads_layout(MAYA)

    def test_names_that_say_nothing_beside_a_prop(self):
        stage = lay_out(self.shot, NAMELESS, frames=30)
        UsdGeom.Cube.Define(stage, "/World/item_9").CreateSizeAttr(0.3)
        stage.Save()
        self.plush("new", self.shot)
        self.assert_reads_layout(NAMELESS)
        self.assert_reads(props=["/World/item_9"])

    def test_two_characters(self):
        twin = {piece: path.replace("Hero", "Twin") for piece, path in MAYA.items()}
        lay_out(self.shot, MAYA, twin, frames=30)
        self.assertIn(MAYA["skin"], self.plush("new", self.shot, "--root", "/Twin").split("others")[1])
        self.assert_reads_layout(twin)
        self.assert_reads(others=[MAYA["volume"]], props=[])

    def test_render_only_garments_lose_one_wall_and_stay_on(self):
        frames = 60 if LONG else 6
        stage = lay_out(self.shot, RENDER_ONLY, frames=frames)
        self.plush("new", self.shot)
        for wall, thick in zip(self.inspect("sim")["parts"], self.inspect("render")["parts"], strict=True):
            self.assertEqual(2 * wall["points"], thick["points"])
        self.plush("run", "character.yaml")
        result = Usd.Stage.Open(str(self.folder / "out/result.usda"))
        for path in ("/Shirt", "/Skirt"):
            rest = numpy.array(UsdGeom.Mesh.Get(stage, path).GetPointsAttr().Get())
            moved = numpy.array(UsdGeom.Mesh.Get(result, path).GetPointsAttr().Get(frames))
            self.assertGreater(abs(moved - rest).max(), 0.002)
            self.assertAlmostEqual(moved[:, 1].max(), rest[:, 1].max(), delta=0.08)

    def test_any_usd_file_gets_a_file_that_runs_or_a_reason(self):
        shots = sorted((SHARED / "data/usd").glob("*.usd*"))
        for shot in shots if LONG else [each for each in shots if each.name in ("CesiumMan.usdz", "lbs.usda")]:
            with self.subTest(shot.name):
                call = [PLUSH, "new", shot, f"{shot.name}.yaml"]
                done = subprocess.run(call, cwd=self.folder, capture_output=True, text=True, check=False)
                if done.returncode:
                    self.assertIn("has no mesh that could be a skin", done.stderr)
                else:
                    self.plush("run", f"{shot.name}.yaml", "--frames", self.inspect("skin", call[3])["frame"])
