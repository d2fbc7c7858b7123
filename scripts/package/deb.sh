#!/usr/bin/env bash
# Does `make deb`: packs an install for the Debian or Ubuntu that this runs on. The Makefile sets BUILD, VERSION, SONAME
# and CC.
set -euo pipefail
umask 022
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

command -v dpkg-shlibdeps >/dev/null || { echo "deb: run scripts/setup.sh package" >&2 && exit 1; }
maintainer="${DEBFULLNAME:-The plush maintainers} <${DEBEMAIL:-nobody@plush.invalid}>"
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/plush
doc=$root/usr/share/doc/plush

# The libraries that are loaded on first use are in no table of the program, but their names are among its strings. An
# empty library that links to them all stands in for it.
depends() {
    local names late=$work/debian/late
    mkdir -p "$late/DEBIAN"
    mapfile -t names < <(strings "$root/usr/bin/plush" | grep -xE 'lib[A-Za-z0-9_.+-]+\.so(\.[0-9]+)+' | sort -u)
    $CC -shared -o "$late/names.so" -x c /dev/null -Wl,--no-as-needed "${names[@]/#/-l:}"
    cp "$BUILD/bullet.so" "$late"
    echo 'Source: plush' >"$work/debian/control"
    (cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/plush" "$root$libdir/$SONAME" "$late"/*.so) |
        sed 's/^shlibs:Depends=//'
}

write_notices() {
    {
        cat LICENSE
        printf '\nThe viewer holds a copy of three.js, whose notices follow.\n\n'
        cat /usr/share/doc/libjs-three/copyright 2>/dev/null || echo 'Copyright the three.js authors. MIT License.'
    } >"$doc/copyright"
    printf 'plush (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$VERSION" "$VERSION" \
        "$maintainer" "$(date -R -d "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$doc/changelog.gz"
    install -D -m 644 /dev/stdin "$root/usr/share/lintian/overrides/plush" <<END
# The program, the library and the headers must be of one build to share a cache and plug-ins, so they are one package.
plush: link-to-shared-library-in-wrong-package
plush: package-name-doesnt-match-sonames
END
}

DESTDIR=$root PREFIX=/usr LIBDIR=$libdir ZSHDIR=/usr/share/zsh/vendor-completions scripts/package/install.sh install
strip --strip-unneeded -R .comment -R .note "$root/usr/bin/plush" "$root$libdir/$SONAME"
gzip -9n "$root/usr/share/man/man1/plush.1"
write_notices
size=$(du -sk --apparent-size "$root" | cut -f1)
mkdir "$root/DEBIAN"
needed=$(depends)
cat >"$root/DEBIAN/control" <<END
Package: plush
Version: $VERSION
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $size
Depends: $needed
Suggests: bash-completion, slurm-client
Section: graphics
Priority: optional
Description: node-graph engine for cloth, fur and other character effects
 An animator publishes USD, and plush returns final cloth and fur unattended.
 Graphs are YAML files, and only what has changed is cooked again.
 .
 This package holds the program, the library with its headers, the example
 graphs and the manual.
END
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
echo "libplush ${SONAME#libplush.so.} plush (>= $VERSION)" >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=$BUILD/plush_${VERSION}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$work/plush.deb" >/dev/null
mv "$work/plush.deb" "$package"
echo "$package"
