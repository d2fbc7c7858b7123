"""Runs the tests that outside programs referee: those named, or all."""

import sys
import unittest
from pathlib import Path


def main() -> int:
    folder, suite = str(Path(__file__).parent), unittest.TestSuite()
    for name in sys.argv[1:] or ["*"]:
        suite.addTests(unittest.defaultTestLoader.discover(folder, f"{name}_test.py"))
    result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(suite)
    failed = {getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors}
    skipped = [test for test, _ in result.skipped if isinstance(test, unittest.TestCase)]
    passed = max(result.testsRun - len(failed) - len(skipped), 0)
    print(f"referee: {passed} passed, {len(failed)} failed, {len(result.skipped)} skipped")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
