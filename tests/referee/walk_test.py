"""The main job on the walk. One cold run is shared by every test."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from main_job import GENERIC, SHOTS, faults, judge, needs_shots, plush, run
from pxr import Gf, Sdf, Vt

EARLY = ("--frames", "1-12")
LOOK_AHEAD = 1  # Frames: the check for pops reads the next one.


def cooked(nodes, prefix=""):
    return {path: node["cooked"] for path, node in nodes.items() if path.startswith(prefix) and node["cooked"]}


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@needs_shots
class Walk(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.shot = Path(shutil.copyfile(SHOTS / "walk.usdc", cls.folder / "walk.usdc"))
        cls.cold = run(cls.folder, cls.shot, "--threads", "2")
        cls.again = run(cls.folder, cls.shot)
        cls.result = cls.folder / "out/result.usda"

    def test_the_judge_passes_it_and_skips_nothing(self):
        measures = judge(self.shot, self.result, every=15)
        self.assertEqual(faults(measures), [])
        self.assertLessEqual({"collider_moved", "render_coverage", "root_drift"}, {m["measure"] for m in measures})

    def test_usdchecker_accepts_it(self):
        checker = shutil.which("usdchecker") or shutil.which("usdchecker", path=Path(sys.executable).parent)
        if not checker:
            self.skipTest("no usdchecker")
        done = subprocess.run([checker, self.result], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_a_second_run_cooks_nothing(self):
        self.assertEqual(self.cold["fx/cloth/solve"]["cooked"], 100)
        self.assertEqual(cooked(self.again), {})

    def test_a_change_to_the_fur_cooks_no_cloth(self):
        nodes = run(self.folder, self.shot, "--set", "fx.keep=0.05", "--out", "sparse", *EARLY)
        self.assertIn("fx/fur/solve", cooked(nodes))
        self.assertEqual(cooked(nodes, "fx/cloth/"), {})
        self.assertNotIn("fx/body/clean", cooked(nodes))

    def test_one_thread_writes_the_same_bytes_as_two(self):
        run(self.folder, self.shot, "--out", "two", *EARLY)
        alone = run(self.folder, self.shot, "--out", "one", "--cache", "own_cache", "--threads", "1", *EARLY)
        self.assertEqual(alone["fx/cloth/solve"]["cooked"], 12 + LOOK_AHEAD)
        one, two = files_of(self.folder / "one"), files_of(self.folder / "two")
        self.assertIn("result.usda", one)
        self.assertEqual([name for name in one.keys() | two.keys() if one.get(name) != two.get(name)], [])

    def test_a_republish_from_frame_60_is_simulated_from_there(self):
        run(self.folder, self.shot)
        self.addCleanup(shutil.copyfile, SHOTS / "walk.usdc", self.shot)
        layer = Sdf.Layer.OpenAsAnonymous(str(self.shot))
        for path in ("/char/body/skin.points", "/char/body/volume.points"):
            for frame in range(60, 101):
                step = Gf.Vec3f(0.001 * (frame - 59), 0, 0)
                layer.SetTimeSample(path, frame, Vt.Vec3fArray([p + step for p in layer.QueryTimeSample(path, frame)]))
        layer.Export(str(self.shot))

        why = plush(self.folder, "why", self.shot).stdout
        self.assertIn("walk.usdc", why)
        self.assertIn("60-100", why)
        nodes = run(self.folder, self.shot, "--out", "republished", "--frames", "55-64")
        self.assertEqual(nodes["fx/body/clean"]["cooked"], 5 + LOOK_AHEAD)
        self.assertEqual(nodes["fx/cloth/solve"]["cooked"], 5 + LOOK_AHEAD)
        self.assertEqual(nodes["fx/fur/solve"]["cooked"], 5)


@needs_shots
class Mistakes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def check_refused(self, done, place, *causes):
        self.assertIn(done.returncode, (1, 2), done.stdout)
        self.assertRegex(done.stdout, place + r":\d+:\d+: error: ")
        for cause in causes:
            self.assertIn(cause, done.stdout)
        self.assertEqual(list(files_of(self.folder / "out")), [])

    def shot_layer(self, overrides):
        graph = self.folder / "shot.yaml"
        graph.write_text(f"plush: 1\nextends: {GENERIC}\nframes: 1-3\noverrides:\n  {overrides}\n")
        return plush(self.folder, "run", SHOTS / "walk.usdc", graph=graph)

    def test_a_missing_shot(self):
        done = plush(self.folder, "run", self.folder / "absent.usdc")
        self.check_refused(done, "generic.yaml", "skin", "absent.usdc")

    def test_a_truncated_shot(self):
        whole = (SHOTS / "walk.usdc").read_bytes()
        (self.folder / "cut.usdc").write_bytes(whole[: len(whole) // 2])
        self.check_refused(plush(self.folder, "run", self.folder / "cut.usdc"), "generic.yaml", "skin", "cut.usdc")

    def test_a_mistyped_prim_pattern(self):
        done = self.shot_layer("skin: {set: {prims: /char/body/skni}}")
        self.check_refused(done, r"\w+\.yaml", "/char/body/skni", "/char/body/skin")

    def test_a_wrongly_wired_port(self):
        self.check_refused(self.shot_layer("fx: {set: {volume: groom}}"), r"\w+\.yaml", "mesh", "curves")


if __name__ == "__main__":
    unittest.main()
