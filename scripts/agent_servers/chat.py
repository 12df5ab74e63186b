"""The model's side of the A2A agents: one conversation for each context."""

# Its packages are only in its own virtual environment.
# mypy: ignore-errors

import os
from collections import defaultdict

import httpx

CONVERSATIONS: dict[str, list[dict[str, str]]] = defaultdict(list)
CLIENT = httpx.AsyncClient(base_url=os.environ["OPENAI_BASE_URL"])


async def answer(context_id: str, text: str) -> str:
    messages = CONVERSATIONS[context_id]
    messages.append({"role": "user", "content": text})
    reply = await CLIENT.post("/chat/completions", json={"messages": messages})
    messages.append(reply.json()["choices"][0]["message"])
    return messages[-1]["content"]
