"""plush's own measures against the judge's, on garments that are merely skinned and so have every fault."""

import html
import re
import tempfile
import unittest
from pathlib import Path

from main_job import SHOTS, judge, needs_shots, plush

GRAPH = """
plush: 1
frames: {of: skin}
params: {shot: {type: path}}
nodes:
  skin: {type: read, file: $shot, prims: /char/body/skin}
  sim: {type: read, file: $shot, prims: /char/cloth/shirt/sim}
  shell: {type: read, file: $shot, prims: /char/cloth/shirt/render}
  skinned: {type: point_deform, in: sim, driver: skin}
  render: {type: wrap, in: shell, onto: skinned}
  solved: {type: rename, in: skinned, to: solved}
  result: {type: merge, in: [render, solved]}
  save: {type: write, in: result, file: result.usda, over: $shot}
  found: {type: measure_garments, in: solved, render: render, skin: skin, max_stretch: %f}
  report: {type: quality_report, findings: found, file: quality.html}
"""


def shares(folder, shot, frame, stretch):
    """The percentage at fault for each measure, from the report of one frame."""
    (folder / "shot.yaml").write_text(GRAPH % stretch)
    done = plush(folder, "run", shot, "report", "--frames", f"{frame}-{frame}", graph=folder / "shot.yaml")
    assert done.returncode == 0, done.stdout
    page = html.unescape((folder / "out/quality.html").read_text())
    rows = re.findall(r"<tr><td><span[^>]*>(\w+)<.*?: (\d+) of (\d+) ", page)
    return {measure: 100 * int(count) / int(total) for measure, count, total in rows}


@needs_shots
class QualityTest(unittest.TestCase):
    def test_measures_agree_with_the_judge(self):
        shot = SHOTS / "arms.usdc"
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "shot.yaml").write_text(GRAPH % 15)
            done = plush(folder, "run", shot, "save", graph=folder / "shot.yaml")
            self.assertEqual(done.returncode, 0, done.stdout)
            verdicts = judge(shot, folder / "out/result.usda", every=100)  # The last frame alone.
            theirs = {each["measure"]: each["value"] for each in verdicts if "shirt" in each["part"]}
            strain = next(each for each in verdicts if each["measure"] == "strain_p99")
            ours = shares(folder, shot, 100, 15)
            beyond_their_percentile = shares(folder, shot, strain["frame"], strain["value"])["strain"]

        buried = theirs["cloth_in_skin"] + theirs["cloth_in_pinch"]
        self.assertGreater(min(buried, theirs["self_intersections"]), 0.5)
        self.assertAlmostEqual(ours.get("penetration", 0) + ours["pinch"], buried, delta=0.05 * buried)
        self.assertAlmostEqual(ours["crossings"], theirs["self_intersections"], delta=0.05 * ours["crossings"])
        self.assertAlmostEqual(beyond_their_percentile, 1, delta=0.05)
