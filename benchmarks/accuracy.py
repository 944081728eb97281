"""Holds the imports found in a folder to those that a real parser sees.

python benchmarks/accuracy.py typescript FOLDER       needs `npm install` in tests/differential
python benchmarks/accuracy.py grimp FOLDER PACKAGE    needs `pip install grimp`
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from contractlint.imports.queries import graph_edges
from contractlint.project.checkout import Project

ORACLE = Path(__file__).parent.parent / "tests" / "differential" / "typescript_imports.js"
READ_ALL = """
const fs = require("fs"), importsOf = require(process.argv[1]);
const paths = JSON.parse(fs.readFileSync(0, "utf8"));
console.log(JSON.stringify(paths.map((path) => importsOf(path, fs.readFileSync(path, "utf8")).imports)));
"""
SCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")


def show(title, items):
    items = sorted(items)
    print(f"{title}: {len(items)}")
    for item in items[:40]:
        print("   ", *item)


def against_typescript(project):
    paths = [path for path in project.files if path.endswith(SCRIPT_SUFFIXES)]
    command = ["node", "-e", READ_ALL, str(ORACLE.resolve())]
    output = subprocess.check_output(command, input=json.dumps(paths), cwd=project.root, encoding="utf-8")
    theirs = [(path, *found) for path, file in zip(paths, json.loads(output), strict=True) for found in file]
    edges = [edge for edge in graph_edges(project) if edge.file.endswith(SCRIPT_SUFFIXES)]
    ours = [(edge.file, edge.specifier, edge.line, edge.kind) for edge in edges]
    seen, found = Counter(row[:3] for row in theirs), Counter(row[:3] for row in ours)
    print(f"{len(paths)} files; the compiler sees {len(theirs)} imports, and contractlint {len(ours)}")
    show("missed", seen - found)
    show("invented", found - seen)
    # Compiling one file alone cannot tell that a name it passes on is a type, nor see its tsconfig.
    show("of another kind than when the file is compiled alone", Counter(ours) - Counter(theirs))
    return seen == found


def against_grimp(project, package):
    import grimp

    def module_of(path):
        return path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")

    sys.path.insert(0, project.root)
    graph = grimp.build_graph(package, include_external_packages=True, cache_dir=None)
    theirs = {
        (start, end) for start in graph.modules for end in graph.find_modules_directly_imported_by(start)
    }
    ours = {
        (module_of(edge.file), edge.to if edge.external else module_of(edge.to or f"{edge.specifier}.")): edge
        for edge in graph_edges(project)
        if edge.file.startswith(f"{package}/") and edge.file.endswith((".py", ".pyi"))
    }
    print(f"grimp has {len(theirs)} edges, and contractlint {len(ours)}")
    show("missed", theirs - ours.keys())
    extra = {}
    for start, end in ours.keys() - theirs:
        edge = ours[start, end]
        line = project.source(edge.file).lines[edge.line - 1]
        if edge.file.endswith(".pyi"):
            reason = "in a stub"
        elif start not in graph.modules or (not edge.external and edge.to and end not in graph.modules):
            reason = "from or to a file that grimp does not read"
        elif "import_module(" in line or "__import__(" in line:
            reason = "a literal import_module or __import__"
        else:
            reason = "unexplained"
        extra.setdefault(reason, []).append((f"{edge.file}:{edge.line}", end))
    for reason, items in sorted(extra.items()):
        show(f"extra, {reason}", items)
    return theirs <= ours.keys() and "unexplained" not in extra


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=["typescript", "grimp"])
    parser.add_argument("folder")
    parser.add_argument("package", nargs="?")
    given = parser.parse_args()
    checkout = Project(given.folder)
    agrees = against_grimp(checkout, given.package) if given.peer == "grimp" else against_typescript(checkout)
    sys.exit(not agrees)
