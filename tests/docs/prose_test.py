"""Holds the manual's prose against the product: its links, the names that it sets as code, and its limits."""

import json
import re
import unittest
from pathlib import Path

import product
from pages import CODE_SPAN, ROOT, manual, parse

PAGES = manual()
LINK = r"\]\(([^)\s]+)\)"
UNITS = {"": 1, "s": 1, "million": 10**6, "MB": 1 << 20, "GB": 1 << 30}
# Names that plush composes as it runs, that stand for an argument, or that belong to other programs.
UNDECLARED = {"face_0", "st1", "wedge_001", "measure_", "per_point", "per_corner", "fade"}


def link_faults(page):
    for place, link in page.find(LINK):
        if re.match("[a-z]+:", link[1]):
            continue
        name, _, anchor = link[1].partition("#")
        target = (page.path.parent / name).resolve() if name else page.path
        if not target.exists():
            yield f"{place}: there is no {name}"
        elif anchor and anchor not in parse(target, target.read_text()).anchors():
            yield f"{place}: {target.name} has no heading for #{anchor}"


def declared_words(data):
    """The names, choices and presets in the node reference."""
    if isinstance(data, dict):
        return set(data).union(*(declared_words(value) for key, value in data.items() if key != "doc"))
    if isinstance(data, list):
        return set().union(*map(declared_words, data))
    return set(re.findall(r"\w+", str(data)))


def known_words():
    """Names that are declared, quoted in code, keys of shipped graphs, or part of a file's name, a script or an API."""
    quoted = re.findall(r"""["'.](\w+)["'=]""", product.text_of(r"(engine|nodes|src)/.*\.(c|h|cpp|js)"))
    keys = re.findall(r"(\w+):\s", product.text_of(r"graphs/.*"))
    code = product.text_of(r"(scripts|include|docs/examples|graphs/crowd)/.*|src/lua/maths.*|Makefile")
    code = re.sub(r"(?m)(//|-- |# ).*", "", code) + " ".join(product.files())
    return {*quoted, *keys, *re.findall(r"\w+", code)} | declared_words(list(product.types().values()))


def inner_nodes():
    """The type of each node of the generic character, by path. Instances and slots have none."""
    graph = json.loads(product.ask("graph", "graphs/characters/rabbit.yaml", "--json"))
    opened = {f"fx/{path}": None for path in product.types()["charfx"]["open"]}
    return opened | {node["path"]: node["type"] for node in graph["nodes"]}


def path_fault(text, nodes):
    for path, key in re.findall(r"(?<![\w/])(fx/[a-z_/]+)(?:\.(\w+))?", text):
        slot = max((known for known in nodes if f"{path}/".startswith(f"{known}/")), key=len, default=None)
        if path not in nodes and not (slot and "slot" in product.types()["charfx"]["open"].get(slot[3:], [])):
            return f"charfx has no node {path}"
        if key and nodes.get(path) and key not in product.keys(nodes[path]):
            return f"{path} has no `{key}`"
    return None


def name_faults(page, words, nodes):
    own = " ".join(block.text + " ".join(block.marks.values()) for block in page.blocks)
    words = words | UNDECLARED | set(re.findall(r"\w+", own))
    all_flags = set().union(*map(product.flags, product.commands())) | {"--version"}
    sources = {Path(name).name for name in product.files()}
    for place, span in page.find(CODE_SPAN):
        text = " ".join(span[1].split())
        faults = [*product.command_faults(text), path_fault(text, nodes)]
        if (flag := re.match("--[a-z-]+", text)) and flag[0] not in all_flags:
            faults.append(f"no command has {flag[0]}")
        if re.fullmatch(r"[a-z]\w+\.(c|h|lua|py|sh)", text) and text not in sources and text not in own:
            faults.append(f"there is no {text}")
        name = re.fullmatch(r"([a-z][a-z0-9_]+|PLUSH_[A-Z_]+|Plush\w+)(: .*|\(.*\))?", text)
        if name and name[1] not in words:
            faults.append(f"nothing is called `{name[1]}`")
        yield from (f"{place}: {fault}" for fault in faults if fault)


def constant(sources, expression):
    """The value of an expression over the constants that some C defines."""

    def value(name):
        found = re.search(rf"(?:#define {name[0]} |\b{name[0]} = )([^,;}}/\n]+)", sources)
        assert found, f"{name[0]} is not defined there"
        return f"({constant(sources, found[1].replace('ULL', ''))})"

    return eval(re.sub(r"\b[A-Za-z_]+\b", value, expression), {"__builtins__": {}})


class Prose(unittest.TestCase):
    def assert_none(self, faults):
        if listed := "\n".join(faults):
            self.fail(f"\n{listed}")

    def test_links_and_anchors_lead_somewhere(self):
        self.assert_none(fault for page in PAGES for fault in link_faults(page))

    def test_the_readme_links_every_page(self):
        linked = {link[1] for _, link in PAGES[0].find(LINK)}
        self.assert_none(page.name for page in PAGES[1:] if page.name not in linked)

    def test_names_exist(self):
        words, nodes = known_words(), inner_nodes()
        pages = [page for page in PAGES if page.name != "docs/houdini.md"]
        self.assert_none(fault for page in pages for fault in name_faults(page, words, nodes))

    def test_our_side_of_the_houdini_tables_exists(self):
        path = ROOT / "docs/houdini.md"
        ours = parse(path, re.sub(r"(?m)^\|[^|]*\|", "|", path.read_text()))
        self.assert_none(name_faults(ours, known_words(), inner_nodes()))

    def test_wrong_names_and_links_are_found(self):
        wrong = "`plush cook`", "`--fast`", "`make coffee`", "`src/none.c`", "`none.lua`", "`sub_steps: 1`"
        wrong += "`fx/cloth/solver`", "`fx/cloth/solve.radius=1`", "[a](none.md)", "[a](docs/farm.md#none)"
        words, nodes = known_words(), inner_nodes()
        for text in wrong:
            page = parse(ROOT / "a.md", text)
            self.assertEqual(len([*name_faults(page, words, nodes), *link_faults(page)]), 1, text)

    def test_running_lists_every_command_and_shared_flag(self):
        text = (ROOT / "docs/running.md").read_text()
        shared = set.intersection(*map(product.flags, product.commands())) - {"--help"}
        names = [f"`plush {command}" for command in product.commands()] + [f"`{flag}" for flag in shared]
        self.assert_none(name for name in names if name not in text)

    def test_each_limit_is_the_codes(self):
        sizes = (ROOT / "docs/limits.md").read_text().partition("## Sizes")[2]
        rows = [row for row in re.findall(r"(?m)^\| .*", sizes) if not row.startswith("| What |")]
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row):
                cell = re.search(r"\| ([\d,.]+) ?(\w*) <!-- (.*): (.*) --> \|$", row)
                self.assertTrue(cell, "it names no constant")
                sources = product.text_of(f".*/({cell[3].replace(' ', '|')})")
                self.assertEqual(float(cell[1].replace(",", "")) * UNITS[cell[2]], constant(sources, cell[4]))
