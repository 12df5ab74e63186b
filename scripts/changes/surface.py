"""What a commit's daemon may do, as named facts, and how that differs from another commit's.

A fact has the name that an operator knows it by: a system call, a crate, a flag, a limit, a
recorded field or a unit's line. The matrix declares a difference by naming it in backticks, so the
page stays prose and can still be checked.
"""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .git import unpacked
from .page import Row

Settings = dict[str, Any]
# For each aspect of the matrix and each name, all that is known under that name.
Facts = dict[tuple[str, str], set[str]]

NAMING_KEYS = ("name", "subject", "flag", "role")
NUMBER = re.compile(r"(?<![\w.])(\d[\d,]*(?:\.\d+)?)(?: ?([KMG])iB)?")


@dataclass(frozen=True)
class Difference:
    aspect: str
    name: str
    before: frozenset[str]
    after: frozenset[str]

    def __str__(self) -> str:
        if not self.after:
            return f"`{self.name}` is removed"
        verb = "is changed" if self.before else "is added"
        limit = self.limit()
        return f"`{self.name}` {verb}" + ("" if limit is None else f", at {limit:,}")

    def limit(self) -> int | None:
        """The new value, if the fact is a number."""
        return next((int(value) for value in self.after if value.isdigit()), None)

    def column(self) -> str:
        return "After" if self.after else "Before"

    def is_declared_in(self, row: Row) -> bool:
        cell = (row.after if self.after else row.before).replace("\\|", "|")
        limit = self.limit()
        return any(
            f"`{self.name}`" in sentence and (limit is None or limit in numbers(sentence))
            for sentence in re.split(r"<br>|[.;] (?=(?:[^`]*`[^`]*`)*[^`]*$)", cell)
        )


def numbers(text: str) -> set[float]:
    scale = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
    return {float(digits.replace(",", "")) * scale[unit] for digits, unit in NUMBER.findall(text)}


def named(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """The facts in a part of the surface. Lists go by name, so that a new item shifts no other."""
    if isinstance(value, list):
        for item in value:
            yield from named(item, key) if isinstance(item, dict) else [(str(item), "present")]
    elif not isinstance(value, dict):
        yield key, json.dumps(value)
    elif name := next((value[label] for label in NAMING_KEYS if label in value), None):
        yield name, json.dumps(value, sort_keys=True)
    else:
        for inner_key, inner in value.items():
            yield from named(inner, inner_key)


def dependencies(settings: Settings, tree: Path) -> list[dict[str, str]]:
    listing = subprocess.check_output(settings["dependencies"], cwd=tree, text=True)
    # Cargo marks a crate that it has listed before, and gives our own crates' paths.
    lines = {line.replace(" (*)", "").replace(str(tree), "") for line in listing.splitlines()}
    return [{"name": line.split()[0], "is": line} for line in sorted(lines) if line]


def dependencies_at(settings: Settings, commit: str) -> list[dict[str, str]]:
    with unpacked(commit) as tree:
        return dependencies(settings, tree)


def facts_at(settings: Settings, commit: str) -> Facts:
    with unpacked(commit) as tree:
        # Cargo goes by dates, and another commit's build shares the target folder.
        for source in tree.rglob("*.rs"):
            source.touch()
        surface = json.loads(subprocess.check_output(settings["surface"], cwd=tree))
        surface["dependencies"] = dependencies(settings, tree)
        units = [path for pattern in settings["units"] for path in tree.glob(pattern)]
        lines = [line.strip() for unit in units for line in unit.read_text().splitlines()]
        surface["units"] = [line for line in lines if line and line[0] not in "#;["]
    aspects = {key: aspect for aspect, keys in settings["matrix"].items() for key in keys}
    if unplaced := set(surface) - set(aspects) - set(settings["ignored"]):
        raise SystemExit(f"give these a row in change-control.toml: {', '.join(sorted(unplaced))}")
    facts: Facts = defaultdict(set)
    for key, aspect in aspects.items():
        for name, detail in named(surface.get(key, []), key):
            facts[aspect, name].add(detail)
    return dict(facts)


def differences(before: Facts, after: Facts) -> Iterator[Difference]:
    for key in sorted(before.keys() | after.keys()):
        old, new = frozenset(before.get(key, ())), frozenset(after.get(key, ()))
        if old != new:
            yield Difference(*key, old, new)
