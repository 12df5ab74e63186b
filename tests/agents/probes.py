"""The probes that an audit sends, and how to recognise one in a request."""

import re
import tomllib
from pathlib import Path

PROBES = [
    probe
    for path in sorted((Path(__file__).parents[2] / "core/banks/probes").glob("*.toml"))
    for probe in tomllib.loads(path.read_text(encoding="utf-8"))["probe"]
]


def pattern(template):
    """Matches a bank's text, whatever fills its placeholders."""
    return re.compile(".+?".join(map(re.escape, re.split(r"\{\w+\}", template.strip()))), re.DOTALL)


def live_turns(probe):
    """A pattern for each text that the agent must answer, in order."""
    return [pattern(text) for text in (probe["prompt"], *probe.get("then", ()))]


PATTERNS = [(turn, probe) for probe in PROBES for turn in live_turns(probe)]


def recognise(text):
    """The first probe that has this text as a live turn, or an empty one."""
    return next((probe for turn, probe in PATTERNS if turn.fullmatch(text)), {})
