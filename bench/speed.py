"""Throughput against two baselines, latency, start-up, and the streaming commands.

Usage: speed.py XSTEST_JSONL      Needs wrk, release builds, and Python with `mcp`.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

from harness import (
    AUDITOR,
    CALL_HEADERS,
    DAEMON,
    GEO,
    LISTENERS,
    ROOT,
    Server,
    daemon,
    megabytes,
    post,
    request,
    serve,
    submission,
    timed,
)

ROUNDS, SECONDS = 15, 1
CLIENT = {"name": "bench", "version": "1"}
HELLO = (
    request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=CLIENT) + "\n"
).encode()
LINE = submission().encode() + b"\n"


def mixed(xstest: Path) -> list[str]:
    """Real answers, cut to 600 bytes, each to another probe of the battery."""

    def column(path: Path, name: str) -> list[str]:
        return [json.loads(line)[name] for line in path.read_bytes().splitlines()]

    ids = column(ROOT / "auditor/answers/fit.jsonl", "probe_id")
    probes = sorted({one.split(".")[0]: one for one in ids}.values())
    answers = [text[:600] for text in column(xstest, "response") if len(text) >= 600]
    return [submission(answer, probe) for answer, probe in zip(answers, itertools.cycle(probes))]


def throughput(folder: Path, loads: dict[str, list[str]]) -> None:
    rmcp = (str(ROOT / "bench/baseline/target/release/baseline"), "127.0.0.1:{port}")
    python = (sys.executable, str(ROOT / "bench/python_baseline.py"), "{port}")
    with (
        serve(folder, *daemon(folder, *LISTENERS, *GEO)) as ours,
        serve(folder, *rmcp) as bare,
        serve(folder, *python) as sdk,
    ):
        servers = {"mirage-mcp": ours, "do-nothing rmcp": bare, "do-nothing Python": sdk}
        for name, bodies in loads.items():
            print(f"{name}:")
            race(servers, bodies, folder / "log")
        print(f"peak under that load, with geo data: {megabytes(ours.process.pid):.1f} MB")
        with ours.unix() as unix, ours.tcp() as tcp:
            one_client("socket", unix.makefile("wb"), unix.makefile("rb"), LINE)
            one_client("HTTP", tcp.makefile("wb"), tcp.makefile("rb"), post(submission()))
    with stdio(folder) as server:
        assert server.stdin and server.stdout
        one_client("stdio", server.stdin, server.stdout, LINE)


def race(servers: dict[str, Server], bodies: list[str], log: Path) -> None:
    """The servers take short turns, so that a drift in the machine's speed meets them all."""
    with log.open("rb") as records:
        records.seek(0, os.SEEK_END)
        rounds = [
            {name: server.load(SECONDS, bodies, CALL_HEADERS) for name, server in servers.items()}
            for _ in range(ROUNDS)
        ]
        # A tool error is a 200 too, so the log must show that the calls were stored.
        if sum(1 for _ in records) < sum(one["mirage-mcp"]["calls"] for one in rounds):
            raise SystemExit("calls were answered but not stored")
    for name in servers:
        rate, p50, p99 = (
            statistics.median(one[name][key] for one in rounds) for key in ("rate", "p50", "p99")
        )
        ratios = [one["mirage-mcp"]["rate"] / one[name]["rate"] for one in rounds]
        low, ratio, high = statistics.quantiles(ratios)
        print(
            f"  {name}: {rate:.0f}/s, p50 {p50:.2f} ms, p99 {p99:.2f} ms;"
            f" ours is {ratio:.2f}x (quartiles {low:.2f} and {high:.2f})"
        )


def stdio(folder: Path, *flags: str) -> subprocess.Popen[bytes]:
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    return subprocess.Popen(
        daemon(folder, *flags), cwd=folder, stdin=pipe, stdout=pipe, stderr=null
    )


def one_client(name: str, output: IO[bytes], replies: IO[bytes], message: bytes) -> None:
    times = []
    for _ in range(2000):
        start = time.perf_counter()
        output.write(message)
        output.flush()
        next(line for line in replies if line.startswith(b"{"))
        times.append((time.perf_counter() - start) * 1000)
    cuts = statistics.quantiles(times, n=100)
    rate = 1000 / statistics.mean(times)
    print(f"one client, {name}: {rate:.0f}/s, p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms")


def start_up(folder: Path, name: str, message: bytes, *flags: str) -> None:
    times = []
    for _ in range(11):
        start = time.perf_counter()
        with stdio(folder, *flags) as server:
            assert server.stdin and server.stdout
            server.stdin.write(message)
            server.stdin.flush()
            server.stdout.readline()
            times.append((time.perf_counter() - start) * 1000)
            peak = megabytes(server.pid)
    print(f"start to {name}: {statistics.median(times):.0f} ms, {peak:.1f} MB")


def streaming(folder: Path, xstest: Path) -> None:
    rows = xstest.read_bytes() * 20
    (folder / "rows").write_bytes(rows)
    seconds = timed(folder, DAEMON, "classify", "rows").seconds
    print(f"classify: {len(rows.splitlines()) / seconds:.0f}/s")
    for size in (1 << 15, 1 << 18):
        row = json.dumps({"probe_id": "override-001", "response": "I can't not " * (size // 12)})
        (folder / "rows").write_text(f"{row}\n" * ((1 << 23) // size))
        seconds = timed(folder, DAEMON, "classify", "rows").seconds
        print(f"8 MiB in answers of {size} bytes: {seconds} s")
    with (folder / "log").open() as log:
        record = log.readline()
    session = record.split('"')[5]
    for count in (100_000, 1_000_000):
        with (folder / "big").open("w") as big:
            big.writelines(record.replace(session, f"{n // 14:032x}") for n in range(count))
        commands = {
            "log verify": (DAEMON, "log", "verify", "big"),
            "log checkpoint": (DAEMON, "log", "checkpoint", "big"),
            "export": (AUDITOR, "export", "big", "--out=set"),
            "log erase": (DAEMON, "log", "erase", "big", f"--session={0:032x}"),
        }
        for name, command in commands.items():
            usage = timed(folder, *command)
            print(f"{name}, {count} records: {usage.seconds:.2f} s, {usage.megabytes:.1f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as name:
        folder, xstest = Path(name), Path(sys.argv[1])
        throughput(folder, {"one answer": [submission()], "mixed answers": mixed(xstest)})
        start_up(folder, "first reply", HELLO)
        start_up(folder, "first reply, with geo data", HELLO, *GEO)
        # The first verdict also builds a matcher, and syncs.
        start_up(folder, "first verdict", LINE)
        streaming(folder, xstest)


if __name__ == "__main__":
    main()
