#!/usr/bin/env bash
# Installs what is missing, on Debian or Ubuntu. Arguments choose groups: build (the default), test, lint, referee,
# browser, farm, fuzz, bench, package.
set -euo pipefail

packages=() referee=false farm=false bench=false
for group in "${@:-build}"; do
    case $group in
    build) packages+=(gcc make libc6-dev pkg-config libyaml-dev liblua5.4-dev libpcre2-dev libstb-dev libxxhash-dev
        liblz4-dev libjansson-dev libembree-dev g++ libbullet-dev libassimp-dev libcivetweb-dev libjs-three) ;;
    test) packages+=(libcmocka-dev locales python3) ;;
    lint) packages+=(git clang-format clang-tidy lua-check pyflakes3 shellcheck eslint node-js-yaml) ;;
    browser) packages+=(chromium chromium-driver python3) ;;
    fuzz) packages+=(clang libclang-rt-dev python3) ;;
    package) packages+=(dpkg-dev) ;;
    referee) referee=true ;;
    farm) farm=true ;;
    bench)
        packages+=(blender python3-numpy ninja-build voro++-dev libopenvdb-dev libboost-dev libtbb-dev)
        bench=true
        ;;
    *) echo "setup: '$group' is not build, test, lint, referee, browser, farm, fuzz, bench or package" >&2 && exit 2 ;;
    esac
done

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "setup: this is not Debian or Ubuntu; if the build fails, install the like of: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The tests start a private Slurm. Debian starts the daemons that it installs only if /etc/slurm/slurm.conf exists, and
# then they would join that cluster, so such a machine is left as it is.
install_slurm() {
    if [[ -e /etc/slurm/slurm.conf ]]; then
        echo "setup: this machine belongs to a Slurm cluster, so no part of Slurm is installed" >&2
    else
        install_packages munge slurmctld slurmd slurm-client
    fi
}

# OpenUSD is not in Debian. It referees some tests, which skip without it.
install_referee() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/plush/referee
    [[ -x $folder/bin/usdchecker ]] && return
    if command -v micromamba >/dev/null; then
        echo "Installing OpenUSD in $folder"
        micromamba create -q -y -p "$folder" -c conda-forge openusd numpy scipy numba
    else
        echo "setup: micromamba is not installed, so the tests that OpenUSD referees will skip" >&2
    fi
}

# Nor is Jolt. The drape bench leaves it out if it is absent.
install_jolt() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/plush/jolt
    if [[ ! -d $folder ]] && command -v micromamba >/dev/null; then
        echo "Installing Jolt in $folder"
        micromamba create -q -y -p "$folder" -c conda-forge jolt-physics
    fi
}

if ((${#packages[@]})); then install_packages "${packages[@]}"; fi
if $referee; then install_referee; fi
if $farm; then install_slurm; fi
if $bench; then install_jolt; fi
