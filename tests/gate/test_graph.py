"""`graph` and `why` on the command line."""

import json

import pytest

from tests.gate.support import contractlint
from tests.support import write_files

FILES = {
    "contractlint.yaml": "exclude: generated/**\n",
    "app/main.ts": 'import "../lib/a";\nimport "../lib/b";\nimport "./gone";\n',
    "lib/a.ts": '\nimport type { T } from "../types/t";\n',
    "lib/b.ts": 'import "react";\n',
    "types/t.ts": 'import "node:fs";\nexport type T = 1;\n',
    "generated/x.ts": 'import "../lib/a";\n',
}


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path, FILES)


def test_json_from_a_folder_below_the_config(folder):
    status, out, _ = contractlint(folder / "lib", "graph")
    assert status == 0
    assert [(e["from"], e["to"], e["external"], e["line"], e["kind"]) for e in json.loads(out)["edges"]] == [
        ("app/main.ts", "lib/a.ts", False, 1, "load"),
        ("app/main.ts", "lib/b.ts", False, 2, "load"),
        ("app/main.ts", None, False, 3, "load"),
        ("lib/a.ts", "types/t.ts", False, 2, "type"),
        ("lib/b.ts", "react", True, 1, "load"),
        ("types/t.ts", "node:fs", True, 1, "load"),
    ]


def test_no_config_is_needed(tmp_path):
    assert json.loads(contractlint(tmp_path, "graph").out) == {"edges": []}


def test_mermaid(folder):
    assert contractlint(folder, "graph", "--level", "folder", "--format", "mermaid").out == (
        'flowchart LR\n  n0["app"]\n  n1["lib"]\n  n2["types"]\n  n0 -->|2| n1\n  n1 -.-> n2\n'
    )


def test_dot(folder):
    lines = contractlint(
        folder, "graph", "--level", "folder", "--format", "dot", "--external"
    ).out.splitlines()
    assert {
        '  n3 [label="react", shape=ellipse];',
        '  n0 -> n1 [label="2"];',
        "  n1 -> n4 [style=dashed];",
    } < set(lines)


def test_names_are_escaped(tmp_path):
    write_files(tmp_path, {'a"<b>.ts': 'import "./c";', "c.ts": ""})
    assert '["a#34;#60;b#62;.ts"]' in contractlint(tmp_path, "graph", "--format", "mermaid").out
    assert '[label="a\\"<b>.ts"]' in contractlint(tmp_path, "graph", "--format", "dot").out


def test_why_takes_paths_from_the_working_directory(folder):
    assert contractlint(folder / "app", "why", "main.ts", "node:fs")[:2] == (
        0,
        "A chain of 3 imports leads from main.ts to node:fs:\n\n"
        'app/main.ts:1:8 imports lib/a.ts\n  1 | import "../lib/a";\n\n'
        'lib/a.ts:2:24 imports types/t.ts (type)\n  2 | import type { T } from "../types/t";\n\n'
        'types/t.ts:1:8 imports node:fs\n  1 | import "node:fs";\n',
    )
    chain = json.loads(contractlint(folder, "why", "app", "types", "--format", "json").out)["chain"]
    assert [(step["from"], step["line"]) for step in chain] == [("app/main.ts", 1), ("lib/a.ts", 2)]


def test_why_tells_no_chain_from_a_wrong_name(folder):
    assert contractlint(folder, "why", "app", "types", "--kind", "load")[:2] == (
        1,
        "No chain of imports leads from app to types.\n",
    )
    assert contractlint(folder, "why", "app", "raect").status == 2


@pytest.mark.parametrize("arguments", [["graph"], ["why", "lib", "app"]])
def test_a_file_that_cannot_be_read_is_named(folder, arguments):
    write_files(folder, {"lib/old.ts": 'import "../app/main";'.encode("utf-16")})
    assert contractlint(folder, *arguments).err.startswith("warning: lib/old.ts:1:1: ")
