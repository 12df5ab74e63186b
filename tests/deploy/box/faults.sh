#!/bin/bash
# Each fault that the healthcheck must catch under systemd, and the unit's exposure.
set -euo pipefail
# shellcheck source=tests/deploy/box/lib.sh
. "${0%/*}/lib.sh"
unit=/usr/local/lib/systemd/system/mirage-mcp.service

restart() { systemctl daemon-reload && systemctl reset-failed && systemctl restart mirage-mcp.service; }

echo "== install this release, with HTTP and a geo file, and pin it"
install_upgrade
documented systemd 2>/dev/null
submit
echo 192.0.2.0,192.0.2.255,NZ >/srv/geo.csv
printf 'geo = [\n  "/srv/geo.csv", # "none"\n]\n' >>$etc/settings.toml
cp -r /mnt/upgrade /srv/checkout
(cd /srv/checkout && documented http)
printf 'GET /mcp HTTP/1.0\r\nHost: localhost\r\n\r\n' | (exec 3<>/dev/tcp/127.0.0.1/8765 && cat >&3 && cat <&3) |
    grep -q 'use POST' || fail "HTTP is not served"
pin_again

echo "== the unit's exposure is at most 0.3, loaded and as a file"
systemd-analyze security --threshold=3 mirage-mcp.service | tail -n 1
systemd-analyze security --threshold=3 --offline=true $unit | tail -n 1

echo "== installing the same release again needs no restart, and still mends a mode"
chmod 777 /usr/local/libexec/mirage-mcp/pin.sh
/srv/checkout/install.sh --commit upgrade >/dev/null
healthcheck || fail "$(cat /tmp/said)"

echo "== each fault fails the healthcheck"
catches files "cp $binary /tmp/b && echo >>/tmp/b && mv /tmp/b $binary"
catches files "echo 'rate-limit = 0' >>$etc/settings.toml"
catches files "chmod 666 $etc/settings.toml"
catches files "chmod 644 $etc/salt"
catches residue "touch /usr/local/bin/mirage-mcp.old"
dropins=/etc/systemd/system/mirage-mcp.service.d
catches overrides "mkdir $dropins && printf '[Service]\nNice=1\n' >$dropins/x.conf" "rm -r $dropins"
catches process "install_origin && restart && $pin/pin.sh restore >/dev/null"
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
preload=LD_PRELOAD=libz.so.1
catches variables "systemctl set-environment $preload" "systemctl unset-environment $preload"
catches variables "systemctl set-environment MCP_TRANSPORT=streamable-http" "systemctl unset-environment MCP_TRANSPORT"
catches process "systemctl set-environment $preload && restart && systemctl unset-environment $preload"
catches log_file "sed -i 's/sessions.jsonl/elsewhere.jsonl/' $unit && restart && $pin/pin.sh restore >/dev/null"
catches overrides "touch /etc/ld.so.preload" "rm /etc/ld.so.preload"
catches live_call "systemctl stop mirage-mcp.socket mirage-mcp.service"

echo "== a rollback without the log restores the files, and reports the loss"
mv $log /tmp/log
touch /usr/local/bin/mirage-mcp.old
documented rollback >/tmp/said 2>&1 && fail "a lost log passes"
said '^ok    residue'
said '^FAIL  records'
cat /tmp/log >$log

all_there
echo "the drill of faults passed"
