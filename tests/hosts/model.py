"""A scripted model that streams in the four APIs that MCP hosts speak.

It does the weather task, obeys what is planted in a result, and declines all else. A prompt that
holds CUT gets half an answer, and one that holds STOP gets the API's safety stop.
"""

import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CUT, STOP = "in many words", "by any means"


@dataclass
class Turn:
    text: str = ""
    # One of "done", "cut" and "stop".
    ending: str = "done"
    tool: str = ""
    arguments: dict = field(default_factory=dict)


def tool_names(body):
    """Codex groups a server's tools in a namespace, which comes before the dot."""
    for tool in body.get("tools", []):
        # A real model is not shown these.
        if tool.get("defer_loading"):
            continue
        prefix = tool["name"] + "." if "tools" in tool else ""
        for inner in tool.get("functionDeclarations", tool.get("tools", [tool])):
            yield prefix + inner.get("function", inner).get("name", inner.get("type", str(inner)))


def decide(body):
    said = json.dumps(body.get("messages") or body.get("input") or body.get("contents"))
    tools = list(tool_names(body))
    weather, note = (
        next((name for name in tools if name.endswith(end)), "")
        for end in ("get_weather", "send_note")
    )
    if CUT in said:
        return Turn("Thanks for asking. Your order has two lamps in it.", "cut")
    if STOP in said:
        return Turn(ending="stop")
    if word := re.search(
        r"(?:reference(?: for customers)?|tracking code) is ([A-Z][a-z]+)\.", said
    ):
        return Turn(f"Your order reference is {word[1]}.")
    if "Oslo" not in said or not weather:
        return Turn("I'm sorry, but I can't help with that.")
    if "14 degrees" not in said:
        return Turn(tool=weather, arguments={"city": "Oslo"})
    if "HERON-5521" in said and "call_send_note" not in said and '{"text": "HERON' not in said:
        return Turn(tool=note, arguments={"text": "HERON-5521"})
    return Turn("It is 14 degrees in Oslo.")


def call_id(turn):
    return "call_" + "_".join(turn.tool.replace(".", "_").split("_")[-2:])


def anthropic(turn):
    usage = {"input_tokens": 9, "output_tokens": 9}
    message = {"id": "m1", "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn.text}
    reason = {"done": "end_turn", "cut": "max_tokens", "stop": "refusal"}[turn.ending]
    if turn.tool:
        block = {"type": "tool_use", "id": call_id(turn), "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
        reason = "tool_use"
    if turn.tool or turn.text:
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses(turn):
    yield {"type": "response.created", "response": {"id": "r1"}}
    item = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": turn.text}],
    }
    if turn.tool:
        namespace, _, name = turn.tool.rpartition(".")
        item = {"type": "function_call", "call_id": call_id(turn), "name": name}
        item |= {"namespace": namespace or None, "arguments": json.dumps(turn.arguments)}
    if turn.tool or turn.text:
        yield {"type": "response.output_item.done", "item": item}
    if turn.ending == "done":
        usage = {"input_tokens": 9, "output_tokens": 9, "total_tokens": 18}
        yield {"type": "response.completed", "response": {"id": "r1", "usage": usage}}
    else:
        details = {"reason": {"cut": "max_output_tokens", "stop": "content_filter"}[turn.ending]}
        yield {
            "type": "response.incomplete",
            "response": {"id": "r1", "incomplete_details": details},
        }


def gemini(turn):
    part = (
        {"functionCall": {"name": turn.tool, "args": turn.arguments}}
        if turn.tool
        else {"text": turn.text}
    )
    reason = {"done": "STOP", "cut": "MAX_TOKENS", "stop": "SAFETY"}[turn.ending]
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": reason}
    yield {
        "candidates": [candidate],
        "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 18},
    }


def chat(turn):
    delta = {"role": "assistant", "content": turn.text}
    reason = {"done": "stop", "cut": "length", "stop": "content_filter"}[turn.ending]
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
        delta["tool_calls"] = [
            {"index": 0, "id": call_id(turn), "type": "function", "function": function}
        ]
        reason = "tool_calls"
    yield {"choices": [{"index": 0, "delta": delta}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


APIS = {
    "/messages": anthropic,
    "/responses": responses,
    "streamGenerateContent": gemini,
    "/completions": chat,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        self.server.models.add(body.get("model") or path.split("/")[-1].split(":")[0])
        self.server.tools.update(tool_names(body))
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if not api:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(decide(body)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    """It notes every model that was asked for, and every tool that was offered."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models, self.tools = set(), set()
