"""A pulsing block of flesh that lands on the ground, beside Blender's soft body on the same points and edges."""

import itertools
import json
import re
from pathlib import Path
from typing import NamedTuple

from common import blender_peer, figure, plush_run, scratch, target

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
  phases: {{type: phase_field, in: tets, from: {{at: [1, 0, 0]}}}}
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


def measure(edge: float, self_collide: bool = True) -> Cost:
    """A frame includes the solver's set-up, and the engine's work of caching it."""
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(GRAPH)
        flags = "--set", f"edge={edge}", "--threads", 2
        nodes = plush_run(folder, "graph.yaml", "save", "phases", "--frames", "1-1", *flags)[1]
        text = Path(folder, "out/tets.usda").read_text()
        timing = plush_run(folder, "graph.yaml", "solve", *flags, "--set", f"solve.self_collide={str(self_collide).lower()}")[0]
    cost = Cost(tuples(text, "points"), tuples(text, "tetVertexIndices"), timing.wall / FRAMES, timing.cpu / FRAMES)
    figure(f"plush: tetrahedralize, {len(cost.points):,} points", nodes["tets"]["seconds"], "s")
    figure(f"plush: {len(cost.points):,} regions{'' if self_collide else ', no self-collision'}, a frame", 1e3 * cost.wall, "ms")
    figure("plush: the same, in CPU time", 1e3 * cost.cpu, "ms")
    return cost


def main() -> None:
    small, large = measure(0.031), measure(0.0139)
    target("frames a second", 1 / small.wall, least=24)
    target("ten times the regions: time a region", large.wall / len(large.points) / (small.wall / len(small.points)), most=1.15)

    edges = {pair for tet in small.tets for pair in itertools.combinations(sorted(tet), 2)}
    with scratch() as folder:
        Path(folder, "lattice.json").write_text(json.dumps({"points": small.points, "edges": sorted(edges)}))
        script = Path(__file__).resolve().parent / "peers/soft_body_blender.py"
        blender = blender_peer(str(script), "lattice.json", BLENDER_FRAMES, cwd=folder)
    figure(f"Blender: {len(small.points):,} points on {len(edges):,} springs, a frame", 1e3 * blender["wall"], "ms")
    figure("Blender: the same, in CPU time", 1e3 * blender["cpu"], "ms")
    figure("Blender: the share of its height that the block keeps", blender["height"] / HEIGHT)
    figure("times faster, though only plush collides with itself", blender["wall"] / small.wall)
    target("times faster, like for like", blender["wall"] / measure(0.031, self_collide=False).wall, least=10)


main()
