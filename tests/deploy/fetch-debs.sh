#!/bin/sh
# Downloads Debian packages and all that they depend on, once, for a machine that has no network.
# Usage: fetch-debs.sh FOLDER PACKAGE...
set -eu
folder=$1
shift
[ "$(cat "$folder/fetched" 2>/dev/null)" != "$*" ] || exit 0
rm -rf "$folder"
mkdir -p "$folder/partial"
# With an empty status, apt takes nothing as already installed.
apt-get install -qq --download-only --no-install-recommends -o Dir::State::status=/dev/null \
    -o Dir::Cache::pkgcache= -o Dir::Cache::archives="$folder" -o APT::Sandbox::User=root "$@" >/dev/null
echo "$*" >"$folder/fetched"
