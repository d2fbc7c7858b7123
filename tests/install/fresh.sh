#!/usr/bin/env bash
# Tries the last commit in new Debian 12 roots, as an ordinary user. It needs root, debootstrap and a Debian mirror, and
# takes as long as a build and the whole suite.
#
#   tests/install/fresh.sh FOLDER [STAGE...]
#
#   readme    Clones by a file: URL, and runs the README's commands that install, build and cook the demo.
#   suite     Runs the README's command that tests.
#   install   Runs `make install` and `make deb` there, moves the clone away, and uses the install.
#   deb       Uses that .deb in a second root, which has no compiler and no -dev package.
#
# FOLDER keeps the roots, so stages can be run apart, in this order. Mounts are made in a namespace of their own, so
# none outlives a command and the folder is safe to remove.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
walk=$(realpath -e "${PLUSH_SHARED:-$checkout/../shared}/data/shots/walk.usdc")
folder=$(realpath -m "${1:?usage: fresh.sh FOLDER [readme] [suite] [install] [deb]}")
shift

# inside ROOT USER SCRIPT
inside() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    unshare --mount --propagation private bash -ec '
        mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev"
        exec env -i PATH=/usr/sbin:/usr/bin chroot "$0" runuser -l "$1" -c "set -eux; $2"' "$folder/$1" "$2" "$3"
}

# create_root NAME PACKAGES: with the user `artist`, who has the walk at home.
create_root() {
    local root=$folder/$1
    [[ ! -e $root ]] || { echo "fresh: $root is not new" >&2 && exit 2; }
    mkdir -p "$folder/packages"
    debootstrap --variant=minbase --include="$2" --cache-dir="$folder/packages" bookworm "$root" ${MIRROR:+"$MIRROR"} \
        >"$folder/$1.log"
    inside "$1" root 'useradd -m -s /bin/bash artist'
    install -m 644 "$walk" "$root/home/artist/walk.usdc"
}

# The lines of the README's first block of shell commands.
readme_commands() {
    awk '/^```sh/ { inside = 1; next } inside && /^```/ { exit } inside' "$folder/source/home/artist/plush/README.md"
}

# Also whatever loads a library on first use: Embree, Bullet, Assimp and civetweb.
use_install() {
    cp "$(find "$checkout/tests" -name '*.fbx' | head -n 1)" "$folder/$1/tmp/model.fbx"
    # shellcheck disable=SC2016
    inside "$1" artist 'mkdir show && cd show
        plush run plush:graphs/shots/rabbit_run.yaml --out demo && test -s demo/rabbit.png
        plush run plush:graphs/characters/generic.yaml --set shot=../walk.usdc && test -s out/result.usda
        plush new ../walk.usdc && plush run character.yaml --out new
        cmp out/result.samples.usdc new/result.samples.usdc
        plush run plush:graphs/examples/wall.yaml save --frames 1-3
        plush inspect /tmp/model.fbx | grep mesh
        test "$(timeout 5 plush view plush:graphs/examples/flags.yaml --quiet | grep -c ^http://)" = 1'
}

stage_readme() {
    create_root source git,sudo
    git clone -q --bare --no-local "$checkout" "$folder/source/srv/plush.git"
    inside source root 'chown -R artist /srv/plush.git; echo "artist ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/artist'
    inside source artist 'git clone -q file:///srv/plush.git'
    inside source artist "cd plush; $(readme_commands | grep -v test)"
    test -s "$folder/source/home/artist/plush/out/demo/rabbit.png"
}

stage_suite() { inside source artist "cd plush; $(readme_commands | grep test)"; }

stage_install() {
    inside source artist 'cd plush; scripts/setup.sh package; make -s deb; sudo make -s install'
    cp "$folder"/source/home/artist/plush/build/plush_*.deb "$folder/plush.deb"
    mv "$folder/source/home/artist/plush" "$folder/source/root/plush"
    use_install source
}

stage_deb() {
    create_root binary apt
    cp "$folder/plush.deb" "$folder/binary/tmp"
    inside binary root 'apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /tmp/plush.deb >/dev/null
        if dpkg-query -W | cut -f1 | grep -E -- "-dev(:|$)"; then exit 1; fi'
    use_install binary
    inside binary root 'dpkg --verify plush; dpkg --purge plush; test ! -e /usr/share/plush'
}

(($#)) || set -- readme suite install deb
for stage; do
    echo "== $stage"
    "stage_$stage"
done
echo "== passed: $*"
