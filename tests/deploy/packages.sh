#!/bin/bash
# `cargo install --git`, and the packaged crates, both give a daemon that runs outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/lib.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/other-commits}

CARGO_NET_GIT_FETCH_WITH_CLI=true cargo install -q --locked --debug --root "$scratch/from-git" \
    --git "file://$PWD" --rev "$(git rev-parse HEAD)" mirage-mcp

cargo package -q --no-verify --allow-dirty -p mirage-sandbox -p mirage-mcp
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar -xmf "$crate" -C "$scratch"; done
cd "$scratch"
cargo install -q --debug --root from-package --path mirage-mcp-* \
    --config "patch.crates-io.mirage-sandbox.path='$(echo "$scratch"/mirage-sandbox-*)'"

for install in from-git from-package; do
    "$install/bin/mirage-mcp" demo | grep 'Sandbox: full'
done
