"""The main job on the walk, cold, beside Blender's simulation of the cloth alone."""

from common import (
    PLUSH,
    PROJECT,
    WALK,
    blender_peer,
    figure,
    multiple,
    need,
    plush_run,
    python_peer,
    scratch,
    speedup,
    timed,
)

GRAPH = PROJECT / "graphs/characters/generic.yaml"
RUNS = 3


def main() -> None:
    need(WALK, "blender")
    with scratch() as folder:
        python_peer("shot_to_npz.py", WALK, "shot.npz", cwd=folder)
        blender = blender_peer("blender_cloth.py", "shot.npz", "cloth.npz", cwd=folder)
    blender_seconds = blender["wall_ms"] * blender["runs"] / 1e3

    jobs, solves = [], []
    for _ in range(RUNS):
        with scratch() as folder:
            jobs.append(plush_run(folder, GRAPH, "--set", f"shot={WALK}")[0])
            again = plush_run(folder, GRAPH, "--set", f"shot={WALK}")[0]
    job = sorted(jobs, key=lambda timing: timing.wall)[RUNS // 2]
    multiple("The whole job on the walk, cold", job.wall, "s", "Blender's cloth alone", blender_seconds, most=1 / 8)
    figure("The whole job's peak memory", max(timing.peak for timing in jobs) / 1e9, "GB", most=1)
    figure("The whole job again, up to date", again.wall * 1e3, "ms")

    # Alone, so that the solver has both threads as Blender's does: only its inputs cook beside it.
    for _ in range(RUNS):
        with scratch() as folder:
            nodes = plush_run(folder, GRAPH, "fx/cloth/solve", "--set", f"shot={WALK}")[1]
            solves.append(nodes["fx/cloth/solve"]["seconds"])
            shown = timed(PLUSH, "inspect", GRAPH, "fx/cloth/solve", "--set", f"shot={WALK}", "--json", cwd=folder)
    solve = sorted(solves)[RUNS // 2]
    what, peer = f"`cloth_solve` on {shown.json()['points']:,} points", f"Blender on {blender['points']:,}"
    speedup(what, solve, "s", peer, blender_seconds, least=20)


main()
