"""The shared library as built, before the linker's tools, a C++ compiler and Python as its host."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PLUSH", ROOT / "build/plush")).parent
LIBRARY = BUILD / "libplush.so"
STRICT = "-Wall -Wextra -Wpedantic -Werror"

# `_exit` is left out: it ends the children that the library forks.
ENDING = "exit quick_exit abort raise __assert_fail err errx error"
PRINTING = "stdout stderr printf vprintf puts putchar perror warn warnx __printf_chk syslog"
MEDDLING = "setlocale chdir setenv putenv unsetenv umask atexit sigprocmask srand mallopt"

POND = """\
plush: 1
params: {height: 1}
nodes:
  pond: {type: grid, rows: 3, columns: 3}
  waves: {type: ripple, in: pond, amplitude: $height}
"""

# It loads the library privately, as ctypes does, and names the plug-ins through the options.
PYTHON_HOST = """\
import ctypes, sys
from ctypes import c_char_p, c_void_p
plush = ctypes.CDLL(sys.argv[1])
plush.plush_graph_load.restype = c_void_p
plush.plush_graph_messages.restype = plush.plush_version.restype = c_char_p
options = (c_char_p * 8)(*[None] * 6, b".")
graph = c_void_p(plush.plush_graph_load(b"pond.yaml", options))
print(plush.plush_version().decode(), plush.plush_graph_status(graph), plush.plush_graph_messages(graph).decode())
"""


def symbols(kind):
    lines = subprocess.run(["nm", "-D", kind, LIBRARY], check=True, capture_output=True, text=True).stdout.splitlines()
    return {line.split()[-1].split("@")[0] for line in lines}


class LibraryTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "pond.yaml").write_text(POND)

    def shell(self, command, status=0):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PLUSH_")}
        environment |= {"PKG_CONFIG_PATH": str(BUILD), "EXAMPLES": str(ROOT / "docs/examples")}
        done = subprocess.run(command, shell=True, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def build_ripple(self):
        self.shell('cc -shared -fPIC -std=c11 -Wall -Werror $(pkg-config --cflags plush) '
                   '"$EXAMPLES/ripple.c" -o ripple.so -lm')

    def test_it_exports_what_the_headers_declare_and_no_more(self):
        headers = "".join(path.read_text() for path in (ROOT / "include/plush").glob("*.h"))
        self.assertEqual(symbols("--defined-only"), set(re.findall(r"(?m)^PLUSH_API [^(]*\b(plush_\w+)\(", headers)))

    def test_it_has_no_way_to_end_print_or_meddle(self):
        used = symbols("--undefined-only")
        self.assertIn("pthread_create", used)
        self.assertEqual(used & set(f"{ENDING} {PRINTING} {MEDDLING}".split()), set())

    def test_each_header_stands_alone_in_c_and_cpp(self):
        for compiler in "cc -x c -std=c11", "c++ -x c++ -std=c++11":
            self.shell(f'{compiler} {STRICT} -fsyntax-only $(pkg-config --cflags plush) "{ROOT}"/include/plush/*.h')

    def test_a_cpp_host_cooks_a_plugin(self):
        self.build_ripple()
        self.shell(f'c++ -x c++ {STRICT} "$EXAMPLES/highest.c" -o highest $(pkg-config --cflags --libs plush)')
        self.assertEqual(self.shell("PLUSH_PLUGINS=. ./highest pond.yaml waves height=2.5"), "frame 1: 2.500 m\n")
        self.assertIn("unknown type 'ripple'", self.shell("./highest pond.yaml waves", 2))
        self.assertIn("did you mean 'waves'?", self.shell("PLUSH_PLUGINS=. ./highest pond.yaml wave", 2))

    def test_python_loads_it_and_then_a_plugin(self):
        self.build_ripple()
        (self.folder / "host.py").write_text(PYTHON_HOST)
        version = self.shell("pkg-config --modversion plush").strip()
        self.assertEqual(self.shell(f'"{sys.executable}" host.py "{LIBRARY}"').split(), [version, "0"])
