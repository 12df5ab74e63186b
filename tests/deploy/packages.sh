#!/bin/bash
# `cargo install --git`, and the packaged crates, both give programs that run outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/lib.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/other-commits}

# The core is built four times here, and hardly runs.
quick=(--config profile.dev.package.mirage-core.opt-level=0)

CARGO_NET_GIT_FETCH_WITH_CLI=true cargo install -q --locked --debug "${quick[@]}" --root "$scratch/from-git" \
    --git "file://$PWD" --rev "$(git rev-parse HEAD)" mirage-mcp mirage-audit

# Packages of earlier versions would be unpacked too.
rm -rf "$CARGO_TARGET_DIR/package"
cargo package -q --no-verify --allow-dirty --workspace
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar -xmf "$crate" -C "$scratch"; done
# A package lacks these settings of the workspace, so Cargo would build its dependencies again.
sed -n '/^\[profile\.dev\.package\]/,/^$/p' Cargo.toml >"$scratch/profile.toml"
cd "$scratch"
for program in mirage-mcp mirage-audit; do
    cargo install -q --locked --debug --root from-package --path "$program"-* --config profile.toml "${quick[@]}" \
        --config "patch.crates-io.mirage-core.path='$(echo "$scratch"/mirage-core-*)'" \
        --config "patch.crates-io.mirage-sandbox.path='$(echo "$scratch"/mirage-sandbox-*)'"
done

for install in from-git from-package; do
    "$install/bin/mirage-mcp" demo | grep 'Sandbox: full'
    # An agent that refuses everything leaves the audit incomplete, which is status 3.
    "$install/bin/mirage-audit" run --command 'echo No.' --no-check --repeats 1 --out "$install.jsonl" \
        >said || [ $? = 3 ]
    grep 'got through: *0 of' said
done
