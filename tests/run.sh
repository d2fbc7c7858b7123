#!/usr/bin/env bash
# Runs the test programs that it is given, side by side, showing the output of those that fail.
set -uo pipefail

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

run_one() {
    local log="$1/${2//\//_}"
    if timeout 600 "$2" >"$log" 2>&1; then
        echo "ok      $2"
        grep '^skipped:' "$log" | sort -u
    else
        touch "$log.failed"
        echo "FAILED  $2"
        grep -vE '^\[ +(RUN|OK) +\]' "$log"
    fi
    return 0
}
export -f run_one
# shellcheck disable=SC2016 # The inner shell expands them.
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'run_one "$0" "$1"' "$logs"

count() { cat "$logs"/* | grep -cE "$1"; }
failed=$(find "$logs" -name '*.failed' | wc -l)
echo "$(count '^\[ +OK \]') passed, $failed failed, $(count '^skipped:') skipped"
[[ $failed == 0 ]]
