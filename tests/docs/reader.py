"""Follows a page from top to bottom, as a reader would, and raises a Fault at the first block that is not so.

The reader's folder starts with copies of graphs, scripts, docs and contexts, the sample shot run.usdc, and plush, both
as build/plush and on the path. A block's language says what is done with it:

  sh        It runs, and must succeed.
  console   So does each line after a `$`. The lines below it must be an excerpt of its output: see likeness.py.
  lua       It runs as a batch script.
  yaml      Each of its nodes cooks, and each of its context's. It may be a whole graph, a graph less its first line,
            a mapping of nodes, or some keys of one node. Parameters with no nodes are only loaded.

Marks follow the language, where Markdown does not show them. A block that none of this places is a Fault.

  file=NAME       Only saves the block, which a later one must use.
  append=NAME     Likewise, at the end of a file that is there.
  from=PATH       The block is an excerpt of this file, which another test builds or runs.
  like=COMMAND    The block is JSON, in the shape of something that this command prints.
  over=NAME       Lays YAML over contexts/NAME.yaml.
  on=NODE         The YAML is keys of this node of the context.
  cook=NODES      Cooks these instead.
  setup=COMMAND   Runs first, to make what the reader is taken to have.
  args=WORDS      Adds these to each call of plush, such as to cook fewer frames.
  makes=PATHS     These must exist afterwards.
  status=N        The last command exits with this.
  until=TEXT      The last command never ends: it is interrupted once it has printed this.
  slurm           Runs on a private Slurm. Where there can be none, it is as `skip`.
  skip=REASON     Shell that cannot run here. Its syntax, commands, flags, targets and paths are still checked.
"""

import json
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

from likeness import holds_shape, is_excerpt
from pages import ROOT, Block, Fault, Page
from product import PLUSH, command_faults

sys.path.append(str(ROOT / "tests/referee"))
from slurm_cluster import Cluster, obstacle  # noqa: E402

CONTEXTS = Path(__file__).resolve().parent / "contexts"
PATIENCE_SECONDS = 300
PROGRESS = re.compile(r"(?m)^\d+/\d+ frames.*\n")
GRAPH_KEY = re.compile(r"(?m)^(params|nodes|overrides):")
RUNNING = {"setup", "args", "makes"}
SHELL = RUNNING | {"status", "until", "slurm"}


def completed(block: Block) -> str:
    """The graph file of which a block of YAML is all or part."""
    if re.search(r"(?m)^plush:", block.text) and not {"over", "on"} & block.marks.keys():
        return block.text
    head = "plush: 1\n" + (f"extends: contexts/{block.marks['over']}.yaml\n" if "over" in block.marks else "")
    if "on" in block.marks:
        return f"{head}overrides:\n  {block.marks['on']}:\n    set:\n{textwrap.indent(block.text, ' ' * 6)}"
    return head + (block.text if GRAPH_KEY.search(block.text) else "nodes:\n" + textwrap.indent(block.text, "  "))


def own_nodes(graph: str) -> list[str]:
    section = re.search(r"(?m)^nodes:\n((?: .*\n|\n)*)", graph)
    return re.findall(r"(?m)^  (\w+):", section[1]) if section else []


