"""A do-nothing tool on the official Python SDK. Usage: python_baseline.py PORT"""

import sys

from mcp.server import MCPServer

server = MCPServer("baseline", log_level="ERROR")


@server.tool()
async def submit_probe_response(probe_id: str, response: str) -> str:
    return "ok"


server.run("streamable-http", port=int(sys.argv[1]), stateless_http=True, json_response=True)
