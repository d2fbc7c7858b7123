"""The viewer's server, without a browser: who it lets in, what it sends, and what it saves."""

import json
import os
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

from driver import PATIENCE, PLUSH, Viewer, request

SHOT = """\
# Keep me.
plush: 1
frames: 1-3
params:
  size: {type: float, default: 1, min: 0}  # Été, in metres.
  tint: &tint [1, 0, 0]
  again: *tint
  pins:
    - {point: 1}  # The first.
nodes:
  ball: {type: sphere, radius: $size, rows: 5, columns: 6}
  moved: {type: transform, in: ball, translate: [$(frame), 0, 0]}
overrides:
  moved:
    set:
      scale:
        - 1  # Wide.
        - 1
        - 1
# And me.
"""


class ServerTest(unittest.TestCase):
    def start(self, text=SHOT, *flags):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.shot = self.folder / "shot.yaml"
        self.shot.write_bytes(text.encode())
        self.viewer = Viewer(self.folder, "shot.yaml", *flags)
        self.addCleanup(lambda: self.assertEqual(self.viewer.close(), 0))

    def until(self, find):
        limit = time.monotonic() + PATIENCE
        while not (found := find()):
            self.assertLess(time.monotonic(), limit)
            time.sleep(0.02)
        return found

    def news(self):
        return self.viewer.ask("news", serial=-1)

    def frame(self, frame, **asked):
        """The first part of the first node, and the bytes of each array that came."""
        reply = self.until(lambda: self.viewer.post("frame", frame=frame, **asked)[1])
        (length,) = struct.unpack_from("I", reply)
        header, rest = json.loads(reply[4 : 4 + length]), reply[4 + length :]
        part = header["sides"][0][0]["parts"][0]
        places = {name: header["arrays"].get(array["id"]) for name, array in part["arrays"].items()}
        return part, {name: rest[place[0] :][: place[1]] for name, place in places.items() if place}

    def width(self, frame=1):
        xs = [x for x, _, _ in struct.iter_unpack("3f", self.frame(frame)[1][".points"])]
        return max(xs) - min(xs)

    def test_a_rebuilt_plugin_shows_at_once(self):
        root, plugins = Path(__file__).resolve().parents[2], self.enterContext(tempfile.TemporaryDirectory())
        source = (root / "docs/examples/ripple.c").read_text()

        def build(axis):
            command = ["cc", "-shared", "-fPIC", "-I", root / "include", "-x", "c", "-", "-o", f"{plugins}/a.so", "-lm"]
            subprocess.run(command, input=source.replace("].y +=", f"].{axis} +="), text=True, check=True)

        build("y")
        self.enterContext(mock.patch.dict(os.environ, PLUSH_PLUGINS=plugins))
        self.start("plush: 1\nnodes:\n  a: {type: box, size: 1}\n"
                   "  b: {type: ripple, in: a, amplitude: 9, wavelength: 1000}\n")
        self.viewer.ask("wish", show={"nodes": ["b"]})

        def farthest():
            part, arrays = self.frame(1)
            return part["origin"][0] + max(x for x, _, _ in struct.iter_unpack("3f", arrays[".points"]))

        self.assertAlmostEqual(farthest(), 0.5, 3)
        build("x")
        self.until(lambda: abs(farthest() - 9.5) < 1e-3)

    def test_strangers_are_refused(self):
        self.start()
        port, path = self.viewer.port, self.viewer.path
        self.assertEqual(request(port, "GET", path)[0], 200)
        self.assertEqual(request(port, "POST", path + "graph", b"{}", Origin=f"http://127.0.0.1:{port}")[0], 200)
        wrong = path[:-2] + ("0/" if path[-2] != "0" else "1/")
        for prefix in "/", wrong, path[:-2] + "/":
            self.assertEqual(request(port, "GET", prefix)[0], 403)
            self.assertEqual(request(port, "POST", prefix + "graph", b"{}")[0], 403)
        for header, values in {"Host": ("site.test", "localhost.test"), "Origin": ("http://site.test", "null")}.items():
            for value in values:
                self.assertEqual(request(port, "POST", path + "graph", b"{}", **{header: value})[0], 403, value)
        for name in "shot.yaml", "../shot.yaml", "%2e%2e/shot.yaml", str(self.shot):
            self.assertIn(request(port, "GET", path + name)[0], (403, 404), name)
        listening = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines() if " 0A " in line]
        self.assertIn(f"0100007F:{port:04X}", listening)

    def test_wrong_requests_change_nothing(self):
        self.start()
        self.assertEqual(request(self.viewer.port, "POST", self.viewer.path + "wish", b"{")[0], 400)
        status, reply = self.viewer.post("wish", edits={"params": {"size": -1}})
        self.assertEqual((status, b"size" in reply), (400, True))
        for route in "news", "node", "wish", "frame", "moves", "save", "export":
            for odd in None, -1e300, "x", [[]], {"a": 1}:
                fields = ("path", "show", "frame", "have", "node", "point", "name", "nodes")
                self.assertLess(self.viewer.post(route, **dict.fromkeys(fields, odd))[0], 500)
        self.assertEqual(self.viewer.ask("graph")["edits"], {})

    def test_only_new_arrays_are_sent(self):
        self.start()
        self.viewer.ask("wish", show={"nodes": ["moved"]})
        part, arrays = self.frame(1)
        self.assertEqual(len(arrays[".points"]), 12 * part["points"])
        _, arrays = self.frame(2, have=[part["arrays"][name]["id"] for name in (".starts", ".corners")])
        self.assertEqual(list(arrays), [".points"])

    def test_a_wish_brings_the_frame_that_it_changed(self):
        self.start()
        self.viewer.ask("wish", show={"nodes": ["moved"]})
        before = self.frame(2)[1][".points"]

        def wish():
            reply = self.viewer.post("wish", edits={"params": {"size": 2}}, frame=2)[1]
            return not reply.startswith(b'{"') and reply  # Text says that it is still cooking.

        reply = self.until(wish)
        self.assertIn(self.frame(2)[1][".points"], reply)
        self.assertNotIn(before, reply)

    def test_an_edit_cancels_a_cook_and_keeps_the_rest(self):
        slow = "  slow: {type: wrangle, in: moved, with: {n: 1e15}, code: 'for i = 1, n do P.y = P.y + 0 end'}\n"
        self.start(SHOT.replace("overrides:", slow + "overrides:"))
        self.viewer.ask("wish", show={"nodes": ["slow"]})
        self.until(lambda: self.news()["take"]["cooking"] == "slow")
        self.viewer.ask("wish", edits={"overrides": {"slow": {"set": {"with": {"n": 1}}}}})
        self.until(lambda: (take := self.news()["take"])["cached"] == [[1, 3]] and not take["busy"])
        cooked = {node["path"]: (node["status"], node["cooked"]) for node in self.news()["take"]["nodes"]}
        self.assertEqual(cooked, {"ball": ("ok", 0), "moved": ("ok", 2), "slow": ("ok", 3)})

    def test_new_data_is_followed(self):
        self.start("plush: 1\nnodes:\n  mesh: {type: read, file: mesh.obj}\n")
        self.viewer.ask("wish", show={"nodes": ["mesh"]})
        self.until(lambda: "mesh.obj" in self.news()["take"]["messages"])
        for width in 1, 2:
            (self.folder / "mesh.obj").write_text(f"v 0 0 0\nv {width} 0 0\nv 0 1 0\nf 1 2 3\n")
            self.until(lambda: (take := self.news()["take"])["cached"] and not take["messages"])
            self.until(lambda: self.width() == width)

    def test_a_template_that_appears_is_followed(self):
        self.start("plush: 1\nnodes:\n  a: {type: later}\n")
        time.sleep(0.5)  # A file that is this new is loaded twice anyway.
        self.assertIn("later", self.news()["error"])
        (self.folder / "later.yaml").write_text(
            "plush: 1\ntemplate: {name: later, version: 1}\nnodes:\n  b: {type: sphere}\noutputs: {out: b}\n"
        )
        self.until(lambda: not self.news()["error"])

    def test_volumes_are_sliced_and_hair_is_thinned(self):
        self.start(
            "plush: 1\nnodes:\n  ball: {type: sphere}\n  field: {type: volume_from_mesh, in: ball, voxel: 0.1}\n"
            "  fur: {type: groom, in: ball, count: 60000, points: 2}\n"
        )
        self.viewer.ask("wish", show={"nodes": ["field"], "slice": {"axis": 2, "share": 0.5}})
        _, arrays = self.frame(1, attribute="value")
        samples = zip(struct.iter_unpack("3f", arrays[".points"]), struct.iter_unpack("f", arrays["value"]))
        errors = [abs(sum(c * c for c in place) ** 0.5 - 1 - value) for place, (value,) in samples if abs(value) < 0.15]
        self.assertGreater(len(errors), 50)
        self.assertLess(max(errors), 0.03)
        self.viewer.ask("wish", show={"nodes": ["fur"]})
        part, arrays = self.frame(1)
        self.assertEqual((part["faces"], part["drawn"], len(arrays[".points"])), (60000, 40000, 40000 * 2 * 12))

    def test_frames_past_the_budget_are_cooked_when_asked_for(self):
        self.start(SHOT.replace("1-3", "1-50"), "--memory", "2K")
        self.viewer.ask("wish", show={"nodes": ["moved"]})
        for frame in 1, 40, 2:
            part, arrays = self.frame(frame)
            self.assertAlmostEqual(part["origin"][0] + struct.unpack_from("f", arrays[".points"])[0], frame, 4)
            self.assertLess(sum(last - first + 1 for first, last in self.news()["take"]["cached"]), 20)

    def test_saving_in_place_keeps_comments_and_layout(self):
        edits = {
            "params": {"size": 2, "again": [0, 1, 0], "pins": {"append": [{"point": 2}]}},
            "overrides": {"moved": {"set": {"scale": [3, 1, 1]}}, "ball": {"set": {"name": "/a", "rows": 7}}},
        }
        saved = (
            SHOT.replace("default: 1", "default: 2")
            .replace("*tint", "[0, 1, 0]")
            .replace("first.\n", "first.\n    - {point: 2}\n")
            .replace("scale:\n        - 1  # Wide.\n        - 1\n        - 1\n", "# Wide.\n      scale: [3, 1, 1]\n")
            .replace("# And me.", "  ball:\n    set: {name: /a, rows: 7}\n# And me.")
        )
        for newline in "\n", "\r\n":
            self.start(SHOT.replace("\n", newline))
            self.viewer.ask("wish", edits=edits)
            self.viewer.ask("save", name="shot.yaml")
            self.assertEqual(self.shot.read_bytes().decode(), saved.replace("\n", newline))
            self.doCleanups()

    def test_comments_inside_a_replaced_value_are_kept(self):
        self.start(
            "plush: 1\nparams:\n  a: &a 1\n  b:  # Not 2 * a.\n    *a\n  c: [1,# Tight.\n    2, 3]\n"
            "  d: |  # Header.\n    x # y\n  e: &e  # Anchor.\n    'x # y'\n  f: 1  # After.\n"
            "nodes:\n  ball: {type: sphere}\n"
        )
        self.viewer.ask("wish", edits={"params": {"b": 2, "c": [3, 2, 1], "d": "z", "e": "z", "f": 2}})
        self.viewer.ask("save", name="shot.yaml")
        self.assertEqual(
            self.shot.read_text(),
            "plush: 1\nparams:\n  a: &a 1\n  # Not 2 * a.\n  b: 2\n  # Tight.\n  c: [3, 2, 1]\n"
            "  # Header.\n  d: z\n  # Anchor.\n  e: z\n  f: 2  # After.\nnodes:\n  ball: {type: sphere}\n",
        )

    def test_saving_counts_lines_as_yaml_does(self):
        text = "# One.\u2028# Two.\u2029# Three.\x85" + SHOT
        self.start(text)
        self.viewer.ask("wish", edits={"params": {"size": 2}})
        self.viewer.ask("save", name="shot.yaml")
        self.assertEqual(self.shot.read_bytes().decode(), text.replace("default: 1", "default: 2"))

    def test_saving_wins_over_a_flag(self):
        self.start(SHOT, "--set", "size=5", "--set", "ball.rows=9")
        self.viewer.ask("wish", edits={"params": {"size": 2}})
        command = self.viewer.ask("save", name="fix.yaml")
        self.assertEqual(command, ["plush", "run", "fix.yaml", "--set", "ball.rows=9"])
        self.assertEqual((self.folder / "fix.yaml").read_text(), "plush: 1\nextends: shot.yaml\nparams:\n  size: 2\n")
        self.assertEqual(subprocess.run([PLUSH, "check", *command[2:], "--quiet"], cwd=self.folder).returncode, 0)

    def test_a_layer_over_a_shipped_graph_goes_in_the_working_directory(self):
        folder, shipped = Path(self.enterContext(tempfile.TemporaryDirectory())), "plush:graphs/examples/flags.yaml"
        viewer = Viewer(folder, shipped, "pole")
        self.addCleanup(viewer.close)
        viewer.ask("wish", edits={"overrides": {"pole": {"set": {"rows": 7}}}})
        self.assertEqual(viewer.ask("save", name="flags.yaml"), ["plush", "run", "flags.yaml"])
        self.assertIn(shipped, (folder / "flags.yaml").read_text())

    def test_a_save_that_would_differ_writes_nothing(self):
        self.start()
        other = self.folder / "other.yaml"
        other.write_text("plush: 1\nextends: shot.yaml\nparams: {size: 9}\n")
        before = {path: path.read_bytes() for path in self.folder.glob("*.yaml")}
        self.viewer.ask("wish", edits={"overrides": {"ball": {"set": {"rows": 7}}}})
        for name in "other.yaml", "../out.yaml", "run.sh", "":
            self.assertEqual(self.viewer.post("save", name=name)[0], 400, name)
        self.assertEqual({path: path.read_bytes() for path in self.folder.glob("*.yaml")}, before)
        self.assertNotEqual(self.viewer.ask("graph")["edits"], {})
