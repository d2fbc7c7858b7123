#!/usr/bin/env bash
# Installs what is missing, builds plush and cooks the demo.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh build
make -s -j "$(nproc)"
make -s demo
echo "The picture is $PWD/out/demo/rabbit.png"
