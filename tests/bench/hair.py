"""Millions of hairs on the walk's body, beside a plain stream of as many points and Blender's children."""

import json
from pathlib import Path
from typing import NamedTuple

from common import WALK, blender_peer, compiled_peer, figure, multiple, need, plush_run, scratch, speedup, timed

HAIRS = 5_000_000
FIRST, LAST = 40, 63
WARM_FRAMES = 8  # Until then, frames still touch fresh memory.

GRAPH = f"""
plush: 1
frames: {FIRST}-{LAST}
params: {{shot: {{type: path}}, hairs: {HAIRS}}}
nodes:
  skin: {{type: read, file: $shot, prims: /char/body/skin}}
  rest: {{type: read, file: $shot, prims: /char/body/skin, time: rest}}
  groom: {{type: groom, in: rest, count: $hairs, taper: 0, cache: true}}
  cull: {{type: guide_cull, in: groom, keep: 0.1}}
  guides: {{type: bind, in: cull, skin: skin, rest: rest, cache: true}}
  hair: {{type: interpolate, in: groom, guides: guides, skin: skin, rest: rest, guides_rest: cull}}
"""


class Cost(NamedTuple):
    frame: float  # Seconds.
    prepare: float
    peak: int  # Bytes.


def covered(spans: list[tuple[float, float]]) -> float:
    """The time during which any of the spans, which are sorted, is running."""
    total = reached = 0.0
    for start, end in spans:
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total


def interpolate(folder: str, *flags: str) -> Cost:
    """A frame includes the engine's work on it, such as its digest."""
    timing = plush_run(folder, "graph.yaml", "hair", *flags, "--trace", "trace.json")[0]
    events = json.loads(Path(folder, "trace.json").read_text())["traceEvents"]
    spans = sorted((each["ts"] / 1e6, (each["ts"] + each["dur"]) / 1e6) for each in events if each["name"] == "hair")
    warm = spans[WARM_FRAMES:]
    return Cost(covered(warm) / len(warm), spans[0][1] - spans[0][0], timing.peak)


def measure(hairs: int, tucked: bool) -> Cost:
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(GRAPH)
        flags = "--set", f"shot={WALK}", "--set", f"hairs={hairs}"
        nodes = plush_run(folder, "graph.yaml", "guides", *flags)[1]
        figure(f"`guide_cull` of {hairs:,} hairs", nodes["cull"]["seconds"], "s")
        binding = nodes["guides"]["seconds"] / (LAST - FIRST + 1)
        figure(f"A frame of `bind`, {hairs // 10:,} guides", 1e3 * binding, "ms")
        cost = interpolate(folder, *flags)
        if tucked:
            frame = interpolate(folder, *flags, "--set", "hair.tuck=always").frame
            figure(f"A frame of `interpolate` that tests all {hairs:,} against the skin", 1e3 * frame, "ms")
        return cost


def main() -> None:
    need(WALK)
    floor = timed(compiled_peer("hair_floor.c", "-fopenmp")).json()
    five, ten = measure(HAIRS, tucked=True), measure(2 * HAIRS, tucked=False)
    multiple("A frame of `interpolate`, 5 million hairs", 1e3 * five.frame, "ms", "the floor", floor["wall_ms"], most=6)
    figure("Preparing 5 million, with the first frame", five.prepare, "s", most=10)
    figure("Peak memory for 5 million", five.peak / 1e9, "GB", most=3)
    multiple("A frame of 10 million", 1e3 * ten.frame, "ms", "5 million", 1e3 * five.frame, most=2.3)
    multiple("Preparing 10 million", ten.prepare, "s", "5 million", five.prepare, most=2.3)
    multiple("Peak memory for 10 million", ten.peak / 1e9, "GB", "5 million", five.peak / 1e9, most=2.3)

    blender = blender_peer("hair_blender.py", "children")
    ours, theirs = 1e9 * five.frame / HAIRS, 1e6 * blender["wall_ms"] / blender["hairs"]
    speedup("A frame of `interpolate`, for each hair", ours, "ns", "Blender", theirs, least=20)


main()
