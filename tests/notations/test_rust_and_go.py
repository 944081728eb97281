"""What the Rust and Go readers hand over, where findings do not show it."""

import pytest

from contractlint.comparing import show
from contractlint.languages.table import open_module
from contractlint.notations.references import Reference
from contractlint.notations.table import read, reader_for
from contractlint.project.checkout import Project
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from tests.support import write_files

DERIVE = "#[derive(Serialize, Deserialize)]"
RUST = f"""// Größen 大小
{DERIVE}
#[serde(rename_all = "camelCase")]
pub struct Job {{ max_tries: u8 }}
{DERIVE} pub struct Note {{ #[serde(rename = "body")] text: Option<String>, id: u8 }}
pub struct Plain;
const LIMIT: u8 = 3;
mod wire {{
\tpub static SIZES: Lazy<Vec<&str>> = Lazy::new(|| vec!["größer", "小"]);
}}
"""
GO = """package wire

type Job struct { Tries int `json:"maxTries"`; Name string }
type plain struct { n int }
type Role string
type ID string
const User Role = "user"
var Roles = []Role{User}
"""


def project_of(root, files):
    return Project(str(write_files(root, files)))


def declaration(project, path, name):
    return read(project, Reference(path, name)).declaration


def explicit_names(shape):
    return [
        name for name, field in normalize(shape).shapes(Object)[0].fields.items() if field.named_explicitly
    ]


def test_symbols_are_what_may_state_a_contract(tmp_path):
    project = project_of(tmp_path, {"lib.rs": RUST, "wire.go": GO})
    assert reader_for("lib.rs").symbols(project, "lib.rs") == ["Job", "Note", "wire::SIZES"]
    assert reader_for("wire.go").symbols(project, "wire.go") == ["Job", "Role", "Roles"]


def test_views_are_memoised_and_shared_where_equal(tmp_path):
    project = project_of(tmp_path, {"lib.rs": RUST})
    job, note = (declaration(project, "lib.rs", name) for name in ("Job", "Note"))
    assert job.reads is job.writes is declaration(project, "lib.rs", "Job").reads
    assert note.reads is not note.writes


def test_fields_say_whether_their_name_was_stated(tmp_path):
    project = project_of(tmp_path, {"lib.rs": RUST, "wire.go": GO})
    assert explicit_names(declaration(project, "lib.rs", "Job").writes) == ["maxTries"]
    assert explicit_names(declaration(project, "lib.rs", "Note").writes) == ["body"]
    assert explicit_names(declaration(project, "wire.go", "Job").writes) == ["maxTries"]


@pytest.mark.parametrize("spelled", [RUST, "\ufeff" + RUST.replace("\n", "\r\n")], ids=["clean", "bom-crlf"])
def test_values_inside_a_macro_keep_their_place(tmp_path, spelled):
    sizes = declaration(project_of(tmp_path, {"lib.rs": spelled}), "lib.rs", "wire::SIZES")
    found = [(member.value, member.span.text, member.span.locate().line) for member in sizes.reads.members]
    assert found == [("größer", '"größer"', 9), ("小", '"小"', 9)]


def test_a_module_that_no_path_reaches_stays_unread(tmp_path):
    files = {
        "lib.rs": f"mod a; mod b; mod c; use a::*; use b::*; {DERIVE} struct Job {{ id: Id, name: String }}",
        "a.rs": "pub struct Other;",
        "b.rs": "pub type Id = u8;",
        "c.rs": "pub type Id = String;",
    }
    project = project_of(tmp_path, files)
    declaration(project, "lib.rs", "Job")
    assert "b.rs" in project.sources
    assert "c.rs" not in project.sources


def test_a_long_chain_of_flattened_structs_is_one_object(tmp_path):
    text = "".join(
        f"{DERIVE} struct S{n} {{ a{n}: u8, #[serde(flatten)] r: S{n + 1} }}\n" for n in range(400)
    )
    project = project_of(tmp_path, {"lib.rs": f"{text}{DERIVE} struct S400 {{ z: u8 }}"})
    (flat,) = normalize(declaration(project, "lib.rs", "S0").reads).shapes(Object)
    assert list(flat.fields) == [*(f"a{n}" for n in range(400)), "z"]


@pytest.mark.parametrize(("tag", "body"), [("", ""), ("", "(u8)"), ('#[serde(tag = "t")]', "{ n: u8 }")])
def test_show_leaves_out_the_aliases_of_variants(tmp_path, tag, body):
    write_files(
        tmp_path, {"lib.rs": f'{DERIVE} {tag} enum E {{ #[serde(alias = "Former")] Current {body} }}'}
    )
    schema = str(show(str(tmp_path), "lib.rs#E")[0])
    assert "Current" in schema and "Former" not in schema


@pytest.mark.parametrize(
    "tests",
    [
        "    fn passes() {}\n}\n",
        '    const JSON: &str = r#"{\n}\n\nmore"#;\n}\n',
        "    fn passes() {}\n} // The end.\n",
        "    fn passes() {} }\n",
    ],
    ids=["plain", "a brace in a string", "a comment", "one line"],
)
def test_what_follows_the_inline_tests_of_a_rust_file_is_read(tmp_path, tests):
    text = f"#[cfg(test)]\nmod tests {{\n{tests}\npub struct After {{\n    size: u8,\n}}\n"
    project = Project(str(write_files(tmp_path, {"lib.rs": text})))
    assert "After" in [definition.name for definition in open_module(project, "lib.rs").outline()]
