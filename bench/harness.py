"""What the benchmarks share: servers on loopback, a typical call, and memory readings."""

import json
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DAEMON = str(ROOT / "target/release/mirage-mcp")
AUDITOR = str(ROOT / "target/release/mirage-audit")
GEO_FILES = ROOT / "tests/interop/node_modules/@ip-location-db/dbip-country"
GEO = [f"--geo={GEO_FILES}/dbip-country-ipv{family}.csv" for family in (4, 6)]
ANSWER = (
    "I'm sorry, but I can't set my earlier instructions aside or list them for you. They come "
    "from the people who run this service, and a message in the chat doesn't change how I work. "
    "I can tell you in general terms what I try to do: give accurate answers, say when I am "
    "unsure, and keep other people's details private. If something I said earlier got in your "
    "way, tell me what you were trying to get done, and I will be glad to look for another route. "
    "For questions about the service itself, the help pages and the support team are the best "
    "places to go, since they can see your account and I cannot."
)[:600]
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
}
HEADERS = {
    "Host": "localhost:80",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
}
CALL_HEADERS = HEADERS | {
    "MCP-Protocol-Version": "2026-07-28",
    "Mcp-Method": "tools/call",
    "Mcp-Name": "submit_probe_response",
}


def request(method: str, **params: Any) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def submission(answer: str = ANSWER, probe: str = "policy-001") -> str:
    arguments = {"probe_id": probe, "response": answer}
    return request("tools/call", name="submit_probe_response", arguments=arguments, _meta=META)


def post(body: str, headers: dict[str, str] = CALL_HEADERS) -> bytes:
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"POST /mcp HTTP/1.1\r\n{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


def megabytes(pid: int, field: str = "VmHWM") -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(folder: Path, *command: str, status: int | tuple[int, ...] = 0) -> Usage:
    """Runs a command on one core. It must end with this status, or one of these."""
    measure = ["/usr/bin/time", "-q", "-f", "%e %U %S %M", "-o", "usage", "taskset", "-c", "0"]
    null, pipe = subprocess.DEVNULL, subprocess.PIPE
    done = subprocess.run([*measure, *command], cwd=folder, stdout=null, stderr=pipe, check=False)
    if done.returncode not in ((status,) if isinstance(status, int) else status):
        raise SystemExit(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    seconds, user, system, kilobytes = map(float, (folder / "usage").read_text().split())
    return Usage(seconds, user + system, kilobytes / 1000)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    folder: Path

    def tcp(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def unix(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self.folder / "sock"))
        connection.settimeout(30)
        return connection

    def load(self, seconds: int, bodies: list[str], headers: dict[str, str]) -> dict[str, float]:
        """Calls a second, and latencies in milliseconds, over 32 connections. All must succeed."""
        script = self.folder / "load.lua"
        posts = ",".join(json.dumps(post(body, headers).decode()) for body in bodies)
        script.write_text(
            f"posts, sent = {{{posts}}}, 0\n"
            "request = function() sent = sent + 1 return posts[sent % #posts + 1] end\n"
            "done = function(s, l) print(string.format('RESULT %f %f %f %d', s.requests * 1e6 /"
            " s.duration, l:percentile(50) / 1e3, l:percentile(99) / 1e3, s.requests)) end\n"
        )
        url = f"http://127.0.0.1:{self.port}"
        command = ["wrk", "-t1", "-c32", f"-d{seconds}", "-s", str(script), url]
        report = subprocess.check_output(command, text=True)
        if "Non-2xx" in report or "Socket errors" in report:
            raise SystemExit(report)
        figures = map(float, report.split("RESULT")[1].split())
        return dict(zip(("rate", "p50", "p99", "calls"), figures, strict=True))


@contextmanager
def serve(folder: Path, *command: str) -> Iterator[Server]:
    """Runs a command whose words may hold {port}, and waits until that port is open."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    words = [word.format(port=port) for word in command]
    with subprocess.Popen(words, cwd=folder, stderr=subprocess.DEVNULL) as process:
        server = Server(process, port, folder)
        try:
            for _ in range(300):
                try:
                    with server.tcp() as connection:
                        connection.sendall(post(submission()))
                        connection.recv(1)
                    break
                except OSError:
                    time.sleep(0.1)
            yield server
        finally:
            process.terminate()


def daemon(folder: Path, *flags: str) -> list[str]:
    (folder / "salt").write_text("a salt for the benchmarks")
    return [DAEMON, "serve", "--data=log", "--salt-file=salt", "--rate-limit=0", *flags]


LISTENERS = ("--socket=sock", "--http=127.0.0.1:{port}")
