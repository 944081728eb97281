"""Each sample of Rust passes values to `probe`, and the test says where those come from."""

import pytest

from contractlint.evaluate.origins.queries import library_names
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project
from tests.evaluate.test_origins import probed, spelled
from tests.support import write_files

CARGO = {"Cargo.toml": '[package]\nname = "app"\n[dependencies]\nreqwest = "1"\n'}

STRINGS = {
    "format, with a constant of another module": (
        'mod paths { pub const ROOT: &str = concat!("/a", "pi"); }\n'
        'fn f(id: u8) { let v = 2; probe(&format!("{}/v{v}/{{x}}/{name}", paths::ROOT, name = id)); }',
        ["/api/v2/{x}/{}"],
    ),
    "a rebound variable": ('fn f() { let a = "x"; let a = format!("{a}y"); probe(a); }', ["xy"]),
    "a name that a block hides": ('fn f() { let a = "x"; { let a = "y"; } probe(a); }', ["x"]),
    "tail values and early returns": (
        "fn pick(n: u8) -> Result<String, E> { if n > 9 { return Err(E); }"
        ' match n { 0 => Ok("a".into()), _ => Ok("b".to_string()) } }\n'
        "async fn f(n: u8) { probe(pick(n).await?); }",
        ["a", "b"],
    ),
    "an arm that leaves": (
        'fn f(n: u8) { let a = match n { 0 => "a", 1 => return, _ => panic!("no") }; probe(a); }',
        ["a"],
    ),
    "a field, through a constructor and a method": (
        "struct Api { base: String }\n"
        "impl Api { fn new(base: &str) -> Self { Self { base: base.to_owned() } }\n"
        '  fn url(&self, tail: &str) -> String { format!("{}/{tail}", self.base) } }\n'
        'fn f() { probe(Api::new("/v1").clone().url("users")); }',
        ["/v1/users"],
    ),
    "a method with the name of a field": (
        'struct A { path: String } impl A { fn path(&self) -> String { format!("/{}", self.path) } }\n'
        'fn f() { probe(A { path: "a".into() }.path()); }',
        ["/a"],
    ),
    "a tuple pattern": ('fn f() { let (_, mut b) = ("a", "b"); probe(b); }', ["b"]),
    "a key of json!": ('fn f() { let v = json!({"a": {"b": [1, "c"]}}); probe(v["a"]["b"][1]); }', ["c"]),
    "a constant of the function": ('fn f() { if true { const A: &str = "a"; probe(A); } }', ["a"]),
}


@pytest.mark.parametrize(("code", "expected"), STRINGS.values(), ids=STRINGS)
def test_strings(tmp_path, code, expected):
    (origin,), _ = probed(tmp_path, {"src/lib.rs": code, **CARGO})
    assert spelled(origin) == expected


LIBRARIES = {
    "an import under another name": "use reqwest::Client as Http; fn f() { probe(Http::new().get(1)); }",
    "an import of the function": "fn f() { use reqwest::Client; probe(Client::new().get(1)); }",
    "a re-export": "mod net { pub use reqwest::Client; } fn f() { probe(net::Client::new().get(1)); }",
}


@pytest.mark.parametrize("code", LIBRARIES.values(), ids=LIBRARIES)
def test_libraries_are_named_with_dots(tmp_path, code):
    (origin,), _ = probed(tmp_path, {"src/lib.rs": code, **CARGO})
    assert library_names(origin) == {"reqwest.Client.new().get()"}


def test_a_field_has_its_stated_type_behind_an_extractor(tmp_path):
    code = (
        "use std::sync::Arc; struct App { http: reqwest::Client }\n"
        "fn f(State(app): State<Arc<App>>) { probe(app.http.get(1)); }"
    )
    (origin,), _ = probed(tmp_path, {"src/lib.rs": code, **CARGO})
    assert library_names(origin) == {"reqwest.Client().get()"}


def test_the_outline_leaves_out_tests(tmp_path):
    code = (
        "#[derive(Debug, serde::Serialize)] pub struct Job { id: u8 }\nimpl Job { fn run(&self) {} }\n"
        "mod wire { pub enum Kind { A } }\n#[cfg(test)] mod tests { fn helper() {} }\n#[test] fn works() {}"
    )
    outline = open_module(Project(str(write_files(tmp_path, {"lib.rs": code}))), "lib.rs").outline()
    assert [(entry.name, entry.kind, entry.derives_from) for entry in outline] == [
        ("Job", "class", ("Debug", "Serialize")),
        ("run", "function", ()),
        ("wire::Kind", "enum", ()),
    ]
    assert {member.name for member in outline[0].form.definitions} == {"id", "run"}
