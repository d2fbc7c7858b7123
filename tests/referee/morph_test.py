"""plush and Blender agree on glTF files, on the FBX that Blender saves of them, and on the glTF that plush writes."""

import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    from scipy.spatial import cKDTree
except ImportError as missing:
    raise unittest.SkipTest("this needs SciPy") from missing

HERE = Path(__file__).parent
PLUSH = os.environ.get("PLUSH", str(HERE.parents[1] / "build/plush"))
FOLDER = Path(os.environ.get("PLUSH_SHARED", HERE.parents[2] / "shared")).resolve() / "data/morph"

FBX = {
    "Fox": {},
    "RiggedFigure": {"axis_up": "Z", "axis_forward": "Y"},
    "MorphStressTest": {},
    "AnimatedMorphCube": {"apply_scale_options": "FBX_SCALE_ALL"},
}
REWRITTEN = ["CesiumMan", "MorphStressTest"]
FPS, LAST_FRAME = 24, 60
CLOSE = 5e-5  # Of the size.

SCRIPT = """
local plush = require "plush"
local graph, found = plush.load(arg[1]), {}
for i = 2, #arg do
  local frame, faces = tonumber(arg[i]), 0
  for _, part in ipairs(graph:inspect("read", frame).parts) do faces = faces + part.faces end
  found[i - 1] = {points = graph:read("read", frame), rebuilt = graph:read("skinned", frame), faces = faces,
                  joints = graph:read("pose", frame), names = graph:read("pose", frame, "name")}
end
print(plush.json(found))
"""


