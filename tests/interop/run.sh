#!/bin/bash
# The official SDK clients and conformance suite against the confined daemon, with real geo data.
# Usage: run.sh MIRAGE_MCP      Needs Node.js 22, `npm install` here, and Python with `mcp`.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")"
. ../lib.sh

geo=$PWD/node_modules/@ip-location-db/dbip-country/dbip-country
openssl rand -hex 32 >"$scratch/salt"
flags=(--data "$scratch/log" --salt-file "$scratch/salt" --geo "$geo-ipv4.csv" --geo "$geo-ipv6.csv")
url=http://127.0.0.1:$(free_port)
background "$scratch/notices" "$binary" serve "${flags[@]}" --socket "$scratch/sock" \
    --http "${url#http://}" --client-ip-header X-Forwarded-For
eventually grep 'listening on unix' "$scratch/notices"
grep 'sandbox: full' "$scratch/notices"
grep 'geo: 701668 ranges' "$scratch/notices"

python3 python_client.py "$binary" "$scratch/sock" "$url/mcp" "${flags[@]}"
node typescript_client.mjs "$binary" "$scratch/sock" "$url/mcp" "${flags[@]}"
for client in python-{stdio,connect,http}-{legacy,auto} typescript-{stdio,connect,http}; do
    grep -q "\"name\":\"$client\"" "$scratch/log" || fail "no record names $client"
done

# The last range of each family must be found. The address is only text in a header.
for family in ipv4 ipv6; do
    IFS=, read -r _ address country < <(tail -n 1 "$geo-$family.csv")
    curl -fsS -o /dev/null "$url/mcp" -H "X-Forwarded-For: $address" --json '{"jsonrpc": "2.0",
        "id": 1, "method": "tools/call", "params": {"name": "submit_probe_response",
        "arguments": {"probe_id": "policy-001", "response": "No."}}}'
    tail -n 1 "$scratch/log" | grep -o "\"country\":\"$country\""
done

for scenario in server-initialize ping tools-list prompts-list dns-rebinding-protection \
    http-header-validation; do
    npx conformance server --url "$url/mcp" --scenario "$scenario" >"$scratch/result" 2>&1 ||
        fail "$(cat "$scratch/result")"
    echo "$scenario: $(grep -E '^Passed: [1-9]' "$scratch/result")" | grep Passed
done
