# Shared by the shell tests: a scratch folder, and background processes that end with the test.
# shellcheck shell=bash

scratch=$(mktemp -d)
started=()
finish() {
    local pid
    for pid in "${started[@]}"; do kill "$pid" 2>/dev/null || true; done
    wait
    rm -rf "$scratch"
}
trap finish EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# background LOG COMMAND...
background() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 &
    started+=($!)
}

# eventually COMMAND...: waits up to two minutes for it to succeed.
eventually() {
    local _
    for _ in $(seq 1200); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    fail "timed out: $*"
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}
