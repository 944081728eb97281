"""Each sample passes a value to `probe`, and the test says where it comes from or what type it has."""

import pytest

from contractlint.evaluate.origins.queries import library_names, strings
from contractlint.evaluate.origins.types import stated_types
from contractlint.languages.table import open_module
from contractlint.notations.stated import declaration_of
from contractlint.project.checkout import Project
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from tests.evaluate.test_origins import probed
from tests.support import write_files

HEADER = 'package main\nimport (\n"fmt"\n"github.com/go-chi/chi/v5"\n"shop/store"\n)\n'
STORE = """package store
const Prefix = "/v" + "1"
type Item struct { ID int `json:"id"` }
type Page[T any] struct { Rows T `json:"rows"` }
type Finder interface { Find(id int) (int, *Item, error) }
"""


def probes(root, code):
    files = {"main.go": HEADER + code, "go.mod": "module shop\n", "store/store.go": STORE}
    return probed(root, files)[0]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("func f() { r := chi.NewRouter(); probe(r.Get) }", "NewRouter().Get"),
        ("func f(r *chi.Mux) { probe((*r).Get) }", "Mux().Get"),
        ("type S struct{ *chi.Mux }\nfunc (s *S) f() { probe(s.Get) }", "Mux().Get"),
        ("type S struct{ r any }\nfunc f() { s := &S{r: chi.NewRouter()}; probe(s.r) }", "NewRouter()"),
        ("type S struct{ r any }\nfunc f() { s := S{chi.NewRouter()}; probe(s.r) }", "NewRouter()"),
        (
            "type S struct{ r any }\nfunc made() *S { s := new(S); s.r = chi.NewRouter(); return s }\n"
            "func (s S) get() any { return s.r }\nfunc f() { probe(made().get()) }",
            "NewRouter()",
        ),
        (
            "func two() (int, any) { return 1, chi.NewRouter() }\nfunc f() { _, r := two(); probe(r) }",
            "NewRouter()",
        ),
    ],
)
def test_library_values(tmp_path, code, name):
    assert f"github.com/go-chi/chi.{name}" in library_names(probes(tmp_path, code)[0])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('probe(fmt.Sprintf("%s/%s", store.Prefix, "a"))', ["/v1/a"]),
        ('p := "/a"; if p := "/b"; p != "" { }; p += "/c"; probe(p)', ["/a/c"]),
        ('var p string; switch n { case 1, 2: p = "/a"; default: p = "/b" }; probe(p)', ["/a", "/b"]),
        (
            'for _, row := range []struct{ p string }{{"/a"}, {p: "/b"}} { probe(row.p + "/"); }',
            ["/a/", "/b/"],
        ),
        (
            'p, _ := func() (string, error) { if n > 0 { return "", e }; return "/a", nil }(); probe(p)',
            ["/a"],
        ),
    ],
)
def test_strings(tmp_path, body, expected):
    assert (
        sorted(
            text
            for value in probes(tmp_path, f"func f(n int, e error) {{ {body} }}")
            for text in strings(value)
        )
        == expected
    )


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("var item store.Item; probe(&item)", ["id"]),
        ('var form struct { A, b int; C int `json:"c"` }; probe(form)', ["A", "c"]),
        ("type reply struct { Old int }; { type reply struct { New int }; probe(reply{}) }", ["New"]),
        ("probe(store.Page[store.Item]{})", ["rows"]),
        ("_, item, _ := finder.Find(1); probe(item)", ["id"]),
        ("probe(load[store.Item](1))", ["id"]),
        ("probe(load[*store.Item]())", ["id"]),
    ],
)
def test_stated_types(tmp_path, body, fields):
    code = f"func load[T any](n ...int) (v T) {{ return }}\nfunc f(finder store.Finder) {{ {body} }}"
    declaration = declaration_of(next(stated_types(probes(tmp_path, code)[0])))
    assert list(normalize(declaration.writes).shapes(Object)[0].fields) == fields


def test_outline(tmp_path):
    files = {
        "a.go": 'package a\ntype S struct { Base; N int `json:"n"` }\ntype id int\n'
        "const C = 1\nfunc (S) one() {}",
        "b.go": "package a\ntype Base struct{}\nfunc (s *S) Two() {}",
    }
    outline = open_module(Project(str(write_files(tmp_path, files))), "a.go").outline()
    assert [(entry.name, entry.kind, entry.is_exported, entry.derives_from) for entry in outline] == [
        ("S", "class", True, ("Base",)),
        ("id", "type", False, ()),
        ("C", "variable", True, ()),
        ("S.one", "function", False, ()),
    ]
    members = {member.name: member.form for member in outline[0].form.definitions}
    assert list(members) == ["Base", "N", "one", "Two"]
    assert members["N"].decorators[0].value == 'json:"n"'
