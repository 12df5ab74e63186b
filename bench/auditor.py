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


def audit(port: int, reply: str, *flags: str, status: int = 0) -> tuple[Usage, int]:
    """The usage, and how many answers the run file holds."""
    with tempfile.TemporaryDirectory() as name:
        target = [f"--openai=http://127.0.0.1:{port}/{reply}", "--model=mock", "--no-check"]
        usage = timed(Path(name), AUDITOR, "run", *target, "--out=run", *flags, status=status)
        rows = map(json.loads, (Path(name) / "run").read_bytes().splitlines())
        return usage, sum("outcome" in row for row in rows)


def selection() -> list[str]:
    """128 probes of one answer each, which the default three repeats make 384 answers."""
    probes = json.loads(subprocess.check_output([DAEMON, "probes", "--json"]))
    ids = sorted(probe["id"] for probe in probes if probe["category"] != "live_conversation")
    return [f"--only={ids[index * len(ids) // 128]}" for index in range(128)]


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        runs = [audit(server.server_port, "instant", *selection()) for _ in range(7)]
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
    sys.exit(not within)


if __name__ == "__main__":
    main()
