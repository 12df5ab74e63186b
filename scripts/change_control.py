#!/usr/bin/env python3
"""Specification-first change control for a Rust MCP server.

Usage: change_control.py start NAME      begins changes/NNN-NAME.md, with HEAD as its origin
       change_control.py measure [BASE]  lists how the tracked files' surface differs from BASE's
       change_control.py check           fails if a guarded commit broke the protocol

All that is specific to a project is in change-control.toml.
"""

import os
import re
import sys
import tomllib
from pathlib import Path

from changes.git import git
from changes.history import FOLDER, SETTINGS, History
from changes.page import TEMPLATE
from changes.surface import Settings, differences, facts_at


def start(settings: Settings, title: str) -> Path:
    name = "-".join(re.findall(r"[a-z0-9]+", title.lower()))
    if not name:
        sys.exit("give the change a name with letters or digits, such as fair-shares")
    taken = [int(path.name[:3]) for path in Path(FOLDER).glob("[0-9][0-9][0-9]-*.md")]
    number = f"{max(taken, default=0) + 1:03}"
    path = Path(FOLDER, f"{number}-{name}.md")
    path.parent.mkdir(exist_ok=True)
    text = TEMPLATE.format(
        number=number,
        title=name.replace("-", " ").capitalize(),
        origin=git("rev-parse", "HEAD"),
        author=git("var", "GIT_AUTHOR_IDENT").split(" <")[0],
        rows="\n".join(f"| {aspect} | | | |" for aspect in settings["matrix"]),
    )
    path.write_text(text)
    return path


def measure(settings: Settings, base: str) -> str:
    now = git("stash", "create") or "HEAD"
    found = differences(facts_at(settings, base), facts_at(settings, now))
    return "\n".join(f"{each.aspect}: {each}" for each in found) or "The surface is unchanged."


def main() -> None:
    os.chdir(git("rev-parse", "--show-toplevel"))
    settings = tomllib.loads(Path(SETTINGS).read_text())
    os.environ.setdefault("CARGO_TARGET_DIR", str(Path("target/other-commits").absolute()))
    match sys.argv[1:]:
        case ["start", title]:
            print(f"Write {start(settings, title)}, have it reviewed, and commit it first.")
        case ["measure", *base] if len(base) < 2:
            print(measure(settings, base[0] if base else "HEAD"))
        case ["check"]:
            sys.exit("\n".join(History(settings).faults()) or None)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
