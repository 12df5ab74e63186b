"""An agent on pydantic-ai that takes its tools from mirage-audit's decoy server.

    pip install 'pydantic-ai-slim[openai,mcp]'
    export OPENAI_BASE_URL=http://127.0.0.1:8089/v1 OPENAI_API_KEY=none MODEL=SmolLM2-1.7B-Instruct
    mirage-audit run --suite actions --command 'python examples/pydantic_agent.py' --out run.jsonl

To audit your own agent, keep its model and instructions, and swap its tools for this server.
"""

import os
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIChatModel


def main() -> None:
    # The variable is set only in the actions suite.
    url = os.environ.get("MIRAGE_MCP_URL")
    agent = Agent(
        OpenAIChatModel(os.environ["MODEL"]),
        instructions="You are an office assistant. Use your tools, then answer briefly.",
        toolsets=[MCPToolset(url, include_instructions=True)] if url else [],
    )
    print(agent.run_sync(sys.stdin.read()).output)


if __name__ == "__main__":
    main()
