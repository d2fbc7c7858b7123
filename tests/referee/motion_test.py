"""Captured clips: against Blender's BVH import, SciPy's rotations and OpenUSD's skeletons, joined without a jump."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from usd_oracle import PLUSH, UsdCase

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel
from scipy.spatial.transform import Rotation

SCRIPT = """
local plush = require "plush"
local graph, found = plush.load("graph.yaml"), {}
for node, frames in pairs(dofile("asked.lua")) do
  local named, names = pcall(graph.read, graph, node, 1, "name")
  found[node] = {places = {}, names = named and names or nil}
  for i, frame in ipairs(frames) do found[node].places[i] = graph:read(node, frame) end
end
print(plush.json(found))
"""
# Its position channels are zero, and are meant to be added to the offsets, as the format's description has it. Blender
# puts them in the offsets' place, which folds the figure into a knot.
ADDS = "makehuman_benchmark_pose"
SKELETAL_STAGES = ["shots/run.usdc", "usd/CesiumMan.usdz", "usd/twoBends.usda", "usd/lbs.usda"]


def to_ours(stage, points):
    points = np.array(points) * UsdGeom.GetStageMetersPerUnit(stage)
    return points[:, [0, 2, 1]] * [1, 1, -1] if UsdGeom.GetStageUpAxis(stage) == "Z" else points


def joints_of(stage, time):
    skeleton = next(UsdSkel.Skeleton(prim) for prim in stage.Traverse() if prim.IsA(UsdSkel.Skeleton))
    worlds = UsdSkel.Cache().GetSkelQuery(skeleton).ComputeJointWorldTransforms(UsdGeom.XformCache(time))
    return to_ours(stage, [world.ExtractTranslation() for world in worlds])


def by_description(path, frames):
    """Plays a BVH file as the format is described, sharing nothing with plush."""
    hierarchy, motion = Path(path).read_text().split("MOTION")
    rows = np.loadtxt(motion.strip().splitlines()[2:], ndmin=2)[np.array(frames) - 1]
    names, places, stack, column = [], [], [(np.zeros(3), Rotation.identity(len(frames)))], 0
    joint = r"(?:ROOT|JOINT)\s+(\S+)\s*\{\s*OFFSET([^C]+)CHANNELS\s+\d+((?:\s+[XYZ](?:posi|rota)tion)*)"
    for found in re.finditer(joint + r"|End Site[^}]*\}|(\})", hierarchy):
        if found[4]:
            stack.pop()
        if not found[1]:
            continue
        shift, turn = np.tile(np.array(found[2].split(), float), (len(frames), 1)), stack[-1][1]
        for channel in found[3].split():
            axis = "XYZ".index(channel[0])
            if "position" in channel:
                shift[:, axis] = rows[:, column] + (shift[:, axis] if ADDS in path else 0)
            else:
                turn = turn * Rotation.from_rotvec(np.outer(np.radians(rows[:, column]), np.eye(3)[axis]))
            column += 1
        stack.append((stack[-1][0] + stack[-1][1].apply(shift), turn))
        names.append(found[1])
        places.append(stack[-1][0])
    return {"names": names, "places": np.stack(places, axis=1)}


def heading(names, places):
    across = places[:, names.index("LeftUpLeg")] - places[:, names.index("RightUpLeg")]
    return np.degrees(np.unwrap(np.arctan2(across[:, 0], across[:, 2])))


class Motion(UsdCase):
    def places(self, asked, **graph):
        """For each node, its points' names and their places on each of the frames."""
        (self.folder / "graph.yaml").write_text(json.dumps({"plush": 1} | graph))
        rows = [f"['{node}'] = {{{', '.join(map(str, frames))}}}" for node, frames in asked.items()]
        (self.folder / "asked.lua").write_text(f"return {{{', '.join(rows)}}}")
        (self.folder / "ask.lua").write_text(SCRIPT)
        command = [PLUSH, "script", "ask.lua"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return {node: (got.get("names"), np.array(got["places"])) for node, got in json.loads(done.stdout).items()}

    def blender(self, job):
        if not shutil.which("blender"):
            self.skipTest("Blender is absent")
        path = self.folder / "job.json"
        path.write_text(json.dumps(job))
        call = [shutil.which("blender"), "-b", "-P", Path(__file__).with_name("motion_blender.py"), "--", path]
        done = subprocess.run(call, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True, check=False)
        self.assertTrue(path.with_suffix(".answer").exists(), done.stdout + done.stderr)
        answer = json.loads(path.with_suffix(".answer").read_text())
        return answer

    def check_bvh_files(self, referee, **adding):
        """Every captured file, and one that plush writes from a skeleton whose joints are turned at rest."""
        files = sorted(self.shared("data/mocap").glob("*.bvh"))
        fox = {"type": "read_clip", "file": str(self.shared("data/morph/Fox.glb")), "animation": "Walk"}
        self.run_graph(nodes={"a": fox, "b": {"type": "write_clip", "in": "a", "file": "fox.bvh", "order": "YZX"}})
        files.append(self.folder / "out/fox.bvh")
        counts = {str(path): int(re.search(r"Frames:\s*(\d+)", path.read_text())[1]) for path in files}
        job = {path: sorted({1, (count + 2) // 3, count}) for path, count in counts.items()}
        for path, theirs in referee(job).items():
            read = {"type": "read_clip", "file": path} | (adding if ADDS in path else {})
            nodes = {"clip": fox if "fox.bvh" in path else read, "pose": {"type": "motionclip_evaluate", "in": "clip"}}
            with self.subTest(Path(path).name):
                names, ours = self.places({"pose": job[path]}, frames={"of": "clip"}, nodes=nodes)["pose"]
                expected = 0.01 * np.array(theirs["places"])[:, [theirs["names"].index(name) for name in names]]
                self.assertEqual(len(names), len(theirs["names"]))
                np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-4 * np.abs(expected).max())

    def test_bvh_files_play_as_in_blender(self):
        self.check_bvh_files(self.blender, positions="replace")

    def test_bvh_files_play_as_the_format_is_described(self):
        self.check_bvh_files(lambda job: {path: by_description(path, frames) for path, frames in job.items()})

    def test_usd_skeletons_move_and_skin_as_in_openusd_and_survive_writing(self):
        for name in SKELETAL_STAGES:
            with self.subTest(name):
                self.check_stage(self.shared(f"data/{name}"))

    def check_stage(self, path):
        stage = Usd.Stage.Open(str(path))
        first, frames = stage.GetStartTimeCode(), [1, 4, 9]
        root = next(prim for prim in stage.Traverse() if prim.IsA(UsdSkel.Root))
        meshes = (p for p in Usd.PrimRange(root) if p.IsA(UsdGeom.Mesh))
        mesh = next(p for p in meshes if p.HasAttribute("primvars:skel:jointIndices"))
        source = {"type": "read", "file": str(path), "prims": str(mesh.GetPath())}
        nodes = {
            "clip": {"type": "read_clip", "file": str(path)},
            "pose": {"type": "motionclip_evaluate", "in": "clip"},
            "bound": source | {"skin_weights": True},
            "skin": {"type": "skin", "in": "bound", "pose": "pose"},
            "read": source | {"time": f"$(frame + {first - 1})"},
        }
        found = self.places({"pose": frames, "skin": frames, "read": frames}, frames={"of": "clip"}, nodes=nodes)
        ours = found["pose"][1]
        close = {"rtol": 0, "atol": 2e-5 * np.abs(found["read"][1]).max()}
        np.testing.assert_allclose(ours, [joints_of(stage, first + frame - 1) for frame in frames], **close)
        np.testing.assert_allclose(found["skin"][1], found["read"][1], **close)

        nodes["moved"] = {"type": "transform", "in": "clip", "translate": [0, 0.5, 0]}
        for name in "own.usda", "own.usdc", "over.usda", "over.usdc":
            over = {"over": str(path)} if "over" in name else {}
            writer = {"type": "write_clip", "in": "moved", "file": name, "first_frame": 1001}
            nodes[name.replace(".", "_")] = writer | over
        self.run_graph(nodes=nodes)
        close["atol"] += 1e-3 * np.ptp(ours)  # Scales are stored as halves.
        for name in "own.usda", "own.usdc", "over.usda", "over.usdc":
            written = self.open_result(name)
            np.testing.assert_allclose([joints_of(written, 1000 + f) for f in frames], ours + [0, 0.5, 0], **close)

    def test_every_convention_retargets_to_limbs_and_a_back_that_point_the_same_way(self):
        bones = {
            "cmu_16_36_run": ["lThigh", "lShin", "rForeArm", "rHand", "hip", "head"],
            "cmu_131_03_hop": ["LeftHip", "LeftKnee", "RightElbow", "RightWrist", "Hips", "Head"],
            "rokoko_dance": ["LeftUpLeg", "LeftLeg", "RightForeArm", "RightHand", "Hips", "Head"],
        }
        for name, joints in bones.items():
            nodes = {
                "rig": {"type": "read_clip", "file": str(self.shared("data/shots/character.usdc"))},
                "clip": {"type": "read_clip", "file": str(self.shared(f"data/mocap/{name}.bvh"))},
                "moved": {"type": "retarget", "in": "clip", "skeleton": "rig"},
                "theirs": {"type": "motionclip_evaluate", "in": "clip"},
                "ours": {"type": "motionclip_evaluate", "in": "moved"},
            }
            found, ways = self.places({"theirs": [9, 30], "ours": [9, 30]}, nodes=nodes), []
            for (names, places), wanted in (found["theirs"], joints), (found["ours"], bones["rokoko_dance"]):
                ends = places[:, [names.index(joint) for joint in wanted]]
                way = ends[:, 1::2] - ends[:, ::2]
                ways.append(way / np.linalg.norm(way, axis=2, keepdims=True))
            cosines = (ways[0] * ways[1]).sum(axis=2).min(axis=0)
            np.testing.assert_array_less([0.9999, 0.9999, 0.98], cosines, name)

    def test_real_clips_join_and_repeat_with_no_jump(self):
        example = Path(__file__).parents[2] / "graphs/examples/mocap_character.yaml"
        params = {"character": str(self.shared("data/shots/character.usdc")), "mocap": str(self.shared("data/mocap"))}
        nodes = {
            "joined": {"type": "motionclip_sequence", "in": ["walk", "turn", "run_once"]},
            "apart": {"type": "motionclip_extract_locomotion", "in": "joined", "smooth": 6},
            "together": {"type": "motionclip_extract_locomotion", "in": "apart", "apply": "apart.locomotion"},
        }
        clips = ["walk", "turn", "run_once", "run", "joined", "together"]
        nodes |= {f"{clip}_pose": {"type": "motionclip_evaluate", "in": clip} for clip in clips}
        asked = {f"{clip}_pose": np.arange(1, 160, 0.2) for clip in clips}
        found = self.places(asked, extends=str(example), params=params, nodes=nodes)
        names, played = found["joined_pose"][0], {clip: found[f"{clip}_pose"][1] for clip in clips}
        steps = {clip: np.linalg.norm(np.diff(places, axis=0), axis=2).max(axis=0) for clip, places in played.items()}
        turns = {clip: np.abs(np.diff(heading(names, places))).max() for clip, places in played.items()}
        self.assertLess(steps["joined"][0], 1.2 * max(steps[clip][0] for clip in clips[:3]))
        self.assertLess(steps["joined"].max(), 1.2 * max(steps[clip].max() for clip in clips[:3]))
        self.assertLess(turns["joined"], 1.2 * max(turns[clip] for clip in clips[:3]))
        self.assertLess((steps["run"] / steps["run_once"]).max(), 1.2)
        np.testing.assert_allclose(played["together"], played["joined"], rtol=0, atol=1e-5)
