#!/bin/bash
# The FreeBSD branches of our scripts, and the rc script, on Linux with stand-ins for FreeBSD's tools.
# It tests our own logic. It cannot show that FreeBSD's tools behave as the stand-ins do.
set -euo pipefail
# shellcheck source=tests/deploy/box/lib.sh
. "${0%/*}/lib.sh"
log=/var/db/mirage-mcp/sessions.jsonl socket=/var/run/mirage-mcp/mcp.sock rollback=rollback-freebsd

for tool in daemon fstat lockf procstat ps service sha256 sockstat stat sysrc uname; do
    ln -sf "${0%/*}/freebsd-tools.sh" /usr/sbin/$tool
done
cp "${0%/*}/rc.subr" /etc
mkdir /var/db
useradd --system mirage

restart() { service mirage_mcp restart >/dev/null; }
crash() {
    kill -KILL "$(cat /var/run/mirage_mcp.pid)"
    eventually test ! -e /var/run/mirage_mcp.pid
}

echo "== pin, upgrade, and roll back a daemon that runs, and one that is dead"
install_origin
sysrc mirage_mcp_enable=YES
service mirage_mcp start
submit
pin_again
for fate in true crash; do
    install_upgrade
    restart
    submit
    $fate
    roll_back
    runs origin
    submit
done
all_there

echo "== installing the same release again needs no restart"
install_upgrade
restart
pin_again
install_upgrade
healthcheck || fail "$(cat /tmp/said)"

echo "== each change of a variable fails the healthcheck"
preload=mirage_mcp_env=LD_PRELOAD=libz.so.1 elsewhere=mirage_mcp_data=/var/db/mirage-mcp/other.jsonl
catches variables "sysrc $preload" "sysrc -x mirage_mcp_env"
catches variables "sysrc $elsewhere && restart" "sysrc -x mirage_mcp_data"
catches variables "echo mirage_mcp_flags=-r >/etc/rc.conf.local" "rm /etc/rc.conf.local"
catches process "sysrc $preload && restart && sysrc -x mirage_mcp_env"
catches log_file "sysrc $elsewhere && restart && sysrc -x mirage_mcp_data"
catches overrides "sysrc mirage_mcp_enable=NO" "sysrc mirage_mcp_enable=YES"

echo "== variables that install.sh has seen are pinned, and move the log and the socket"
service mirage_mcp stop
mv $log /var/db/mirage-mcp/moved.jsonl
log=/var/db/mirage-mcp/moved.jsonl socket=/var/run/mirage-mcp/moved.sock
echo TZ=UTC >/srv/environment
sysrc mirage_mcp_data=$log mirage_mcp_socket=$socket mirage_mcp_env_file=/srv/environment 'mirage_mcp_env=A=1 B=2'
install_upgrade
service mirage_mcp start
submit
pin_again
catches variables "sysrc -x mirage_mcp_env" "sysrc 'mirage_mcp_env=A=1 B=2'"
catches files "echo A=3 >>/srv/environment" "echo TZ=UTC >/srv/environment"

echo "== deploy.sh rolls back a release that dies"
cp -r /mnt/upgrade /srv/next
cp /tmp/stillborn /srv/next/target/release/mirage-mcp
printf 'source=/srv/next\nprepare() { echo next; }\n' >$etc/deploy.conf
install_upgrade
/usr/local/libexec/mirage-mcp/deploy.sh >/tmp/said && fail "a broken release was deployed"
said 'was rolled back'
runs upgrade
submit
all_there
echo "the drill with stand-ins for FreeBSD passed, with $written records kept"
