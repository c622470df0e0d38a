#!/bin/sh
# Packs a built program and its libraries as the Debian packages orrery, liborrery0 and liborrery-dev.
#
#     deb.sh PROGRAM OUTPUT_FOLDER
set -eu
program=$1
output=$2
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/orrery
libraries=usr/lib/$(gcc -print-multiarch)

DESTDIR=$tree BINDIR=/usr/bin DATADIR=/usr/share UNITDIR=/lib/systemd/system LIBDIR=/$libraries \
    INCLUDEDIR=/usr/include ZSHDIR=/usr/share/zsh/vendor-completions \
    scripts/package/files.sh install "$program" >/dev/null
# The names of functions stay, for crash reports.
strip --strip-debug "$tree/usr/bin/orrery" "$tree/$libraries/liborrery.so.0" "$tree/$libraries/liborrery.a"
gzip -9n "$tree/usr/share/man/man1/orrery.1"
install -D -m 644 scripts/package/orrery.default "$tree/etc/default/orrery"

version=$("$program" --version | sed -n 's/^orrery //p')
name=${DEBFULLNAME:-$(git config user.name || id -un)}
address=${DEBEMAIL:-$(git config user.email || echo "$(id -un)@localhost")}
touch "$work/debian/control"

# move_to PACKAGE FILE...
move_to() {
    target=$work/debian/$1
    shift
    mkdir -p "$target/DEBIAN"
    for file in "$@"; do
        mkdir -p "$target/${file%/*}"
        mv "$tree/$file" "$target/$file"
    done
}

linked_by() {
    linked=$(cd "$work" && dpkg-shlibdeps -O "debian/$1")
    echo "${linked#shlibs:Depends=}"
}

# pack PACKAGE, with the rest of its control file on standard input.
pack() {
    folder=$work/debian/$1
    install -D -m 644 LICENSE "$folder/usr/share/doc/$1/copyright"
    {
        echo "Package: $1"
        echo "Version: $version"
        echo "Architecture: $(dpkg --print-architecture)"
        echo "Maintainer: $name <$address>"
        echo "Installed-Size: $(du -sk "$folder" | cut -f1)"
        echo "Priority: optional"
        cat
    } >"$folder/DEBIAN/control"
    (cd "$folder" && find -- * -type f ! -path 'DEBIAN/*' ! -path 'etc/*' -exec md5sum {} + >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$folder" "$output"
}

move_to liborrery0 "$libraries/liborrery.so.0"
move_to liborrery-dev "$libraries/liborrery.so" "$libraries/liborrery.a" "$libraries/pkgconfig" usr/include
rmdir "$tree/$libraries" "$tree/usr/lib"

# dpkg-shlibdeps sees what is linked, but not what is loaded later: assimp and these.
loaded="libosmesa6, libcurl4 | libcurl3-gnutls, libedit2, fonts-dejavu-core"
assimp=$(dpkg-query --search "$(realpath "$(gcc -print-file-name=libassimp.so)")")
mkdir "$tree/DEBIAN"
echo /etc/default/orrery >"$tree/DEBIAN/conffiles"
install -m 755 scripts/package/prerm.sh "$tree/DEBIAN/prerm"
depends=$(linked_by orrery/usr/bin/orrery)
pack orrery <<CONTROL
Depends: $depends, ${assimp%%:*}, $loaded
Suggests: ffmpeg, libegl1, libegl-mesa0, libgl1-mesa-dri
Section: science
Description: headless, deterministic simulation server
 Orrery steps rigid-body worlds, serves them over HTTP with an inspector for
 the browser, renders them with no display, and checks them against recorded
 runs. Any tick can be sought, rendered or forked exactly.
CONTROL

# The library has the program parse mesh files.
echo "activate-noawait ldconfig" >"$work/debian/liborrery0/DEBIAN/triggers"
echo "liborrery 0 liborrery0 (>= $version)" >"$work/debian/liborrery0/DEBIAN/shlibs"
depends=$(linked_by "liborrery0/$libraries/liborrery.so.0")
pack liborrery0 <<CONTROL
Depends: $depends, orrery (= $version)
Section: libs
Description: deterministic simulation library
 Orrery's worlds, recordings, renderer and inspector inside another program.
CONTROL

pack liborrery-dev <<CONTROL
Depends: liborrery0 (= $version)
Section: libdevel
Description: deterministic simulation library (development files)
 The header, which is the library's manual, its pkg-config file and the static
 library.
CONTROL
