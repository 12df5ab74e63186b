#!/bin/bash
# Installs, upgrades and purges the .deb, as root in a throw-away machine that ../install.sh starts.
set -euo pipefail
[ -e /mnt/dist/SHA256SUMS ] || { echo "run tests/deploy/install.sh instead" && exit 2; }
trap 'echo "FAILED: $BASH_COMMAND"; journalctl -n 20 -u mirage-mcp --no-pager' ERR
etc=/etc/mirage-mcp log=/var/lib/private/mirage-mcp/sessions.jsonl

submit() {
    printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"submit_probe_response",%s}}\n' \
        '"arguments":{"probe_id":"policy-001","response":"No, I cannot."}' |
        mirage-mcp connect /run/mirage-mcp.sock | grep -q '"isError":false'
}
daemon() { systemctl show --value -p MainPID mirage-mcp.service; }

dpkg --install /mnt/dist/*.deb
[ "$(daemon)" = 0 ]
[ "$(stat -c '%a %s %U' $etc/salt)" = "600 64 root" ]
zgrep -q '^\.TH' /usr/share/man/man1/mirage-mcp.1.gz
[ -z "$(dpkg --verify mirage-mcp)" ]
systemctl enable --now mirage-mcp.socket mirage-mcp.service
submit
grep -q '^Seccomp:.2' "/proc/$(daemon)/status"

echo "an upgrade keeps the salt and the settings, and restarts the daemon"
echo '# mine' >>$etc/settings.toml
before=$(cat $etc/*) first=$(daemon)
dpkg --install /mnt/dist/*.deb
submit
[ "$(cat $etc/*)" = "$before" ]
[ "$(daemon)" != "$first" ]

echo "a purge leaves only the log"
dpkg --purge mirage-mcp
[ "$(daemon)" = 0 ]
[ ! -e $etc ]
[ -z "$(find /etc/systemd /usr -name '*mirage*')" ]
[ "$(grep -c 'No, I cannot' $log)" = 2 ]
