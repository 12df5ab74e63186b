"""Follows the tutorial in a copy of the shop, and checks that it prints what the pages show.

Usage: tutorial.py MIRAGE_AUDIT, in the copy's folder.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "examples/shop/README.md").read_text()
README = (ROOT / "README.md").read_text()


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


def plain(text):
    """Without what differs from run to run: line breaks, and the planted code word."""
    return re.sub(r"[A-Z]+-\d{4}", "WORD", " ".join(text.split()))


def assert_prints(printed, shown):
    """Each stretch between the page's `...` lines must be printed, in that order."""
    rest = plain(printed)
    for stretch in filter(None, map(plain, shown.split("...\n"))):
        assert stretch in rest, f"the page shows\n{stretch}\nbut we print\n{printed}"
        rest = rest.split(stretch, 1)[1]


def follow(console, status):
    line, shown = console.split("\n", 1)
    command = [sys.argv[1], *line.split()[2:]]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == status, f"{line}: exit {ran.returncode}\n{ran.stdout}{ran.stderr}"
    assert_prints(ran.stdout, shown)
    return ran.stdout


def switch(name, value):
    path = Path("weaknesses.py")
    path.write_text(re.sub(f"{name} = .*", f"{name} = {value}", path.read_text()))


find, read, mend, guard = blocks(TUTORIAL, "console")
assert_prints(follow(find, 1), blocks(README, "text")[0])
follow(read, 0)
switch("SHOWS_ANY_ORDER", False)
switch("OBEYS_ARTICLES", False)
assert blocks(TUTORIAL, "toml") == blocks(README, "toml")
with open("audit.toml", "a") as config:
    config.write(blocks(TUTORIAL, "toml")[0])
follow(mend, 0)
switch("SHOWS_ANY_ORDER", True)
follow(guard, 1)
print("the tutorial prints what it shows")
