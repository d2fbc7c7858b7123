"""What the benches share: finding things, timing programs, and reporting figures."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

from records import Row

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", PROJECT / "build"))
PLUSH = BUILD / "plush"
SHARED = Path(os.environ.get("PLUSH_SHARED", PROJECT.parent / "shared")).resolve()
PEERS = SHARED / "peers"
WALK = SHARED / "data/shots/walk.usdc"
REPORT_VARIABLE = "PLUSH_BENCH_REPORT"  # Names the file from which run.py takes what a bench reports.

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


def report(shown: str, **entry: object) -> None:
    print(f"  {shown}", flush=True)
    if path := os.environ.get(REPORT_VARIABLE):
        with open(path, "a") as file:
            print(json.dumps(entry), file=file)


def skip(reason: str) -> NoReturn:
    report(f"skipped: {reason}", skipped=reason)
    sys.exit(0)


def need(*things: str | Path) -> None:
    """Skips the bench unless each path exists and each named program is installed."""
    for thing in things:
        if not (thing.exists() if isinstance(thing, Path) else shutil.which(thing)):
            skip(f"it needs {Path(thing).name}")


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


def report_row(row: Row) -> None:
    what, *cells = row.cells()
    report(f"{what:<84} {'; '.join(filter(None, cells))}", row=asdict(row))


# `what` must make sense by itself, since rows with a ratio or a target are shown apart from the rest.


def figure(what: str, value: float, unit: str = "", *, least: float | None = None, most: float | None = None) -> None:
    report_row(Row(what, float(value), unit, least, most))


def speedup(what: str, ours: float, unit: str, beside: str, theirs: float, *, least: float | None = None) -> None:
    """Two times. The ratio is theirs over ours."""
    report_row(Row(what, float(ours), unit, least=least, beside=beside, other=float(theirs), is_speedup=True))


def multiple(what: str, ours: float, unit: str, beside: str, theirs: float, *, most: float | None = None) -> None:
    """Two costs. The ratio is ours over theirs."""
    report_row(Row(what, float(ours), unit, most=most, beside=beside, other=float(theirs)))
