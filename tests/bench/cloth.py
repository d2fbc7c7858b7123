"""The main job on the walk, cold, beside Blender's simulation of the cloth alone."""

from common import PLUSH, PROJECT, WALK, blender_peer, figure, need, plush_run, python_peer, scratch, target, timed

GRAPH = PROJECT / "graphs/characters/generic.yaml"
RUNS = 3


def main() -> None:
    need(WALK, "blender")
    with scratch() as folder:
        python_peer("shot_to_npz.py", WALK, "shot.npz", cwd=folder)
        blender = blender_peer("blender_cloth.py", "shot.npz", "cloth.npz", cwd=folder)
    blender_seconds = blender["wall_ms"] * blender["runs"] / 1e3
    figure(f"Blender: the cloth alone, {blender['points']} points", blender_seconds, "s")

    jobs, solves = [], []
    for _ in range(RUNS):
        with scratch() as folder:
            jobs.append(plush_run(folder, GRAPH, "--set", f"shot={WALK}")[0])
            again = plush_run(folder, GRAPH, "--set", f"shot={WALK}")[0]
    job = sorted(jobs, key=lambda timing: timing.wall)[RUNS // 2]
    figure(f"plush: the whole job, cold, median of {RUNS}", job.wall, "s")
    figure("plush: the same again, up to date", again.wall * 1e3, "ms")
    target("the whole job, as a share of Blender's cloth", job.wall / blender_seconds, most=1 / 8)
    target("peak memory", max(timing.peak for timing in jobs) / 1e9, "GB", most=1)

    # Alone, so that the solver has both threads as Blender's does: only its inputs cook beside it.
    for _ in range(RUNS):
        with scratch() as folder:
            nodes = plush_run(folder, GRAPH, "fx/cloth/solve", "--set", f"shot={WALK}")[1]
            solves.append(nodes["fx/cloth/solve"]["seconds"])
            shown = timed(PLUSH, "inspect", GRAPH, "fx/cloth/solve", "--set", f"shot={WALK}", "--json", cwd=folder)
    solve = sorted(solves)[RUNS // 2]
    figure(f"plush: cloth_solve, {shown.json()['points']} points, median of {RUNS}", solve, "s")
    target("times faster than Blender's", blender_seconds / solve, least=20)


main()
