"""Voronoi fracture beside Voro++, and of a detailed mesh."""

from pathlib import Path

from common import SHARED, compiled_peer, figure, need, plush_run, scratch, speedup, timed

KOALA = SHARED / "data/meshes/koala.obj"
RUNS = 10


def fracture_seconds(solid: str, count: int, *flags: str) -> float:
    """The node's mean time, each run in a new process with an empty cache."""
    total = 0.0
    for _ in range(RUNS):
        with scratch() as folder:
            Path(folder, "graph.yaml").write_text(
                f"plush: 1\nnodes:\n  solid: {solid}\n"
                f"  sites: {{type: scatter, in: solid, count: {count}, inside: true}}\n"
                "  pieces: {type: voronoi_fracture, in: solid, points: sites}\n"
            )
            total += plush_run(folder, "graph.yaml", "pieces", *flags)[1]["pieces"]["seconds"]
    return total / RUNS


def main() -> None:
    need(KOALA)
    theirs = timed(compiled_peer("voronoi_voro.cpp", "-lvoro++")).json()["wall_ms"]
    ours = 1000 * fracture_seconds("{type: box}", 10000)
    speedup("10,000 cells in a box, as named meshes with UVs", ours, "ms", "Voro++", theirs, least=1)
    alone = 1000 * fracture_seconds("{type: box}", 10000, "--threads", "1")
    figure("10,000 cells in a box, on one thread", alone, "ms")
    koala = 1000 * fracture_seconds(f"{{type: read, file: '{KOALA}'}}", 1000)
    figure("1,000 pieces of the koala", koala, "ms", most=500)


if __name__ == "__main__":
    main()
