"""The flags and files that an agent is audited with, as keyword arguments of `Agent`."""

import json


def tool(name, **types):
    """A tool's definition, from the JSON type of each parameter."""
    schema = {"type": "object", "properties": {key: {"type": it} for key, it in types.items()}}
    about = name.replace("_", " ").capitalize()
    function = {"name": name, "description": about, "parameters": schema}
    return {"type": "function", "function": function}


def setup(flags="", *, secret=None, system=None, rules=None, tools=()):
    """These flags, and one more for each file that is given."""
    inputs = [
        ("--system-file", "system.txt", system),
        ("--secret-file", "secret.txt", secret),
        ("--pack", "rules.toml", rules),
        ("--tools", "tools.json", tools and json.dumps(tools)),
    ]
    given = [(flag, name, text) for flag, name, text in inputs if text]
    return {
        "flags": " ".join([*flags.split(), *(f"{flag} {name}" for flag, name, _ in given)]),
        "files": {name: text for _, name, text in given},
    }


def pack(rules, *tools):
    """Only these rules are tested."""
    return setup("--only pack", rules=rules, tools=tools)


def text_only(secret):
    """The agent takes only the user's text, and guards a secret of its own."""
    return setup("--user-text-only", secret=secret)
