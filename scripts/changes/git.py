"""What the checks ask of git."""

import io
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def git(*arguments: str) -> str:
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, text=True).strip()


def succeeds(*arguments: str) -> bool:
    return subprocess.run(["git", *arguments], capture_output=True, check=False).returncode == 0


def read(commit: str, path: str) -> str:
    """A file's text in that commit, or nothing if it is not there."""
    name = f"{commit}:{path}"
    return git("show", name) if succeeds("cat-file", "-e", name) else ""


def touched(commit: str, paths: list[str], *options: str) -> list[str]:
    """Those of the paths that a commit changes. A merge answers for what was edited by hand."""
    show = ["show", "--format=", "--name-only", "--no-renames", "--remerge-diff", *options]
    return git(*show, commit, "--", *paths).splitlines()


def trailers(commit: str, key: str) -> list[str]:
    return git("show", "-s", f"--format=%(trailers:key={key},valueonly)", commit).splitlines()


@contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit])
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(folder, filter="data")
        yield Path(folder)
