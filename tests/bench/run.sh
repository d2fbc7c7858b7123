#!/usr/bin/env bash
# Runs the named benches, or all of them, one at a time. A missed target is reported, and is no failure.
set -uo pipefail

names=("$@")
if ((!$#)); then
    for file in tests/bench/*.py; do
        [[ $file == */common.py ]] || names+=("$(basename "$file" .py)")
    done
fi

status=0
for name in "${names[@]}"; do
    echo "$name (load $(cut -d' ' -f1 /proc/loadavg))"
    scripts/python.sh "tests/bench/$name.py" || status=1
done
exit $status
