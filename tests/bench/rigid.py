"""The wall's solve beside Blender's rigid bodies, on the same pieces, constraints, masses, substeps and iterations.

Blender has no force points, so there the blade collides with the wall. Neither time includes making the pieces;
plush's includes finding their hulls and saving each frame, and Blender's leaves out its first frame.
"""

import json
from pathlib import Path
from typing import Any

from common import PROJECT, blender_peer, figure, need, plush_run, scratch, speedup

FRAMES = 40  # The blow, and the collapse.
WALL = PROJECT / "graphs/examples/wall.yaml"

# OBJ holds places alone, so other numbers are passed as places.
EXPORT = f"""plush: 1
extends: '{WALL}'
nodes:
  start: {{type: timeshift, in: fx.points, frame: 1}}
  glue: {{type: timeshift, in: fx.constraints, frame: 1}}
  weighed: {{type: wrangle, in: start, code: 'P = vec(mass, anchored and 1 or 0, 0)'}}
  numbered: {{type: wrangle, in: glue, code: 'P = vec(piece_a, piece_b, strength)'}}
  steel: {{type: split, in: swing, parts: /sabre/blade}}
  pieces: {{type: write, in: fx.rest, file: pieces.obj}}
  masses: {{type: write, in: weighed, file: masses.obj}}
  bonds: {{type: write, in: numbered, file: bonds.obj}}
  blades: {{type: write, in: steel, file: blade.$F.obj}}
"""


def read_objects(path: Path) -> list[dict[str, Any]]:
    objects: list[dict[str, Any]] = []
    before = 0
    for kind, *words in (line.split() for line in path.read_text().splitlines() if line):
        if kind == "o":
            before += len(objects[-1]["points"]) if objects else 0
            objects.append({"points": [], "faces": []})
        elif kind == "v":
            objects[-1]["points"].append([float(word) for word in words[:3]])
        elif kind == "f":
            objects[-1]["faces"].append([int(word.split("/")[0]) - 1 - before for word in words])
    return objects


def describe(out: Path) -> dict[str, Any]:
    pieces = [piece for piece in read_objects(out / "pieces.obj") if piece["faces"]]
    for piece, (mass, anchored, _) in zip(pieces, read_objects(out / "masses.obj")[0]["points"], strict=True):
        piece.update(mass=mass, anchored=anchored > 0)
    bonds = [(int(a), int(b), strength) for a, b, strength in read_objects(out / "bonds.obj")[0]["points"][::2]]
    blades = [read_objects(out / f"blade.{frame}.obj")[0] for frame in range(1, FRAMES + 1)]
    path = [[sum(axis) / len(axis) for axis in zip(*blade["points"])] for blade in blades]
    settings = {"substeps": 8, "iterations": 10}
    return {"pieces": pieces, "bonds": bonds, "blade": blades[FRAMES // 2], "path": path} | settings


def main() -> None:
    need("blender")
    frames = "--frames", f"1-{FRAMES}"
    with scratch() as folder:
        ours = plush_run(folder, WALL, "fx/solve", *frames)[1]["fx/solve"]["seconds"]
        Path(folder, "export.yaml").write_text(EXPORT)
        plush_run(folder, "export.yaml", "pieces", "masses", "bonds", "blades", *frames)
        wall = describe(Path(folder, "out"))
        Path(folder, "wall.json").write_text(json.dumps(wall))
        theirs = blender_peer(str(PROJECT / "tests/bench/peers/rigid_blender.py"), "wall.json", cwd=folder)
        whole = plush_run(folder, WALL, "--set", "fx.seed=1")[0].wall
    size = f"{len(wall['pieces']):,} pieces, {len(wall['bonds']):,} constraints"
    speedup(f"{FRAMES} frames of the wall: {size}", ours, "s", "Blender", theirs["seconds"], least=5)
    figure("The whole of `wall.yaml`, with USD and pictures", whole, "s", most=120)
    figure("Blender: CPU time", theirs["cpu"], "s")
    figure("Blender: pieces that moved", theirs["moved"])


if __name__ == "__main__":
    main()
