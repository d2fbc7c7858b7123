"""Runs the named benches, or all of them, and prints the table of targets from every bench's last run.

A missed target is reported, and is no failure. `--page FILE` runs nothing, and writes the tables into that page.
"""

import argparse
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

from common import BUILD, PLUSH, REPORT_VARIABLE, scratch
from records import Record, Records, Row, fill_page, targets

FOLDER = Path(__file__).resolve().parent
BENCHES = sorted({path.stem for path in FOLDER.glob("*.py")} - {"common", "records", "run"})


def record_path(name: str) -> Path:
    return BUILD / "figures" / f"{name}.json"


def program_digest() -> str:
    return hashlib.sha256(PLUSH.read_bytes()).hexdigest()


def describe_machine() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", facts)
    vectors = " with AVX-512" if "avx512f" in facts else " with AVX2" if "avx2" in facts else ""
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}{vectors}"


def run_bench(script: Path) -> Record:
    print(f"{script.stem} (load {os.getloadavg()[0]:.2f})", flush=True)
    program, began = program_digest(), time.monotonic()
    with scratch() as folder:
        report = Path(folder, "report")
        report.touch()
        status = subprocess.call([sys.executable, script], env=os.environ | {REPORT_VARIABLE: str(report)})
        entries = [json.loads(line) for line in report.read_text().splitlines()]
    rows = [Row(**entry["row"]) for entry in entries if "row" in entry]
    skipped = "; ".join(entry["skipped"] for entry in entries if "skipped" in entry)
    record = Record(program, describe_machine(), time.monotonic() - began, rows, skipped, status != 0)
    print(f"  That took {record.seconds:.0f} s.", flush=True)
    return record


def load_records() -> Records:
    records, program = {name: Record.load(record_path(name)) for name in BENCHES}, program_digest()
    if older := [name for name, record in records.items() if record and record.program != program]:
        print(f"These were measured with another build of plush: {', '.join(older)}.")
    return records


def write_page(page: Path) -> None:
    records = load_records()
    if lacking := [name for name, record in records.items() if not record or record.failed]:
        sys.exit(f"{page} is left as it is, since some benches have no figures: make bench ONLY='{' '.join(lacking)}'")
    try:
        page.write_text(fill_page(page.read_text(), records))
    except ValueError as error:
        sys.exit(f"{page}: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--page", type=Path)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHES]:
        sys.exit(f"there is no bench named '{unknown[0]}': the benches are {', '.join(BENCHES)}")
    if arguments.page:
        write_page(arguments.page)
        return
    failed = False
    for name in arguments.names or BENCHES:
        record = run_bench(FOLDER / f"{name}.py")
        record.save(record_path(name))
        failed |= record.failed
    print(f"\n{targets(load_records(), padded=True)}", end="")
    sys.exit(failed)


if __name__ == "__main__":
    main()
