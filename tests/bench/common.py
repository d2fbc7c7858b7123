"""What the benches share: finding things, timing programs, and printing a ratio beside its target."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", PROJECT / "build"))
PLUSH = BUILD / "plush"
SHARED = Path(os.environ.get("PLUSH_SHARED", PROJECT.parent / "shared")).resolve()
PEERS = SHARED / "peers"
WALK = SHARED / "data/shots/walk.usdc"

Word = str | Path | int | float


@dataclass
class Timing:
    wall: float  # Seconds.
    cpu: float
    peak: int  # Bytes.
    output: str

    def json(self) -> dict[str, Any]:
        """The last line of output that is a JSON object: how a peer reports."""
        return json.loads([line for line in self.output.splitlines() if line.startswith("{")][-1])


def skip(reason: str) -> NoReturn:
    print(f"skipped: {reason}")
    sys.exit(0)


def need(*things: str | Path) -> None:
    """Skips the bench unless each path exists and each named program is installed."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            skip(f"this bench needs {thing}")


def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="plush-bench-")


def timed(*command: Word, cwd: str | Path | None = None, env: dict[str, str] | None = None) -> Timing:
    """Runs a program to its end. Its failure is the bench's."""
    words = [str(word) for word in command]
    began = time.perf_counter()
    with subprocess.Popen(
        words, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    wall = time.perf_counter() - began
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output)


def plush_run(folder: str | Path, *words: Word, env: dict[str, str] | None = None) -> tuple[Timing, dict[str, Any]]:
    """`plush run` with its cache and output in the folder. Also gives the report's nodes, by path."""
    flags = "--quiet", "--cache", "cache", "--report", "report.json"
    timing = timed(PLUSH, "run", *words, *flags, cwd=folder, env=env)
    return timing, {node["path"]: node for node in json.loads(Path(folder, "report.json").read_text())["nodes"]}


def python_peer(name: str, *words: Word, cwd: str | Path | None = None) -> Timing:
    need(PEERS / name)
    return timed(sys.executable, PEERS / name, *words, cwd=cwd)


def blender_peer(name: str, *words: Word, cwd: str | Path | None = None) -> dict[str, Any]:
    need(PEERS / name, "blender")
    # Blender takes its Python from the path, and needs the system's.
    system = {"PATH": "/usr/bin:/bin"}
    return timed(str(shutil.which("blender")), "-b", "-P", PEERS / name, "--", *words, cwd=cwd, env=system).json()


def compiled_peer(source: str, *flags: Word) -> Path:
    """Builds one of the peers that are written in C or C++, under the build folder. Skips if it will not build."""
    need(PEERS / source)
    program = BUILD / "peers" / Path(source).stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        compiler = ["g++", "-std=c++17"] if source.endswith(".cpp") else ["gcc"]
        need(compiler[0])
        command = [*compiler, "-O3", "-march=native", "-DNDEBUG", "-o", program, PEERS / source, *map(str, flags)]
        if subprocess.run(command, check=False, capture_output=True).returncode:
            skip(f"{source} does not build; `scripts/setup.sh bench` installs what most peers need")
    return program


def figure(what: str, value: float, unit: str = "") -> None:
    print(f"  {what:<66} {value:10.4g} {unit}", flush=True)


def target(what: str, value: float, unit: str = "", *, most: float | None = None, least: float | None = None) -> None:
    met = (most is None or value <= most) and (least is None or value >= least)
    limit = f"at most {most:.4g}" if most is not None else f"at least {least:.4g}"
    figure(what, value, f"{unit:<5} {limit}: {'met' if met else 'MISSED'}")
