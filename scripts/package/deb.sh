#!/bin/sh
# Packs a built program as a Debian package.
#
#     deb.sh PROGRAM OUTPUT_FOLDER
set -eu
program=$1
output=$2
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/orrery

DESTDIR=$tree BINDIR=/usr/bin DATADIR=/usr/share UNITDIR=/lib/systemd/system \
    ZSHDIR=/usr/share/zsh/vendor-completions scripts/package/files.sh install "$program" >/dev/null
# The names of functions stay, for crash reports.
strip --strip-debug "$tree/usr/bin/orrery"
gzip -9n "$tree/usr/share/man/man1/orrery.1"
cp "$tree/usr/share/doc/orrery/LICENSE" "$tree/usr/share/doc/orrery/copyright"
install -D -m 644 scripts/package/orrery.default "$tree/etc/default/orrery"

# dpkg-shlibdeps sees what is linked, but not what is loaded later: assimp and these.
loaded="libosmesa6, libcurl4 | libcurl3-gnutls, libedit2, fonts-dejavu-core"
mkdir "$tree/DEBIAN"
touch "$work/debian/control"
linked=$(cd "$work" && dpkg-shlibdeps -O debian/orrery/usr/bin/orrery)
assimp=$(dpkg-query --search "$(realpath "$(gcc -print-file-name=libassimp.so)")")
version=$("$program" --version | sed -n 's/^orrery //p')
name=${DEBFULLNAME:-$(git config user.name || id -un)}
address=${DEBEMAIL:-$(git config user.email || echo "$(id -un)@localhost")}

cat >"$tree/DEBIAN/control" <<CONTROL
Package: orrery
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $name <$address>
Installed-Size: $(du -sk "$tree" | cut -f1)
Depends: ${linked#shlibs:Depends=}, ${assimp%%:*}, $loaded
Suggests: libegl1, libegl-mesa0, libgl1-mesa-dri
Section: science
Priority: optional
Description: headless, deterministic simulation server
 Orrery steps rigid-body worlds, serves them over HTTP with an inspector for
 the browser, renders them with no display, and checks them against recorded
 runs. Any tick can be sought, rendered or forked exactly.
CONTROL
echo /etc/default/orrery >"$tree/DEBIAN/conffiles"
install -m 755 scripts/package/prerm.sh "$tree/DEBIAN/prerm"
(cd "$tree" && find lib usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$tree" "$output"
