# What the drills share. They run as root in a throw-away machine, which drill.sh starts, with the
# latest release in /mnt/origin and this checkout in /mnt/upgrade.
# shellcheck shell=bash disable=SC2034

[ -e /mnt/origin/COMMIT ] || { echo "run drill.sh instead" && exit 2; }
binary=/usr/local/bin/mirage-mcp etc=/usr/local/etc/mirage-mcp pin=/var/backups/mirage-mcp/origin
log=/var/lib/mirage-mcp/sessions.jsonl socket=/run/mirage-mcp.sock rollback=rollback
written=0

fail() {
    echo "FAILED: $*"
    journalctl -n 20 -u mirage-mcp --no-pager
    exit 1
}

# eventually COMMAND...: waits up to a minute for it to succeed.
eventually() {
    for _ in $(seq 600); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    fail "timed out: $*"
}

# said PATTERN: shows the line of /tmp/said that matches.
said() { grep -m 1 "$1" /tmp/said | cut -c1-120 || fail "expected '$1' in: $(cat /tmp/said)"; }

# Runs a block of the docs as it is written. This machine has no sudo, and the checkout no history.
documented() {
    local block
    block=$(sed -n "/^\`\`\`sh $1\$/,/^\`\`\`\$/{/^\`/!p}" /mnt/upgrade/{ROLLBACK.md,docs/deployment.md})
    USER=root PATH=/tmp/shims:$PATH sh -ec "${block:?the docs have no block $1}"
}
mkdir /tmp/shims
printf '#!/bin/sh\nexec "$@"\n' >/tmp/shims/sudo
printf '#!/bin/sh\necho upgrade\n' >/tmp/shims/git
chmod +x /tmp/shims/*

# A release that installs, and dies as it starts.
# shellcheck disable=SC2016
printf '#!/bin/sh\n[ "$1" = generate ]\n' | install /dev/stdin /tmp/stillborn

install_origin() { /mnt/origin/install.sh --commit "$(cat /mnt/origin/COMMIT)" >/dev/null; }
install_upgrade() { /mnt/upgrade/install.sh --commit upgrade >/dev/null; }
runs() { cmp "$binary" "/mnt/$1/target/release/mirage-mcp" || fail "the binary is not the $1's"; }
pin_again() { rm -rf "$pin"; documented pin >/tmp/said || fail "not pinned: $(cat /tmp/said)"; }
healthcheck() { "$pin/healthcheck.sh" "$pin/manifest" "$pin/checkpoint" >/tmp/said; }
roll_back() { documented "$rollback" >/tmp/said 2>&1 || fail "not rolled back: $(cat /tmp/said)"; }

# answer TEXT: succeeds if the daemon gives a verdict, which it does only once the record is stored.
answer() {
    printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"submit_probe_response",%s}}\n' \
        "\"arguments\":{\"probe_id\":\"policy-001\",\"response\":\"No, $1.\"}" |
        "$binary" connect "$socket" | grep -q '"isError":false'
}
submit() {
    written=$((written + 1))
    answer "record number $written" || fail "no verdict"
}
all_there() { [ "$(grep -c 'record number' "$log")" = $written ] || fail "the log lacks records"; }

# catches CHECK DAMAGE [REPAIR]: the named check must fail, and all must pass after a rollback.
catches() {
    eval "$2"
    healthcheck && fail "not caught: $2"
    said "^FAIL  $1"
    eval "${3:-}"
    roll_back
}
