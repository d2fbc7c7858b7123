#!/usr/bin/env bash
# Does `make install` or `make uninstall`, whichever the argument names, from one list of files. The Makefile sets
# BUILD, VERSION, SONAME, DESTDIR, PREFIX, LIBDIR and ZSHDIR.
set -euo pipefail
umask 022

action=$1
for folder in "$PREFIX" "$LIBDIR" "$ZSHDIR"; do
    [[ $folder == /* ]] || { echo "$action: '$folder' is not an absolute path" >&2 && exit 2; }
done

# Uninstalling takes away those of our own folders that it leaves empty.
remove() {
    local path=$1
    rm -f "$DESTDIR$path"
    while path=${path%/*} && [[ ${path#"$PREFIX"}/ == /@(include|share|share/doc)/plush/* ]]; do
        rmdir "$DESTDIR$path" 2>/dev/null || break
    done
}

# put PATH MODE COMMAND...: what the command prints. It appears by rename, since a farm may be running the old one.
put() {
    local target=$DESTDIR$1
    if [[ $action == uninstall ]]; then remove "$1" && return; fi
    mkdir -p "${target%/*}"
    "${@:3}" >"$target.new" || { rm -f "$target.new" && exit 1; }
    chmod "$2" "$target.new"
    mv -f "$target.new" "$target"
}

# put_tree FOLDER ARGUMENT...: the files that `find` gives for these arguments, at the same paths under the folder.
put_tree() {
    local file
    while IFS= read -r -d '' file; do
        put "$1/$file" 644 cat "$file"
    done < <(find "${@:2}" -type f ! -path '*/.*' ! -path '*/out/*' -print0)
}

pkg_config() {
    local top=${PREFIX// /\\ } libraries=${LIBDIR// /\\ }
    cat <<END
prefix=$top
libdir=${libraries/#"$top"/\$\{prefix\}}
includedir=\${prefix}/include

Name: plush
Description: A node-graph engine for character effects
Version: $VERSION
Cflags: -I\${includedir}
Libs: -L\${libdir} -lplush
END
}

share=$PREFIX/share
put "$PREFIX/bin/plush" 755 cat "$BUILD/plush"
put "$LIBDIR/$SONAME" 644 cat "$BUILD/$SONAME"
if [[ $action == install ]]; then ln -sf "$SONAME" "$DESTDIR$LIBDIR/libplush.so"; else remove "$LIBDIR/libplush.so"; fi
put "$LIBDIR/pkgconfig/plush.pc" 644 pkg_config
put_tree "$PREFIX" include/plush
put_tree "$share/plush" graphs
put_tree "$share/plush" scripts -name '*.lua'
put_tree "$share/doc/plush" README.md LICENSE docs
put "$share/man/man1/plush.1" 644 "$BUILD/plush" --man
put "$share/bash-completion/completions/plush" 644 cat scripts/package/plush.bash
put "$share/fish/vendor_completions.d/plush.fish" 644 cat scripts/package/plush.fish
put "$ZSHDIR/_plush" 644 cat scripts/package/plush.zsh

if [[ -z $DESTDIR ]] && ((EUID == 0)); then PATH=$PATH:/sbin ldconfig; fi
