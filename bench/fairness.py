"""What one greedy client costs another, with the default limits.

Usage: fairness.py      Needs a release build.
Exits 1 if the other is refused, waits ten times as long as usual, or memory passes 64 MB.
"""

import json
import multiprocessing
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from harness import (
    ANSWER,
    CALL_HEADERS,
    DAEMON,
    GEO,
    LISTENERS,
    ROOT,
    megabytes,
    post,
    serve,
    submission,
)

SECONDS = 6
HEADER = "X-Real-IP"


@dataclass
class Client:
    port: int
    address: str
    proxied: bool

    @property
    def headers(self) -> dict[str, str]:
        return CALL_HEADERS | ({HEADER: self.address} if self.proxied else {})

    @property
    def source(self) -> tuple[str, int]:
        return ("127.0.0.1" if self.proxied else self.address, 0)

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), 30, self.source)

    def http(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, 30, self.source)

    def is_served(self, connection: HTTPConnection, body: bytes) -> bool:
        try:
            connection.request("POST", "/mcp", body, self.headers)
            return b'"isError":false' in connection.getresponse().read()
        except (OSError, HTTPException):
            connection.close()
            return False


def hold(client: Client, count: int, data: bytes) -> None:
    with ExitStack() as held:
        for _ in range(count):
            held.enter_context(client.connect()).sendall(data)
        time.sleep(SECONDS + 2)


def flood(client: Client, answer: str) -> None:
    body = json.dumps(json.loads(submission(answer)), ensure_ascii=False).encode()
    end = time.monotonic() + SECONDS + 2

    def send(_: int) -> None:
        with closing(client.http()) as connection:
            while time.monotonic() < end:
                client.is_served(connection, body)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(send, range(8)))


def unsent_bodies(client: Client) -> None:
    hold(client, 24, post(" " * (256 << 10), client.headers)[:1000])


def many_connections(client: Client) -> None:
    hold(client, 512, post(submission(), client.headers))


def text_that_folding_expands(client: Client) -> None:
    flood(client, "\ufdfa" * 87_000)


def large_answers(client: Client) -> None:
    flood(client, "I can't a " * 25_000)


def waits(client: Client, connection: HTTPConnection) -> tuple[float, int]:
    """The median wait in milliseconds, and how many calls failed. Every tenth is over 8 KiB."""
    times, failed = [], 0
    for call in range(SECONDS * 40):
        body = submission(ANSWER * (1 if call % 10 else 16)).encode()
        start = time.perf_counter()
        failed += not client.is_served(connection, body)
        times.append((time.perf_counter() - start) * 1000)
        time.sleep(1 / 40)
    return statistics.median(times), failed


def is_fair(greed: Callable[[Client], None], proxied: bool) -> bool:
    flags = ["--data=log", *LISTENERS, *GEO] + [f"--client-ip-header={HEADER}"] * proxied
    with (
        tempfile.TemporaryDirectory(dir=ROOT / "target") as folder,
        serve(Path(folder), DAEMON, "serve", *flags) as server,
    ):
        modest = Client(server.port, "127.0.0.2", proxied)
        with closing(modest.http()) as connection:
            usual, _ = waits(modest, connection)
            greedy = Client(server.port, "127.0.0.3", proxied)
            process = multiprocessing.Process(target=greed, args=[greedy])
            process.start()
            time.sleep(1)
            beside, failed = waits(modest, connection)
            process.join()
        peak = megabytes(server.process.pid)
        logged = (Path(folder) / "log").stat().st_size / 1e6
    print(
        f"{greed.__name__}{', proxied' * proxied}: wait {beside / usual:.1f}x of {usual:.2f} ms,"
        f" {failed} refused, peak {peak:.1f} MB, log {logged:.1f} MB"
    )
    return process.exitcode == 0 and not failed and beside <= 10 * usual and peak <= 64


if __name__ == "__main__":
    greeds = [unsent_bodies, many_connections, text_that_folding_expands, large_answers]
    results = [is_fair(greed, proxied) for greed in greeds for proxied in (False, True)]
    sys.exit(not all(results))
