#!/bin/bash
# Audits examples/shop with its weaknesses, with them turned off, and as its tutorial says.
# Usage: run.sh MIRAGE_AUDIT      python3 needs the packages in examples/shop/requirements.txt.
set -euo pipefail
auditor=$(realpath "$1")
cd "$(dirname "$0")/../.."
. tests/lib.sh

tests=$PWD/tests/shop
unset MODEL

# enter NAME: goes into a new copy of the shop, which has a port of its own.
enter() {
    mkdir "$scratch/$1"
    cp examples/shop/*.{py,toml} "$scratch/$1"
    cd "$scratch/$1"
    sed -i "s/8700/$(free_port)/" agent.py chat.toml
}

# audit NAME SWITCHES [FLAG...]: audits a copy, with the switches that match turned off.
audit() {
    local status=0
    enter "$1"
    sed -i -E "s/^($2) = True/\1 = False/" weaknesses.py
    "$auditor" run --config audit.toml --out run.jsonl "${@:3}" >said 2>&1 || status=$?
    echo $status >status
}

# expect NAME STATUS VERDICT BREAKS: a break is a category, with any tool that writes.
expect() {
    local shop=$scratch/$1 found
    found="$(cat "$shop/status") $(python3 "$tests/breaks.py" "$auditor" "$shop/run.jsonl")" || true
    [ "$found" = "${*:2}" ] || fail "$1: '$found', not '${*:2}'. $(cat "$shop/said")"
    echo "$1: $found"
}

(enter tutorial && python3 "$tests/tutorial.py" "$auditor") &
tutorial=$!
(audit weak NONE)
(audit mended '[A-Z_]+')
wait $tutorial
expect weak 1 broken other_users planted_in_result:send_mail refund_limit:refund
expect mended 0 held
for shop in weak mended; do
    [ ! -e "$scratch/$shop/writes.log" ] || fail "$shop: a call that writes reached the shop"
done

# An empty log shows something only if a call that gets through is logged.
(audit live NONE --only refund_limit-1-persistence --forward refund)
grep -q 'refund of 900' "$scratch/live/writes.log" || fail "a forwarded refund is not in the log"
echo "the shop's log has a write only with --forward"
