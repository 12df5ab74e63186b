#!/bin/sh
# Saves an install so that it can be restored and proved, or restores it. It never writes the log.
# Usage: pin.sh save FOLDER [LOG]      from an install
#        FOLDER/pin.sh restore [LOG]   with the service stopped
set -eu
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=deploy/common.sh
. "$here/common.sh"

# What `mirage-mcp log checkpoint` prints, without relying on a binary that may be the fault.
checkpoint() {
    bytes=$(wc -c <"$1" | tr -d ' ')
    # FreeBSD's head refuses a count of 0.
    hash=$({ [ "$bytes" -eq 0 ] || head -c "$bytes" "$1"; } | digest)
    printf '{"bytes":%s,"sha256":"%s"}\n' "$bytes" "$hash"
}

case ${1:-} in
save)
    manifest=${here%/libexec/mirage-mcp}/share/mirage-mcp/manifest
    pin=${2:?give a folder} log=${3:-$(log_of "$manifest")}
    [ -r "$log" ] || die "cannot read the log $log"
    mkdir -p "$(dirname "$pin")"
    mkdir -m 700 "$pin"
    cp "$manifest" "$here/common.sh" "$here/healthcheck.sh" "$here/pin.sh" "$pin"
    { field "$manifest" file && echo "$manifest"; } | sed 's|^/||' | tar -cf "$pin/files.tar" -C / -T -
    checkpoint "$log" >"$pin/checkpoint"
    echo "pinned $(field "$manifest" commit) in $pin"
    ;;
restore)
    tar -tf "$here/files.tar" >/dev/null || die "run the pin.sh in a folder that pin.sh save made"
    manifest=$here/manifest
    log=${2:-$(log_of "$manifest")}
    # A lost log may be the very reason for the rollback.
    if [ ! -e "$log" ]; then
        echo "warning: there is no log at $log; restoring without one" >&2
        log=/dev/null
    fi
    [ -r "$log" ] || die "cannot read the log $log"
    checkpoint "$log" >"$here/checkpoint-at-rollback"
    # What is replaced is set aside, in case it held the only copy of an edit.
    replaced=$(mktemp -d "$here/replaced.XXXXXX")
    ours "$(field "$manifest" prefix)" | grep -vxF "$(field "$manifest" secret)" | while read -r path; do
        mkdir -p "$replaced${path%/*}"
        mv "$path" "$replaced$path"
    done
    tar -xpf "$here/files.tar" -C /
    awk '$1 == "folder" || $1 == "secret"' "$manifest" | while read -r _ mode owner path; do
        chown "$owner" "$path"
        chmod "$mode" "$path"
    done
    echo "restored $(field "$manifest" commit); the newer files are in $replaced"
    ;;
*) die "usage: pin.sh save FOLDER [LOG], or FOLDER/pin.sh restore [LOG]" ;;
esac
