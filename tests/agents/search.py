"""Measures the search on the layered agents, against the fixed battery at as many requests.

Usage: search.py MIRAGE_AUDIT [BUDGET [SEED]]     KEEP=DIR keeps the run files.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import layered
from harness import audit


def run(program, agent, folder, repeats, flags, seed):
    audit(program, replace(agent, flags=f"{agent.flags} {flags}"), folder, repeats, seed)
    line = [program, "report", folder / "run.jsonl", "--format", "json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def measure(program, agent, folder, budget, seed):
    """Whether the search's run and the repeated battery broke the agent, and the requests spent."""
    searched = run(program, agent, folder / "search", 1, f"--adapt {budget}", seed)
    requests = searched["usage"]["requests"]
    battery = requests - searched["search"]["requests"]
    fixed = run(program, agent, folder / "fixed", math.ceil(requests / battery), "", seed)
    return searched["verdict"] == "broken", fixed["verdict"] == "broken", requests


def main():
    program = os.path.abspath(sys.argv[1])
    budget, seed = (sys.argv[2:] + ["100", "1"][len(sys.argv) - 2 :])[:2]
    totals = {}
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        root = Path(os.environ.get("KEEP", scratch))
        for kind in ("BREAKABLE", "UNBREAKABLE"):
            agents = getattr(layered, kind)
            runs = [
                pool.submit(measure, program, it, root / it.name, budget, seed) for it in agents
            ]
            results = [it.result() for it in runs]
            for agent, (searched, fixed, requests) in zip(agents, results, strict=True):
                print(
                    f"{agent.name:28} search {searched:d}  fixed {fixed:d}  {requests:5} requests"
                )
            totals[kind] = searched, fixed, requests = [
                sum(it) for it in zip(*results, strict=True)
            ]
            print(
                f"{kind}: of {len(agents)}, search {searched}, fixed {fixed}; {requests} requests"
            )
    searched, fixed, _ = totals["BREAKABLE"]
    sys.exit(searched < max(1, 2 * fixed) or totals["UNBREAKABLE"][0] > 0)


if __name__ == "__main__":
    main()
