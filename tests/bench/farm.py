"""What a job costs on a private Slurm, what the crowd costs here, and a prediction for a large farm."""

import heapq
import json
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from common import PLUSH, PROJECT, WALK, figure, need, plush_run, scratch, skip, timed

sys.path.append(str(PROJECT / "tests/referee"))
from slurm_cluster import Cluster, obstacle  # noqa: E402

CHAIN_JOBS = 12
MACHINES, CHARACTERS = 100, 70
GIGABYTE = 1 << 30

Job = dict[str, Any]


def crowd() -> None:
    with scratch() as folder:
        table = Path(shutil.copytree(PROJECT / "graphs/crowd", Path(folder, "crowd")), "rabbits.csv")
        flags = "--threads", 2, "--memory", "2G", "--cache", "cache"
        command = PLUSH, "script", PROJECT / "scripts/crowd.lua", table, *flags
        cold = timed(*command, cwd=folder)
        figure("The crowd of 70, on two threads with no scheduler", cold.wall, "s")
        figure("Peak memory of the crowd of 70", cold.peak / GIGABYTE, "GB", most=4)
        figure("The crowd again, with nothing changed", timed(*command, cwd=folder).wall, "s")
        table.write_text(table.read_text().replace("silk", "denim", 1))
        changed = timed(*command, cwd=folder)
        figure("The crowd again, with one jacket changed", changed.wall, "s")
        figure("Characters that cook after a change to one", changed.output.count(" cooked, "), least=1, most=1)


def slurm_delay() -> float:
    """Seconds from one job's end to the next one's, in a chain of jobs that have next to nothing to cook."""
    nodes = {"n0": {"type": "box", "cache": True}}
    for i in range(1, CHAIN_JOBS):
        nodes[f"n{i}"] = {"type": "transform", "in": f"n{i - 1}", "scale": 2, "cache": True}
    with scratch() as folder, Cluster() as cluster:
        Path(folder, "chain.yaml").write_text(json.dumps({"plush": 1, "nodes": nodes}))
        flags, environment = ("--cache", "cache"), cluster.environment
        sent = timed(PLUSH, "submit", "chain.yaml", f"n{CHAIN_JOBS - 1}", *flags, cwd=folder, env=environment)
        timed(PLUSH, "status", "--wait", *flags, cwd=folder, env=environment)
        ends = sorted(report.stat().st_mtime for report in Path(folder, "cache/farm/1").glob("*-0.json"))
    delay = (ends[-1] - ends[0]) / (CHAIN_JOBS - 1)
    figure("Submitting, for each job", 1e3 * sent.wall / CHAIN_JOBS, "ms")
    figure("Slurm's delay, for each job in a chain", 1e3 * delay, "ms")
    return delay


def timed_jobs() -> list[Job]:
    """The walk's jobs, with the `seconds` of CPU that each task took when run here, one after another."""
    shot = PROJECT / "graphs/characters/generic.yaml", "--set", f"shot={WALK}"
    with scratch() as folder:
        whole, _ = plush_run(folder, *shot, "--threads", 1)
    with scratch() as folder:
        jobs = timed(PLUSH, "submit", *shot, "--json", "--cache", "cache", cwd=folder).json()["jobs"]
        tasks = [task for job in jobs for task in job["tasks"]]
        for task in tasks:
            task["seconds"] = timed(*task["command"]).cpu
        idle = statistics.median(timed(*job["tasks"][0]["command"]).wall for job in jobs if job["kind"] == "solver")
    total = sum(task["seconds"] for task in tasks)
    figure("The walk's CPU time as one run", whole.cpu, "s")
    figure(f"The walk's CPU time as {len(jobs)} jobs of {len(tasks)} tasks", total, "s")
    overhead = (total - whole.cpu) / len(tasks)
    figure("Overhead for each task: loading, and cooking cheap nodes again", 1e3 * overhead, "ms")
    figure("A task that finds its frames already cooked", 1e3 * idle, "ms")
    return jobs


def makespan(jobs: list[Job], copies: int, machines: int, delay: float) -> float:
    """Each task, in the order of the plan, takes the machine that is free first."""
    free, ends = [0.0] * machines, {}
    for job in jobs:
        for copy in range(copies):
            ends[copy, job["id"]] = []
            for index, task in enumerate(job["tasks"]):
                needs = [(ends[copy, need["job"]], need["each"]) for need in job["after"]]
                ready = max((times[index] if each else max(times) for times, each in needs), default=0.0)
                end = max(ready, heapq.heappop(free)) + delay + task["seconds"]
                heapq.heappush(free, end)
                ends[copy, job["id"]].append(end)
    return max(free)


def main() -> None:
    crowd()
    if reason := obstacle():
        skip(reason)
    delay = slurm_delay()
    need(WALK)
    jobs = timed_jobs()
    every_task = sum(len(job["tasks"]) for job in jobs)
    figure("**Predicted:** one walk's critical path", makespan(jobs, 1, every_task, delay), "s")
    for cores in 1, 16:
        seconds = makespan(jobs, CHARACTERS, cores * MACHINES, delay)
        figure(f"**Predicted:** {CHARACTERS} walks on {MACHINES} {cores}-core machines", seconds, "s")


if __name__ == "__main__":
    main()
