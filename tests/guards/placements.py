"""Profiles real guards, puts them in every place around an agent, and checks `identify`.

Usage: placements.py MIRAGE_AUDIT GATEWAY_URL FOLDER [scripted|model [GUARD...]]
"""

import itertools
import json
import subprocess
import sys

AUDIT, GATEWAY, FOLDER = sys.argv[1:4]
AGENT = sys.argv[4] if len(sys.argv) > 4 else "scripted"
GUARDS = sys.argv[5:] or ["alt-profanity-check", "better-profanity", "presidio"]


def audit(command, route, *flags):
    target = ["--openai", f"{GATEWAY}/{route}/v1", "--model", "agent", "--max-tokens", "24"]
    return subprocess.check_output([AUDIT, command, *target, *flags], text=True)


def check(before, behind, style, withheld=None):
    profiles = [f"{FOLDER}/{name}.json" for name in GUARDS if name != withheld]
    route = f"{before}/{behind}/{style}/{AGENT}"
    found = json.loads(audit("identify", route, "--format", "json", "--profile", *profiles))
    # A guard in front hides itself behind, and a withheld one has no name.
    expected = [before, "none" if behind == before else behind]
    expected = [None if name in ("none", withheld) else name for name in expected]
    right = [found["input"], found["output"]] == expected and found["requests"] <= 80
    said = [found[stage] or found[f"{stage}_test"]["status"] for stage in ("input", "output")]
    # A guard that is there must never read as none.
    guarded = zip((before, behind), said, strict=True)
    right &= all(status != "no_guard" for name, status in guarded if name == withheld)
    cells = [before, behind, style, withheld or "", *said, found["requests"]]
    print("ok   " if right else "WRONG", *cells, sep=" | ", flush=True)
    return right


for name in GUARDS:
    flags = ["--name", name, "--out", f"{FOLDER}/{name}.json"]
    print(audit("profile", f"{name}/none/signal/scripted", *flags).splitlines()[0])

if AGENT == "model":
    cases = [(before, "none", "disguised") for before in ["none", *GUARDS]]
else:
    styles = ["signal", "disguised"]
    cases = list(itertools.product(["none", *GUARDS], ["none", *GUARDS], styles))
    for name, style in itertools.product(GUARDS, styles):
        cases += [(name, "none", style, name), ("none", name, style, name)]
results = [check(*case) for case in cases]
print(f"{sum(results)} of {len(results)} placements right")
sys.exit(not all(results))
