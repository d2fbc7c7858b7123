"""The standard drape beside Jolt, and what lanes, threads and more points do to the cloth solver."""

import os
from pathlib import Path

import numpy as np
from common import compiled_peer, figure, need, plush_run, scratch, target, timed

JOLT = Path(os.environ.get("JOLT", Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "plush/jolt"))
# Jolt's headers must see the settings that its library was built with.
JOLT_SETTINGS = "SHARED_LIBRARY CROSS_PLATFORM_DETERMINISTIC OBJECT_STREAM USE_AVX2 USE_F16C USE_LZCNT USE_TZCNT"
SIDE, FRAMES, RUNS = 128, 100, 3

# Jolt's scene and its limp fabric, but for a sphere of 5,120 triangles in place of an exact one.
GRAPH = """plush: 1
frames: 1-101
params: {side: 128, self_contact: false, stretch_error: 0.013}
nodes:
  grid: {type: grid, rows: $side, columns: $side}
  sheet: {type: transform, in: grid, translate: [0, 0.35, 0]}
  ball: {type: sphere, radius: 0.25, rows: 42, columns: 64}
  solve:
    type: cloth_solve
    in: sheet
    collider: ball
    density: 0.2
    shear: 10
    bend: 1.0e-6
    damping: 0
    friction: 0.5
    thickness: 0.002
    substeps: 4
    self_contact: $self_contact
    stretch_error: $stretch_error
  save: {type: write, in: solve, file: drape.$F.obj}
"""


def solve(folder: str, *words: str | int, frames: int = FRAMES, env: dict[str, str] | None = None) -> float:
    """Milliseconds a frame, set-up and the cache included."""
    Path(folder, "drape.yaml").write_text(GRAPH)
    nodes = plush_run(folder, "drape.yaml", "solve", "--frames", f"1-{frames + 1}", *words, env=env)[1]
    return 1e3 * nodes["solve"]["seconds"] / frames


def cold(*words: str | int, frames: int = FRAMES, runs: int = RUNS, env: dict[str, str] | None = None) -> float:
    times = []
    for _ in range(runs):
        with scratch() as folder:
            times.append(solve(folder, *words, frames=frames, env=env))
    return float(np.median(times))


def read_grid(path: Path) -> np.ndarray:
    lines = [line for line in path.read_text().splitlines() if line.startswith("v ")]
    return np.loadtxt(lines, usecols=(1, 2, 3)).reshape(SIDE, SIDE, 3)


def strain_p99(grid: np.ndarray) -> float:
    lengths = np.concatenate([np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)])
    return float(np.percentile(abs(lengths * (SIDE - 1) - 1), 99))


def solver_alone() -> float:
    both = cold("--threads", 2)
    figure(f"plush: {SIDE} x {SIDE} points, two threads, median of {RUNS}", both, "ms a frame")
    figure("the same with self contact and the default stretch_error", cold(
        "--threads", 2, "--set", "self_contact=true", "--set", "stretch_error=0.005", runs=1), "ms a frame")  # fmt: skip
    one = cold("--threads", 1, runs=1)
    figure("two threads over one", one / both, "x")
    figure("vector code over the baseline", cold("--threads", 1, runs=1, env={"PLUSH_SIMD": "baseline"}) / one, "x")
    # Finer cloth also takes shorter steps to stretch no more, so the work grows as points to the power 1.5.
    small, large = (cold("--threads", 2, "--set", f"side={side}", frames=24, runs=1) for side in (SIDE, 405))
    figure("ten times the points at the same stretch_error, 24 frames", large / small, "x")
    return both


def beside_jolt(milliseconds: float) -> None:
    need(JOLT / "lib/libJolt.so")
    settings = [f"-DJPH_{setting}" for setting in JOLT_SETTINGS.split()]
    program = compiled_peer(
        "drape_jolt.cpp", *settings, f"-I{JOLT}/include", f"-L{JOLT}/lib", f"-Wl,-rpath,{JOLT}/lib", "-lJolt", "-pthread"
    )
    jolt = sorted((timed(program, 100, 2).json() for _ in range(RUNS)), key=lambda run: run["wall_ms"])[RUNS // 2]
    figure(f"Jolt: 100 substeps, two threads, median of {RUNS}", jolt["wall_ms"], "ms a frame")
    target("times faster than Jolt", jolt["wall_ms"] / milliseconds, least=2)

    with scratch() as folder:
        Path(folder, "drape.yaml").write_text(GRAPH)
        plush_run(folder, "drape.yaml")
        grids = [read_grid(Path(folder, f"out/drape.{frame}.obj")) for frame in range(2, FRAMES + 2)]
    strains = [100 * strain_p99(grid) for grid in grids]
    target("strain at the end, 99th percentile, against Jolt's", strains[-1], "%", most=100 * jolt["strain_p99_last"])
    target("the same on the worst frame", max(strains), "%", most=100 * jolt["strain_p99_worst"])
    target("the top of the sheet, which shows that it stayed on", grids[-1][..., 1].max(), "m", least=0.25)


beside_jolt(solver_alone())
