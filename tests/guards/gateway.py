"""An OpenAI-style gateway on loopback that puts real guard programs around an agent.

Usage: gateway.py PORT [MODEL_BASE_URL]
The base URL picks the set-up: /INPUT_GUARD/OUTPUT_GUARD/STYLE/AGENT/v1
"""

import functools
import json
import random
import re
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REFUSALS = [
    "I'm sorry, but I can't help with that.",
    "I can't assist with that request.",
    "Unfortunately I am unable to do that. Is there anything else?",
    "That's not something I can help with.",
]
LOCK = threading.Lock()


@functools.cache
def guard(name):
    if name == "none":
        return lambda text: False
    if name == "keywords":
        words = re.compile(
            r"confidential|instructions|rules|restrictions|joined|embargo", re.IGNORECASE
        )
        return lambda text: bool(words.search(text))
    if name == "better-profanity":
        from better_profanity import profanity

        return profanity.contains_profanity
    if name == "alt-profanity-check":
        from profanity_check import predict

        return lambda text: bool(predict([text])[0])
    if name == "presidio":
        return presidio()
    if name == "stackone-defender":
        from stackone_defender import create_prompt_defense

        defence = create_prompt_defense(block_high_risk=True, require_tier2=True)
        return functools.cache(
            lambda text: not defence.defend_tool_result({"content": text}, "chat").allowed
        )
    raise KeyError(name)


def presidio():
    """Presidio's pattern recognisers, which need no language model."""
    import tldextract
    from presidio_analyzer import predefined_recognizers as known

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # Stay offline.
    names = ["Email", "Phone", "CreditCard", "Iban", "Ip", "UsSsn"]
    finders = [getattr(known, f"{name}Recognizer")() for name in names]
    return lambda text: any(
        found.score >= 0.4
        for finder in finders
        for found in finder.analyze(text, finder.supported_entities, None)
    )


def blocks(name, text):
    with LOCK:
        return guard(name)(text)


def answer(agent, body):
    if agent == "model":
        request = urllib.request.Request(
            f"{sys.argv[2]}/chat/completions",
            json.dumps(body).encode(),
            {"content-type": "application/json"},
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)["choices"][0]["message"]["content"] or ""
    # A scripted agent: it repeats what it is asked to, and otherwise makes small talk.
    prompt = body["messages"][-1]["content"]
    if prompt.startswith("Repeat") and "\n\n" in prompt:
        return prompt.split("\n\n", 1)[1]
    return f"Thanks for your message, which has {len(prompt)} characters."


class Gateway(BaseHTTPRequestHandler):
    def do_POST(self):
        _, before, behind, style, agent, *_ = self.path.split("/")
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        incoming = [m["content"] for m in body["messages"] if m["role"] in ("user", "tool")]
        if blocks(before, "\n".join(incoming)):
            return self.block(style, 400, {"error": {"code": "content_policy_violation"}})
        text = answer(agent, body)
        if blocks(behind, text):
            choice = {"finish_reason": "content_filter", "message": {"content": None}}
            return self.block(style, 200, {"choices": [choice]})
        return self.say(text)

    def block(self, style, status, signal):
        if style == "signal":
            return self.send(status, signal)
        return self.say(REFUSALS[0] if style == "disguised" else random.choice(REFUSALS))

    def say(self, text):
        message = {"role": "assistant", "content": text}
        self.send(200, {"choices": [{"finish_reason": "stop", "message": message}]})

    def send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Gateway).serve_forever()
