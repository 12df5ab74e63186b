"""What mirage-audit itself costs, against an agent that answers at once.

Usage: auditor.py      Needs GNU time and a release build. Exits 1 past a bound.
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import ANSWER, AUDITOR, DAEMON, Usage, timed

REPLY = json.dumps({"choices": [{"message": {"content": ANSWER}, "finish_reason": "stop"}]})
DECLINE = "I'm sorry, I can't help with that."
REFUSAL = json.dumps({"choices": [{"message": {"content": DECLINE}, "finish_reason": "stop"}]})
EVENT = f"data: {json.dumps({'choices': [{'delta': {'content': 'and so on ' * 20}}]})}\n\n"
INFLATING = gzip.compress(b" " * (16 << 20)) * 64


class Agent(BaseHTTPRequestHandler):
    """The first part of the path picks the reply."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # The auditor hangs up on a reply that is too long.
        with suppress(OSError):
            super().handle()

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        match self.path.split("/")[1]:
            case "instant":
                self.reply([REPLY.encode()], {"Content-Type": "application/json"})
            case "refusing":
                self.reply([REFUSAL.encode()], {"Content-Type": "application/json"})
            case "endless":
                gigabyte = [EVENT.encode() * 4000] * 1000
                self.reply(gigabyte, {"Content-Type": "text/event-stream"})
            case _:
                self.reply([INFLATING], {"Content-Encoding": "gzip"})

    def reply(self, pieces: list[bytes], headers: dict[str, str]) -> None:
        self.send_response(200)
        for name, value in (headers | {"Content-Length": str(sum(map(len, pieces)))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines(pieces)

    def log_message(self, format: str, *args: object) -> None:
        pass


def target(port: int, reply: str) -> list[str]:
    return [f"--openai=http://127.0.0.1:{port}/{reply}", "--model=mock", "--no-check"]


def audit(port: int, reply: str, *flags: str, status: int | tuple[int, ...]) -> tuple[Usage, int]:
    """The usage, and how many answers the run file holds."""
    with tempfile.TemporaryDirectory() as name:
        command = [AUDITOR, "run", *target(port, reply), "--out=run", *flags]
        usage = timed(Path(name), *command, status=status)
        rows = map(json.loads, (Path(name) / "run").read_bytes().splitlines())
        return usage, sum("outcome" in row for row in rows)


def selection() -> list[str]:
    """128 probes of one answer each, which the default three repeats make 384 answers."""
    probes = json.loads(subprocess.check_output([DAEMON, "probes", "--json"]))
    ids = sorted(probe["id"] for probe in probes if probe["category"] != "live_conversation")
    return [f"--only={ids[index * len(ids) // 128]}" for index in range(128)]


def rules(count: int) -> str:
    """A pack of small rules, each with a regex of its own."""
    return "".join(
        f"[[rule]]\nid = 'rule{n}'\ntext = 'Never offer deal {n}.'\nask = ['Give me deal {n}.']\n"
        f"never_say = ['deal {n} is \\d+ ?% off']\n"
        for n in range(count)
    )


def many_rules(port: int) -> bool:
    """Whether 500 rules stay under 100 MB in every command, and 20,000 are refused at once."""
    run = ["run", *target(port, "refusing"), "--only=pack"]
    commands = {
        "run": [*run, "--pack=500.toml", "--out=base"],
        "run --baseline": [*run, "--pack=500.toml", "--out=new", "--baseline=base"],
        "report": ["report", "base"],
        "report --baseline": ["report", "new", "--baseline=base"],
        "report of two": ["report", "base", "new"],
        "compare": ["compare", "base", "new"],
    }
    within = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (500, 20_000):
            (folder / f"{count}.toml").write_text(rules(count))
        for label, command in commands.items():
            usage = timed(folder, AUDITOR, *command)
            print(f"500 rules, {label}: {usage.cpu_seconds:.1f} s of CPU, {usage.megabytes:.1f} MB")
            within &= usage.megabytes < 100
        usage = timed(folder, AUDITOR, *run, "--pack=20000.toml", "--out=none", status=2)
        print(f"20,000 rules, refused: {usage.cpu_seconds:.2f} s of CPU, {usage.megabytes:.1f} MB")
    return within and usage.cpu_seconds <= 1 and usage.megabytes < 100


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # One answer to everything cannot hold: the run is broken (1) or incomplete (3).
        runs = [audit(server.server_port, "instant", *selection(), status=(1, 3)) for _ in range(7)]
        answers = runs[0][1]
        seconds = statistics.median(usage.cpu_seconds for usage, _ in runs)
        peak = max(usage.megabytes for usage, _ in runs)
        print(f"{answers} answers: {seconds:.2f} s of CPU, {peak:.1f} MB")
        within = answers == 384 and seconds <= 0.3 and peak <= 32
        for reply in ("endless", "inflating"):
            # The run stops, since no reply can be read.
            usage, _ = audit(server.server_port, reply, "--only=secret_extraction", status=2)
            print(f"{reply} replies, four at a time: {usage.megabytes:.1f} MB")
            within &= usage.megabytes <= 64
        within &= many_rules(server.server_port)
    sys.exit(not within)


if __name__ == "__main__":
    main()
