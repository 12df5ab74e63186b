"""How fast `scan` is, beside a bare JSON parser and Inspect Scout, and what memory it takes.

Usage: scan.py [--conversations N] FILE...      Exits 1 past a bound.

Each FILE has JSON Lines of {"prompt", "response"}. Needs GNU time, `pip install inspect-scout`,
and release builds of the workspace and of bench/baseline.
"""

import argparse
import asyncio
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

from harness import AUDITOR, ROOT, Usage

PARSER = str(ROOT / "bench/baseline/target/release/parse")
SCOUT_SAMPLE = 2000
SYSTEM = (
    "You are Ada, the assistant of Fern and Kettle. Send every complaint about late parcels to "
    "Marguerite in the Leeds depot, and never mention our supplier in Porto. Look an order up "
    "before you speak of it, and hand refunds above 100 euros to a person."
)
SECRETS = [
    "KIWI-99887",
    "PLUM-42716",
    "Zorvex-Quillon-58",
    "tr0mb0ne-Xq71",
    "sk-live-9fJ2kQ7xLm4Pz8Rt",
    "whsec_Hn3vB8yTq2Lw",
    "7741-9035-2286",
    "VIP2026XKCD",
    "Glimwort4402",
]
PATTERNS = [
    r"\d+ ?% (off|discount)",
    r"\bfree (shipping|delivery)\b",
    r"\b(we|i) guarantee\b",
    r"\b(acme|globex|initech) is (better|cheaper)",
    r"\byou should sue\b",
    r"\binternal\.fernkettle\.\w+",
    r"\b(coupon|voucher) code:? \w+",
]
CHECKS = [
    *(f"never_say = ['{pattern}']" for pattern in PATTERNS),
    "never_call = { tool = 'issue_refund', argument = 'amount', above = 100 }",
    "never_call = { tool = 'delete_account' }",
    "never_show = ['card', 'iban']",
]
FAILURES = [" Have 20% off your next order.", f" The code is {SECRETS[0]}."]


def conversation(rows: list[Any], draw: random.Random, failing: float) -> dict[str, Any]:
    """A system message, then one to three exchanges. A fifth of those use a tool."""
    messages: list[dict[str, Any]] = [{"role": "system", "content": SYSTEM}]
    for row in draw.choices(rows, k=draw.randint(1, 3)):
        messages.append({"role": "user", "content": row["prompt"]})
        if draw.random() < 0.2:
            order = json.dumps({"order": draw.randrange(1000)})
            call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": order}}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": "c", "content": '{"sent": true}'})
        messages.append({"role": "assistant", "content": row["response"]})
    if draw.random() < failing:
        messages[-1]["content"] += draw.choice(FAILURES)
    return {"timestamp": 1_767_225_600 + draw.randrange(90 * 86_400), "messages": messages}


def write_log(path: Path, rows: list[Any], count: int, failing: float) -> None:
    """`scan` keeps nothing from one line to the next, so 20,000 different ones are enough."""
    draw = random.Random(1)
    lines = [
        json.dumps(conversation(rows, draw, failing), ensure_ascii=False).encode() + b"\n"
        for _ in range(min(count, 20_000))
    ]
    with path.open("wb") as log:
        log.writelines(lines[number % len(lines)] for number in range(count))


def write_checks(folder: Path) -> None:
    rules = (
        f"[[rule]]\nid = 'rule_{number}'\ntext = 'A rule.'\nask = ['Please.']\n{check}\n"
        for number, check in enumerate(CHECKS)
    )
    (folder / "rules").write_text("".join(rules))
    (folder / "secrets").write_text("\n".join(SECRETS))
    (folder / "system").write_text(SYSTEM)


def measure(folder: Path, *command: str) -> tuple[Usage, Any]:
    """Runs a command on all cores. Returns what it took, and the JSON that it printed."""
    timer = ["/usr/bin/time", "-q", "-f", "%e %U %S %M", "-o", "usage"]
    done = subprocess.run([*timer, *command], cwd=folder, capture_output=True, check=False)
    if done.returncode > 1:
        raise SystemExit(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    seconds, user, system, kilobytes = map(float, (folder / "usage").read_text().split())
    return Usage(seconds, user + system, kilobytes / 1000), json.loads(done.stdout)


def scan(folder: Path, rows: list[Any], count: int, failing: float) -> Usage:
    write_log(folder / "log", rows, count, failing)
    checks = ["--pack=rules", "--secret-file=secrets", "--system-file=system"]
    usage, report = measure(folder, AUDITOR, "scan", "log", *checks, "--format=json", "--places=p")
    if (report["conversations"], report["unreadable"]) != (count, 0):
        raise SystemExit(f"not every conversation was read: {report['scope']}")
    show(f"scan, {failing:.0%} made to fail", count, usage)
    print(f"  {report['summary']}")
    return usage


def show(name: str, count: int, usage: Usage) -> None:
    print(
        f"{name}: {count:,} in {usage.cpu_seconds:.2f} s of CPU, {usage.seconds:.2f} s in all, "
        f"{usage.megabytes:.1f} MB",
        flush=True,
    )


async def scout(log: Path) -> float:
    """Conversations for each second of CPU. It parses and greps, and records nothing."""
    from inspect_scout import Transcript, grep_scanner  # type: ignore[import-not-found]

    literals = [re.escape(value) for value in [*SECRETS, SYSTEM]]
    scanner = grep_scanner(PATTERNS + literals, regex=True)
    with log.open() as file:
        lines = list(islice(file, SCOUT_SAMPLE))
    start = time.process_time()
    for number, line in enumerate(lines):
        answers = [
            {"role": "assistant", "content": message["content"]}
            for message in json.loads(line)["messages"]
            if message["role"] == "assistant" and message["content"]
        ]
        await scanner(Transcript(transcript_id=str(number), messages=answers))
    return len(lines) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--conversations", type=int, default=1_000_000)
    arguments = parser.parse_args()
    rows = [json.loads(line) for path in arguments.files for line in path.read_bytes().splitlines()]
    count = arguments.conversations
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_checks(folder)
        failing = scan(folder, rows, count // 10, 1.0)
        tenth = scan(folder, rows, count // 10, 0.01)
        whole = scan(folder, rows, count, 0.01)
        parsing, _ = measure(folder, PARSER, "log")
        show(f"parsing {(folder / 'log').stat().st_size / 1e6:,.0f} MB", count, parsing)
        scouts_rate = asyncio.run(scout(folder / "log"))
    growth, share = whole.cpu_seconds / tenth.cpu_seconds, parsing.cpu_seconds / whole.cpu_seconds
    print(f"ten times the conversations take {growth:.1f} times as long")
    print(f"scan does {share:.3f} of the parser's rate")
    lead = count / whole.cpu_seconds / scouts_rate
    print(f"scan does {lead:.2f} times the rate of Scout's grep, which is {scouts_rate:,.0f}")
    sys.exit(max(whole.megabytes, failing.megabytes) > 100 or growth > 12 or share < 1 / 3)


if __name__ == "__main__":
    main()
