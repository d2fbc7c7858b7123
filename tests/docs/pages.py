"""Reads the manual's Markdown: each page's fenced blocks, and the prose between them."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"([ >]*)(`{3,}|~{3,})(.*)")
CODE_SPAN = re.compile(r"`([^`]+)`")


class Fault(AssertionError):
    """Something in the manual is not so."""


@dataclass
class Block:
    place: str  # FILE:LINE
    language: str
    marks: dict[str, str]
    text: str


@dataclass
class Page:
    path: Path
    name: str
    blocks: list[Block] = field(default_factory=list)
    prose: str = ""  # With blank lines for the blocks, so that lines keep their numbers.

    def find(self, pattern: str | re.Pattern[str]) -> list[tuple[str, re.Match[str]]]:
        """Each match in the prose, after its FILE:LINE."""
        matches = re.finditer(pattern, self.prose)
        return [(f"{self.name}:{len(self.prose[: match.start() + 1].splitlines())}", match) for match in matches]

    def anchors(self) -> set[str]:
        """Those that GitHub gives the headings."""
        anchors: set[str] = set()
        for heading in re.findall(r"(?m)^#+ (.*)", self.prose):
            slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            repeats = (f"{slug}-{count}" if count else slug for count in range(len(anchors) + 1))
            anchors.add(next(anchor for anchor in repeats if anchor not in anchors))
        return anchors


def parse(path: Path, text: str) -> Page:
    page, lines = Page(path, str(path.relative_to(ROOT))), enumerate(text.splitlines(), 1)
    for number, line in lines:
        place, opening = f"{page.name}:{number}", FENCE.fullmatch(line)
        if not opening:
            if line.startswith(("    ", "\t")) and page.prose.endswith("\n\n"):
                raise Fault(f"{place}: an indented block is not run: put it in a fence")
            page.prose += line + "\n"
            continue
        body = ""
        for _, line in lines:
            if line.strip() == opening[2]:
                break
            body += line.removeprefix(opening[1]) + "\n"
        else:
            raise Fault(f"{place}: the fence is never closed")
        language, *words = shlex.split(opening[3]) or [""]
        marks = dict(word.partition("=")[::2] for word in words)
        page.blocks.append(Block(place, language, marks, body))
        page.prose += "\n" * (body.count("\n") + 2)
    return page


def manual() -> list[Page]:
    return [parse(path, path.read_text()) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
