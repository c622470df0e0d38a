#!/bin/sh
# Writes orrery.pc. $STATIC_LINK is what liborrery.a needs beside it.
#
#     pkg_config.sh INCLUDE_FOLDER LIBRARY_FOLDER
set -eu

quoted() {
    printf '%s\n' "$1" | sed "s/[ '\"\\\\#]/\\\\&/g"
}

# Elsewhere the loader would not find it.
case $2 in
/usr/lib | /usr/lib/* | /usr/lib64) run_path= ;;
*) run_path=" -Wl,-rpath,\${libdir}" ;;
esac

cat <<FILE
includedir=$(quoted "$1")
libdir=$(quoted "$2")

Name: Orrery
Description: Deterministic rigid-body simulation, with replay, rendering and an inspector
Version: $(sed -n 's/^#define ORRERY_VERSION "\(.*\)"/\1/p' base/version.h)
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path -lorrery
Libs.private: $STATIC_LINK
FILE
