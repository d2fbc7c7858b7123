"""Runs every fenced block of the manual. reader.py says how."""

import re
import tempfile
import unittest
from pathlib import Path

from pages import ROOT, Fault, manual, parse
from product import ask
from reader import Reader

GUIDES_IN_ONE_FOLDER = "character", "shot", "wedge"
SHARED = Path()


def setUpModule():
    global SHARED
    SHARED = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="plush-manual-")))
    ask("run", "graphs/characters/rabbit_publish.yaml", "--out", str(SHARED), "--cache", str(SHARED / "cache"))


class Examples(unittest.TestCase):
    def follow(self, pages):
        with Reader(SHARED) as reader:
            for page in pages:
                reader.follow(page)
        for skipped in reader.skipped:
            print(f"\n  checked, but not run: {skipped}", flush=True)


def add_a_test_for_each_page():
    pages = {page.name: page for page in manual() if page.blocks}
    series = {"guides": [pages.pop(f"docs/guides/{name}.md") for name in GUIDES_IN_ONE_FOLDER]}
    series |= {name.lower().removeprefix("docs/").removesuffix(".md"): [page] for name, page in pages.items()}
    for name, followed in series.items():
        setattr(Examples, "test_" + re.sub(r"\W", "_", name), lambda self, pages=followed: self.follow(pages))


add_a_test_for_each_page()


class WrongExamples(unittest.TestCase):
    CASES = [
        ("", "words", "nothing says how"),
        ("c", "int x;", "nothing says how"),
        ("c from=include/plush/base.h", "int not_there;", "not an excerpt"),
        ("sh", "false | cat\ntrue", "exited with 1"),
        ("sh over=props", "true", "means nothing"),
        ("sh makes=out/a.obj", "true", "made no"),
        ("sh until=ready", "echo steady", "ended before"),
        ("sh skip", "true", "for a reason"),
        ("sh skip=sudo", "sudo make instal", "no `make instal`"),
        ("sh skip=slow", "plush run a.yaml --fast", "no flag --fast"),
        ("console", "$ echo 12 frames\n2 frames", "printed"),
        ("json like='echo [1]'", '["1"]', "nothing of this shape"),
        ("lua", "error 'no'", "exited with 1"),
        ("yaml file=a.yaml", "plush: 1", "no later block"),
        ("yaml", "a: {type: box, sise: 1}", "exited with 2"),
        ("yaml", "a: {type: wrangle, code: error 'no'}", "exited with 1"),
    ]

    def test_each_is_refused_at_its_line(self):
        with Reader(SHARED) as reader:
            for fence, text, complaint in self.CASES:
                reader.unused.clear()
                with self.subTest(fence), self.assertRaisesRegex(Fault, f"(?s)^a.md:3: .*{complaint}"):
                    reader.follow(parse(ROOT / "a.md", f"# A\n\n```{fence}\n{text}\n```\n"))

    def test_code_outside_a_whole_fence_is_refused(self):
        for text in "# A\n\n    plush run\n", "# A\n\n```sh\nplush run\n":
            with self.assertRaisesRegex(Fault, "^a.md:3"):
                parse(ROOT / "a.md", text)
