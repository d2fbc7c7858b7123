"""submit, status and watch on a real Slurm."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from slurm_cluster import Cluster, obstacle, wait_until

PLUSH = os.environ.get("PLUSH", str(Path(__file__).resolve().parents[2] / "build/plush"))
EXTRA = Path(__file__).resolve().parents[2] / "graphs/characters/extra.yaml"

# All that a shell, sbatch or Slurm's file patterns would take for more than text.
AWKWARD = "it's \"a\" $(touch bad) `touch bad` %a%j \\ ; é\r\n#SBATCH --hold"

RABBITS = f"""\
plush: 1
frames: 1-4
params: {{name: {{type: string}}}}
nodes:
  ann: {{type: graph, file: {json.dumps(str(EXTRA))}, hairs: 300, name: ann, farm: {{chunk: 2}}}}
  bob:
    type: graph
    file: {json.dumps(str(EXTRA))}
    hairs: 300
    name: $name
    gait: sprint
    fabric: silk
    farm: {{partition: second, memory: 1G, time: 10m}}
overrides:
  ann/fx/cloth/solve: {{set: {{farm: {{cores: 2}}}}}}
"""

# A solver that follows its animation, and takes `effort` over each step.
FOLLOWER = """\
plush: 1
params: {source: {type: path}, name: {type: string}, effort: 0}
nodes:
  anim: {type: read, file: $source}
  solve:
    type: solver
    in: anim
    nodes:
      step:
        type: wrangle
        in: input.previous
        with: {effort: $effort}
        code: local sum = 0; for i = 1, effort do sum = sum + i % 7 end; P = P + {0, 0.01, sum * 1e-9}
    output: step
  save: {type: write, in: solve, file: $name.usda}
"""

PAIR = """\
plush: 1
frames: 1-60
nodes:
  ann: {type: graph, file: follower.yaml, name: ann, source: ann.usda, effort: EFFORT}
  bob: {type: graph, file: follower.yaml, name: bob, source: bob.usda}
