#!/usr/bin/env bash
# Runs the linters on FILES, or on everything. The arguments are the compiler's flags.
set -uo pipefail

if [[ -n ${FILES:-} ]]; then
    read -ra files <<<"$FILES"
else
    mapfile -t files < <(git ls-files -co --exclude-standard)
fi
status=0

# each PATTERN BATCH COMMAND...: runs the command on the matching files, that many at a time.
each() {
    printf '%s\n' "${files[@]}" | { grep -E "$1" || true; } |
        xargs -r -d '\n' -n "$2" -P "$(nproc)" "${@:3}" || status=1
}

flags=$(mktemp)
trap 'rm -f "$flags"' EXIT
printf '%s\n' "$@" >"$flags"

each '\.([chS]|cpp|lua|js|css|html|py|sh|yaml)$|^(Makefile|\.ci/run)$' 1000 scripts/shape.sh
each '\.([ch]|cpp)$' 100 clang-format --dry-run -Werror
each '\.py$' 100 pyflakes3
each '\.lua$' 100 luacheck --quiet
# A Node.js that is not Debian's own does not look where Debian's eslint keeps its modules.
each '\.js$' 100 env "NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs" eslint --format unix
each '\.(ba)?sh$|^\.ci/run$' 100 shellcheck
# shellcheck disable=SC2016 # The inner shell expands them.
each '\.c$' 8 bash -c 'set -o pipefail; mapfile -t flags <"$0"
    clang-tidy --quiet "$@" -- "${flags[@]}" 2>&1 | { grep -v "warnings\? generated" || true; }' "$flags"
# shellcheck disable=SC2016
each '\.cpp$' 1 bash -c 'set -o pipefail; read -ra flags <<<"$CXX_FLAGS"
    clang-tidy --quiet "$0" -- "${flags[@]}" 2>&1 | { grep -v "warnings\? generated" || true; }'

exit $status
