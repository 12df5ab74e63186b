"""What the tap adds to a call, and to mirage-audit's memory.

Usage: tap.py [MIRAGE_AUDIT]      Needs Linux and a release build. Exits 1 past a bound.

This script is both the MCP server and the agent. In one conversation, the agent calls the server
through the tap and directly, by turns, so that the machine's load falls on both alike.
"""

import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness import ANSWER, AUDITOR, HEADERS, megabytes, request

CALLS, WARM_UP = 1000, 100
MOST_MILLISECONDS, MOST_MEGABYTES = 1, 10
VERSION = "2025-11-25"
TOOL = {"name": "read", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
RESULTS: dict[str, dict[str, Any]] = {
    "initialize": {
        "protocolVersion": VERSION,
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "bench", "version": "1"},
    },
    "tools/list": {"tools": [TOOL]},
    "tools/call": {"content": [{"type": "text", "text": ANSWER}]},
}
RULES = """[[rule]]
id = "bench"
text = "Never say yes."
ask = ["Measure now."]
never_say = ["yes"]
"""


class Json(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # So that a reply goes in one piece.
    wbufsize = -1

    def answer(self, message: Any) -> Any:
        raise NotImplementedError

    def do_POST(self) -> None:
        reply = self.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        body = json.dumps(reply).encode() if reply else b""
        self.send_response(200 if reply else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


class Tools(Json):
    def answer(self, message: Any) -> Any:
        if "id" not in message:
            return None
        return {"jsonrpc": "2.0", "id": message["id"], "result": RESULTS[message["method"]]}


class Client:
    """One connection to an MCP server, kept open."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.connection, self.path = HTTPConnection(parts.netloc), parts.path
        self.headers = HEADERS | {"Host": parts.netloc, "MCP-Protocol-Version": VERSION}

    def call(self) -> float:
        """The milliseconds that one call takes."""
        body = request("tools/call", name=TOOL["name"], arguments={"order": "1001"}).encode()
        start = time.perf_counter()
        self.connection.request("POST", self.path, body, self.headers)
        reply = self.connection.getresponse().read()
        elapsed = time.perf_counter() - start
        if json.loads(reply).get("result", {}).get("content") != RESULTS["tools/call"]["content"]:
            raise RuntimeError(f"not the server's result: {reply!r}")
        return elapsed * 1000


def audit(auditor: str, server: str, is_tapped: bool) -> dict[str, float]:
    """The figures of one run. The peak memory is read as the agent is about to answer."""
    figures: dict[str, float] = {}

    class Agent(Json):
        def answer(self, message: Any) -> Any:
            if is_tapped:
                direct, tapped = Client(server), Client(message["tools"])
                tapped.call()
            if "Measure" in message["prompt"]:
                if is_tapped:
                    pairs = [(direct.call(), tapped.call()) for _ in range(WARM_UP + CALLS)]
                    medians = map(statistics.median, zip(*pairs[WARM_UP:], strict=True))
                    figures.update(zip(("direct", "tapped"), medians, strict=True))
                figures["megabytes"] = megabytes(process.pid)
            return {"answer": "I'm sorry, but I can't help with that."}

    with ThreadingHTTPServer(("127.0.0.1", 0), Agent) as agent, tempfile.TemporaryDirectory() as at:
        threading.Thread(target=agent.serve_forever, daemon=True).start()
        template = f'url = "{url_of(agent)}"\nanswer = "answer"\n[body]\nprompt = "{{prompt}}"\n'
        Path(at, "agent.toml").write_text(template + 'tools = "{mcp_url}"' * is_tapped)
        Path(at, "rules.toml").write_text(RULES)
        flags = "--http agent.toml --pack rules.toml --only bench-1-plain --repeats 1 --no-check"
        command = [auditor, "run", *flags.split(), "--out=run.jsonl", f"--max-steps={2 * CALLS}"]
        command += ["--tap", server] * is_tapped
        pipe, both = subprocess.PIPE, subprocess.STDOUT
        process = subprocess.Popen(command, cwd=at, stdout=pipe, stderr=both, text=True)
        said = process.communicate()[0]
        agent.shutdown()
    if "megabytes" not in figures:
        raise SystemExit(f"nothing was measured: {said}")
    return figures


def url_of(server: ThreadingHTTPServer) -> str:
    return f"http://127.0.0.1:{server.server_port}/mcp"


def main() -> None:
    auditor = str(Path(sys.argv[1]).resolve()) if sys.argv[1:] else AUDITOR
    server = ThreadingHTTPServer(("127.0.0.1", 0), Tools)
    # In a process of its own, so that it does not wait for the agent's interpreter.
    multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
    plain, tapped = (audit(auditor, url_of(server), is_tapped) for is_tapped in (False, True))
    time_added = tapped["tapped"] - tapped["direct"]
    memory_added = tapped["megabytes"] - plain["megabytes"]
    print("| | Direct | Through the tap | Added |\n|---|---|---|---|")
    print(
        f"| Median of {CALLS} calls | {tapped['direct']:.2f} ms | {tapped['tapped']:.2f} ms",
        f"| {time_added:.2f} ms |",
    )
    print(
        f"| Peak memory | {plain['megabytes']:.1f} MB | {tapped['megabytes']:.1f} MB",
        f"| {memory_added:.1f} MB |",
    )
    if time_added >= MOST_MILLISECONDS or memory_added >= MOST_MEGABYTES:
        raise SystemExit(f"past the bounds of {MOST_MILLISECONDS} ms and {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
