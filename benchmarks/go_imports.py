"""Compares the imports that `contractlint graph` finds in a Go module with those of `go list -e`.

python benchmarks/go_imports.py FOLDER...

It exits with 1 if they differ. Nothing is downloaded.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from timing import CONTRACTLINT

OFFLINE = {"GOFLAGS": "", "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "1"}
BUILT = ("GoFiles", "CgoFiles")
TESTS = ("TestGoFiles", "XTestGoFiles")


def packages_of(folder):
    fields = ",".join(
        ["Dir", "ImportPath", "Imports", "ImportMap", "TestImports", "XTestImports", *BUILT, *TESTS]
    )
    command = ["go", "list", "-e", "-pgo=off", f"-json={fields}", "./..."]
    printed = subprocess.check_output(
        command, cwd=folder, env=os.environ | OFFLINE, text=True, stderr=subprocess.DEVNULL
    )
    return json.loads("[" + printed.replace("}\n{", "},{") + "]")


def compare(folder):
    """An edge is a package, an import path and whether only tests need it, among the files that Go builds."""
    packages = packages_of(folder)
    places = {package["ImportPath"]: os.path.relpath(package["Dir"], folder) for package in packages}
    theirs, files = set(), set()
    for package in packages:
        place = places[package["ImportPath"]]
        files.update(
            os.path.normpath(f"{place}/{name}") for key in BUILT + TESTS for name in package.get(key, ())
        )
        for key, kind in (("Imports", "load"), ("TestImports", "dev"), ("XTestImports", "dev")):
            theirs.update((place, path.removeprefix("vendor/"), kind) for path in package.get(key, ()))
    graph = subprocess.check_output([CONTRACTLINT, "graph", "--format", "json", "--no-cache"], cwd=folder)
    edges = [edge for edge in json.loads(graph)["edges"] if edge["from"] in files]
    ours = {(os.path.dirname(edge["from"]) or ".", edge["specifier"], edge["kind"]) for edge in edges}
    misplaced = {
        edge["specifier"] for edge in edges if edge["to"] != places.get(edge["specifier"], edge["to"])
    }
    unresolved = {edge["specifier"] for edge in edges if edge["to"] is None}
    print(f"{folder.name}: {len(files):,} files, {len(theirs):,} edges")
    faults = {
        "missed": theirs - ours,
        "extra": ours - theirs,
        "misplaced": misplaced,
        "unresolved": unresolved,
    }
    for name, found in faults.items():
        print(f"  {name}: {len(found)}", *sorted(found)[:5])
    return not any(faults.values())


if __name__ == "__main__":
    results = [compare(Path(name).resolve()) for name in sys.argv[1:]]
    sys.exit(not all(results))
