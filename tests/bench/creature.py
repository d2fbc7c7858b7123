"""A pulsing block of flesh that lands on the ground, beside Blender's soft body on the same points and edges."""

import itertools
import json
import re
import shutil
from pathlib import Path
from statistics import median
from typing import NamedTuple

from common import blender_peer, figure, multiple, plush_run, scratch, speedup

FRAMES, BLENDER_FRAMES, RUNS = 48, 24, 3
HEIGHT = 0.25  # Metres.

GRAPH = f"""
plush: 1
frames: 1-{FRAMES + 1}
params: {{edge: 0.1}}
nodes:
  box: {{type: box, size: [1, {HEIGHT}, 0.5]}}
  raised: {{type: transform, in: box, translate: [0, {HEIGHT / 2 + 0.02}, 0]}}
  tets: {{type: tetrahedralize, in: raised, edge: $edge}}
  phases: {{type: phase_field, in: tets, hints: {{at: [1, 0, 0]}}}}
  solve: {{type: procdef_solve, in: phases, along: {{keys: {{0: 0.9, 0.5: 1.1, 1: 0.9}}}}, keep_volume: true}}
  save: {{type: write, in: tets, file: tets.usda}}
"""


class Block(NamedTuple):
    folder: str  # Its cache holds the tets.
    flags: tuple[str, ...]
    points: list[list[float]]
    tets: list[list[float]]


def tuples(text: str, name: str) -> list[list[float]]:
    found = re.search(rf"\] {name} = (\[.*?\])", text, re.DOTALL)
    assert found
    return json.loads(found[1].replace("(", "[").replace(")", "]"))


def make_block(folder: str, edge: float) -> Block:
    Path(folder, "graph.yaml").write_text(GRAPH)
    flags = "--set", f"edge={edge}", "--threads", "2"
    nodes = plush_run(folder, "graph.yaml", "save", "phases", "--frames", "1-1", *flags)[1]
    text = Path(folder, "out/tets.usda").read_text()
    block = Block(folder, flags, tuples(text, "points"), tuples(text, "tetVertexIndices"))
    figure(f"`tetrahedralize`, {len(block.points):,} points", nodes["tets"]["seconds"], "s")
    return block


def frame_seconds(block: Block, *flags: str) -> float:
    """A frame includes the solver's set-up, and the engine's work of caching it."""
    with scratch() as folder:
        shutil.copytree(block.folder, folder, dirs_exist_ok=True)
        timing, nodes = plush_run(folder, "graph.yaml", "solve", *block.flags, *flags)
    assert nodes["solve"]["cooked"] == FRAMES + 1 and not nodes["tets"]["cooked"]
    return timing.wall / FRAMES


def main() -> None:
    with scratch() as first, scratch() as second:
        small, large = make_block(first, 0.031), make_block(second, 0.0139)
        cases = (small,), (large,), (small, "--set", "solve.self_contact=false")
        runs = [[frame_seconds(*case) for case in cases] for _ in range(RUNS)]  # In turn, so that all meet one load.
    short, long, alone = map(median, zip(*runs))
    few, many = len(small.points), len(large.points)
    figure(f"`procdef_solve` on {few:,} regions", 1 / short, "frames/s", least=24)
    figure(f"A frame of {many:,} regions", 1e3 * long, "ms")
    what = f"A frame of {many:,} regions, for each region"
    multiple(what, 1e6 * long / many, "µs", f"of {few:,}", 1e6 * short / few, most=1.15)

    edges = {pair for tet in small.tets for pair in itertools.combinations(sorted(tet), 2)}
    with scratch() as folder:
        Path(folder, "lattice.json").write_text(json.dumps({"points": small.points, "edges": sorted(edges)}))
        script = Path(__file__).resolve().parent / "peers/soft_body_blender.py"
        blender = blender_peer(str(script), "lattice.json", BLENDER_FRAMES, cwd=folder)
    figure(f"Blender: a frame on {len(edges):,} springs, in CPU time", 1e3 * blender["cpu"], "ms")
    figure("Blender: the share of its height that the block keeps", blender["height"] / HEIGHT)
    ours, theirs = 1e3 * alone, 1e3 * blender["wall"]
    speedup(f"A frame of {few:,} regions, with no self-collision", ours, "ms", "Blender", theirs, least=10)


main()
