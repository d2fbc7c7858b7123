"""Reading time grows linearly with the size of a file."""

from pathlib import Path

from common import PLUSH, figure, multiple, plush_run, scratch, timed

GRAPH = """plush: 1
frames: 1-{frames}
nodes:
  grid: {{type: grid, rows: {rows}, columns: 500}}
  move: {{type: transform, in: grid, rotate: [$frame, 10, 0]}}
  save: {{type: write, in: move, file: {file}}}
"""


def seconds_to_read(folder: str, file: str, rows: int, frames: int = 1) -> float:
    Path(folder, "graph.yaml").write_text(GRAPH.format(frames=frames, rows=rows, file=file))
    plush_run(folder, "graph.yaml")
    caches = [f"cache_{file}_{rows}_{frames}_{attempt}" for attempt in range(3)]
    return min(timed(PLUSH, "inspect", f"out/{file}", "--cache", cache, cwd=folder).cpu for cache in caches)


with scratch() as work:
    for extension in ("usda", "usdc", "obj", "ply"):
        small, large = (seconds_to_read(work, f"grid.{extension}", rows) for rows in (200, 2000))
        multiple(f"Reading a million points of {extension}", 1e3 * large, "ms", "100,000", 1e3 * small, most=12)
    short, long = (seconds_to_read(work, "shot.usdc", 200, frames) for frames in (2, 200))
    figure("One frame of a usdc of 2, with the file's digest", 1e3 * short, "ms")
    figure("One frame of a usdc of 200, with the file's digest", 1e3 * long, "ms")
