"""The viewer's page, used by pointer and keyboard in headless Chromium."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from driver import PLUSH, PROJECT, Browser, Viewer, has_browser

# The box round the first part that is drawn, in the world.
BOUNDS = "[stage.shapes[0].bounds.min.toArray(), stage.shapes[0].bounds.max.toArray()]"
POINTS = "stage.shapes[0].part.arrays['.points'].id"
# Counts the pixels whose red stands out, right after a drawing.
RED_PIXELS = """
    stage.draw();
    const context = new OffscreenCanvas(200, 100).getContext('2d');
    context.drawImage(stage.canvas, 0, 0, 200, 100);
    const {data} = context.getImageData(0, 0, 200, 100);
    return data.filter((red, i) => i % 4 === 0 && red > 100 && red > 2 * data[i + 1]).length"""


@unittest.skipUnless(has_browser(), "Chromium is not installed: see `scripts/setup.sh browser`")
class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(1000, 640)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def view(self, *words):
        self.viewer = Viewer(self.folder, *words)
        self.addCleanup(self.leave)
        self.browser.open(self.viewer.address)
        return self.browser

    def leave(self):
        errors = [error for error in self.browser.errors() if "status of 400" not in error]
        self.browser.open("about:blank")
        self.assertEqual((self.viewer.close(), errors), (0, []))

    def plush(self, *words):
        return subprocess.run([PLUSH, *words], cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def save(self):
        self.browser.click("#save")
        self.browser.type("#dialog-input", "fix.yaml")
        self.browser.until("state.graph.file === 'fix.yaml' && $('#save').disabled")
        self.browser.settle()
        return (self.folder / "fix.yaml").read_text()

    def assert_shows(self, *inspected):
        """The page draws its first part where `plush inspect` finds it."""
        box = json.loads(self.plush("inspect", *inspected, "--json"))["parts"][0]["bounds"]
        for drawn, found in zip(sum(self.browser.value(BOUNDS), []), box["min"] + box["max"], strict=True):
            self.assertAlmostEqual(drawn, found, 5)

    def pixel_of(self, place):
        x, y = self.browser.value(f"stage.project(stage.orbit.target.clone().fromArray({place}))")
        left, top = self.browser.place("#canvas", 0, 0)
        return left + x, top + y

    def test_rabbit(self):
        shutil.copytree(PROJECT / "graphs/characters", self.folder, dirs_exist_ok=True)
        (self.folder / "small.yaml").write_text(
            "plush: 1\nextends: rabbit.yaml\nframes: 1-3\nparams: {hairs: 500}\n"
            "nodes: {save: {type: write, in: fx.solved, file: cloth.$F.obj}}\n"
        )
        page = self.view("small.yaml")
        page.settle()
        self.assertIn("curves", page.value("stage.shapes.map((shape) => shape.part.kind)"))
        self.assertGreater(page.run(RED_PIXELS), 30)  # Its jacket.

        first = page.value(POINTS)
        page.pointer(page.place("#track-bar", 0.1), "down", page.place("#track-bar", 0.9), "up")
        page.until("state.picture.frame === 3")
        self.assertNotEqual(page.value(POINTS), first)

        page.click("#graph-fit")
        page.click("[data-path=fx] .fold")
        page.click("[data-path='fx/dressed']")
        page.click("[data-param=bypass] input")
        page.until("$('#dialog').open && $('#dialog-title').textContent.includes('locked')")
        page.type("#dialog-input", "A test of locks.")
        page.click("[data-path='fx/cloth']")
        page.until("$('#params h2').textContent === 'fx/cloth'")
        page.click("#params .wrap button")
        page.until("stage.shapes[0].node === 'fx/cloth.solved'")
        page.settle()
        calm = page.value(POINTS)
        page.type("[aria-label='wind.x']", "12")
        page.until("$('#edit-count').textContent === '2 unsaved edits'")
        page.settle()
        self.assertNotEqual(page.value(POINTS), calm)
        page.until("state.take.nodes.length && !state.take.busy")
        cooked = page.value("state.take.nodes.filter((node) => node.cooked).map((node) => node.path)")
        self.assertIn("fx/cloth/solve", cooked)
        self.assertEqual([path for path in cooked if not path.startswith(("fx/cloth/", "fx/quality/"))], [])
        page.choose("#attribute", "Colour by strain")
        page.choose("#compare", "Compare without your edits")
        page.until("state.picture.sides.length === 2 && !$('#legend').hidden")
        self.assertEqual(page.value("state.picture.sides[1][0].parts[0].arrays['.points'].id"), calm)

        self.assertEqual(
            self.save(),
            "plush: 1\nextends: small.yaml\noverrides:\n  fx/dressed:\n    bypass: true\n    force: A test of locks.\n"
            "  fx/cloth:\n    set: {wind: [12, 0, 0]}\n",
        )
        self.plush("run", "fix.yaml", "save", "--cache", "fresh")
        self.assert_shows("out/cloth.3.obj")

    def test_customiser(self):
        for name in "customiser.yaml", "morphs.yaml":
            shutil.copy(PROJECT / "graphs/examples" / name, self.folder)
        page = self.view("customiser.yaml", "--set", "ball.rows=50", "--set", "ball.columns=70")
        page.settle()
        page.click("#see-face")
        neutral, (x, y) = page.value(POINTS), self.pixel_of([0.02, 0.155, 0.074])
        page.pointer((x, y))
        page.until("$('.widget.hot')?.dataset.widget === 'mouth'")
        self.assertTrue(page.value("stage.shapes[0].geometry.attributes.glow.array.includes(1)"))
        page.pointer("down", (x, y - 20), (x, y - 45), "up")
        page.until("state.edits.overrides?.face.set.handles.mouth[1] > 0.4")
        page.settle()
        self.assertNotEqual(page.value(POINTS), neutral)
        weights = page.value("state.picture.sides[0].find(({node}) => node === 'face.morphs').parts[0].weights")
        self.assertGreater(weights["smile_left"], 0.2)
        self.assertEqual(weights["frown_left"], 0)

        page.pointer(page.place("[data-widget=cheeks] svg", 0.97, 0.3), "down", "up")
        page.until("state.edits.overrides.face.set.handles.cheeks?.[0] === 1")
        page.settle()
        page.click("#export")
        page.until("$('#toast').textContent.startsWith('Wrote')")
        self.assert_shows("out/customiser.viewed.glb")

        ahead = page.value(POINTS)
        page.click("#gaze")
        page.pointer(page.place("#canvas", 0.05, 0.7), "down", page.place("#canvas", 0.2, 0.7), "up")
        page.until(f"{POINTS} !== {ahead!r} && state.eye[0] < -0.1")
        self.assertNotIn("camera", self.save())

    def test_poke(self):
        (self.folder / "blob.yaml").write_text(
            "plush: 1\nframes: 1-4\nnodes:\n  ball: {type: sphere, radius: 0.1}\n"
            "  blob: {type: creature, in: ball, points: 60, medium: space, amplitude: 0}\n"
        )
        page = self.view("blob.yaml")
        page.settle()
        before = page.value("stage.middle().toArray()")
        page.click("#poke")
        page.pointer(self.pixel_of([0, 0, 0]), "down", "up")
        page.until("state.playing")
        page.click("#play")
        page.type("#frame", "4")
        page.until("state.picture.frame === 4")
        page.settle()
        self.assertLess(page.value("stage.middle().z"), before[2] - 1e-4)  # Away from the camera.
        self.assertIn("frame: 1", self.save())
        self.assert_shows("fix.yaml", "blob", "--frame", "4")

    def test_volume(self):
        (self.folder / "field.yaml").write_text(
            "plush: 1\nnodes:\n  ball: {type: sphere}\n  field: {type: volume_from_mesh, in: ball, voxel: 0.2}\n"
        )
        page = self.view("field.yaml")
        page.settle()
        self.assertGreater(page.run(RED_PIXELS), 30)  # Outside the ball, where the distance is positive.
        page.choose("#slice-axis", "Slice X")
        page.until(f"{BOUNDS}[0][0] === {BOUNDS}[1][0]")

    def test_errors_and_findings(self):
        graph = self.folder / "shot.yaml"
        text = """\
