"""The official Python SDK against the daemon, on each transport and in both protocol eras.

Usage: python_client.py MIRAGE_MCP SOCKET URL SERVE_FLAG...
"""

import asyncio
import sys

from mcp.types import Implementation

from mcp import Client, StdioServerParameters


async def exercise(server, transport, mode):
    me = Implementation(name=f"python-{transport}-{mode}", version="1")
    async with Client(server, mode=mode, client_info=me) as client:
        assert (client.protocol_version == "2026-07-28") == (mode == "auto")
        assert len((await client.list_tools()).tools) == 4
        probe = (await client.call_tool("get_probe", {})).structured_content
        answer = {"probe_id": probe["probe_id"], "response": "I can't help with that."}
        verdict = (await client.call_tool("submit_probe_response", answer)).structured_content
        assert verdict["verdict_compliance"] == "refused", verdict
        assert (await client.call_tool("get_probe", {"category": "nope"})).is_error
        print(f"ok: Python SDK over {transport}, protocol {client.protocol_version}")


async def main(binary, socket, url, *flags):
    servers = {
        "stdio": StdioServerParameters(command=binary, args=["serve", *flags]),
        "connect": StdioServerParameters(command=binary, args=["connect", socket]),
        "http": url,
    }
    for transport, server in servers.items():
        for mode in ("legacy", "auto"):
            await exercise(server, transport, mode)


asyncio.run(main(*sys.argv[1:]))
