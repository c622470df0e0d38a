#!/bin/sh
# Puts Orrery's files in their folders, or takes them away. scripts/make/install.mk sets the folders.
#
#     files.sh install PROGRAM     (the libraries lie beside it)
#     files.sh uninstall
set -eu
action=$1
program=${2:-}
umask 022

# Of the common shells, only bash expands the ~ in `make install PREFIX=~/.local`.
expand_home() {
    case $1 in
    \~ | \~/*) printf '%s\n' "$HOME${1#\~}" ;;
    *) printf '%s\n' "$1" ;;
    esac
}
DESTDIR=$(expand_home "$DESTDIR")
BINDIR=$(expand_home "$BINDIR")
DATADIR=$(expand_home "$DATADIR")
UNITDIR=$(expand_home "$UNITDIR")
ZSHDIR=$(expand_home "$ZSHDIR")
LIBDIR=$(expand_home "$LIBDIR")
INCLUDEDIR=$(expand_home "$INCLUDEDIR")
soname=liborrery.so.0

# Each call is: the mode, the path, and a command that writes the contents.
for_each_file() {
    "$1" 755 "$BINDIR/orrery" cat "$program"
    "$1" 755 "$BINDIR/orrery-slurm" cat scripts/orrery-slurm
    "$1" 644 "$LIBDIR/$soname" cat "${program%/*}/$soname"
    "$1" 644 "$LIBDIR/liborrery.a" cat "${program%/*}/liborrery.a"
    "$1" 644 "$LIBDIR/pkgconfig/orrery.pc" scripts/package/pkg_config.sh "$INCLUDEDIR" "$LIBDIR"
    for header in orrery.h orrery_bullet.hpp orrery_bullet_json.hpp; do
        "$1" 644 "$INCLUDEDIR/$header" cat "library/$header"
    done
    "$1" 644 "$DATADIR/man/man1/orrery.1" filled_in "$program" describe man
    "$1" 644 "$DATADIR/bash-completion/completions/orrery" "$program" describe bash
    "$1" 644 "$ZSHDIR/_orrery" "$program" describe zsh
    "$1" 644 "$UNITDIR/orrery.service" filled_in cat scripts/package/orrery.service
    find examples -type f ! -path '*/__pycache__/*' ! -name '*-wal' ! -name '*-shm' | while read -r file; do
        "$1" "$([ -x "$file" ] && echo 755 || echo 644)" "$DATADIR/orrery/$file" cat "$file"
    done
    find LICENSE README.md docs -type f 2>/dev/null | while read -r file; do
        "$1" 644 "$DATADIR/doc/orrery/$file" cat "$file"
    done
}

quoted_for_sed() {
    printf '%s\n' "$1" | sed 's/[\\&|]/\\&/g'
}

filled_in() {
    text=$("$@")
    printf '%s\n' "$text" |
        sed "s|@BINDIR@|$(quoted_for_sed "$BINDIR")|g; s|@DATADIR@|$(quoted_for_sed "$DATADIR")|g"
}

# Renaming lets a running program be replaced.
put_file() {
    mode=$1
    path=$DESTDIR$2
    shift 2
    mkdir -p "${path%/*}"
    "$@" >"$path.new"
    chmod "$mode" "$path.new"
    mv -f "$path.new" "$path"
}

remove_file() {
    rm -f "$DESTDIR$2"
}

# The manual's links expect the examples beside it, as in a checkout.
examples_link=$DESTDIR$DATADIR/doc/orrery/examples

if [ "$action" = install ]; then
    for_each_file put_file
    ln -sfn ../../orrery/examples "$examples_link"
    ln -sfn "$soname" "$DESTDIR$LIBDIR/liborrery.so"
    echo "Installed $DESTDIR$BINDIR/orrery"
else
    for_each_file remove_file
    rm -f "$examples_link" "$DESTDIR$LIBDIR/liborrery.so"
    # Files that a user has added stay.
    for folder in "$DESTDIR$DATADIR/orrery" "$DESTDIR$DATADIR/doc/orrery"; do
        if [ -d "$folder" ]; then
            find "$folder" -type d -empty -delete
        fi
    done
fi