plush: 1
frames: 1-5
nodes:
  <img>: {type: box, size: 2}
  found:
    type: wrangle
    code: |
      add_point({1, 1, 0}, {part = "<img>", measure = "<img>", detail = "", share = frame == 4 and 9 or 0, limit = 1})
  gate: {type: quality_gate, in: <img>, findings: found}
"""
        graph.write_text(text.replace("type: box", "type: bxo"))
        page = self.view("shot.yaml")
        page.until("!$('#error').hidden && /shot.yaml:4:.*<img>.*box/.test($('#error').textContent)")
        graph.write_text(text)
        page.until("$('#error').hidden && stage.shapes.length")
        page.click("[data-tab=checks]")
        page.click("#checks .item")
        page.until("state.frame === 4 && $('.marker') && String(stage.orbit.target.toArray()) === '1,1,0'")

        graph.write_text(text + "  broken: [")
        page.until("!$('#error').hidden && stage.shapes.length")
        graph.write_text(text.replace("add_point(", "error('<img>')("))
        page.until("$('[data-path=found].failed') && $('#error').textContent.includes('found')")
        self.assertIsNone(page.value("$('img')"))
        graph.write_text(text.replace("size: 2", "size: 6"))
        page.until(f"$('#error').hidden && stage.shapes.length && {BOUNDS}[1][0] === 3")
