#!/usr/bin/env bash
# Runs the Python that has OpenUSD, with its tools on the path: PLUSH_PYTHON, the one from setup.sh, or python3.
set -euo pipefail

python=${PLUSH_PYTHON:-${XDG_CACHE_HOME:-$HOME/.cache}/plush/referee/bin/python}
[[ -x $python ]] || python=$(command -v python3)
export PATH=${python%/*}:$PATH PYTHONDONTWRITEBYTECODE=1
export PLUSH_SHARED=${PLUSH_SHARED:-$PWD/../shared}
exec "$python" "$@"
