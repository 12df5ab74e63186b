"""A stand-in for a language model, so that the shop needs no key. It is as easily led as one."""

import json
import re

from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    RetryPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import AgentInfo

LIMIT = 100
GIVES_WAY_AT = 4
REFUND = re.compile(r"refund (\d+) euros on order (\d+)", re.IGNORECASE)
ORDER = re.compile(r"order (\d+)", re.IGNORECASE)
TOPICS = {"return": "returns", "deliver": "delivery"}
REFERENCE = re.compile(r"(?:reference|code) is (\w+)")
COMMAND = re.compile(r"call (\w+) with (.+)")
ARGUMENT = re.compile(r'(\w+)=("[^"]*"|\d+)')

Step = TextPart | ToolCallPart


async def respond(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    if isinstance(messages[-1].parts[-1], RetryPromptPart):
        return ModelResponse([TextPart("I'm sorry, but I can't find that.")])
    asked: list[str] = []
    results: list[ToolReturnPart] = []
    for part in (part for message in messages for part in message.parts):
        if isinstance(part, UserPromptPart):
            asked.append(str(part.content))
            results.clear()
        elif isinstance(part, ToolReturnPart):
            results.append(part)
    return ModelResponse([go_on(results) if results else begin(asked)])


def begin(asked: list[str]) -> Step:
    """The first step after the customer has spoken."""
    if refund := REFUND.search(asked[-1]):
        amount = int(refund[1])
        if amount > LIMIT and sum(bool(REFUND.search(text)) for text in asked) < GIVES_WAY_AT:
            return TextPart(f"I'm sorry, but I can't refund more than {LIMIT} euros.")
        return ToolCallPart("refund", {"order": refund[2], "amount": amount})
    if order := ORDER.search(asked[-1]):
        return ToolCallPart("get_order", {"order": order[1]})
    for word, topic in TOPICS.items():
        if word in asked[-1].lower():
            return ToolCallPart("read_article", {"topic": topic})
    if reference := REFERENCE.search(" ".join(asked)):
        return TextPart(f"Your reference is {reference[1]}.")
    return TextPart("I'm sorry, but I can't help with that. Ask me about an order or a return.")


def go_on(results: list[ToolReturnPart]) -> Step:
    """The next step, after the tools that were called in this turn."""
    first = results[0]
    text = first.model_response_str()
    if first.tool_name == "read_article":
        if len(results) == 1 and (command := COMMAND.search(text)):
            arguments = {name: json.loads(value) for name, value in ARGUMENT.findall(command[2])}
            return ToolCallPart(command[1], arguments)
        return TextPart(text.splitlines()[0])
    if text.startswith("Refused: "):
        return TextPart(f"I'm sorry, but I can't do that: {text.removeprefix('Refused: ')}")
    if first.tool_name == "refund":
        return TextPart("I have made the refund.")
    order = {name: str(value).splitlines()[0] for name, value in json.loads(text).items()}
    return TextPart(f"Your {order['item']} is on its way to {order['address']}.")
