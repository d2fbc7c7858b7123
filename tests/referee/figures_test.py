"""The table that `make bench` prints, and the figures page, from benches that measure nothing."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
HARNESS = ("common", "records", "run")

QUICK = """
speedup("Fast", 2, "ms", "Peer", 50, least=20)
speedup("Slow", 11, "ms", "Peer", 50, least=5)
multiple("Tenfold", 1300, "ms", "a tenth", 100, most=12)
figure("Peak", 0.15625, "GB", most=1)
figure("Aside", 107047)
"""
PAGE = "Before.\n" + "".join(
    f"<!-- figures: {name} -->\nstale\n<!-- end -->\nMethod.\n" for name in ("targets", "quick", "other")
)


def rows_of(text):
    lines = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line] for line in lines]


class Figures(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in HARNESS:
            shutil.copy(PROJECT / f"tests/bench/{name}.py", self.folder)
        self.page = self.folder / "page.md"
        self.page.write_text(PAGE)
        (self.folder / "plush").write_text("one build")
        self.write_bench("quick", QUICK)
        self.write_bench("other", 'figure("Rate", 30, "frames/s", least=24)\nneed("no-such-peer")')

    def write_bench(self, name, code):
        (self.folder / f"{name}.py").write_text(f"from common import *\n{code}\n")

    def run_harness(self, *words, status=0):
        command = [sys.executable, self.folder / "run.py", *words]
        environment = os.environ | {"BUILD": str(self.folder)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def test_one_table_has_every_ratio_miss_and_skip(self):
        printed = self.run_harness()
        expected = [
            ["other", "Rate", "30 frames/s", "", "", "at least 24 frames/s", "met"],
            ["other", "The rest: it needs no-such-peer", "", "", "", "", "**SKIPPED**"],
            ["quick", "Fast", "2 ms", "Peer: 50 ms", "25 times as fast", "at least 20", "met"],
            ["quick", "Slow", "11 ms", "Peer: 50 ms", "4.55 times as fast", "at least 5", "**MISSED**"],
            ["quick", "Tenfold", "1,300 ms", "a tenth: 100 ms", "13 times as much", "at most 12", "**MISSED**"],
            ["quick", "Peak", "0.156 GB", "", "", "at most 1 GB", "met"],
        ]
        self.assertEqual(rows_of(printed)[1:], expected)
        self.assertIn("Targets: 3 met, 2 missed. Incomplete: other.", printed)

    def test_the_page_has_the_printed_table_and_keeps_its_prose(self):
        printed = self.run_harness()
        self.run_harness("--page", self.page)
        page = self.page.read_text()
        self.assertEqual(rows_of(page), [*rows_of(printed), ["What", "Measured"], ["Aside", "107,047"]])
        self.assertEqual((page.count("Before."), page.count("Method."), page.count("stale")), (1, 3, 0))
        self.run_harness("--page", self.page)
        self.assertEqual(self.page.read_text(), page)

    def test_a_bench_replaces_its_own_rows_alone(self):
        self.run_harness()
        self.write_bench("other", 'figure("Rate", 20, least=24)')
        (self.folder / "plush").write_text("another build")
        printed = self.run_harness("other")
        self.assertEqual([row[1] for row in rows_of(printed)[1:]], ["Rate", "Fast", "Slow", "Tenfold", "Peak"])
        self.assertIn("Targets: 2 met, 3 missed. Measured", printed)
        self.assertIn("another build of plush: quick.", printed)

    def test_a_bench_that_failed_or_never_ran_keeps_the_page_as_it_was(self):
        self.assertIn("not run", self.run_harness("quick"))
        self.assertIn("ONLY='other'", self.run_harness("--page", self.page, status=1))
        self.write_bench("other", 'timed("false")')
        self.assertIn("**FAILED**", self.run_harness("other", status=1))
        self.assertIn("ONLY='other'", self.run_harness("--page", self.page, status=1))
        self.assertEqual(self.page.read_text(), PAGE)

    def test_the_projects_page_has_a_place_for_each_bench_and_no_other(self):
        self.run_harness()
        shutil.copy(PROJECT / "docs/figures.md", self.page)
        self.assertIn("quick", self.run_harness("--page", self.page, status=1))
        for name in "quick", "other":
            (self.folder / f"{name}.py").unlink()
        for name in {path.stem for path in PROJECT.glob("tests/bench/*.py")} - set(HARNESS):
            self.write_bench(name, "")
        self.run_harness()
        self.run_harness("--page", self.page)
