"""Running graphs/characters/generic.yaml on a shot, and judging the result."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
PLUSH = os.environ.get("PLUSH", str(PROJECT / "build/plush"))
SHARED = Path(os.environ.get("PLUSH_SHARED", PROJECT.parent / "shared")).resolve()
GENERIC = PROJECT / "graphs/characters/generic.yaml"
SHOTS = SHARED / "data/shots"
JUDGE = SHARED / "tools/judge.py"

needs_shots = unittest.skipUnless(SHOTS.is_dir() and JUDGE.is_file(), f"no shots and judge under {SHARED}")


def plush(folder: Path, command: str, shot: Path, *flags: str, graph: Path = GENERIC) -> subprocess.CompletedProcess:
    """Both streams come back as `stdout`. The cache is the folder's own."""
    call = [PLUSH, command, str(graph), "--set", f"shot={shot}", *flags]
    environment = {**os.environ, "PLUSH_CACHE": str(folder / "cache")}
    return subprocess.run(
        call, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def run(folder: Path, shot: Path, *flags: str) -> dict[str, Any]:
    """The report's nodes, by path. The run must succeed."""
    done = plush(folder, "run", shot, "--report", "report.json", *flags)
    if done.returncode:
        raise AssertionError(done.stdout)
    return {node["path"]: node for node in json.loads((folder / "report.json").read_text())["nodes"]}


def judge(shot: Path, result: Path, every: int) -> list[dict[str, Any]]:
    call = [sys.executable, str(JUDGE), str(shot), str(result), "--json", "--every", str(every)]
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    if done.returncode > 1 or not done.stdout:
        raise AssertionError(done.stderr)
    return json.loads(done.stdout)["measures"]


def faults(measures: list[dict[str, Any]]) -> list[str]:
    """A line for each measure that failed or was skipped."""
    form = "{status} {part} {measure} {value} (limit {limit} {unit}, frame {frame})"
    return [form.format(**each) for each in measures if each["status"] != "PASS"]
