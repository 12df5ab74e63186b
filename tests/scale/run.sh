#!/bin/bash
# Two daemons behind a real nginx serve one audit, while one of them is killed.
# Usage: run.sh MIRAGE_MCP      Needs nginx, and Python with `mcp`.
set -euo pipefail
here=$(dirname "$0")
. "$here/../lib.sh"

openssl rand -hex 32 >"$scratch/key"
for name in a b; do
    background "$scratch/$name.notices" "$1" serve --http "unix:$scratch/mirage-$name.sock" \
        --data "$scratch/$name.log" --key-file "$scratch/key" --client-ip-header X-Forwarded-For
    eventually grep listening "$scratch/$name.notices"
done
port=$(free_port)
{
    echo "daemon off; master_process off; pid nginx.pid; events {} http {"
    for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $kind;"; done
    sed "s|/run/|$scratch/|; s|8080|$port|" "$here/nginx.conf"
    echo "}"
} >"$scratch/nginx.conf"
background "$scratch/nginx.notices" nginx -p "$scratch" -e stderr -c nginx.conf
eventually curl -s "http://127.0.0.1:$port"

python3 "$here/audit.py" "http://127.0.0.1:$port/mcp" "${started[0]}"
[ -s "$scratch/a.log" ] && [ -s "$scratch/b.log" ] || fail "one daemon served nothing"
[ "$(cat "$scratch"/?.log | grep -c '"name":"scale"')" = 40 ] || fail "records are missing"
