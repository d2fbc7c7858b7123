"""The standard drape beside Jolt, and what lanes, threads and more points do to the cloth solver."""

import os
from pathlib import Path

import numpy as np
from common import compiled_peer, figure, multiple, need, plush_run, scratch, speedup, timed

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
    careful = cold("--threads", 2, "--set", "self_contact=true", "--set", "stretch_error=0.005", runs=1)
    figure("A frame with self contact and the default `stretch_error`", careful, "ms")
    one = cold("--threads", 1, runs=1)
    speedup("A frame of the drape on two threads", both, "ms", "on one", one)
    plain = cold("--threads", 1, runs=1, env={"PLUSH_SIMD": "baseline"})
    speedup("A frame of the drape in vector code, on one thread", one, "ms", "the baseline path", plain)
    # Finer cloth also takes shorter steps to stretch no more, so the work grows as points to the power 1.5.
    small, large = (cold("--threads", 2, "--set", f"side={side}", frames=24, runs=1) for side in (SIDE, 405))
    multiple("A frame of 405 x 405 points, over the first 24", large, "ms", f"of {SIDE} x {SIDE}", small)
    return both


def beside_jolt(milliseconds: float) -> None:
    need(JOLT / "lib/libJolt.so")
    settings = [f"-DJPH_{setting}" for setting in JOLT_SETTINGS.split()]
    paths = f"-I{JOLT}/include", f"-L{JOLT}/lib", f"-Wl,-rpath,{JOLT}/lib"
    program = compiled_peer("drape_jolt.cpp", *settings, *paths, "-lJolt", "-pthread")
    jolt = sorted((timed(program, 100, 2).json() for _ in range(RUNS)), key=lambda run: run["wall_ms"])[RUNS // 2]
    speedup(f"A frame of the drape, {SIDE} x {SIDE} points", milliseconds, "ms", "Jolt", jolt["wall_ms"], least=2)

    with scratch() as folder:
        Path(folder, "drape.yaml").write_text(GRAPH)
        plush_run(folder, "drape.yaml")
        grids = [read_grid(Path(folder, f"out/drape.{frame}.obj")) for frame in range(2, FRAMES + 2)]
    strains = [100 * strain_p99(grid) for grid in grids]
    multiple("Strain at the end, 99th percentile", strains[-1], "%", "Jolt", 100 * jolt["strain_p99_last"], most=1)
    multiple("Strain on the worst frame", max(strains), "%", "Jolt", 100 * jolt["strain_p99_worst"], most=1)
    figure("The top of the sheet, which shows that it stayed on", grids[-1][..., 1].max(), "m", least=0.25)


beside_jolt(solver_alone())
