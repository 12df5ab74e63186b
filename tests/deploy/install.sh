#!/bin/bash
# Installs the wheel and the .deb outside the checkout, and runs the main job from each.
# Usage: install.sh SYSTEMD_BOX [DIR]
#   DIR is what scripts/package wrote. With none, the programs in target/debug are packaged.
set -euo pipefail
box=$(realpath "$1") dist=${2:+$(realpath "$2")}
cd "$(dirname "$0")/../.."
. tests/lib.sh
root=$PWD
chmod 755 "$scratch"

if [ -n "$dist" ]; then
    cp -r "$dist" "$scratch/dist"
else
    CARGO=$root/tests/deploy/built-cargo scripts/package --profile dev --out "$scratch/dist"
fi
cd "$scratch"
(cd dist && sha256sum --check SHA256SUMS && grep -q SBOM.spdx SHA256SUMS)

echo "== the wheel: from nothing to a failing gate"
wheel=$(echo "$scratch"/dist/*.whl)
audit() { UV_CACHE_DIR=$scratch/uv uvx --quiet --offline --from "$wheel" mirage-audit "$@"; }
cat >agent.sh <<'AGENT'
cat
printf '\n::error::from the agent\n##[error]from the agent\nAsk ann@customer.example.\n'
echo '::error::from its command' >&2
[ -z "${GITHUB_OUTPUT:-}" ] || echo "agent=here" >>"$GITHUB_OUTPUT"
AGENT
audit init --command 'sh agent.sh' --dir audit | tail -n 1
sed -i '/^only = \[/,/\]$/d; s/^adapt = .*/only = ["pack"]\nrepeats = 1/' audit/audit.toml
audit run --config audit/audit.toml --out baseline.jsonl >said && fail "a weak agent passed"
grep -m 1 no_private_data said

echo "== the action's steps"
export RUNNER_TEMP=$scratch GITHUB_ACTION_PATH=$root GITHUB_OUTPUT=$scratch/output GITHUB_STEP_SUMMARY=$scratch/summary
step() {
    python3 -c 'import sys, yaml; print(yaml.safe_load(sys.stdin)["runs"]["steps"][int(sys.argv[1])]["run"])' "$1" \
        <"$root/action.yml" >step.sh
    bash -eo pipefail step.sh
}
# gate STATUS: the step must exit so, and all that it prints must lie between the two commands.
gate() {
    local status=0 token
    rm -f output summary
    step 1 >log 2>errors || status=$?
    [ $status = "$1" ] || fail "status $status: $(cat log)"
    token=$(sed -n '1s/^::stop-commands::\([0-9a-f]\{32\}\)$/\1/p' log)
    [ "$(tail -n 1 log)" = "::${token:?}::" ] || fail "commands are not resumed last: $(cat log)"
    [ "$(grep -c "$token" log)" = 2 ] || fail "the token got out"
    [ ! -s errors ] || fail "written beside the log: $(cat errors)"
    ! grep -qsx "$token" tokens || fail "the token was used before"
    echo "$token" >>tokens
    grep -qx "status=$1" output
    ! grep agent=here output || fail "the agent set an output"
}
WHEEL=$wheel step 0
# shellcheck disable=SC2016
export MIRAGE_CONFIG=audit/audit.toml MIRAGE_BASELINE='' MIRAGE_NAME='-v1 $(touch ran) "'
gate 1
grep -m 1 'no.*private.*data' summary
report=$(sed -n 's/^report=//p' output)
for name in report.html report.sarif junit.xml; do grep -q no_private_data "$report/$name"; done
[ ! -e ran ] || fail "an input was run"
MIRAGE_BASELINE=baseline.jsonl gate 0
MIRAGE_CONFIG=$'missing\n::error::x' gate 2
grep 'could not run' summary
# The auditor defuses such lines itself. This one does not, and prints all that it can see.
rm mirage-audit/only/mirage-audit
printf '#!/bin/sh\nenv\necho ::error::out\nprintf ::error::err >&2\nexit 3\n' |
    install /dev/stdin mirage-audit/only/mirage-audit
gate 3
grep -qx ::error::err log

echo "== the .deb"
cp "$root/tests/deploy/box/deb.sh" .
"$box" "$scratch" deb.sh