def animations_of(path):
    """Each one's name, and four of Blender's frames on which it has keys.

    Between keys, Blender blends turns by their components and ignores a cubic's tangents. The specification does
    neither, so tests/unit/formats/gltf_test.c checks those times against its formulas.
    """
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    gltf, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    for animation in gltf.get("animations", []):
        accessor = gltf["accessors"][animation["samplers"][0]["input"]]
        start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        keys = [time * FPS for time in struct.unpack_from(f"<{accessor['count']}f", binary, start)]
        frames = [round(key) for key in keys if abs(key - round(key)) < 1e-3 and key < LAST_FRAME]
        yield animation.get("name", ""), sorted({frames[i * (len(frames) - 1) // 3] for i in range(4)})


def obj_points(path):
    return np.array([line.split()[1:4] for line in path.read_text().splitlines() if line.startswith("v ")], float)


def nodes_for(job):
    source = {"file": job["file"], "animation": job["animation"]}
    return {
        "read": {"type": "read", **source},
        "clip": {"type": "read_clip", **source},
        "pose": {"type": "motionclip_evaluate", "in": "clip"},
        "morphs": {"type": "read_morphs", "file": job["file"], "skin_weights": True, "allow_empty": True},
        "morphed": {"type": "morph", "in": "morphs", "pose": "pose"},
        "skinned": {"type": "skin", "in": "morphed", "pose": "pose"},
    }


class Blender(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("blender") or not FOLDER.is_dir():
            raise unittest.SkipTest(f"this needs Blender and {FOLDER}")
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="plush-morph-")))
        (cls.folder / "dump.lua").write_text(SCRIPT)
        cls.jobs = [job for path in sorted(FOLDER.glob("*.glb")) for job in cls.jobs_for(path)]
        (cls.folder / "jobs.json").write_text(json.dumps(cls.jobs))
        command = [shutil.which("blender"), "-b", "-t", "1", "--python-exit-code", "1", "-P", HERE / "morph_blender.py"]
        # Blender takes its Python from the path, and needs the system's.
        cls.call([*command, "--", "jobs.json", "results.json"], os.environ | {"PATH": "/usr/bin:/bin"})
        cls.results = json.loads((cls.folder / "results.json").read_text())

    @classmethod
    def call(cls, command, env=None):
        done = subprocess.run(command, cwd=cls.folder, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @classmethod
    def plush(cls, command, nodes, *words):
        (cls.folder / "graph.yaml").write_text(json.dumps({"plush": 1, "fps": FPS, "nodes": nodes}))
        return cls.call([PLUSH, *command, "graph.yaml", *map(str, words), "--quiet", "--threads", "1"])

    @classmethod
    def jobs_for(cls, path):
        common = {"file": str(path), "fps": FPS}
        jobs = [common | {"animation": name, "frames": frames} for name, frames in animations_of(path)]
        if path.stem in FBX:
            jobs[-1]["fbx"] = {"filepath": str(cls.folder / f"{path.stem}.fbx"), **FBX[path.stem]}
        if path.stem in REWRITTEN:
            save = {"type": "write_clip", "in": "clip", "skinned": "morphs", "file": path.name}
            cls.plush(["run"], nodes_for(jobs[0]) | {"save": save})
            jobs.append(jobs[0] | {"file": str(cls.folder / "out" / path.name), "animation": "", "source": jobs[0]})
        return jobs

    def assert_same_points(self, ours, theirs):
        tree = cKDTree(theirs)
        size = sum((tree.maxes - tree.mins) ** 2) ** 0.5
        self.assertLess(max(tree.query(ours)[0].max(), cKDTree(ours).query(theirs)[0].max()), CLOSE * size)
        return size

    def check(self, job, results):
        found = json.loads(self.plush(["script", "dump.lua"], nodes_for(job), *[frame + 1 for frame in job["frames"]]))
        self.assertEqual(len(found), len(results))
        for ours, theirs in zip(found, results):
            size = self.assert_same_points(ours["points"], theirs["points"])
            self.assert_same_points(ours["rebuilt"], theirs["points"])
            self.assertEqual(ours["faces"], theirs["faces"])
            joints = dict(zip(ours["names"], ours["joints"]))
            for name, place in theirs["joints"].items():
                self.assertLess(max(abs(a - b) for a, b in zip(joints[name], place)), CLOSE * size, name)

    def test_every_animation_of_every_file(self):
        for job, results in zip(self.jobs, self.results):
            with self.subTest(file=job["file"], animation=job["animation"]):
                self.check(job, results)

    def test_what_plush_writes_plays_like_its_source(self):
        rewritten = [(job, results) for job, results in zip(self.jobs, self.results) if "source" in job]
        self.assertEqual(len(rewritten), len(REWRITTEN))
        for job, results in rewritten:
            with self.subTest(file=job["file"]):
                self.check(job["source"], results)

    def test_fbx(self):
        saved = [(job, results) for job, results in zip(self.jobs, self.results) if "fbx" in job]
        self.assertEqual(len(saved), len(FBX))
        for job, results in saved:
            with self.subTest(file=job["fbx"]["filepath"]):
                self.check(job | {"file": job["fbx"]["filepath"], "animation": ""}, results)

    def test_whole_targets_from_obj(self):
        names = [path.stem for path in sorted((FOLDER / "head").glob("*.obj"))]
        nodes = {f"t{i}": {"type": "read", "file": str(FOLDER / f"head/{name}.obj")} for i, name in enumerate(names)}
        weights = {name: (i + 1) / 10 for i, name in enumerate(names) if name != "base"}
        targets = {name: f"t{names.index(name)}" for name in weights}
        nodes["face"] = {"type": "morph", "in": f"t{names.index('base')}", "targets": targets, "weights": weights}
        nodes["save"] = {"type": "write", "in": "face", "file": "face.obj"}
        self.plush(["run"], nodes)
        base, ours = obj_points(FOLDER / "head/base.obj"), obj_points(self.folder / "out/face.obj")
        moves = sum(weight * (obj_points(FOLDER / f"head/{name}.obj") - base) for name, weight in weights.items())
        self.assertGreater(abs(moves).max(), 0.005)
        self.assertLess(abs(ours - base - moves).max(), 2e-6)
