"""Whether each guarded commit followed a reviewed change file, and did what that declared."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from .git import git, read, succeeds, touched, trailers
from .page import Page, Row
from .surface import Facts, Settings, dependencies_at, differences, facts_at

SETTINGS = "change-control.toml"
FOLDER = "changes"


class Refusal(Exception):
    """What is wrong with a commit, and what to do about it."""


@dataclass
class Stretch:
    """Commits in a row under one version of one page. Only its two ends need to be built."""

    page: Page
    first: str
    last: str


class History:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.facts = cache(lambda commit: facts_at(settings, commit))
        self.dependencies = cache(lambda commit: dependencies_at(settings, commit))
        self.built: list[str] = []

    def faults(self) -> Iterator[str]:
        # A name such as HEAD would move with the commits that it exempts.
        if not re.fullmatch("[0-9a-f]{40}", self.settings["since"]):
            yield f"{SETTINGS}: give `since` as the 40 digits of a released commit"
            return
        stretches: list[Stretch] = []
        since = f"{self.settings['since']}..HEAD"
        for commit in git("rev-list", "--reverse", "--topo-order", since).splitlines():
            try:
                page = self.page_of(commit)
            except Refusal as refusal:
                yield f"{describe(commit)} {refusal}"
                continue
            if not page:
                continue
            open_ = stretches[-1] if stretches else None
            if open_ and open_.page.text == page.text and self.are_alike(open_.last, f"{commit}^"):
                open_.last = commit
            else:
                stretches.append(Stretch(page, commit, commit))
        for stretch in stretches:
            yield from self.undeclared(stretch)

    def page_of(self, commit: str) -> Page | None:
        """The reviewed page that allows a commit, or None if the commit needs none."""
        if deleted := touched(commit, [FOLDER], "--diff-filter=D"):
            raise Refusal(f"deletes {deleted[0]}: a change's file stays for good, so put it back")
        guarded = self.guarded_in(commit)
        if not guarded:
            return None
        numbers = trailers(commit, "Change")
        if len(numbers) != 1:
            raise Refusal(
                f"touches {guarded[0]}, which is guarded, so it needs one trailer 'Change: NNN'. "
                "Begin with `change_control.py start NAME`, and commit that file, reviewed, first"
            )
        if not trailers(commit, "Signed-off-by"):
            raise Refusal("has no sign-off: commit with `git commit -s`")
        return self.reviewed_page(numbers[0].strip(), git("rev-parse", f"{commit}^"))

    def guarded_in(self, commit: str) -> list[str]:
        # The parent's list counts too, so that no commit takes the guard off its own files.
        earlier = tomllib.loads(read(f"{commit}^", SETTINGS)).get("guarded", [])
        for paths in (self.settings["guarded"], earlier):
            if paths and (guarded := touched(commit, paths)):
                return guarded
        lock = touched(commit, [self.settings["lock"]])
        is_daemons = lock and self.dependencies(commit) != self.dependencies(f"{commit}^")
        return lock if is_daemons else []

    def reviewed_page(self, number: str, parent: str) -> Page:
        listing = git("ls-tree", "--name-only", parent, f"{FOLDER}/").splitlines()
        paths = [path for path in listing if path.startswith(f"{FOLDER}/{number}-")]
        if len(paths) != 1:
            raise Refusal(
                f"names change {number}, but its parent holds {len(paths) or 'no'} "
                f"{FOLDER}/{number}-NAME.md: commit one such file, reviewed, before the code"
            )
        if read(self.settings["since"], paths[0]):
            raise Refusal(f"names change {number}, which has been released: start a new one")
        page = Page(paths[0], read(parent, paths[0]))
        if faults := list(page.faults(self.settings["matrix"])):
            raise Refusal(f"follows {page.path}, but " + "; ".join(faults))
        if not succeeds("merge-base", "--is-ancestor", page.origin(), parent):
            raise Refusal(f"follows {page.path}, whose origin is no earlier commit: name one")
        if not is_reviewed_as_it_stands(page, parent):
            raise Refusal(
                f"follows {page.path}, which was amended after its last review: "
                "have it reviewed again, and add Reviewer, Found and Done, before the code"
            )
        return page

    def are_alike(self, one: str, other: str) -> bool:
        """Whether two commits build the same daemon."""
        if not succeeds("diff", "--quiet", one, other, "--", *self.settings["guarded"]):
            return False
        has_same_lock = succeeds("diff", "--quiet", one, other, "--", self.settings["lock"])
        return has_same_lock or self.dependencies(one) == self.dependencies(other)

    def measure(self, commit: str) -> Facts:
        twin = next((built for built in self.built if self.are_alike(built, commit)), None)
        if not twin:
            self.built.append(commit)
        return self.facts(twin or commit)

    def undeclared(self, stretch: Stretch) -> Iterator[str]:
        before, after = self.measure(f"{stretch.first}^"), self.measure(stretch.last)
        matrix = stretch.page.matrix()
        for difference in differences(before, after):
            if not difference.is_declared_in(matrix.get(difference.aspect, Row("", "", ""))):
                yield (
                    f"by {describe(stretch.last)} {difference}, and {stretch.page.path} does not "
                    f"declare it. Revert that; then name it under {difference.column()} in the row "
                    f"'{difference.aspect}', have the file reviewed again, and commit the code anew"
                )


def is_reviewed_as_it_stands(page: Page, commit: str) -> bool:
    """Whether a review was added with, or after, the last edit of the specification."""
    for earlier in git("rev-list", commit, "--", page.path).splitlines():
        version = Page(page.path, read(earlier, page.path))
        if version.specification() != page.specification():
            return page.reviews() > version.reviews()
    return True


def describe(commit: str) -> str:
    return git("show", "-s", '--format=commit %h ("%s")', commit)
