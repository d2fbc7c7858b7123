"""Runs the tests that outside programs referee: those named, or all."""

import importlib
import sys
import unittest
from pathlib import Path

OPTIONAL = ("pxr", "numpy", "scipy", "numba")


def load(name: str) -> unittest.TestSuite:
    """A file's tests or, if it imports a referee that is not installed, one that is skipped."""
    try:
        return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(name))
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        reason = f"{name} needs {error.name}: `scripts/setup.sh referee` installs it"
    except unittest.SkipTest as skip:
        reason = str(skip)

    def skipped() -> None:
        raise unittest.SkipTest(reason)

    return unittest.TestSuite([unittest.FunctionTestCase(skipped, description=name)])


def main() -> int:
    folder = Path(__file__).parent
    files = [file for name in sys.argv[1:] or ["*"] for file in sorted(folder.glob(f"{name}_test.py"))]
    suite = unittest.TestSuite(load(file.stem) for file in files)
    result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(suite)
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    skipped = [test for test, _ in result.skipped if isinstance(test, unittest.TestCase)]
    passed = max(result.testsRun - len(failed) - len(skipped), 0)
    print(f"referee: {passed} passed, {len(failed)} failed, {len(result.skipped)} skipped")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
