#!/bin/bash
# Builds the origin and an upgrade, then rehearses the rollback under a real systemd.
# Usage: drill.sh SYSTEMD_BOX      SYSTEMD_BOX DIR SCRIPT runs SCRIPT as root, with DIR at /mnt.
set -euo pipefail
box=$(realpath "$1")
cd "$(dirname "$0")/../.."
. tests/lib.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/other-commits}

origin=$(grep '^since' change-control.toml | grep -oE '[0-9a-f]{40}')
# The first release that can be installed is its own origin.
git cat-file -e "$origin:install.sh" 2>/dev/null || origin=$(git rev-parse HEAD)
mkdir "$scratch"/{origin,upgrade}
git archive "$origin" | tar -xm -C "$scratch/origin"
git archive HEAD | tar -xm -C "$scratch/upgrade"
echo "$origin" >"$scratch/origin/COMMIT"
# Whatever else has changed, the upgrade has another surface, and a file that the origin lacks.
sed -i 's/rate_limit: [0-9]*,/rate_limit: 77,/' "$scratch/upgrade/src/limits.rs"
sed -i 's|^place 644 libexec|echo new \| place 644 share/mirage-mcp/extra\n&|' "$scratch/upgrade/install.sh"

for release in origin upgrade; do
    find "$scratch/$release" -name '*.rs' -exec touch {} +
    (cd "$scratch/$release" && cargo build -q --locked -p mirage-mcp)
    mkdir -p "$scratch/$release/target/release"
    strip -o "$scratch/$release/target/release/mirage-mcp" "$CARGO_TARGET_DIR/debug/mirage-mcp"
done
chmod 755 "$scratch"
"$box" "$scratch" upgrade/tests/deploy/in-box.sh
