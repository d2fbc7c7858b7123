"""How soon the viewer's page has new points after a drag, and how fast cached frames reach it."""

import json
import statistics
import sys
from pathlib import Path

from common import PLUSH, PROJECT, SHARED, WALK, figure, need, scratch

sys.path.append(str(PROJECT / "tests/browser"))
from driver import Browser, Viewer  # noqa: E402

HEAD = SHARED / "data/morph/head"
GENERIC = PROJECT / "graphs/characters/generic.yaml"

# Times each step, from the change to the moment when the page's geometry holds the new points, with their normals.
# Drawing is left out, since a headless browser does it in software.
STEPS = """
    stage.redraw = () => {};
    let arrived = () => {};
    watch(['picture'], () => isCurrent() && arrived());
    const points = () => stage.shapes.map((shape) => shape.keys.position).join();
    const times = [];
    for (let step = 1; step <= %d; step++) {
      const [before, began] = [points(), performance.now()];
      await new Promise((resolve) => { arrived = resolve; %s });
      times.push(performance.now() - began);
      if (points() === before) throw new Error(`step ${step} brought no new points`);
    }
    return times"""
COOKED = "!state.take.busy && String(state.take.cached) === `${state.take.first},${state.take.last}`"
DRAG = """
    const {x, y, width, height} = $('[data-widget=mouth] svg').getBoundingClientRect();
    const at = {clientX: x + width / 2, clientY: y + height * (0.5 - step / 700), bubbles: true};
    $('[data-widget=mouth] svg').dispatchEvent(new PointerEvent(step > 1 ? 'pointermove' : 'pointerdown', at));"""


def write_head(folder: Path) -> Path:
    reads = {path.stem: {"type": "read", "file": str(path)} for path in HEAD.glob("*.obj")}
    driven = ["mouth-pursing", "head-square", "mouth-open", "mouth-corner-puller"]
    mouth = {"kind": "parametric_axis", "targets": driven}
    targets = {name: name for name in reads if name != "base"}
    face = {"type": "morph", "in": "base", "targets": targets, "widgets": {"mouth": mouth}}
    (folder / "head.yaml").write_text(json.dumps({"plush": 1, "nodes": reads | {"face": face}}))
    return folder / "head.yaml"


def time_steps(browser: Browser, viewer: Viewer, count: int, step: str) -> list[float]:
    """In milliseconds, once every frame is cooked."""
    try:
        browser.open(viewer.address)
        browser.until("state.take")
        while not browser.value(COOKED):
            browser.run("await new Promise((resolve) => setTimeout(resolve, 1000))")
        browser.settle()
        return browser.run(STEPS % (count, step))
    finally:
        browser.open("about:blank")
        viewer.close()


def main() -> None:
    need(PLUSH, HEAD, WALK, "chromium", "chromedriver")
    browser = Browser()
    with scratch() as name:
        folder = Path(name)
        try:
            times = time_steps(browser, Viewer(folder, write_head(folder)), 200, DRAG)
            figure("From a drag on the head to new points, median", statistics.median(times), "ms")
            slow = statistics.quantiles(times, n=20)[-1]
            figure("From a drag on the head to new points, 95th percentile", slow, "ms", most=30)
            walk = Viewer(folder, GENERIC, "--set", f"shot={WALK}", "--frames", "11-30")
            times = time_steps(browser, walk, 120, "set({frame: 11 + step % 20});")
            figure("Cached frames of the walk", 1000 / statistics.mean(times), "frames/s", least=24)
        finally:
            browser.close()


main()
