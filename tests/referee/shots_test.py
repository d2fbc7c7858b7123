"""The main job on every shot, and on variants of them, with no setting for any one. It runs with PLUSH_LONG=1."""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from main_job import SHARED, SHOTS, faults, judge, needs_shots, run
from make_shot import make_shot
from pxr import Usd, UsdGeom

NAMES = ("walk", "run", "jump", "dance", "crouch", "bend", "arms", "kick", "cartwheel")
RUIN = ("missing", "non_finite", "slip", "pin_drift")  # These fail if a garment explodes or comes off.


def edge_strains(result, path):
    stage = Usd.Stage.Open(str(result))
    mesh, frame = UsdGeom.Mesh.Get(stage, path), stage.GetEndTimeCode()
    axes = np.array(mesh.ComputeLocalToWorldTransform(frame))[:3, :3]
    corners = (np.array(mesh.GetPointsAttr().Get(frame)) @ axes)[np.array(mesh.GetFaceVertexIndicesAttr().Get(frame))]
    panels = np.array(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").ComputeFlattened(frame))
    now, flat = (np.linalg.norm(each[0::3] - each[1::3], axis=1) for each in (corners, panels))
    return abs(now / flat - 1)


@needs_shots
@unittest.skipUnless(os.environ.get("PLUSH_LONG") == "1", "set PLUSH_LONG=1 to run every shot")
class Shots(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.result = self.folder / "out/result.usda"

    def variant(self, name, **changes):
        return make_shot(SHOTS / f"{name}.usdc", self.folder / f"{name}_variant.usdc", **changes)

    def passes(self, shot):
        run(self.folder, shot)
        measures = judge(shot, self.result, every=1)
        shutil.rmtree(self.folder / "cache")
        print(f"\n{shot.stem}:", "\n  ".join(["", *faults(measures)]) or "passes", file=sys.stderr)
        self.assertEqual(faults([each for each in measures if each["measure"] in RUIN]), [], shot.stem)
        return not faults(measures)

    def test_eight_of_the_nine_pass_and_none_is_ruined(self):
        failed = [name for name in NAMES if not self.passes(SHOTS / f"{name}.usdc")]
        self.assertLessEqual(len(failed), 1, failed)

    def test_mirrored_and_faster(self):
        for name, speed in ("walk", 1.5), ("cartwheel", 1.2):
            with self.subTest(name):
                self.assertTrue(self.passes(self.variant(name, mirror=True, speed=speed)))

    def test_captured_motions(self):
        """The first two put hands on hips."""
        for clip, skip in ("cmu_131_03_hop", 5.5), ("rokoko_dance", 1.5), ("fair_dab", 0), ("cmu_144_03_turn", 2):
            with self.subTest(clip):
                self.assertTrue(self.passes(self.variant("kick", capture=SHARED / f"data/mocap/{clip}.bvh", skip=skip)))

    def test_backwards(self):
        self.assertTrue(self.passes(self.variant("kick", backwards=True)))

    def test_five_kilometres_away(self):
        self.assertTrue(self.passes(self.variant("walk", away=5000)))

    def test_other_sizes_and_no_pre_roll_leave_the_cloth_unstretched(self):
        """The judge's limits are in millimetres and it takes the first frame for the bind pose: it cannot see these."""
        for changes in ({"scale": 0.06}, {"scale": 6}, {"pre_roll": False}):
            with self.subTest(**changes):
                run(self.folder, self.variant("walk", **changes), "--frames", "60")
                for garment in ("shirt", "skirt"):
                    strains = edge_strains(self.result, f"/char/cloth/{garment}/solved")
                    self.assertLess(np.median(strains), 0.02)
                    self.assertLess(np.percentile(strains, 99), 0.15)


if __name__ == "__main__":
    unittest.main()
