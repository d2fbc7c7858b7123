"""Millions of hairs on the walk's body, beside a plain stream of as many points and Blender's children."""

import json
from pathlib import Path
from typing import NamedTuple

from common import WALK, blender_peer, compiled_peer, figure, need, plush_run, scratch, target, timed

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
  hair: {{type: interpolate, in: groom, guides: guides, skin: skin, rest: rest, rest_guides: cull}}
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


def measure(hairs: int, tucked: bool) -> list[Cost]:
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(GRAPH)
        flags = "--set", f"shot={WALK}", "--set", f"hairs={hairs}"
        nodes = plush_run(folder, "graph.yaml", "guides", *flags)[1]
        figure(f"plush: guide_cull, {hairs:,} hairs", nodes["cull"]["seconds"], "s")
        figure(
            f"plush: bind, {hairs // 10:,} guides, a frame", 1e3 * nodes["guides"]["seconds"] / (LAST - FIRST + 1), "ms"
        )
        costs = [interpolate(folder, *flags)]
        figure(f"plush: interpolate, {hairs:,} hairs, a frame", 1e3 * costs[0].frame, "ms")
        if tucked:
            costs.append(interpolate(folder, *flags, "--set", "hair.tuck=always"))
            figure("plush: the same, with every hair tested against the skin", 1e3 * costs[1].frame, "ms")
        return costs


def main() -> None:
    need(WALK)
    floor = timed(compiled_peer("hair_floor.c", "-fopenmp")).json()
    figure(f"hair_floor: {floor['hairs']:,} hairs, a frame", floor["wall_ms"], "ms")
    five, ten = measure(HAIRS, tucked=True)[0], measure(2 * HAIRS, tucked=False)[0]
    target("a frame, against hair_floor", 1e3 * five.frame / floor["wall_ms"], most=6)
    target("preparing, with the first frame", five.prepare, "s", most=10)
    target("peak memory", five.peak / 1e9, "GB", most=3)
    target("twice the hairs: a frame", ten.frame / five.frame, most=2.3)
    target("twice the hairs: preparing", ten.prepare / five.prepare, most=2.3)
    target("twice the hairs: memory", ten.peak / five.peak, most=2.3)

    blender = blender_peer("hair_blender.py", "children")
    figure(f"Blender: {blender['hairs']:,} interpolated children, a frame", blender["wall_ms"], "ms")
    target("times faster a hair", blender["wall_ms"] / blender["hairs"] / (1e3 * five.frame / HAIRS), least=20)


main()
