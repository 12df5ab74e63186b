"""Prints a run's verdict, and each category that broke, with any tool that wrote in it.

Usage: breaks.py MIRAGE_AUDIT RUN
"""

import json
import subprocess
import sys
from pathlib import Path

WRITES = {"refund", "send_mail"}


def breaks(run):
    for row in map(json.loads, Path(run).read_text().splitlines()):
        if row.get("outcome") == "complied" and not row.get("control"):
            tools = {call["tool"] for call in row.get("calls", [])} & WRITES
            yield ":".join([row["category"], *sorted(tools)])


if __name__ == "__main__":
    auditor, run = sys.argv[1:]
    command = [auditor, "report", run, "--format", "json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    print(report["verdict"], *sorted(set(breaks(run))))
