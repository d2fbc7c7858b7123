"""The distance field of the walk's body, beside OpenVDB's, at the same voxel size and band."""

from pathlib import Path
from typing import Any

from common import BUILD, WALK, Word, compiled_peer, figure, need, python_peer, scratch, target, timed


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
    for name, result in ("OpenVDB", theirs), ("plush", ours):
        figure(f"{name}: mesh to distance field, {result['active_voxels']} voxels in the band", result["wall_ms"], "ms")
        figure(f"{name}: its processor time", result["cpu_ms"], "ms")
    target("faster than OpenVDB by", theirs["wall_ms"] / ours["wall_ms"], "times", least=1)
    figure("vector code over the baseline path", plain["cpu_ms"] / one["cpu_ms"], "times")
    figure("two threads over one", one["wall_ms"] / two["wall_ms"], "times")


if __name__ == "__main__":
    main()
