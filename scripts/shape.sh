#!/usr/bin/env bash
# Checks the shape of the source files that it is given, by their paths from the top of the checkout: includes point
# down only, lines fit in 120 columns, and no file runs to 700 lines.
set -uo pipefail

# The folders whose headers each floor may include, besides its own and the public ones.
declare -A below=(
    [include/plush]=""
    [src/base]=""
    [src/value]="base"
    [src/geo]="base value"
    [src/lua]="base value geo"
    [src/formats]="base value geo"
    [src/render]="base value geo"
    [src/sim]="base value geo"
    [src/anim]="base value geo formats"
    [engine]="base value lua"
    [nodes]="base value geo lua formats render sim anim"
    [src/view]=""
    [src/cli]="view"
)
floors=$(for floor in "${!below[@]}"; do echo "$floor ${floor##*/} ${below[$floor]} plush"; done)

status=0
LC_ALL=C.UTF-8 grep -HnE '.{121}' "$@" | cut -d: -f1,2 | sed 's/$/: the line is past 120 columns/' | grep . && status=1

awk -v floors="$floors" '
    function fail(cause) { print FILENAME ":" FNR ": " cause; failed = 1 }
    BEGIN {
        for (f = split(floors, rows, "\n"); f > 0; f--) {
            for (w = split(rows[f], words, " "); w > 1; w--) allowed[words[1], words[w]] = 1
            is_floor[words[1]] = is_ours[words[2]] = 1
        }
        is_ours["src"] = is_ours["include"] = is_ours["tests"] = 1
    }
    FNR == 700 { fail("the file is too long for one job") }
    FILENAME !~ /^(include|src|engine|nodes)\/.*\.(c|h|cpp)$/ { next }
    FNR == 1 {
        split(FILENAME, path, "/")
        floor = path[1] in is_floor ? path[1] : path[1] "/" path[2]
        if (!(floor in is_floor)) fail("its folder is no floor: add it to scripts/shape.sh")
    }
    /^[ \t]*#[ \t]*include/ {
        split($0, quoted, /["<>]/)
        split(quoted[2], path, "/")
        if (($0 ~ /include[ \t]*"/ || path[1] in is_ours) && (!((floor, path[1]) in allowed) || quoted[2] ~ /\.\./))
            fail("includes point down only, and " quoted[2] " is not below " floor)
        if (floor ~ /^src\/(geo|formats|render|sim|anim)$/ && path[1] == "plush" && path[2] !~ /^(base|data|value)\.h$/)
            fail("algorithms know nothing of graphs, so " floor " cannot include " quoted[2])
    }
    END { exit failed }
' "$@" || status=1
exit $status
