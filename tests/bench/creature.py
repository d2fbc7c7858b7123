"""A pulsing block of flesh that lands on the ground, beside Blender's soft body on the same points and edges."""

import itertools
import json
import re
from pathlib import Path
from typing import NamedTuple

from common import blender_peer, figure, multiple, plush_run, scratch, speedup

FRAMES, BLENDER_FRAMES = 48, 24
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


class Cost(NamedTuple):
    points: list[list[float]]
    tets: list[list[float]]
    wall: float  # Seconds a frame.
    cpu: float


def tuples(text: str, name: str) -> list[list[float]]:
    found = re.search(rf"\] {name} = (\[.*?\])", text, re.DOTALL)
    assert found
    return json.loads(found[1].replace("(", "[").replace(")", "]"))


def measure(edge: float, self_contact: bool = True) -> Cost:
    """A frame includes the solver's set-up, and the engine's work of caching it."""
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(GRAPH)
        flags = "--set", f"edge={edge}", "--threads", 2
        nodes = plush_run(folder, "graph.yaml", "save", "phases", "--frames", "1-1", *flags)[1]
        text = Path(folder, "out/tets.usda").read_text()
        colliding = f"solve.self_contact={str(self_contact).lower()}"
        timing = plush_run(folder, "graph.yaml", "solve", *flags, "--set", colliding)[0]
    cost = Cost(tuples(text, "points"), tuples(text, "tetVertexIndices"), timing.wall / FRAMES, timing.cpu / FRAMES)
    if self_contact:
        figure(f"`tetrahedralize`, {len(cost.points):,} points", nodes["tets"]["seconds"], "s")
        figure(f"A frame of {len(cost.points):,} regions", 1e3 * cost.wall, "ms")
        figure(f"A frame of {len(cost.points):,} regions, in CPU time", 1e3 * cost.cpu, "ms")
    return cost


def main() -> None:
    small, large = measure(0.031), measure(0.0139)
    few, many = len(small.points), len(large.points)
    figure(f"`procdef_solve` on {few:,} regions", 1 / small.wall, "frames/s", least=24)
    each, each_of_few = 1e6 * large.wall / many, 1e6 * small.wall / few
    multiple(f"A frame of {many:,} regions, for each region", each, "µs", f"of {few:,}", each_of_few, most=1.15)

    edges = {pair for tet in small.tets for pair in itertools.combinations(sorted(tet), 2)}
    with scratch() as folder:
        Path(folder, "lattice.json").write_text(json.dumps({"points": small.points, "edges": sorted(edges)}))
        script = Path(__file__).resolve().parent / "peers/soft_body_blender.py"
        blender = blender_peer(str(script), "lattice.json", BLENDER_FRAMES, cwd=folder)
    figure(f"Blender: a frame on {len(edges):,} springs, in CPU time", 1e3 * blender["cpu"], "ms")
    figure("Blender: the share of its height that the block keeps", blender["height"] / HEIGHT)
    ours, theirs = 1e3 * measure(0.031, self_contact=False).wall, 1e3 * blender["wall"]
    speedup(f"A frame of {few:,} regions, with no self-collision", ours, "ms", "Blender", theirs, least=10)


main()
