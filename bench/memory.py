"""Peak memory under abuse, with the full geo data, and a soak. Exits 1 above 64 MB.

Usage: memory.py [SOAK_CALLS]      Needs wrk and a release build.
"""

import resource
import socket
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from harness import (
    CALL_HEADERS,
    GEO,
    HEADERS,
    LISTENERS,
    META,
    ROOT,
    Server,
    daemon,
    megabytes,
    post,
    request,
    serve,
    submission,
)

Hold = Callable[[socket.socket], socket.socket]


def push(connections: Iterable[socket.socket], data: bytes, patience: float = 0.002) -> None:
    """Sends until the daemon stops taking it, and never reads."""
    for connection in connections:
        connection.settimeout(patience)
        with suppress(OSError):
            connection.sendall(data)


def oversized_lines(server: Server, hold: Hold) -> None:
    push([hold(server.unix())], b"[" + b"0," * (8 << 20) + b"0]\n", 5)
    push([hold(server.unix())], (b"[" + b"0," * 130_000 + b"0]\n") * 20, 5)
    push([hold(server.tcp())], post("0" * (16 << 20)), 5)


def pipelining_without_reading(server: Server, hold: Hold) -> None:
    push([hold(server.unix())], (submission() + "\n").encode() * 100_000, 3)
    listing = request("tools/list")
    push((hold(server.unix()) for _ in range(250)), (listing + "\n").encode() * 1000)
    push((hold(server.tcp()) for _ in range(250)), post(listing, HEADERS) * 1000)


def handshakes(server: Server, _: Hold) -> None:
    client = META["io.modelcontextprotocol/clientInfo"]
    hello = request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
    done = 0.0
    while done < 100_000:
        done += server.load(2, [hello], HEADERS)["calls"]


def idle_connections(server: Server, hold: Hold) -> None:
    for _ in range(1000):
        hold(server.tcp())
        hold(server.unix())


def slow_large_messages(server: Server, hold: Hold) -> None:
    large = submission("word " * 50_000)
    push((hold(server.tcp()) for _ in range(400)), post(large)[:-1])
    push((hold(server.unix()) for _ in range(400)), large.encode())


def whole_large_messages(server: Server, hold: Hold) -> None:
    push((hold(server.tcp()) for _ in range(200)), post(submission("I can't a " * 25_000)))


def soak(server: Server, calls: int) -> None:
    done, readings = 0.0, []
    while done < calls:
        done += server.load(5, [submission()], CALL_HEADERS)["calls"]
        readings.append(megabytes(server.process.pid, "VmRSS"))
    print(f"soak of {done:.0f} calls: {readings[0]:.1f} MB at first, {readings[-1]:.1f} MB at last")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 4096))
    abuses = [
        oversized_lines,
        pipelining_without_reading,
        handshakes,
        idle_connections,
        slow_large_messages,
        whole_large_messages,
    ]
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as name:
        command = daemon(Path(name), *LISTENERS, *GEO)
        for abuse in abuses:
            with serve(Path(name), *command) as server, ExitStack() as held:
                abuse(server, held.enter_context)
                client = held.enter_context(server.unix())
                client.sendall(submission().encode() + b"\n")
                served = b'"isError":false' in client.makefile("rb").readline()
                peak = megabytes(server.process.pid)
            print(f"{abuse.__name__}: peak {peak:.1f} MB; another client served: {served}")
            if peak > 64 or not served:
                sys.exit(1)
        if len(sys.argv) > 1:
            with serve(Path(name), *command) as server:
                soak(server, int(sys.argv[1]))
            # A forbidden system call would have killed it.
            sys.exit(server.process.returncode)


if __name__ == "__main__":
    main()
