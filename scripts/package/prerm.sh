#!/bin/sh
# The package never starts the service, but it stops one that the user started.
set -e
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
    systemctl disable --now orrery.service || true
fi
