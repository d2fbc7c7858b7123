"""plush and OpenUSD agree on public stages, and on what plush writes over them."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from usd_oracle import UsdCase, snapshot

import numpy as np
from pxr import Usd, UsdGeom

ENTRY_LAYERS = [
    "teapot/Teapot.usd",
    "sublayers/SublayeredInternalReferenceTest.usda",
    "clips_splash/result.usda",
    "clips_multi/root.usda",
    "flowerpot/FlowerPot.usda",
    "transform/schemaTests/usdGeom/transforms/complex_transform.usda",
    "upAxis_Z/foundation/stage_configuration/upAxis/upAxis_Z.usda",
]
TOO_OLD = "Particles_Splash.101.usd"
SHIFT = 0.25


def options_for(stage):
    patches = [f"^{prim.GetPath()}" for prim in stage.Traverse() if prim.IsA(UsdGeom.NurbsPatch)]
    return {"prims": " ".join(patches), "allow_empty": True}


def ticks_a_frame(stage):
    ticks = stage.GetTimeCodesPerSecond() / stage.GetFramesPerSecond()
    return ticks if stage.HasAuthoredMetadata("framesPerSecond") and ticks > 1 and ticks.is_integer() else 1


def times_of(stage):
    first, last = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    return sorted({first - 3, first, first + 0.37 * (last - first), round((first + last) / 2), last})


class PublicStages(UsdCase):
    def stages(self):
        folder = self.shared("data/usd")
        paths = [path for path in sorted(folder.glob("*.usd*")) if path.name != TOO_OLD]
        return paths + [folder / name for name in ENTRY_LAYERS]

    def check_reading(self, path, **read):
        stage = Usd.Stage.Open(str(path))
        times = times_of(stage)
        ours = self.read_at(path, [time / ticks_a_frame(stage) for time in times], **options_for(stage), **read)
        for time, shapes in zip(times, ours):
            self.assert_same(shapes, snapshot(stage, time), solids=True)

    def check_writing(self, path, name):
        stage = Usd.Stage.Open(str(path))
        first = round(stage.GetStartTimeCode() / ticks_a_frame(stage))
        self.run_graph(
            frames=[first, first + 4],
            nodes={
                "read": {"type": "read", "file": str(path)} | options_for(stage),
                "move": {"type": "transform", "in": "read", "translate": [SHIFT] * 3},
                "write": {"type": "write", "in": "move", "file": name, "over": str(path)},
            },
        )
        result = self.open_result(name)
        for ask in (UsdGeom.GetStageUpAxis, UsdGeom.GetStageMetersPerUnit, Usd.Stage.GetTimeCodesPerSecond):
            self.assertEqual(ask(result), ask(stage))
        for time in np.array([first, first + 3]) * float(ticks_a_frame(stage)):
            self.assert_same(snapshot(result, time), snapshot(stage, time), SHIFT, solids=True)
            for prim in result.Traverse():
                if prim.IsA(UsdGeom.Mesh) and len(points := UsdGeom.Mesh(prim).GetPointsAttr().Get(time) or []):
                    bounds = [np.min(points, axis=0), np.max(points, axis=0)]
                    np.testing.assert_array_equal(UsdGeom.Mesh(prim).GetExtentAttr().Get(time), bounds)

    def test_reading(self):
        for path in self.stages():
            with self.subTest(path.name):
                self.check_reading(path)

    def test_reading_each_layer_in_the_other_encoding(self):
        for path in self.stages():
            stage = Usd.Stage.Open(str(path))
            if len(stage.GetUsedLayers()) > 2:
                continue
            with self.subTest(path.name):
                is_text = path.read_bytes().startswith(b"#")
                other = self.folder / (path.stem + (".usdc" if is_text else ".usda"))
                stage.GetRootLayer().Export(str(other))
                self.check_reading(other)

    def test_writing_over(self):
        for i, path in enumerate(self.stages()):
            with self.subTest(path.name):
                self.check_writing(path, f"over{i}.usda" if i % 2 else f"over{i}.usdc")

    def test_a_skinned_shot(self):
        path = self.shared("data/shots/run.usdc")
        ours = self.read_at(path, [40, 61.5], prims="/char/body")
        stage = Usd.Stage.Open(str(path))
        stage.SetPopulationMask(Usd.StagePopulationMask(["/char/body", "/char/skel"]))
        self.assert_same(ours[0], snapshot(stage, 40))
        self.assert_same(ours[1], snapshot(stage, 61.5))

    def test_usdchecker_accepts_a_result_with_defines_and_clips(self):
        checker = shutil.which("usdchecker", path=Path(sys.executable).parent) or shutil.which("usdchecker")
        if not checker:
            self.skipTest("usdchecker is not installed")
        path = self.shared("data/shots/run.usdc")
        self.run_graph(
            frames="30-32",
            nodes={
                "read": {"type": "read", "file": str(path), "prims": "/char/fur /char/body/skin"},
                "ball": {"type": "sphere"},
                "both": {"type": "merge", "in": ["read", "ball"]},
                "move": {"type": "transform", "in": "both", "translate": ["$frame", 0, 0]},
                "write": {"type": "write", "in": "move", "file": "result.usda", "over": str(path), "dense": 1000},
            },
        )
        done = subprocess.run([checker, self.folder / "out/result.usda"], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(len(list((self.folder / "out/result.clips").glob("*.usdc"))), 3)
        groom = snapshot(Usd.Stage.Open(str(path)), 1)["/char/fur"].points
        result = self.open_result("result.usda")
        for time in (30, 31.5, 32):
            np.testing.assert_allclose(snapshot(result, time)["/char/fur"].points, groom + [time, 0, 0], atol=1e-5)


if __name__ == "__main__":
    unittest.main()
