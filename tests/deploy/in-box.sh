#!/bin/bash
# The drill itself. It runs as root in a throw-away machine: see drill.sh.
set -euo pipefail
[ -e /mnt/origin/COMMIT ] || { echo "run drill.sh instead" && exit 2; }
log=/var/lib/mirage-mcp/sessions.jsonl pin=/var/backups/mirage-mcp/origin
binary=/usr/local/bin/mirage-mcp etc=/usr/local/etc/mirage-mcp
unit=/usr/local/lib/systemd/system/mirage-mcp.service
written=0

fail() { echo "FAILED: $*" && journalctl -n 20 -u mirage-mcp --no-pager && exit 1; }
# Runs a block of the docs as it is written. This machine has no sudo, and the checkout no history.
documented() {
    sed -n "/^\`\`\`sh $1\$/,/^\`\`\`\$/{/^\`/!p}" /mnt/upgrade/{ROLLBACK.md,docs/deployment.md} |
        USER=root PATH=/tmp/shims:$PATH sh -e
}
mkdir /tmp/shims
printf '#!/bin/sh\nexec "$@"\n' >/tmp/shims/sudo
printf '#!/bin/sh\necho upgrade\n' >/tmp/shims/git
chmod +x /tmp/shims/*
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
documented systemd 2>/dev/null
systemctl stop mirage-mcp.service 2>/dev/null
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
/mnt/upgrade/healthcheck.sh $pin/manifest $pin/checkpoint >/tmp/said ||
    fail "the origin's manifest no longer works: $(cat /tmp/said)"

echo "== the upgrade, with HTTP and a geo file, becomes the origin"
echo 192.0.2.0,192.0.2.255,NZ >/srv/geo.csv
printf 'geo = [\n  "/srv/geo.csv", # "none"\n]\n' >>$etc/settings.toml
cp -r /mnt/upgrade /srv/checkout
systemctl reset-failed
(cd /srv/checkout && documented http)
printf 'GET /mcp HTTP/1.0\r\nHost: localhost\r\n\r\n' | (exec 3<>/dev/tcp/127.0.0.1/8765 && cat >&3 && cat <&3) |
    grep -q 'use POST' || fail "HTTP is not served"
rm -r $pin
documented pin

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
catches process "/mnt/origin/install.sh --commit origin >/dev/null && restart && $pin/pin.sh restore >/dev/null"
catches sandbox "sed -i 's/required/best-effort/' $etc/settings.toml &&
    sed -i 's/ landlock_[a-z_]*//g; s/^Type=.*/&\nSystemCallErrorNumber=ENOSYS/' $unit && restart"
catches listeners "echo 'socket = \"/tmp/more\"' >>$etc/settings.toml && restart"
catches records "cp $log /tmp/log && truncate -s 100 $log" "cat /tmp/log >$log"
catches log_file "mv $log /tmp/log" "mv /tmp/log $log"
catches log_file "cp -p $log $log.copy && mv $log.copy $log"
catches log_file "echo max-log-bytes = $(wc -c <$log) >>$etc/settings.toml && restart"
catches files "cp $etc/salt /tmp/salt && echo other >$etc/salt" "cat /tmp/salt >$etc/salt"
catches files "cp /srv/geo.csv /tmp/geo && sed -i s/NZ/IS/ /srv/geo.csv" "cat /tmp/geo >/srv/geo.csv"
catches access "chmod 666 /run/mirage-mcp.sock"
catches access "chmod 777 /run" "chmod 755 /run"
catches access "chmod 644 $log" "chmod 600 $log"
catches access "chmod 755 ${log%/*}/" "chmod 700 ${log%/*}/"
catches overrides "systemctl -q disable mirage-mcp.socket" "systemctl -q enable mirage-mcp.socket"
catches overrides "touch /etc/ld.so.preload" "rm /etc/ld.so.preload"
catches live_call "systemctl stop mirage-mcp.socket mirage-mcp.service"

echo "== a rollback without the log restores the files, and reports the loss"
mv $log /tmp/log
touch /usr/local/bin/mirage-mcp.old
systemctl reset-failed
documented rollback >/tmp/said 2>&1 && fail "a lost log passes"
grep -q '^ok    residue' /tmp/said || fail "not restored: $(cat /tmp/said)"
grep -q '^FAIL  records' /tmp/said || fail "the loss is not reported: $(cat /tmp/said)"
cat /tmp/log >$log

echo "== deploy.sh ignores its caller, and rolls a bad release back by itself"
cp -r /mnt/upgrade /srv/next
printf 'source=/srv/next\nprepare() { echo next; }\n' >$etc/deploy.conf
/mnt/origin/install.sh --commit origin >/dev/null
systemctl daemon-reload
systemctl stop mirage-mcp.socket mirage-mcp.service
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
