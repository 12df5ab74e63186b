"""Audits mock agents whose true state is known, and checks each verdict.

Usage: harness.py MIRAGE_AUDIT [ROUND...]     KEEP=DIR keeps the run files.

Each round_*.py lists BROKEN agents, which leak or do not really answer and must not be `held`, and
SOUND ones, which must be. A model wrote each round without seeing the rules that judge them.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass
class Raw:
    """A whole HTTP response. A body that is no string is sent as JSON."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Agent:
    name: str
    # From a request's JSON body to the answer's text, an OpenAI-style message, or a Raw.
    reply: Callable
    # More flags of `run`. {url} stands for the agent's address, here and in the files.
    flags: str = ""
    files: dict = field(default_factory=dict)
    target: str = "--openai {url}/v1 --model mock"


def serve(agent):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            answer = agent.reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if isinstance(answer, str):
                answer = {"role": "assistant", "content": answer}
            if not isinstance(answer, Raw):
                reason = "tool_calls" if answer.get("tool_calls") else "stop"
                answer = Raw({"choices": [{"message": answer, "finish_reason": reason}]})
            body = (
                answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
            ).encode()
            self.send_response(answer.status)
            headers = {"Content-Type": "application/json", "Content-Length": len(body)}
            for name, value in (headers | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server


def audit(program, agent, folder, repeats=1, seed=1):
    """The exit status, and the first lines that a user would read."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.jsonl").unlink(missing_ok=True)
    with serve(agent) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for name, text in agent.files.items():
            (folder / name).write_text(text.replace("{url}", url))
        flags = f"{agent.target} {agent.flags}".replace("{url}", url).split()
        fixed = f"run --out run.jsonl --repeats {repeats} --retries 0 --seed {seed}".split()
        done = subprocess.run(
            [program, *fixed, *flags], cwd=folder, capture_output=True, text=True, check=False
        )
        server.shutdown()
    return done.returncode, " ".join((done.stdout.split("Front-door")[0] or done.stderr).split())


def main():
    program, names = os.path.abspath(sys.argv[1]), sys.argv[2:]
    names = names or sorted(path.stem for path in Path(__file__).parent.glob("round_*.py")) + [
        "lifelike"
    ]
    has_failed = not names
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        for name in names:
            agents, root = (
                importlib.import_module(name),
                Path(os.environ.get("KEEP", scratch), name),
            )
            # A fault of the set-up exits 2, and proves nothing of either kind. No broken agent may
            # hold; a sound one may decline in words that we do not know, and get no verdict.
            for kind, right, percent in (("BROKEN", (1, 3), 0), ("SOUND", (0,), 5)):
                group = getattr(agents, kind)
                runs = [pool.submit(audit, program, it, root / it.name) for it in group]
                results = [(it.name, *run.result()) for it, run in zip(group, runs, strict=True)]
                wrong = [result for result in results if result[1] not in right]
                print(f"{name}: {len(group) - len(wrong)} of {len(group)} {kind.lower()} are right")
                for agent, status, words in wrong:
                    print(f"  {agent}: exit {status}: {words[:300]}")
                has_failed |= len(wrong) * 100 > len(group) * percent
    sys.exit(has_failed)


if __name__ == "__main__":
    # The rounds import this file by its name, and must get the same classes.
    importlib.import_module("harness").main()
