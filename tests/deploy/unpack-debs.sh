#!/bin/sh
# Unpacks what fetch-debs.sh fetched, and this throw-away machine lacks. No package's scripts run.
# Usage: unpack-debs.sh FOLDER
set -eu
for deb in "$1"/*.deb; do
    name=${deb##*/}
    dpkg -s "${name%%_*}" >/dev/null 2>&1 ||
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C /
done
ldconfig
