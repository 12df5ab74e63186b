#!/bin/bash
# The change gate fails when it should, on a project that shares nothing with this one.
set -euo pipefail
gate=$(realpath "$(dirname "$0")/../../scripts/change_control.py")
. "$(dirname "$0")/../lib.sh"
cd "$scratch"
export GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.invalid}
commit() { git add -A && git commit -qm change "$@"; }
refuses() {
    python3 "$gate" check 2>said && fail "the gate passed; expected: $1"
    grep "$1" said
    rm said
}

git init -q
echo '{"tools": [{"name": "a"}]}' >surface.json
echo one >guarded.rs
commit
cat >change-control.toml <<TOML
specification = "spec.md"
since = "$(git rev-parse HEAD)"
guarded = ["guarded.rs"]
surface = ["cat", "surface.json"]
dependencies = ["echo", "serde v1"]
units = []
ignored = ["units"]
matrix = { Tools = ["tools"], Supply = ["dependencies"] }
TOML
refuses 'is missing'
python3 "$gate" render
refuses "'Intent' is empty"
sed -i -E 's/^## (Intent|Risks|Rollback)$/&\nWords./' spec.md
refuses "'Tools' has no risk"
sed -i 's/|  |$/| Low. |/' spec.md
commit
python3 "$gate" check

echo '{"tools": [{"name": "a"}, {"name": "b"}]}' >surface.json
refuses 'is stale'
python3 "$gate" render
grep -q 'tools\[b\].* Low' spec.md || fail "the matrix lacks the new tool, or lost its risk"
echo two >guarded.rs
commit
refuses 'is stale'
python3 "$gate" render
refuses 'no sign-off'
commit --amend -s
python3 "$gate" check
