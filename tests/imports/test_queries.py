"""The data of `graph` and `why`, and the identity of findings."""

import pytest

from contractlint.checking import check
from contractlint.core.errors import UsageError
from contractlint.imports.queries import graph_edges, shortest_chain
from contractlint.project.checkout import Project
from tests.support import findings_of, write_files

FILES = {
    "app/package.json": '{"name": "app"}',
    "app/main.ts": 'import type { A } from "@co/kit";\nimport "./ui/page";\nimport "./gone";',
    "app/ui/page.ts": '\nimport "@co/kit";',
    "kit/package.json": '{"name": "@co/kit"}',
    "kit/index.ts": 'import "./db";',
    "kit/db.ts": 'import "pg/pool";',
    "shop/web.py": "from shop.store import keys",
    "shop/store/__init__.py": "import psycopg",
    "shop/store/keys.py": "",
}


@pytest.fixture
def project(tmp_path):
    return Project(str(write_files(tmp_path, FILES)))


def test_packages(project):
    assert [(e.from_, e.to, e.external, e.kind, e.count) for e in graph_edges(project, "package")] == [
        ("app", "kit", False, "load", 2),
        ("app", None, False, "load", 1),
        ("kit", "pg", True, "load", 1),
        (".", "psycopg", True, "load", 1),
    ]


def test_folders(project):
    pairs = [
        (edge.from_, edge.to) for edge in graph_edges(project, "folder") if edge.to and not edge.external
    ]
    assert pairs == [("app", "kit"), ("app", "app/ui"), ("app/ui", "kit"), ("shop", "shop/store")]


@pytest.mark.parametrize(
    ("start", "end", "chain"),
    [
        ("app/ui/page.ts", "kit/db.ts", ["app/ui/page.ts:2", "kit/index.ts:1"]),
        ("./app/", "pg", ["app/main.ts:1", "kit/index.ts:1", "kit/db.ts:1"]),
        ("app", "@co/kit", ["app/main.ts:1"]),
        ("shop.web", "psycopg", ["shop/web.py:1", "shop/store/__init__.py:1"]),
        ("@co/kit", "app", []),
        ("app", "psycopg", []),
    ],
)
def test_chains(project, start, end, chain):
    assert [f"{step.from_}:{step.line}" for step in shortest_chain(project, start, end)] == chain


@pytest.mark.parametrize(("start", "end"), [("app/man.ts", "pg"), ("app", "psycopgg")])
def test_a_misspelled_end_is_an_error(project, start, end):
    with pytest.raises(UsageError, match="did you mean"):
        shortest_chain(project, start, end)


def test_moved_lines_keep_a_finding_and_one_more_import_adds_a_fact(tmp_path):
    config = "cycles: {c: {}}\nboundaries: {b: {deny: zod}}"
    files = {"contractlint.yaml": config, "a.js": 'import "./b";\nimport "zod";', "b.js": 'import "./a";'}
    before = findings_of(tmp_path, files)
    moved = findings_of(tmp_path, {"a.js": '\n\nimport "zod";\nimport "./b";'})
    assert [(f.id, f.facts) for f in moved] == [(f.id, f.facts) for f in before]
    grown = findings_of(tmp_path, {"b.js": 'import "./a";\nexport * from "./a";'})
    assert grown[1].id == before[1].id
    assert set(grown[1].facts) > set(before[1].facts)


def test_the_advice_names_the_thinnest_imports(tmp_path):
    files = {"a/x.js": 'import "../b/x";\nimport "../b/y";', "b/x.js": "", "b/y.js": '\nimport "../a/x";'}
    [finding] = findings_of(tmp_path, files | {"contractlint.yaml": "cycles: {c: {level: folder}}"})
    assert finding.help == "Removing 1 import breaks it: b -> a (b/y.js:2)."
    assert finding.members == ("a", "b")


def test_files_and_imports_are_counted_once_across_rules(tmp_path):
    config = "cycles: {c: {}, d: {level: folder}}\nboundaries: {b: {deny: zod}}"
    write_files(tmp_path, {"contractlint.yaml": config, "a.js": 'import "./b"; import(x)', "b.js": ""})
    summary = check(str(tmp_path), cache=False).summary
    assert (summary["files"], summary["imports"], summary["computed_imports"]) == (2, 1, 1)


@pytest.mark.parametrize("options", ["from: a.js", "deny: '!zod'", "allow: '**'"])
def test_a_boundary_that_forbids_nothing_is_refused(tmp_path, options):
    with pytest.raises(UsageError, match="forbids nothing"):
        findings_of(tmp_path, {"contractlint.yaml": f"boundaries: {{b: {{{options}}}}}", "a.js": ""})


@pytest.mark.parametrize(
    ("path", "entry", "exception"),
    [
        ("a.js", "x", "x"),
        ("a.js", "third-party", "third-party"),
        ("a.js", "node:fs", "stdlib"),
        ("a.js", "lodash/fp", "lodash"),
        ("a.js", "@aws/{s3,sqs}", "@aws/*"),
        ("a.js", "./src/db/**/*.ts", "./src/**"),
        ("a.js", "./src/db", "src"),
        ("a.py", "app.db", "app"),
    ],
)
def test_an_entry_that_an_exception_takes_back_is_refused(tmp_path, path, entry, exception):
    config = f"boundaries: {{b: {{deny: ['{entry}', '!{exception}']}}}}"
    with pytest.raises(UsageError, match="denies nothing, as `!"):
        findings_of(tmp_path, {"contractlint.yaml": config, path: ""})


@pytest.mark.parametrize(
    ("entry", "exception"),
    [
        ("lodash.merge", "lodash"),
        ("lodash*", "lodash?"),
        ("{zod,lodash.merge}", "zod"),
        ("third-party", "t*"),
        ("./src/**/*.js", "./src/*.js"),
        ("./src/**/*.js", "./src/*/**/*.js"),
    ],
)
def test_an_exception_may_take_back_a_part(tmp_path, entry, exception):
    files = {
        "contractlint.yaml": f"boundaries: {{b: {{from: a.js, deny: ['{entry}', '!{exception}']}}}}",
        "a.js": 'import "lodash.merge"; import "./src/b.js"; import "./src/db/c.js";',
        "src/b.js": "",
        "src/db/c.js": "",
    }
    assert [finding.code for finding in findings_of(tmp_path, files)] == ["forbidden-import"]


def test_a_file_that_cannot_be_decoded_is_reported_at_its_line(tmp_path):
    [finding] = findings_of(tmp_path, {"contractlint.yaml": "cycles: {c: {}}", "a.py": b"\n\n\nx = '\xff'"})
    assert (finding.code, finding.locations[0].path, finding.locations[0].line) == ("unreadable", "a.py", 4)
