#!/bin/bash
# Upgrades and rollbacks under systemd, by hand and by deploy.sh.
set -euo pipefail
# shellcheck source=tests/deploy/box/lib.sh
. "${0%/*}/lib.sh"
unit=/usr/local/lib/systemd/system/mirage-mcp.service

restart() { systemctl daemon-reload && systemctl reset-failed && systemctl restart mirage-mcp.service; }

echo "== install, and start by socket activation"
install_origin
documented systemd 2>/dev/null
systemctl stop mirage-mcp.service 2>/dev/null
submit

echo "== restarts lose nothing"
for _ in 1 2 3; do restart && submit; done
all_there

echo "== pin, upgrade, roll back"
documented pin
install_upgrade
restart
runs upgrade
submit
healthcheck && fail "the upgrade passes for the origin"
documented rollback
runs origin
submit
all_there
/mnt/upgrade/healthcheck.sh $pin/manifest $pin/checkpoint >/tmp/said ||
    fail "the origin's manifest no longer works: $(cat /tmp/said)"

echo "== roll back a daemon that is dead, and one whose units cannot be loaded"
install_upgrade
install /tmp/stillborn $binary
restart 2>/dev/null && fail "a dead daemon started"
eventually systemctl is-failed mirage-mcp.socket
roll_back
submit
for damage in "echo '[Service]' >$unit" "rm $unit ${unit%.*}.socket"; do
    systemctl stop mirage-mcp.socket mirage-mcp.service
    eval "$damage"
    systemctl daemon-reload
    roll_back
    submit
done
all_there

echo "== deploy.sh ignores its caller, and rolls a bad release back by itself"
cp -r /mnt/upgrade /srv/next
printf 'source=/srv/next\nprepare() { echo next; }\n' >$etc/deploy.conf
install_upgrade
systemctl daemon-reload
systemctl stop mirage-mcp.socket mirage-mcp.service
deploy() {
    SSH_ORIGINAL_COMMAND='touch /tmp/obeyed' source=/tmp \
        /usr/local/libexec/mirage-mcp/deploy.sh 'touch /tmp/obeyed' <<<'touch /tmp/obeyed' >/tmp/said
}
restart
cp /tmp/stillborn /srv/next/target/release/mirage-mcp
deploy && fail "a broken release was deployed"
said 'was rolled back'
submit
cp /mnt/upgrade/target/release/mirage-mcp /srv/next/target/release/
deploy || fail "$(cat /tmp/said)"
said '^deployed next'
submit
all_there
[ ! -e /tmp/obeyed ] || fail "deploy.sh obeyed its caller"
echo "the systemd drill passed, with $written records kept"
