"""What the evaluator itself costs: beside ninja and Blender, and as graphs and shots grow."""

from pathlib import Path
from statistics import median

from common import PLUSH, blender_peer, multiple, need, plush_run, python_peer, scratch, speedup, timed

RUNS, ROUNDS = 20, 3

EDIT_SCRIPT = """
local plush = require "plush"
local chain, runs = plush.load("chain.yaml"), %d
assert(chain:run {nodes = "n1000"}.ok)
local began = plush.clock()
for run = 1, runs do
  local edited = chain:with {overrides = {n1000 = {set = {translate = {1, run, 0}}}}}
  assert(edited:inspect("n1000", 1).bounds.min[2] == run)
end
print((plush.clock() - began) / runs)
"""

SHOT = """
plush: 1
frames: 1-%d
nodes:
  sheet: {type: grid, rows: 300, columns: 300}
  moved: {type: transform, in: sheet, translate: [$(time), 0, 0]}
  drift:
    type: solver
    in: moved
    nodes: {turn: {type: transform, in: input.previous, rotate: [0, 1, 0]}}
    output: turn
  both: {type: merge, in: [moved, drift]}
  calm: {type: dejitter, in: both}
  save: {type: write, in: calm, file: shot.usdc}
"""


def write_graph(path: Path, nodes: list[str]) -> None:
    path.write_text("plush: 1\nnodes:\n" + "".join(f"  {node}\n" for node in nodes))


def tree(count: int) -> list[str]:
    """A binary tree like ninja's, in which no two nodes are alike. A switch cannot stand for an inner node, since it
    looks at one input alone; so each is a wrangle that reads both and keeps the size of one."""
    nodes = []
    for i in range(count):
        if 2 * i + 2 < count:
            code = "P.y = b:point('P', 0).x + 1"
            nodes.append(f'n{i}: {{type: wrangle, in: n{2 * i + 1}, inputs: {{b: n{2 * i + 2}}}, code: "{code}"}}')
        elif 2 * i + 1 < count:
            nodes.append(f"n{i}: {{type: transform, in: n{2 * i + 1}, translate: [1, 0, 0]}}")
        else:
            nodes.append(f"n{i}: {{type: box, size: [{i}, 1, 1]}}")
    return nodes + ["save: {type: write, in: n0, file: result.obj}"]


def chain(count: int, side: int) -> list[str]:
    links = [f"n{i}: {{type: transform, in: n{i - 1}, translate: [1, 0, 0]}}" for i in range(1, count + 1)]
    return [f"n0: {{type: grid, rows: {side}, columns: {side}}}", *links]


def cold_and_warm(nodes: list[str], runs: int) -> tuple[float, float]:
    """Seconds from process start to exit: once cold, and the median when up to date."""
    with scratch() as folder:
        write_graph(Path(folder, "graph.yaml"), nodes)
        command = PLUSH, "run", "graph.yaml", "--cache", "cache"
        cold = timed(*command, cwd=folder).wall
        warm = [timed(*command, cwd=folder) for _ in range(runs)]
        assert all(" 0 nodes cooked" in timing.output for timing in warm)
    return cold, median(timing.wall for timing in warm)


def no_op() -> None:
    need("ninja")
    ninja = python_peer("graph_noop.py", "ninja").json()["wall_ms"]
    save = "save: {type: write, in: n%d, file: result.obj}"
    for name, graph in ("tree", tree), ("chain", lambda count: [*chain(count, 2), save % count]):
        # In turn, so that both sizes meet one load.
        rounds = [(*cold_and_warm(graph(10_000), 9), *cold_and_warm(graph(100_000), 3)) for _ in range(ROUNDS)]
        cold, warm, cold_large, warm_large = map(median, zip(*rounds))
        large = f"A {name} of 100,000 nodes"
        multiple(f"A {name} of 10,000 nodes, up to date", warm * 1e3, "ms", "ninja", ninja, most=1)
        multiple(f"{large}, up to date", warm_large * 1e3, "ms", "of 10,000", warm * 1e3, most=12)
        multiple(f"{large}, cold", cold_large, "s", "of 10,000", cold, most=12)


def edit() -> None:
    blender = blender_peer("graph_blender.py")["wall_ms"]
    with scratch() as folder:
        write_graph(Path(folder, "chain.yaml"), chain(1000, 100))
        Path(folder, "edit.lua").write_text(EDIT_SCRIPT % RUNS)
        runs = [timed(PLUSH, "script", "edit.lua", "--quiet", "--cache", f"cache{i}", cwd=folder) for i in range(5)]
    ours = median(float(timing.output) for timing in runs) * 1e3
    speedup("An edit by `with` at the end of 1,000 transforms", ours, "ms", "Blender", blender, least=10)


def memory() -> None:
    peaks = []
    for frames in 100, 1000:
        with scratch() as folder:
            Path(folder, "shot.yaml").write_text(SHOT % frames)
            peaks.append(plush_run(folder, "shot.yaml")[0].peak)
    multiple("Peak memory over 1,000 frames", peaks[1] / 1e6, "MB", "over 100", peaks[0] / 1e6, most=1.2)


memory()  # First: a child's peak counts this process's size, which the large graphs swell.
no_op()
edit()
