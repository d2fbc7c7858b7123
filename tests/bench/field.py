"""The distance field of the walk's body, beside OpenVDB's, at the same voxel size and band."""

from pathlib import Path
from typing import Any

from common import BUILD, WALK, Word, compiled_peer, figure, need, python_peer, scratch, speedup, timed


def measure(mesh: Path, *command: Word, simd: str = "avx512") -> dict[str, Any]:
    """Runs a program with the mesh on its standard input."""
    return timed("sh", "-c", 'exec "$@" <"$0"', mesh, *command, env={"PLUSH_SIMD": simd}).json()


def main() -> None:
    need(WALK)
    openvdb, field = compiled_peer("levelset_vdb.cpp", "-lopenvdb", "-ltbb"), BUILD / "tests/bench/field"
    with scratch() as folder:
        mesh = Path(folder, "body.obj")
        mesh.write_text(python_peer("body_to_obj.py", WALK).output)
        theirs, ours = measure(mesh, openvdb), measure(mesh, field, 0)
        one, two, plain = measure(mesh, field, 1), measure(mesh, field, 2), measure(mesh, field, 1, simd="baseline")
    speedup("The walk's body to a distance field", ours["wall_ms"], "ms", "OpenVDB", theirs["wall_ms"], least=1)
    speedup("The field on two threads", two["wall_ms"], "ms", "on one", one["wall_ms"])
    speedup("The field in vector code, on one thread", one["cpu_ms"], "ms", "the baseline path", plain["cpu_ms"])
    for name, result in ("plush", ours), ("OpenVDB", theirs):
        figure(f"{name}: CPU time", result["cpu_ms"], "ms")
        figure(f"{name}: voxels in the band", result["active_voxels"])


if __name__ == "__main__":
    main()
