"""What the cases in Markdown cannot show: other encodings, odd input, and edits between cached runs."""

import pytest

from contractlint.checking import check
from contractlint.imports.queries import graph_edges, shortest_chain
from contractlint.imports.scanning import scan
from contractlint.project.checkout import Project
from tests.support import write_files

GO = {
    "contractlint.yaml": "boundaries: {rule: {layers: [web, store]}}",
    "go.mod": "module shop\n",
    "web/web.go": 'package web\n\nimport "net/http"\n',
    "store/store.go": '// Größe\npackage store\n\nimport (\n\tñ "shop/web"\n)\n',
}
RUST = {
    "contractlint.yaml": "boundaries: {rule: {from: src/store.rs, deny: ./src/web}}",
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": '#[path = "web/page.rs"]\nmod page;\nmod store;\n',
    "src/page.rs": "",
    "src/web/page.rs": "",
    "src/store.rs": "// Größe\n\nuse crate::page::Page;\n",
}
GLOB = {
    "contractlint.yaml": "boundaries: {rule: {from: main.ts, deny: ./parts/b*}}",
    "main.ts": 'import.meta.glob("./parts/*.ts");\n',
    "parts/a.ts": "",
}


def places(root):
    return [f"{found.code} {found.locations[0].line}" for found in check(str(root)).findings]


@pytest.mark.parametrize(("files", "line"), [(GO, 5), (RUST, 3)], ids=["go", "rust"])
def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path, files, line):
    write_files(tmp_path, files)
    for path, text in files.items():
        (tmp_path / path).write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert places(tmp_path) == [f"forbidden-import {line}"]


@pytest.mark.parametrize(
    ("files", "before", "edit", "after"),
    [
        (GO, ["forbidden-import 5"], {"go.mod": "module store\n"}, ["unresolved 5"]),
        (RUST, ["forbidden-import 3"], {"src/lib.rs": "mod page;\nmod store;\n"}, []),
        (GLOB, [], {"parts/b.ts": ""}, ["forbidden-import 1"]),
    ],
    ids=["go.mod", "mod item", "globbed file"],
)
def test_an_edit_to_another_file_moves_a_cached_import(tmp_path, files, before, edit, after):
    write_files(tmp_path, files)
    assert places(tmp_path) == places(tmp_path) == before
    write_files(tmp_path, edit)
    assert places(tmp_path) == after


def test_the_graph_leads_to_a_go_folder_and_a_chain_through_its_files(tmp_path):
    project = Project(str(write_files(tmp_path, GO)))
    edges = [(edge.from_, edge.to, edge.external) for edge in graph_edges(project)]
    assert edges == [("store/store.go", "web", False), ("web/web.go", "net/http", True)]
    assert [step.to for step in shortest_chain(project, "store", "net/http")] == ["web/web.go", "net/http"]


@pytest.mark.parametrize(
    ("path", "piece"),
    [
        ("a.rs", "use a::{"),
        ("a.rs", "use a "),
        ("a.rs", "#[cfg(test)] #[x "),
        ("a.rs", "mod a { "),
        ("a.rs", "pub(in "),
        ("a.mdx", "{/* import a\n```\n"),
        ("a.js", "/** @type {{ import( */"),
        ("a.js", "/** @import a */"),
        ("a.ts", "import.meta.glob<"),
    ],
)
def test_what_is_never_closed_is_scanned_in_one_pass(path, piece):
    """Reading the rest again at each piece would take many minutes."""
    text = piece * 30_000 + ("\nfn f() { super::X }" if piece.startswith("mod") else "")
    assert len(scan(path, text.encode()).imports) <= 1
