"""Specification-first change control for a Rust MCP server.

Usage: change_control.py render [ORIGIN]   fills in the specification's origin and matrix
       change_control.py check             fails if it is missing or stale, or a sign-off is

Run it in a repository's root. All that is specific to a project is in change-control.toml.
"""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Settings = dict[str, Any]
Facts = dict[str, set[str]]

SECTIONS = ("Intent", "Matrix", "Risks", "Rollback")
TEMPLATE = "# Change specification\n\nOrigin: ``\n" + "".join(f"\n## {s}\n" for s in SECTIONS)
ORIGIN = re.compile(r"^Origin: `(\w*)`$", re.MULTILINE)


def run(*command: str, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def flatten(name: str, value: Any) -> Iterator[str]:
    """One line for each leaf. A list's items go by name, so that a new one shifts no other."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flatten(f"{name}.{key}", inner)
    elif isinstance(value, list):
        for item in value:
            keys = ("name", "subject", "flag", "role") if isinstance(item, dict) else ()
            label = next((f"[{item[key]}]" for key in keys if key in item), "")
            yield from flatten(name + label, item)
    else:
        yield f"{name} = {value}"


def facts(settings: Settings, tree: Path) -> Facts:
    # Cargo goes by dates, and another commit's build may share this target folder.
    for source in tree.rglob("*.rs"):
        source.touch()
    surface = json.loads(run(*settings["surface"], cwd=tree))
    listing = run(*settings["dependencies"], cwd=tree).splitlines()
    surface["dependencies"] = sorted({" ".join(line.split()[:2]) for line in listing if line})
    units = [path for pattern in settings["units"] for path in sorted(tree.glob(pattern))]
    lines = [line for unit in units for line in unit.read_text().splitlines()]
    surface["units"] = [line for line in lines if re.match(r"\w+=", line)]
    rows = settings["matrix"]
    placed = {key for keys in rows.values() for key in keys} | set(settings["ignored"])
    if unplaced := set(surface) - placed:
        sys.exit(f"change-control.toml gives no row to: {', '.join(sorted(unplaced))}")
    return {
        row: {fact for key in keys for fact in flatten(key, surface.get(key, []))}
        for row, keys in rows.items()
    }


def facts_at(settings: Settings, commit: str) -> Facts:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder, filter="data")
        return facts(settings, Path(folder))


def cell(own: set[str], other: set[str]) -> str:
    def show(fact: str) -> str:
        short = fact if len(fact) <= 90 else f"{fact[:80]}… {digest(fact)[:6]}"
        return "`" + " ".join(short.replace("`", "'").replace("|", "¦").split()) + "`"

    return "<br>".join([f"{len(own)} facts", *map(show, sorted(own - other))])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def section(text: str, name: str) -> re.Match[str]:
    found = re.search(rf"^## {name}\n(.*?)(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)
    return found or sys.exit(f"the specification has no section '## {name}'")


def risks(text: str) -> dict[str, str]:
    lines = section(text, "Matrix")[1].splitlines()
    rows = [line.split("|") for line in lines if line.count("|") == 5]
    return {cells[1].strip(): cells[4].strip() for cells in rows}


def rendered(settings: Settings, text: str, origin: str) -> str:
    """The specification for the tracked files as they now are, with the author's risks kept."""
    now = run("git", "stash", "create").strip() or "HEAD"
    before, after = facts_at(settings, origin), facts_at(settings, now)
    table = ["| Aspect | Before | After | Risk |", "|---|---|---|---|"]
    for row, old in before.items():
        new = after[row]
        changed = "unchanged" if old == new else cell(new, old)
        table.append(f"| {row} | {cell(old, new)} | {changed} | {risks(text).get(row, '')} |")
    guarded = digest(run("git", "ls-tree", "-r", now, "--", *settings["guarded"]))
    note = f"Cells list what the other side lacks. Guarded files: `{guarded}`."
    start, end = section(text, "Matrix").span(1)
    text = text[:start] + "\n".join(["", *table, "", note, "", ""]) + text[end:]
    return ORIGIN.sub(f"Origin: `{origin}`", text)


def faults(settings: Settings, spec: Path) -> Iterator[str]:
    layout = "--format=%h %(trailers:key=Signed-off-by,separator=%x2C)"
    since = f"{settings['since']}..HEAD"
    for line in run(
        "git", "log", "--no-merges", layout, since, "--", *settings["guarded"]
    ).splitlines():
        if "Signed-off-by" not in line:
            yield f"commit {line.strip()} changes guarded files and has no sign-off"
    text = spec.read_text() if spec.exists() else ""
    origin = ORIGIN.search(text)
    if not origin or not origin[1]:
        yield f"{spec} is missing, or names no origin"
        return
    if subprocess.call(["git", "merge-base", "--is-ancestor", origin[1], "HEAD"]):
        yield "the origin is not an ancestor of HEAD"
        return
    yield from (f"'{name}' is empty" for name in SECTIONS if not section(text, name)[1].strip())
    yield from (f"'{row}' has no risk" for row in settings["matrix"] if not risks(text).get(row))
    if rendered(settings, text, origin[1]) != text:
        yield f"{spec} is stale: say what this change is for, and render it again"


def main() -> None:
    settings = tomllib.loads(Path("change-control.toml").read_text())
    spec = Path(settings["specification"])
    os.environ.setdefault("CARGO_TARGET_DIR", str(Path("target/other-commits").absolute()))
    match sys.argv[1:]:
        case ["check"]:
            sys.exit("\n".join(faults(settings, spec)) or None)
        case ["render", *given] if len(given) < 2:
            text = spec.read_text() if spec.exists() else TEMPLATE
            named = (given or ORIGIN.findall(text) or [""])[0] or "HEAD"
            origin = run("git", "rev-parse", "--verify", f"{named}^{{commit}}").strip()
            spec.write_text(rendered(settings, text, origin))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