"""


def animation(x):
    samples = f"1: [({x}, 0, 0)], 60: [(9, 0, 0)]"
    return f'#usda 1.0\ndef Points "dot" {{\n  point3f[] points.timeSamples = {{{samples}}}\n}}\n'


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def states(status):
    return {job["node"]: job["state"] for job in status["jobs"]}


def job_of(status, node):
    return next(job for job in status["jobs"] if job["node"] == node)


@unittest.skipIf(obstacle(), obstacle())
class Farm(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.close)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="plush-farm-")))
        self.addCleanup(self.cluster.drain)
        self.environment = self.cluster.environment | {"PLUSH_CACHE": "cache"}

    def plush(self, *words, expect=0):
        done = subprocess.run([PLUSH, *words], cwd=self.folder, env=self.environment, capture_output=True, timeout=300)
        self.assertEqual(done.returncode, expect, (done.stdout + done.stderr).decode())
        return (done.stdout or done.stderr).decode()

    def status(self, *words, expect=0):
        return json.loads(self.plush("status", "--json", *words, expect=expect))

    def write_pair(self, effort=0):
        (self.folder / "follower.yaml").write_text(FOLLOWER)
        (self.folder / "shot.yaml").write_text(PAIR.replace("EFFORT", str(effort)))
        (self.folder / "ann.usda").write_text(animation(1))
        (self.folder / "bob.usda").write_text(animation(2))

    def assert_same_as_local(self, *words, out="out"):
        self.plush("run", "shot.yaml", *words, "--cache", "local_cache", "--out", "local")
        local = files_in(self.folder / "local")
        self.assertGreaterEqual(len(local), 2)
        self.assertEqual(files_in(self.folder / out), local)

    def test_two_characters_give_the_bytes_of_a_local_run(self):
        shot, name = self.folder / "shot.yaml", "name=" + AWKWARD.replace("$", "$$")
        shot.write_text(RABBITS)
        self.environment["PLUSH_CACHE"] = "cache " + AWKWARD
        self.plush("submit", "shot.yaml", "--set", name, "--out", AWKWARD)
        shot.write_text("The jobs have a frozen copy.")
        status = self.status("--wait")
        shot.write_text(RABBITS)
        self.assertEqual(set(states(status).values()), {"done"})
        self.assert_same_as_local("--set", name, out=AWKWARD)
        self.assertFalse(list(self.folder.rglob("bad")))

        # No job had to cook again what an earlier one was there to cook.
        stages = set(states(status))
        for job in status["jobs"]:
            for task in job["tasks"]:
                self.assertTrue(Path(task["log"]).exists())
                nodes = json.loads(Path(task["log"]).with_suffix(".json").read_text())["nodes"]
                self.assertLessEqual({node["path"] for node in nodes if node["cooked"]} & stages, {job["node"]})

        def asked(node, fields):
            job = job_of(status, node)["slurm"]
            return self.cluster.ask("squeue", "-h", "-t", "all", "-j", job, "-o", fields).split()

        self.assertEqual(asked("bob/fx/cloth/solve", "%P %N %m %l"), ["second", "n2", "1G", "10:00"])
        self.assertEqual(asked("ann/fx/cloth/solve", "%C"), ["2"])
        self.assertEqual(set(self.cluster.ask("squeue", "-h", "-t", "all", "-o", "%N").split()), {"n1", "n2"})
        self.assertIn("up to date", self.plush("submit", "shot.yaml", "--set", name, "--out", AWKWARD))

    def test_a_broken_cache_stops_only_its_own_character(self):
        self.write_pair()
        (self.folder / "bob.usda").write_text(animation(2)[:50])
        shown = self.plush("submit", "shot.yaml", "--wait", "--report", "report.json", expect=1)
        self.assertRegex(shown, r"bob\n  solve +failed +0/1\n +follower.yaml:4:\d+: error: bob/anim.*bob.usda")
        nodes = {node["path"]: node for node in json.loads((self.folder / "report.json").read_text())["nodes"]}
        self.assertEqual([nodes["ann/solve"][key] for key in ("type", "status", "cooked")], ["solver", "ok", 60])
        self.assertIn("bob.usda", nodes["bob/solve"]["error"])
        expected = {"ann/solve": "done", "ann/save": "done", "bob/solve": "failed", "bob/save": "blocked"}
        self.assertEqual(states(self.status(expect=1)), expected)
        self.assertEqual(list(files_in(self.folder / "out")), [Path("ann.usda")])

        (self.folder / "bob.usda").write_text(animation(2))
        self.assertEqual(states(self.status("--resubmit", "--wait")), {"bob/solve": "done", "bob/save": "done"})
        self.assert_same_as_local()

    def solved_frames(self):
        report = self.plush("run", "shot.yaml", "ann/solve", "--dry-run", "--report", "-").splitlines()[-1]
        return next(node["reused"] for node in json.loads(report)["nodes"] if node["path"] == "ann/solve")

    def test_a_killed_solve_goes_on_where_it_stopped(self):
        self.write_pair(effort=2000000)
        self.plush("submit", "shot.yaml")
        solve = job_of(self.status(), "ann/solve")["slurm"]
        wait_until(lambda: self.solved_frames() >= 5, "five frames")
        self.cluster.ask("scancel", "--batch", "--signal=KILL", solve)
        status = self.status("--wait", expect=1)
        self.assertIn("killed", job_of(status, "ann/solve")["tasks"][0]["error"])
        self.assertEqual(states(status)["ann/save"], "blocked")
        solved = self.solved_frames()
        self.assertLess(solved, 60)

        status = self.status("--resubmit", "--wait")
        self.assertEqual(states(status), {"ann/solve": "done", "ann/save": "done"})
        task = job_of(status, "ann/solve")["tasks"][0]
        self.assertEqual((task["first"], task["cooked"], task["reused"]), (solved + 1, 60 - solved, solved))
        self.assert_same_as_local()

    def test_a_refused_job_leaves_none_behind(self):
        self.write_pair(effort=20000000)
        refusal = self.plush("submit", "shot.yaml", "--set", "bob.farm.partition=absent", expect=1)
        self.assertRegex(refusal, "cannot submit bob/solve: .*absent")
        self.assertEqual(set(states(self.status("--wait", expect=1)).values()), {"cancelled"})

    def test_watch_supersedes_older_submissions(self):
        self.write_pair(effort=20000000)
        self.plush("submit", "shot.yaml")
        words = "watch", "shot.yaml", "--submit", "--once", "--settle", "0.2", "--then", 'ls "$PLUSH_OUT" >rendered'
        watch = subprocess.Popen([PLUSH, *words], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE)
        self.enterContext(watch)
        self.addCleanup(watch.kill)
        self.assertIn(b"cooking as submission 2", watch.stdout.readline())
        self.write_pair()
        self.assertEqual(watch.wait(120), 0)
        for number in "12":
            self.assertEqual(states(self.status(number, "--wait", expect=1))["ann/solve"], "cancelled")
        self.assertEqual((self.folder / "rendered").read_text().split(), ["ann.usda", "bob.usda"])
        self.assert_same_as_local()

    def test_an_earlier_submission_does_not_write_over_a_later_one(self):
        self.write_pair()
        self.environment["SBATCH_PARTITION"] = "second"
        self.cluster.ask("scontrol", "update", "PartitionName=second", "State=DOWN")
        self.addCleanup(self.cluster.ask, "scontrol", "update", "PartitionName=second", "State=UP")
        self.plush("submit", "shot.yaml", "ann/save")
        wait_until(lambda: "Slurm says PartitionDown" in self.plush("status"), "Slurm's reason", 20)

        del self.environment["SBATCH_PARTITION"]
        later = "--set", "ann.source=bob.usda"
        self.plush("submit", "shot.yaml", *later)
        wait_until(lambda: states(self.status())["bob/save"] == "done", "a writer of another file")
        self.assertEqual(states(self.status())["ann/save"], "waiting")
        self.cluster.ask("scontrol", "update", "PartitionName=second", "State=UP")
        for number in "12":
            self.status(number, "--wait")
        self.assert_same_as_local(*later)

    def test_cancel_stops_every_job_whatever_the_users_defaults(self):
        self.write_pair(effort=20000000)
        self.environment |= {"SQUEUE_PARTITION": "second", "SCANCEL_PARTITION": "second"}
        self.plush("submit", "shot.yaml", "ann/save")
        self.assertEqual(states(self.status("--cancel", "--wait")), {"ann/solve": "cancelled", "ann/save": "cancelled"})
        wait_until(lambda: not self.cluster.ask("squeue", "-h"), "the queue to empty", 20)
