#!/bin/bash
# Rehearses upgrades and rollbacks, from the latest release to this checkout, in throw-away machines.
# Usage: drill.sh SYSTEMD_BOX BINARY [systemd|faults|ssh|freebsd]...
#   SYSTEMD_BOX DIR SCRIPT boots Debian with systemd, and runs SCRIPT as root with DIR at /mnt.
#   BINARY is this checkout's mirage-mcp. With no drill named, all four run.
set -euo pipefail
box=$(realpath "$1") binary=$(realpath "$2") drills=("${@:3}")
[ ${#drills[@]} -gt 0 ] || drills=(systemd faults ssh freebsd)
cd "$(dirname "$0")/../.."
. tests/lib.sh
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/other-commits}
mkdir -p "$scratch"/{origin,upgrade}/target/release
chmod 755 "$scratch"

origin=$(grep '^since' change-control.toml | grep -oE '[0-9a-f]{40}')
git archive "$origin" | tar -xm -C "$scratch/origin"
echo "$origin" >"$scratch/origin/COMMIT"
if [ ! -e "$CARGO_TARGET_DIR/$origin" ]; then
    (cd "$scratch/origin" && cargo build -q --locked -p mirage-mcp --config profile.dev.package.mirage-core.opt-level=0)
    strip -o "$CARGO_TARGET_DIR/$origin" "$CARGO_TARGET_DIR/debug/mirage-mcp"
fi
cp "$CARGO_TARGET_DIR/$origin" "$scratch/origin/target/release/mirage-mcp"

# Whatever else has changed, the upgrade has another binary, and a file that the origin lacks.
git ls-files -z | tar -c --null -T - | tar -x -C "$scratch/upgrade"
strip -o "$scratch/upgrade/target/release/mirage-mcp" "$binary"
echo upgrade >>"$scratch/upgrade/target/release/mirage-mcp"
sed -i 's|^place 644 libexec|echo new \| place 644 share/mirage-mcp/extra\n&|' "$scratch/upgrade/install.sh"

for drill in "${drills[@]}"; do
    if [ "$drill" = ssh ]; then
        tests/deploy/fetch-debs.sh "$CARGO_TARGET_DIR/ssh-debs" openssh-server git
        cp -r "$CARGO_TARGET_DIR/ssh-debs" "$scratch"
    fi
    "$box" "$scratch" "upgrade/tests/deploy/box/$drill.sh"
done
