"""What the program and the repository have, for the manual's words to be held against."""

import json
import os
import re
import subprocess
from functools import cache
from typing import Any

from pages import ROOT

PLUSH = os.environ.get("PLUSH", str(ROOT / "build/plush"))
FOLDERS = "docs", "engine", "graphs", "include", "nodes", "scripts", "src", "tests", ".ci"


@cache
def ask(*words: str) -> str:
    return subprocess.run([PLUSH, *words], cwd=ROOT, check=True, capture_output=True, text=True).stdout


def commands() -> list[str]:
    return re.findall(r"(?m)^  ([a-z]+) ", ask("--help"))


def flags(command: str) -> set[str]:
    return set(re.findall(r"(?m)^  (--[a-z-]+)", ask(command, "--help")))


@cache
def types() -> dict[str, dict[str, Any]]:
    return {entry["name"]: entry for entry in json.loads(ask("nodes", "--json"))}


def keys(type_name: str) -> set[str]:
    """All that can be written on a node of this type, or read from it."""
    entry = types()[type_name]
    return {item["name"] for kind in ("inputs", "outputs", "params") for item in entry[kind]} | set(entry["keys"])


@cache
def files() -> list[str]:
    found = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")] + list(ROOT.iterdir())
    return [str(path.relative_to(ROOT)) for path in found if path.is_file() and "__pycache__" not in path.parts]


@cache
def text_of(pattern: str) -> str:
    """Of all the files whose paths match."""
    return "\n".join((ROOT / name).read_text(errors="replace") for name in files() if re.fullmatch(pattern, name))


def path_fault(word: str) -> str | None:
    """Why a word that looks like a path in the repository is none. Capitals stand for any name."""
    path = word.removeprefix("plush:").rstrip("/")
    if "/" not in path or path.partition("/")[0] not in FOLDERS:
        return None
    found = (ROOT / path).exists() or any(ROOT.glob(re.sub("[A-Z]{2,}", "*", path)))
    return None if found else f"there is no {path}"


def call_fault(words: list[str]) -> str | None:
    """What is wrong with the words that follow `plush`."""
    if not words or not re.fullmatch("[a-z]+", words[0]):
        return None
    if words[0] not in commands():
        return f"plush has no command `{words[0]}`"
    unknown = [word for word in words if re.fullmatch("--[a-z-]+", word) and word not in flags(words[0])]
    return f"plush {words[0]} has no flag {unknown[0]}" if unknown else None


def make_fault(words: list[str]) -> str | None:
    """What is wrong with the words that follow `make`."""
    targets = " ".join(re.findall(r"(?m)^([a-z][a-z -]*):(?!=)", text_of(r"Makefile|.*\.mk"))).split()
    unknown = [word for word in words if re.fullmatch("[a-z][a-z-]*", word) and word not in targets]
    return f"there is no `make {unknown[0]}`" if unknown else None


def command_faults(text: str) -> list[str]:
    """The commands, flags, targets and paths in some shell that do not exist."""
    faults = []
    for command in re.split(r"[\n|;&]", re.sub(r"(?m)(^| )#.*", "", text.replace("\\\n", " "))):
        words = re.sub(r"^(\s*(sudo|[A-Z_]+=\S*) )*", "", command).split()
        if words[:1] in (["plush"], ["build/plush"]):
            faults.append(call_fault(words[1:]))
        if words[:1] == ["make"]:
            faults.append(make_fault(words[1:]))
        faults += map(path_fault, words)
    return [fault for fault in faults if fault]
