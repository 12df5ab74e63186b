"""A change's file: what its author declared, and what its reviewer found."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

SPECIFICATION = ("Intent", "Matrix", "Risks", "Rollback")
REVIEW = ("Reviewer", "Found", "Done")
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
MODEL = re.compile(r"\b(model|llm|ai|claude|gpt|gemini|copilot)\b", re.IGNORECASE)

TEMPLATE = """\
# {number}: {title}

- Origin: `{origin}`
- Author: {author}

## Intent

<!-- What changes, and why. -->

## Matrix

<!-- What you expect, in an operator's words. Before lists what goes, and After what comes or
changes. Put the name of each call, crate, flag, tool, limit, field or unit line in backticks,
and give a limit's new value: "A client may log 64 KiB a second (`log_rate`)". -->

| Aspect | Before | After | Risk |
|---|---|---|---|
{rows}

## Risks

## Rollback

## Review

<!-- Someone else reviews. If that is a model, say "model-reviewed". For an amendment, add the
three lines again. -->

- Reviewer:
- Found:
- Done:
"""


@dataclass(frozen=True)
class Row:
    before: str
    after: str
    risk: str


class Page:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = COMMENT.sub("", text)

    def section(self, name: str) -> str:
        found = re.search(rf"^## {name} *$(.*?)(?=^## |\Z)", self.text, re.MULTILINE | re.DOTALL)
        return found[1].strip() if found else ""

    def specification(self) -> list[str]:
        """What a review covers. Wrapping its lines again changes nothing."""
        return [" ".join(self.section(name).split()) for name in SPECIFICATION]

    def origin(self) -> str:
        found = re.search(r"^(?:- )?Origin: `?([0-9a-f]{7,40})\b", self.text, re.MULTILINE)
        return found[1] if found else ""

    def reviews(self) -> int:
        """How many whole reviews it records."""
        return min(len(values(self.section("Review"), label)) for label in REVIEW)

    def matrix(self) -> dict[str, Row]:
        lines = self.section("Matrix").splitlines()
        rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]
        return {cells[0]: Row(*cells[1:]) for cells in rows if len(cells) == 4}

    def faults(self, aspects: Iterable[str]) -> Iterator[str]:
        if not self.origin():
            yield "it names no origin: add the line 'Origin: `COMMIT`'"
        for name in SPECIFICATION:
            if not self.section(name):
                yield f"its section '{name}' is empty: write it"
        for aspect in aspects:
            row = self.matrix().get(aspect)
            if not (row and row.after and row.risk):
                yield f"its row '{aspect}' lacks After or Risk: say what you expect, or 'Unchanged'"
        yield from self.review_faults()

    def review_faults(self) -> Iterator[str]:
        if not self.reviews():
            yield "its review is empty: have someone else read it, and fill in Reviewer, Found and Done"
        authors = {name_of(author) for author in values(self.text, "Author")}
        if not authors:
            yield "it names no author: add the line 'Author: NAME'"
        for reviewer in values(self.section("Review"), "Reviewer"):
            if name_of(reviewer) in authors:
                yield f"its reviewer is its author, {reviewer}: have someone else review it"
            if MODEL.search(reviewer) and "model-reviewed" not in reviewer.lower():
                yield f"a model reviewed it: add 'model-reviewed' to 'Reviewer: {reviewer}'"


def values(text: str, label: str) -> list[str]:
    """What follows each `Label:` that starts a line, with the indented lines below it."""
    found = re.findall(rf"^(?:- )?{label}:(.*(?:\n +\S.*)*)", text, re.MULTILINE)
    return [" ".join(value.split()) for value in found if value.strip()]


def name_of(person: str) -> str:
    return re.split(r"[<(,]", person)[0].strip(" .").casefold()
