#!/usr/bin/env bash
# Installs the build in a scratch folder, moves it, and uses it as its users would. It takes seconds, and needs no root.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
unset PLUSH_HOME PLUSH_PATH PLUSH_CACHE PLUSH_PLUGINS
prefix="$work/moved here"
checks=0

# expect WHAT WANTED FOUND
expect() {
    [[ $2 == "$3" ]] || { printf 'FAILED %s:\n' "$1" && diff <(echo "$2") <(echo "$3"); } >&2 || exit 1
    checks=$((checks + 1))
}

listing() { (cd "$1" && find . ! -type d -printf '%p %s %T@\n' | sort); }

(umask 077 && make -s install DESTDIR="$work/stage" PREFIX='/opt/my tools')
mv "$work/stage/opt/my tools" "$prefix"
expect 'files that others cannot read' '' "$(find "$prefix" ! -perm -o=r)"
installed=$(listing "$prefix")
PATH=$prefix/bin:$PATH
mkdir "$work/show" && cd "$work/show"

# Shipped files.
printf 'plush: 1\nextends: plush:graphs/shots/rabbit_run.yaml\nnodes: {ball: {type: sphere, radius: 0.5}}\n' >shot.yaml
expect 'what a layer extends' "$prefix/share/plush/graphs/characters/rabbit.yaml" \
    "$(plush graph shot.yaml --json | grep -o '"[^"]*characters/rabbit.yaml' | sort -u | cut -c2- |
        xargs -d '\n' realpath)"
plush run plush:graphs/examples/flags.yaml solve --frames 1 --quiet
echo 'print(#require("plush").csv("plush:graphs/crowd/rabbits.csv") > 1)' >rows.lua
expect 'a table read from Lua' true "$(plush script rows.lua)"
cat >walk.usda <<'END'
#usda 1.0
def Sphere "Body" {}
END
plush new walk.usda --quiet
plush run character.yaml --quiet
expect 'a lost install' 1 "$(PLUSH_HOME=/nowhere plush check character.yaml 2>&1 | grep -c 'error.*/nowhere/graphs')"
expect 'the install after use' "$installed" "$(listing "$prefix")"

# The manual's program and plug-in, built against the install. The link keeps spaces out of the flags.
ln -s "$prefix" "$work/link"
export PKG_CONFIG_PATH=$work/link/lib/pkgconfig
read -ra flags < <(pkg-config --define-prefix --cflags --libs plush)
cc "$prefix/share/doc/plush/docs/examples/highest.c" -o highest "${flags[@]}" -lm
cc -shared -fPIC "$prefix/share/doc/plush/docs/examples/ripple.c" -o ripple.so "${flags[0]}" -lm
expect 'a host' 'frame 1: 0.500 m' "$(LD_LIBRARY_PATH=$work/link/lib ./highest shot.yaml ball | sed -n 1p)"
expect 'a plug-in' ripple "$(PLUSH_PLUGINS=$PWD plush nodes ripple | sed -n 1p)"
expect 'the version' "$(plush --version | cut -d' ' -f2)" "$(pkg-config --modversion plush)"

# The manual page and completion.
commands=$(plush --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
for command in $commands; do
    for word in "$command" $(plush "$command" --help | grep -oE '^  --[a-z-]+'); do
        grep -qF "\\fB${word//-/\\-}\\fR" "$prefix/share/man/man1/plush.1"
    done
done
# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/plush"
offers() { COMP_LINE=$1 COMP_POINT=${#1} _plush plush && printf '%s\n' "${COMPREPLY[@]}"; }
expect 'commands' "$commands" "$(offers 'plush ')"
expect 'flags' $'--frame\n--frames' "$(offers 'plush inspect --set a=b --fr')"
expect 'choices' verify "$(offers 'plush cache --cache x v')"
expect 'types' cloth_solve "$(offers 'plush nodes cloth_s')"
expect 'nodes' ball "$(offers 'plush run shot.yaml bal')"
echo '{plush: 1, nodes: {"a;b": {type: grid}}}' >odd.yaml
expect 'names stay words' 'a\;b' "$(offers 'plush run odd.yaml a')"
expect 'files are left to the shell' '' "$(offers 'plush run shot.yaml --out ')$(offers 'plush run ')"

# Uninstalling leaves what is not ours.
cd "$checkout"
touch "$prefix/share/plush/graphs/mine.yaml"
make -s uninstall DESTDIR="$work" PREFIX='/moved here'
expect 'what is left' $'share/plush\nshare/plush/graphs\nshare/plush/graphs/mine.yaml' \
    "$(find "$prefix" \( ! -type d -o -path '*/plush' -o -path '*/share/plush/*' \) -printf '%P\n')"
echo "install: $checks passed"
