"""Writes SBOM.spdx for both programs, on Linux and FreeBSD, or with --check fails if it is stale."""

import hashlib
import itertools
import json
import re
import subprocess
import sys
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Crate = tuple[str, str]
TARGETS = ("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-unknown-freebsd")
PROGRAMS = ("mirage-mcp", "mirage-audit")
OURS = "Organization: The mirage-mcp maintainers"
SBOM = Path("SBOM.spdx")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def edges() -> set[tuple[Crate, Crate]]:
    """From `cargo tree`, which unlike `cargo metadata` applies only each program's own features."""
    found = set()
    for program, target in itertools.product(PROGRAMS, TARGETS):
        path: list[Crate] = []
        tree = cargo("tree", "-p", program, "-e", "no-dev", "--prefix=depth", "--target", target)
        for depth, name, version in re.findall(r"^(\d+)(\S+) v(\S+)", tree, re.MULTILINE):
            path[int(depth) :] = [(name, version)]
            if len(path) > 1:
                found.add((path[-2], path[-1]))
    return found


def reference(crate: Crate) -> str:
    return "SPDXRef-" + re.sub(r"[^A-Za-z0-9.]", "-", "-".join(crate))


def describe(crate: Crate, package: dict[str, Any], checksum: str | None) -> str:
    # Authors' own addresses are not ours to spread, so a crate's supplier is its project.
    supplier = f"Organization: The {crate[0]} project" if checksum else OURS
    fields = {
        "PackageName": crate[0],
        "SPDXID": reference(crate),
        "PackageVersion": crate[1],
        "PackageSupplier": supplier,
        "PackageDownloadLocation": "NOASSERTION",
        "FilesAnalyzed": "false",
        "PackageChecksum": checksum and f"SHA256: {checksum}",
        "PackageHomePage": package["repository"],
        "PackageLicenseConcluded": "NOASSERTION",
        "PackageLicenseDeclared": re.sub(r" */ *", " OR ", package["license"]),
        "ExternalRef": f"PACKAGE-MANAGER purl pkg:cargo/{crate[0]}@{crate[1].replace('+', '%2B')}",
    }
    return "".join(f"{tag}: {value}\n" for tag, value in fields.items() if value)


def document(created: str) -> str:
    graph = sorted(edges())
    crates = sorted({crate for edge in graph for crate in edge})
    listed = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    packages = {(package["name"], package["version"]): package for package in listed}
    locked = tomllib.loads(Path("Cargo.lock").read_text())["package"]
    checksums = {(entry["name"], entry["version"]): entry.get("checksum") for entry in locked}
    roots = [crate for crate in crates if crate[0] in PROGRAMS]

    body = "\n".join(describe(crate, packages[crate], checksums[crate]) for crate in crates)
    body += "\n"
    body += "".join(f"Relationship: SPDXRef-DOCUMENT DESCRIBES {reference(r)}\n" for r in roots)
    body += "".join(f"Relationship: {reference(a)} DEPENDS_ON {reference(b)}\n" for a, b in graph)
    unique = hashlib.sha256(body.encode()).hexdigest()[:32]
    return (
        "SPDXVersion: SPDX-2.3\nDataLicense: CC0-1.0\nSPDXID: SPDXRef-DOCUMENT\n"
        f"DocumentName: mirage-mcp-{roots[0][1]}\n"
        f"DocumentNamespace: https://spdx.org/spdxdocs/mirage-mcp-{unique}\n"
        f"Creator: {OURS}\nCreator: Tool: sbom.py-1\nCreated: {created}\n\n{body}"
    )


def main() -> None:
    if sys.argv[1:] != ["--check"]:
        SBOM.write_text(document(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")))
    elif (text := SBOM.read_text()) != document(re.findall(r"Created: (.*)", text)[0]):
        sys.exit("SBOM.spdx is stale: run scripts/sbom.py")


if __name__ == "__main__":
    main()
