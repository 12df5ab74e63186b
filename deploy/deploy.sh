#!/bin/sh
# Pins the running release, upgrades, checks, and rolls back by itself if the check fails.
#
# It is meant to be an SSH forced command, so it takes nothing from its caller: no arguments, input
# or environment. In root's authorized_keys:
#
#   restrict,command="/usr/local/libexec/mirage-mcp/deploy.sh" ssh-ed25519 AAAA... deploy
#
# /usr/local/etc/mirage-mcp/deploy.conf may replace `source`, `pins` and `prepare`.
set -eu
if [ "$*" != clean ] || [ "${MIRAGE_DEPLOY:-}" != $$ ]; then
    exec /usr/bin/env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/bin MIRAGE_DEPLOY=$$ \
        /bin/sh "$0" clean </dev/null
fi
# A caller who hangs up must not leave the upgrade half done.
trap '' HUP PIPE

tools=/usr/local/libexec/mirage-mcp
manifest=/usr/local/share/mirage-mcp/manifest
source=/home/mirage-build/mirage-mcp
pins=/var/backups/mirage-mcp

# Fetches and builds, as an ordinary user, and prints the commit.
prepare() {
    # A program that is installed and not rebuilt would be removed, or installed out of date.
    programs=
    [ ! -e /usr/local/bin/mirage-audit ] || programs=--workspace
    # All but the commit goes to standard error, even what that user's profile prints.
    su -l mirage-build -c "cd $source && git pull -q --ff-only && cargo build -q --release --locked $programs" >&2 &&
        su -l mirage-build -c "git -C $source rev-parse HEAD" | tail -n 1 | grep .
}
# shellcheck disable=SC1091
[ ! -e /usr/local/etc/mirage-mcp/deploy.conf ] || . /usr/local/etc/mirage-mcp/deploy.conf

# As in ROLLBACK.md, these must work whatever state a bad release has left the service in.
if [ "$(uname -s)" = FreeBSD ]; then
    stop() { ! service mirage_mcp onestatus || service mirage_mcp onestop; }
    start() { service mirage_mcp restart && sleep 3; }
else
    stop() { systemctl stop 'mirage-mcp.*'; }
    start() {
        systemctl daemon-reload && systemctl reset-failed 'mirage-mcp.*' &&
            systemctl restart mirage-mcp.socket mirage-mcp.service
    }
fi

upgrade() {
    "$tools/pin.sh" save "$pin" || return
    "$pin/healthcheck.sh" "$pin/manifest" "$pin/checkpoint" ||
        { echo "nothing was changed: the running release is not healthy"; return 2; }
    commit=$(prepare) || { echo "nothing was changed: the build failed"; return 2; }
    if "$source/install.sh" --prefix /usr/local --commit "$commit" && start &&
        "$pin/healthcheck.sh" "$manifest" "$pin/checkpoint"; then
        echo "deployed $commit; to undo it, see ROLLBACK.md, with pin=$pin"
        return
    fi
    stop || true
    if "$pin/pin.sh" restore && start && "$pin/healthcheck.sh" "$pin/manifest" "$pin/checkpoint-at-rollback"; then
        echo "$commit failed, and was rolled back"
        return 1
    fi
    echo "$commit failed, and SO DID THE ROLLBACK from $pin"
    return 3
}

mkdir -p "$pins"
# This must exit even if the caller has hung up, so that the message cannot be written.
mkdir "$pins/lock" 2>/dev/null || { echo "a deployment is under way; if not, remove $pins/lock"; exit 2; }
trap 'rmdir "$pins/lock"' EXIT
pin=$pins/$(date -u +%Y%m%dT%H%M%S).$$
status=0
upgrade >"$pin.log" 2>&1 || status=$?
cat "$pin.log"
exit $status
