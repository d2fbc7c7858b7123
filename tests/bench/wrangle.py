"""A wrangle's cost for each point, one at a time and in the array form, beside numpy. All on one thread."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import figure, plush_run, scratch

SIDE = 1000
RUNS = 3


def lift(points: np.ndarray) -> None:
    points[:, 1] += 1


def swirl(points: np.ndarray) -> None:
    points += np.cross(points, np.float32([0, 1, 0])) * np.linalg.norm(points, axis=1, keepdims=True)


CASES: dict[str, Callable[[np.ndarray], None]] = {
    "P.y = P.y + 1": lift,
    "P = P + cross(P, vec(0, 1, 0)) * length(P)": swirl,
}


def plush_seconds(code: str, arrays: str) -> float:
    with scratch() as folder:
        Path(folder, "graph.yaml").write_text(
            "plush: 1\nnodes:\n"
            f"  sheet: {{type: grid, rows: {SIDE}, columns: {SIDE}}}\n"
            f"  moved: {{type: wrangle, in: sheet, arrays: {arrays}, code: '{code}'}}\n"
        )
        return plush_run(folder, "graph.yaml", "moved", "--threads", 1)[1]["moved"]["seconds"]


def numpy_seconds(move: Callable[[np.ndarray], None]) -> float:
    points = np.random.default_rng(1).random((SIDE * SIDE, 3), dtype=np.float32)
    began = time.perf_counter()
    move(points.copy())  # A node leaves its input as it was.
    return time.perf_counter() - began


def main() -> None:
    scale = 1e9 / SIDE**2
    for code, move in CASES.items():
        single, arrays = (min(plush_seconds(code, flag) for _ in range(RUNS)) for flag in ("false", "true"))
        peer = min(numpy_seconds(move) for _ in range(RUNS))
        figure(f"`{code}`, point by point", single * scale, "ns")
        figure(f"`{code}`, in the array form", arrays * scale, "ns")
        figure(f"`{code}`, in numpy", peer * scale, "ns")


if __name__ == "__main__":
    main()
