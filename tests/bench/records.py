"""What the benches measured, as it is kept under the build folder and shown in the terminal and on the figures page."""

import json
import math
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

TARGETS_HEAD = "Bench", "What", "plush", "Beside", "Ratio", "Target", "Result"
SECTION = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def amount(value: float, unit: str = "") -> str:
    """To three figures, or to the nearest whole number if that is finer."""
    decimals = max(2 - math.floor(math.log10(abs(value))), 0) if value and math.isfinite(value) else 0
    digits = f"{value:,.{decimals}f}"
    return f"{digits.rstrip('0').rstrip('.') if decimals else digits} {unit}".rstrip()


@dataclass
class Row:
    """One figure. Its limits apply to its ratio if it is beside another figure, and otherwise to its value."""

    what: str
    value: float
    unit: str = ""
    least: float | None = None
    most: float | None = None
    beside: str = ""  # A peer, or plush in another case.
    other: float | None = None  # Its figure, in the same unit.
    is_speedup: bool = False  # The ratio is the other's figure over plush's, and not plush's over the other's.

    def ratio(self) -> float | None:
        if self.other is None:
            return None
        return self.other / self.value if self.is_speedup else self.value / self.other

    def is_met(self) -> bool | None:
        """None if it has no target."""
        if self.least is None and self.most is None:
            return None
        ratio = self.ratio()
        judged = self.value if ratio is None else ratio
        return (self.least is None or judged >= self.least) and (self.most is None or judged <= self.most)

    def is_headline(self) -> bool:
        return self.other is not None or self.is_met() is not None

    def cells(self) -> list[str]:
        """What, plush, beside, ratio, target and result."""
        ratio, unit = self.ratio(), self.unit if self.other is None else ""
        limits = {"at least": self.least, "at most": self.most}
        return [
            self.what,
            amount(self.value, self.unit),
            "" if self.other is None else f"{self.beside}: {amount(self.other, self.unit)}",
            "" if ratio is None else amount(ratio, "times as fast" if self.is_speedup else "times as much"),
            ", ".join(f"{words} {amount(limit, unit)}" for words, limit in limits.items() if limit is not None),
            {None: "", True: "met", False: "**MISSED**"}[self.is_met()],
        ]


@dataclass
class Record:
    """The last run of one bench."""

    program: str  # The digest of the plush that it timed.
    machine: str
    seconds: float
    rows: list[Row] = field(default_factory=list)
    skipped: str = ""  # Why it stopped early, if it lacked something.
    failed: bool = False

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_text(json.dumps(asdict(self), indent=1) + "\n")
        path.with_suffix(".new").replace(path)

    @staticmethod
    def load(path: Path) -> "Record | None":
        if not path.exists():
            return None
        fields = json.loads(path.read_text())
        return Record(**fields | {"rows": [Row(**row) for row in fields["rows"]]})


Records = dict[str, Record | None]  # For every bench, by name. None if it has not been run.


def table(head: tuple[str, ...], lines: list[list[str]], padded: bool = False) -> str:
    """In Markdown. Padding makes it readable in a terminal."""
    widths = [max(map(len, column)) if padded else 0 for column in zip(head, *lines)]
    rule = ["-" * max(width, 3) for width in widths]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in [head, rule, *lines])


def gap_in(record: Record | None) -> list[str] | None:
    """Why a bench lacks some or all of its figures, and the word for that."""
    if record is None:
        return ["Every figure", "not run"]
    lacking = "The rest" if record.rows else "Every figure"
    if record.failed:
        return [lacking, "**FAILED**"]
    return [f"{lacking}: {record.skipped}", "**SKIPPED**"] if record.skipped else None


def targets(records: Records, padded: bool = False) -> str:
    """The one table of every ratio and every target, and a count of them."""
    lines, results, gaps = [], [], []
    for name, record in records.items():
        rows = [row for row in record.rows if row.is_headline()] if record else []
        lines += [[name, *row.cells()] for row in rows]
        results += [row.is_met() for row in rows]
        if gap := gap_in(record):
            lines.append([name, gap[0], "", "", "", "", gap[1]])
            gaps.append(name)
    count = f"Targets: {results.count(True)} met, {results.count(False)} missed."
    incomplete = f" Incomplete: {', '.join(gaps)}." if gaps else ""
    machines = " or ".join(sorted({record.machine for record in records.values() if record}))
    where = f" Measured on {machines}." if machines else ""
    return f"{table(TARGETS_HEAD, lines, padded)}\n{count}{incomplete}{where}\n"


def details(record: Record | None) -> str:
    """The figures that the table of targets leaves out."""
    lines = [row.cells()[:2] for row in record.rows if not row.is_headline()] if record else []
    return table(("What", "Measured"), lines) if lines else ""


def set_off(text: str) -> str:
    """Markdown needs a blank line between a comment and a table."""
    return f"\n{text}\n" if text else ""


def fill_page(page: str, records: Records) -> str:
    """Replaces what lies between each `<!-- figures: NAME -->` and `<!-- end -->`. NAME is a bench, or `targets`."""
    sections = {"targets": targets(records)} | {name: details(record) for name, record in records.items()}
    marked = [found[2] for found in SECTION.finditer(page)]
    if wrong := sorted(name for name in {*marked, *sections} if name not in sections or marked.count(name) != 1):
        raise ValueError(f"the page needs one section for each bench, which is not so of: {', '.join(wrong)}")
    return SECTION.sub(lambda found: found[1] + set_off(sections[found[2]]) + found[3], page)
