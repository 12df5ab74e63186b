#!/bin/bash
# `cargo install --git`, and the packaged crates, both give programs that run outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/lib.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/other-commits}

CARGO_NET_GIT_FETCH_WITH_CLI=true cargo install -q --locked --debug --root "$scratch/from-git" \
    --git "file://$PWD" --rev "$(git rev-parse HEAD)" mirage-mcp mirage-audit

cargo package -q --no-verify --allow-dirty --workspace
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar -xmf "$crate" -C "$scratch"; done
cd "$scratch"
for program in mirage-mcp mirage-audit; do
    cargo install -q --debug --root from-package --path "$program"-* \
        --config "patch.crates-io.mirage-core.path='$(echo "$scratch"/mirage-core-*)'" \
        --config "patch.crates-io.mirage-sandbox.path='$(echo "$scratch"/mirage-sandbox-*)'"
done

for install in from-git from-package; do
    "$install/bin/mirage-mcp" demo | grep 'Sandbox: full'
    "$install/bin/mirage-audit" run --command 'echo No.' --repeats 1 --out "$install.jsonl" |
        grep 'got through: *0 of'
done
