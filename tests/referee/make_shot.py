#!/usr/bin/env python3
"""Makes a variant of a shot, as a USD layer over it, so that nothing gets tuned to one motion.

    make_shot.py run.usdc fast.usda --mirror --speed 1.5

The shot has its character at /char, the bind pose on its first frame, and 24 frames of pre-roll.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from pxr import Gf, Usd, UsdGeom, Vt

PRE_ROLL = 24
PLUSH = Path(os.environ.get("PLUSH", Path(__file__).parents[2] / "build/plush")).resolve()


def animated(stage: Usd.Stage) -> list[Usd.Attribute]:
    return [each for prim in stage.Traverse() for each in prim.GetAttributes() if each.GetNumTimeSamples() > 1]


def blend(first: Any, second: Any, share: float) -> Any:
    if isinstance(first, Vt.QuatfArray):
        return Vt.QuatfArray([Gf.Slerp(share, a, b) for a, b in zip(first, second)])
    return type(first)([a + (b - a) * share for a, b in zip(first, second)])


def lead_into(attribute: Usd.Attribute, bind: int, poses: list[Any]) -> None:
    """Replaces a skeleton's motion with a pre-roll from its bind pose and then these poses, begun on the same spot."""
    rest = attribute.Get(bind)
    if attribute.GetName() == "translations":
        away = poses[0][0] - rest[0]
        poses = [Vt.Vec3fArray([pose[0] - Gf.Vec3f(away[0], 0, away[2]), *pose[1:]]) for pose in poses]
    lead_in = [blend(rest, poses[0], (1 - math.cos(math.pi * step / PRE_ROLL)) / 2) for step in range(PRE_ROLL)]
    for frame, pose in enumerate(lead_in + poses, bind):
        attribute.Set(pose, frame)


def skeleton_motion(stage: Usd.Stage) -> list[Usd.Attribute]:
    attributes = animated(stage)
    if any(each.GetName() == "points" for each in attributes):
        raise ValueError("this needs a shot that animates a skeleton: baked points cannot be led in")
    return attributes


def reverse(stage: Usd.Stage) -> None:
    bind, last = int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode())
    for attribute in skeleton_motion(stage):
        lead_into(attribute, bind, [attribute.Get(frame) for frame in range(last, bind + PRE_ROLL - 1, -1)])


def perform(stage: Usd.Stage, shot: Path, capture: Path, skip: float) -> None:
    """Has plush put a captured clip on the shot's skeleton, less its first `skip` seconds."""
    bind, last = int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode())
    nodes = {
        "rig": {"type": "read_clip", "file": str(shot.resolve())},
        "capture": {"type": "read_clip", "file": str(capture.resolve())},
        "motion": {"type": "retarget", "in": "capture", "skeleton": "rig", "plant_feet": True},
        "save": {"type": "write_clip", "in": "motion", "file": "motion.usdc"},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graph.yaml").write_text(json.dumps({"plush": 1, "nodes": nodes}))
        subprocess.run([PLUSH, "run", "graph.yaml", "--quiet", "--cache", "cache"], cwd=folder, check=True)
        clip = Usd.Stage.Open(f"{folder}/out/motion.usdc")
        motion = next(prim for prim in clip.Traverse() if prim.GetTypeName() == "SkelAnimation")
        seconds = [skip + step / stage.GetTimeCodesPerSecond() for step in range(last - bind - PRE_ROLL + 1)]
        times = [clip.GetStartTimeCode() + each * clip.GetTimeCodesPerSecond() for each in seconds]
        for attribute in skeleton_motion(stage):
            if attribute.GetPrim().GetTypeName() == "SkelAnimation":
                lead_into(attribute, bind, [motion.GetAttribute(attribute.GetName()).Get(time) for time in times])


def speed_up(stage: Usd.Stage, speed: float) -> None:
    """Leaves the pre-roll as it is."""
    bind = int(stage.GetStartTimeCode())
    first = bind + PRE_ROLL
    frames = range(bind, first + int((stage.GetEndTimeCode() - first) / speed) + 1)
    for attribute in animated(stage):
        poses = [attribute.Get(frame if frame < first else first + (frame - first) * speed) for frame in frames]
        for frame, pose in zip(frames, poses):
            attribute.Set(pose, frame)
    stage.SetEndTimeCode(frames[-1])


def drop_pre_roll(stage: Usd.Stage) -> None:
    bind, last = int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode())
    for attribute in animated(stage):
        rest, poses = attribute.Get(bind), [attribute.Get(frame) for frame in range(bind + PRE_ROLL, last + 1)]
        attribute.Set(rest)
        for frame, pose in enumerate(poses, bind + PRE_ROLL):
            attribute.Set(pose, frame)
    stage.SetStartTimeCode(bind + PRE_ROLL)


def place(stage: Usd.Stage, scale: float, mirror: bool, away: float) -> None:
    """Flat panels are in metres, so they grow with the character."""
    character = UsdGeom.Xformable(stage.GetPrimAtPath("/char"))
    character.AddTranslateOp(UsdGeom.XformOp.PrecisionDouble, "variant").Set((away, 0, away))
    character.AddScaleOp(UsdGeom.XformOp.PrecisionDouble, "variant").Set((-scale if mirror else scale, scale, scale))
    for prim in Usd.PrimRange(stage.GetPrimAtPath("/char/cloth")):
        if scale != 1 and (panels := prim.GetAttribute("primvars:st")):
            panels.Set(Vt.Vec2fArray([corner * scale for corner in panels.Get()]))


def make_shot(
    shot: Path,
    variant: Path,
    *,
    capture: Path | None = None,
    skip: float = 0,
    mirror: bool = False,
    backwards: bool = False,
    speed: float = 1,
    scale: float = 1,
    away: float = 0,
    pre_roll: bool = True,
) -> Path:
    source, stage = Usd.Stage.Open(str(shot)), Usd.Stage.CreateInMemory()
    stage.GetRootLayer().subLayerPaths = [str(shot.resolve())]
    for key in ("startTimeCode", "endTimeCode", "timeCodesPerSecond", "upAxis", "metersPerUnit", "defaultPrim"):
        stage.SetMetadata(key, source.GetMetadata(key))
    if capture:
        perform(stage, shot, capture, skip)
    if backwards:
        reverse(stage)
    if speed != 1:
        speed_up(stage, speed)
    if not pre_roll:
        drop_pre_roll(stage)
    if mirror or scale != 1 or away:
        place(stage, scale, mirror, away / math.sqrt(2))
    stage.GetRootLayer().Export(str(variant))
    return variant


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shot", type=Path)
    parser.add_argument("variant", type=Path)
    parser.add_argument("--capture", type=Path, metavar="CLIP", help="a motion to perform in place of the shot's")
    parser.add_argument("--skip", type=float, default=0, metavar="SECONDS", help="of that clip")
    parser.add_argument("--mirror", action="store_true", help="left for right")
    parser.add_argument("--backwards", action="store_true")
    parser.add_argument("--speed", type=float, default=1)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--away", type=float, default=0, metavar="METRES", help="from the world's origin")
    parser.add_argument("--no-pre-roll", dest="pre_roll", action="store_false", help="begin in mid-motion")
    options = parser.parse_args()
    if options.speed <= 0 or options.scale <= 0:
        parser.error("--speed and --scale must be above 0")
    try:
        make_shot(**vars(options))
    except ValueError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
