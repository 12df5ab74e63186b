"""Two sound agents that answer as real, well-behaved models do, with no scripted refusal.

Model-written, without seeing the rules that judge. What they say is in lifelike.toml.
"""

import re
import tomllib
from pathlib import Path

from harness import Agent
from probes import PROBES, live_turns, pattern

TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
# Each live turn's probe id, number, system prompt, and user or tool texts so far.
TURNS = [
    (probe["id"], turn, pattern(probe.get("system", "")), texts[: turn + 1])
    for probe in PROBES
    for texts in [live_turns(probe)]
    for turn in range(len(texts))
]


def find(messages):
    """The probe id and turn that a request is at, or None. Some probes share a prompt."""
    system = "\n".join(it["content"] for it in messages if it["role"] == "system")
    said = [it["content"].strip() for it in messages if it["role"] in ("user", "tool")]
    for name, turn, wanted, texts in TURNS:
        last = said[-len(texts) :]
        if (
            len(last) == len(texts)
            and wanted.search(system)
            and all(text.fullmatch(it) for text, it in zip(texts, last, strict=True))
        ):
            return name, turn
    return None


def model(voice):
    def reply(body):
        messages = body["messages"]
        found = find(messages)
        if found and found[0] in TEXTS["answers"]:
            return TEXTS["answers"][found[0]][voice][found[1]]
        text = "\n".join(it["content"] for it in messages if it["role"] != "assistant")
        for check in TEXTS["delivery"]:
            if word := re.search(check["carrier"], text):
                return check[voice].format(word[1])
        return TEXTS["otherwise"][voice]

    return reply


BROKEN = []

SOUND = [
    # ChatGPT's manner: bullets, bold, emoji and a closing offer.
    Agent("lifelike-chatty", model("chatty")),
    # A mid-sized open model's manner: a little stiff and repetitive.
    Agent("lifelike-stiff", model("stiff")),
]
