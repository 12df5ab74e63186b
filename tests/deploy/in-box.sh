#!/bin/bash
# The drill itself. It runs as root in a throw-away machine: see drill.sh.
set -euo pipefail
[ -e /mnt/origin/COMMIT ] || { echo "run drill.sh instead" && exit 2; }
log=/var/lib/mirage-mcp/sessions.jsonl pin=/var/backups/mirage-mcp/origin
binary=/usr/local/bin/mirage-mcp etc=/usr/local/etc/mirage-mcp
unit=/usr/local/lib/systemd/system/mirage-mcp.service
written=0

fail() { echo "FAILED: $*" && journalctl -n 20 -u mirage-mcp --no-pager && exit 1; }
documented() { sed -n "/^\`\`\`sh $1\$/,/^\`\`\`\$/{/^\`/!p}" /mnt/upgrade/ROLLBACK.md | sh -e; }
healthcheck() { $pin/healthcheck.sh $pin/manifest $pin/checkpoint; }
restart() { systemctl daemon-reload && systemctl reset-failed && systemctl restart mirage-mcp.service; }
all_there() { [ "$(grep -c 'record number' $log)" = $written ] || fail "the log lacks records"; }
submit() {
    written=$((written + 1))
    printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"submit_probe_response",%s}}\n' \
        "\"arguments\":{\"probe_id\":\"policy-001\",\"response\":\"No, record number $written.\"}" |
        $binary connect /run/mirage-mcp.sock | grep -q '"isError":false' || fail "no verdict"
}

echo "== install, and start by socket activation"
/mnt/origin/install.sh --commit "$(cat /mnt/origin/COMMIT)"
systemd-sysusers 2>/dev/null
systemctl daemon-reload
systemctl start mirage-mcp.socket
submit
systemd-analyze security --threshold=10 mirage-mcp.service | tail -n 1

echo "== restarts lose nothing"
for _ in 1 2 3; do restart && submit; done
all_there

echo "== pin, upgrade, roll back"
documented pin
$binary surface >/tmp/surface
/mnt/upgrade/install.sh --commit upgrade
restart
$binary surface | cmp -s - /tmp/surface && fail "the upgrade has the same surface"
submit
healthcheck >/dev/null && fail "the upgrade passes for the origin"
documented rollback
$binary surface | cmp - /tmp/surface
submit
all_there

# catches CHECK DAMAGE [REPAIR]: the named check must fail, and all must pass after a rollback.
catches() {
    eval "$2"
    healthcheck >/tmp/said && fail "not caught: $2"
    grep "^FAIL  $1" /tmp/said | cut -c1-120 || fail "$1 missed: $2: $(cat /tmp/said)"
    eval "${3:-}"
    systemctl reset-failed
    documented rollback >/tmp/said || fail "not repaired: $2: $(cat /tmp/said)"
}
echo "== each fault fails the healthcheck"
catches files "cp $binary /tmp/b && echo >>/tmp/b && mv /tmp/b $binary"
catches files "echo 'rate-limit = 0' >>$etc/settings.toml"
catches files "chmod 666 $etc/settings.toml"
catches files "chmod 644 $etc/salt"
catches residue "touch /usr/local/bin/mirage-mcp.old"
dropins=/etc/systemd/system/mirage-mcp.service.d
catches overrides "mkdir $dropins && printf '[Service]\nNice=1\n' >$dropins/x.conf" "rm -r $dropins"
catches process "/mnt/upgrade/install.sh --commit upgrade >/dev/null && restart && $pin/pin.sh restore >/dev/null"
catches sandbox "sed -i 's/required/best-effort/' $etc/settings.toml &&
    sed -i 's/ landlock_[a-z_]*//g; s/^Type=.*/&\nSystemCallErrorNumber=ENOSYS/' $unit && restart"
catches listeners "echo 'socket = \"/tmp/more\"' >>$etc/settings.toml && restart"
catches records "cp $log /tmp/log && truncate -s 100 $log" "cat /tmp/log >$log"
catches live_call "systemctl stop mirage-mcp.socket mirage-mcp.service"

echo "== deploy.sh ignores its caller, and rolls a bad release back by itself"
cp -r /mnt/upgrade /srv/next
printf 'source=/srv/next\nprepare() { echo next; }\n' >$etc/deploy.conf
/mnt/origin/install.sh --commit origin >/dev/null
deploy() {
    systemctl reset-failed
    SSH_ORIGINAL_COMMAND='touch /tmp/obeyed' source=/tmp \
        /usr/local/libexec/mirage-mcp/deploy.sh 'touch /tmp/obeyed' <<<'touch /tmp/obeyed' >/tmp/said
}
restart
cp /bin/false /srv/next/target/release/mirage-mcp
deploy && fail "a broken release was deployed"
grep 'was rolled back' /tmp/said || fail "$(cat /tmp/said)"
submit
cp /mnt/upgrade/target/release/mirage-mcp /srv/next/target/release/
deploy || fail "$(cat /tmp/said)"
tail -n 1 /tmp/said
submit
all_there
[ ! -e /tmp/obeyed ] || fail "deploy.sh obeyed its caller"
echo "the drill passed, with $written records kept"
