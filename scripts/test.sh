#!/usr/bin/env bash
# Installs what is missing, builds plush and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh build test referee
make -s -j "$(nproc)" tests
make -s test referee browser
tests/install/quick.sh
