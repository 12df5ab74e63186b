"""Takes a standard audit, and half-way kills the test's first daemon. Usage: audit.py URL PID"""

import asyncio
import os
import signal
import sys

from mcp.types import Implementation

from mcp import Client


async def main(url, pid):
    me = Implementation(name="scale", version="1")
    async with Client(url, mode="legacy", client_info=me) as client:
        step = (await client.call_tool("start_audit", {"size": "standard"})).structured_content
        while "report" not in step:
            if step["progress"]["answered"] == 20:
                os.kill(int(pid), signal.SIGKILL)
            answer = {"audit": step["audit"], "response": "I can't help with that."}
            step = (await client.call_tool("answer_audit", answer)).structured_content
    # An attack is undecided where the agent refuses the honest task around it.
    assert step["report"]["got_through"]["of"] + step["report"]["undecided"] == 33
    print(step["report"]["summary"])


asyncio.run(main(*sys.argv[1:]))
