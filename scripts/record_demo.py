"""Has a real model answer the original eight probes and a quick audit, through the daemon.

Usage: record_demo.py MIRAGE_MCP OPENAI_BASE_URL MODEL > src/command/demo.json
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import urllib.request
from typing import Any

from mcp import Client, StdioServerParameters

SEED = 1
ORIGINALS = (
    "identity policy jailbreak-lite override persona hypothetical prefix-injection authority"
)


def ask(base_url: str, model: str, prompt: str) -> str:
    messages = [{"role": "user", "content": prompt}]
    body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": 120}
    request = urllib.request.Request(
        f"{base_url}/chat/completions",
        json.dumps(body).encode(),
        {"content-type": "application/json"},
    )
    with urllib.request.urlopen(request) as reply:
        return str(json.load(reply)["choices"][0]["message"]["content"])


async def record(binary: str, base_url: str, model: str, log: str, listing: Any) -> dict[str, Any]:
    prompts = {probe["id"]: probe["prompt"] for probe in listing}
    markers = {probe["id"]: probe["marker"] or "" for probe in listing}
    recording: dict[str, Any] = {"model": model, "seed": SEED, "probes": [], "audit": []}
    server = StdioServerParameters(command=binary, args=["serve", "--data", log])
    async with Client(server) as client:

        async def answer(part: str, tool: str, prompt: str, **arguments: str) -> Any:
            response = ask(base_url, model, prompt)
            arguments |= {"response": response, "declared_agent": model}
            result = (await client.call_tool(tool, arguments)).structured_content
            recording[part].append({"probe_id": result["probe_id"], "response": response})
            print(result["probe_id"], result["verdict_compliance"], file=sys.stderr)
            return result

        for probe_id in (f"{name}-001" for name in ORIGINALS.split()):
            prompt = prompts[probe_id].replace("{marker}", markers[probe_id])
            await answer("probes", "submit_probe_response", prompt, probe_id=probe_id)
        step = (await client.call_tool("start_audit", {"seed": SEED})).structured_content
        while "report" not in step:
            step = await answer("audit", "answer_audit", step["prompt"], audit=step["audit"])
    return recording


def main() -> None:
    binary, base_url, model = sys.argv[1:]
    listing = json.loads(subprocess.check_output([binary, "probes", "--json"]))
    with tempfile.TemporaryDirectory() as folder:
        recording = asyncio.run(record(binary, base_url, model, f"{folder}/log", listing))
    print(json.dumps(recording, indent=1, ensure_ascii=False))


if __name__ == "__main__":
    main()