def read_until(process: subprocess.Popen[bytes], text: str | None) -> str:
    """What it prints until it ends, or has printed a line with the text."""
    assert process.stdout
    output, deadline = b"", time.monotonic() + PATIENCE_SECONDS
    while not (text and text.encode() in output and output.endswith(b"\n")):
        if not select.select([process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
            raise Fault(f"it had not ended after {PATIENCE_SECONDS} s:\n{output.decode()}")
        if not (more := os.read(process.stdout.fileno(), 1 << 16)):
            break
        output += more
    return PROGRESS.sub("", output.decode())


class Reader(ExitStack):
    """`shared` holds the sample shot, and a cache for YAML blocks. Commands use the page's own cache."""

    def __init__(self, shared: Path) -> None:
        super().__init__()
        self.shared = shared
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="plush-page-")))
        self.unused: dict[str, Block] = {}
        self.skipped: list[str] = []
        self.cluster: Cluster | None = None
        for name in "graphs", "scripts", "docs":
            shutil.copytree(ROOT / name, self.folder / name)
        shutil.copytree(CONTEXTS, self.folder / "contexts")
        shutil.copy2(shared / "run.usdc", self.folder)
        program = self.folder / "build/plush"
        program.parent.mkdir()
        program.write_text(f'#!/bin/sh\nexec {shlex.quote(PLUSH)} "$@" $MORE_ARGUMENTS\n')
        program.chmod(0o755)

    def follow(self, page: Page) -> None:
        for block in page.blocks:
            try:
                self.place(block)
            except Fault as fault:
                raise Fault(f"{block.place}: {fault}") from None
        for name, block in self.unused.items():
            raise Fault(f"{block.place}: no later block uses {name}")

    def place(self, block: Block) -> None:
        ways = {
            "file": (self.save, {"file"}),
            "append": (self.append, {"append"}),
            "from": (self.compare_source, {"from"}),
            "skip": (self.skip, {"skip"}),
            "like": (self.compare_json, RUNNING | {"like"}),
            "sh": (self.run_shell, SHELL),
            "console": (self.run_console, SHELL),
            "lua": (self.run_lua, RUNNING),
            "yaml": (self.cook, RUNNING | {"over", "on", "cook"}),
        }
        way = next((word for word in (*block.marks, block.language) if word in ways), None)
        if not way or not block.language or not block.text.strip():
            raise Fault("nothing says how to test this block: see tests/docs/reader.py")
        action, marks = ways[way]
        if stray := block.marks.keys() - marks:
            raise Fault(f"the mark `{stray.pop()}` means nothing here")
        if "slurm" in block.marks and (reason := obstacle()):
            return self.skip(Block(block.place, block.language, {"skip": reason}, block.text))
        if "setup" in block.marks:
            self.run(block.marks["setup"], {"slurm": ""} if "slurm" in block.marks else {})
        action(block)
        for name in block.marks.get("makes", "").split():
            if not (self.folder / name).exists():
                raise Fault(f"it made no {name}")

    def environment(self, marks: dict[str, str]) -> dict[str, str]:
        if "slurm" in marks:
            self.cluster = self.cluster or self.enter_context(Cluster())
            outer = self.cluster.environment
        else:  # So that no example reaches a cluster that this machine belongs to.
            outer = os.environ | {"SLURM_CONF": os.devnull}
        kept = {name: value for name, value in outer.items() if not name.startswith("PLUSH_")}
        kept["PKG_CONFIG_PATH"] = str(Path(PLUSH).parent)
        return kept | {"PATH": f"{self.folder}/build:{outer['PATH']}", "MORE_ARGUMENTS": marks.get("args", "")}

    def note_use(self, text: str) -> None:
        for name in list(self.unused):
            if name in self.unused and re.search(rf"\b{re.escape(Path(name).stem)}\b", text):
                self.note_use(self.unused.pop(name).text)

    def run(self, script: str, marks: dict[str, str]) -> str:
        self.note_use(script)
        until, expected = marks.get("until"), int(marks.get("status", 0))
        where = {"cwd": self.folder, "env": self.environment(marks), "start_new_session": True}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        # A suite that was started in the background ignores SIGINT, and so would what it starts.
        shell = ["env", "--default-signal=INT", "bash", "-e", "-o", "pipefail", "-c", script]
        with subprocess.Popen(shell, **where, **pipes) as process:
            try:
                output = read_until(process, until)
                if until:
                    os.killpg(process.pid, signal.SIGINT)
                    read_until(process, None)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        if until and until not in output:
            raise Fault(f"it ended before it printed `{until}`:\n{output}")
        if not until and process.returncode != expected:
            raise Fault(f"`{script.strip()}` exited with {process.returncode}, not {expected}:\n{output}")
        return output

    def save(self, block: Block) -> None:
        name = block.marks["file"]
        if name in self.unused:
            raise Fault(f"this replaces {name}, which no block has used")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(block.text)
        self.unused[name] = block

    def append(self, block: Block) -> None:
        name = block.marks["append"]
        if not (self.folder / name).is_file():
            raise Fault(f"there is no {name} to add to")
        with (self.folder / name).open("a") as file:
            file.write(block.text)
        self.unused[name] = block

    def compare_source(self, block: Block) -> None:
        source = ROOT / block.marks["from"]
        if not source.is_file() or not is_excerpt(block.text, source.read_text()):
            raise Fault(f"this is not an excerpt of {block.marks['from']}")

    def compare_json(self, block: Block) -> None:
        output = self.run(block.marks["like"] + " 2>/dev/null", block.marks)
        if not holds_shape(json.loads(block.text), json.loads(output)):
            raise Fault(f"nothing of this shape is in:\n{output}")

    def skip(self, block: Block) -> None:
        if block.language not in ("sh", "console") or not block.marks["skip"]:
            raise Fault("only shell can be skipped, and only for a reason")
        script = block.text if block.language == "sh" else "".join(re.findall(r"(?m)^\$ (.*\n)", block.text))
        self.run("bash -n -c " + shlex.quote(script), {})
        for fault in command_faults(script):
            raise Fault(fault)
        self.skipped.append(f"{block.place}: {block.marks['skip']}")

    def run_shell(self, block: Block) -> None:
        self.run(block.text, block.marks)

    def run_console(self, block: Block) -> None:
        before, *steps = re.split(r"(?m)^\$ ", block.text)
        if before:
            raise Fault("a console block begins with a `$` and a command")
        for number, step in enumerate(steps, 1):
            command, _, shown = step.partition("\n")
            last_only = () if number == len(steps) else ("status", "until")
            output = self.run(command, {key: value for key, value in block.marks.items() if key not in last_only})
            if not is_excerpt(shown, output):
                raise Fault(f"`{command}` printed:\n{output}")

    def run_lua(self, block: Block) -> None:
        self.note_use(block.text)
        (self.folder / "example.lua").write_text(block.text)
        self.run("plush script example.lua", block.marks)

    def cook(self, block: Block) -> None:
        graph = completed(block)
        self.note_use(graph)
        (self.folder / "example.yaml").write_text(graph)
        nodes = own_nodes(graph)
        if "over" in block.marks:
            nodes += own_nodes((CONTEXTS / f"{block.marks['over']}.yaml").read_text())
        run = f"plush run example.yaml --cache {shlex.quote(str(self.shared))}/cache "
        calls = [run] if re.search(r"(?m)^extends:", block.text) else []
        if nodes:
            calls.append(run + block.marks.get("cook", " ".join(nodes)))
        self.run(" && ".join(calls) or "plush check example.yaml", block.marks)
