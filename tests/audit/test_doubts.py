"""Differences between declarations that look alike, which are warnings since the two may never meet."""

import pytest

from tests.audit.support import PYDANTIC, SERDE, STAGES, ZOD, audited, confident, siblings, spec, using

NAMES = ("Opened", "Closed", "Moved", "Merged", "Split", "Locked", "Pinned")
COINS = '"usd", "eur", "gbp", "chf", "cad"'
EVENTS_TS = "".join(
    f"export interface {name} {{ id: string; by: string; at{name}: string }}\n" for name in NAMES
)
EVENTS_PY = PYDANTIC + "".join(
    f"class {name}(BaseModel):\n id: str\n by: str\n at{name}: str\n" for name in NAMES
)
NOTE_PY = "class Note(BaseModel):\n id: str\n text: str\n size: str\n"

DOUBTS = {
    "two lists of one language": {
        "web/coins.ts": f'export const COINS = [{COINS}, "jpy"];\nshow(COINS);',
        "web/main.ts": "show(COINS);",
        "site/package.json": '{"name": "site"}',
        "site/coins.ts": f"export const COINS = [{COINS}];",
    },
    "two types of one language": {
        "web/coins.ts": 'export type Coin = "usd" | "eur" | "gbp" | "chf" | "cad" | "jpy";',
        "web/main.ts": "show(coin as Coin);",
        "site/package.json": '{"name": "site"}',
        "site/coins.ts": 'export type Coin = "usd" | "eur" | "gbp" | "chf" | "cad";',
    },
    "a form's schema among types": using("Note", "NoteSchema")
    | {
        "web/events.ts": ZOD
        + EVENTS_TS
        + "export const NoteSchema = z.object({ id: z.string(), text: z.string(),"
        " size: z.string().optional() });",
        "api/events.py": EVENTS_PY + NOTE_PY,
    },
    "a field whose values are all in another case": using("Note", "NoteSchema")
    | siblings(
        'export const NoteSchema = z.object({ id: z.string(), size: z.enum(["big", "small"]) });',
        'class Note(BaseModel):\n id: str\n size: Literal["BIG", "SMALL"]\n',
    ),
    "a record whose fields are all in another case": using("Quota")
    | {
        "core/src/lib.rs": SERDE + '#[serde(rename_all = "camelCase")]\n'
        "pub struct Quota { max_size: u32, max_age: u32, max_rate: u32 }",
        "web/quota.ts": "// Mirrors core/src/lib.rs.\n"
        "export interface Quota { max_size: number; max_age: number; max_rate: number }",
    },
    "a wider union in a record that a comment ties": using("Note")
    | {
        "web/note.ts": '// Mirrors api/note.py.\nexport interface Note { id: string; size: "s" | "m" | "l" }',
        "api/note.py": PYDANTIC + 'class Note(BaseModel):\n id: str\n size: Literal["s", "m"]\n',
    },
    "a protobuf message that a comment names": using("Page")
    | {
        "page.proto": 'syntax = "proto3";\n'
        "message Reply { string id = 1; string text = 2; string size = 3; string cursor = 4; }",
        "api/page.py": PYDANTIC
        + "# Mirrors Reply in page.proto.\n"
        + NOTE_PY.replace("Note", "Page")
        + " after: str\n",
    },
}


@pytest.mark.parametrize("name", DOUBTS)
def test_it_is_only_a_warning(name, tmp_path):
    findings = audited(tmp_path, DOUBTS[name], everything=True).findings
    assert {finding.severity for finding in findings} == {"warning"}


def test_a_stale_document_is_one_finding(tmp_path):
    records = {
        name: f"id: {{type: string}}, by: {{type: string}}, at{name}: {{type: string}}" for name in NAMES
    }
    records["Note"] = "id: {type: string}, text: {type: string}"
    schemas = ", ".join(
        f"{name}: {{type: object, properties: {{{fields}}}}}" for name, fields in records.items()
    )
    files = using("Note", "Stage") | {
        "openapi.yaml": spec(f"{{{schemas}, Stage: {{enum: [draft, review, live]}}}}"),
        "api/events.py": EVENTS_PY + NOTE_PY + 'Stage = Literal["draft", "review", "live", "gone"]\n',
    }
    assert confident(tmp_path, files) == [("value-drift", None)]
    assert {finding.code for finding in audited(tmp_path, files).findings} == {"value-drift", "field-drift"}


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("web/labels.ts", 'export function label(stage: Stage) { return stage ?? "gone"; }', "warning"),
        ("web/parcels.ts", 'export const lost = "gone";', "error"),
        ("site/labels.ts", 'export function label(stage: Stage) { return stage ?? "gone"; }', "error"),
    ],
)
def test_a_value_that_the_users_of_a_list_spell_is_left_out_on_purpose(tmp_path, path, text, severity):
    files = STAGES | {"site/package.json": '{"name": "site"}', path: text}
    assert [finding.severity for finding in audited(tmp_path, files).findings] == [severity]


@pytest.mark.parametrize(("text", "severity"), [("", "error"), ("send({ sealedBy: user });", "warning")])
def test_a_field_that_its_party_spells_elsewhere_is_added_there(tmp_path, text, severity):
    script = "export const KiteSchema = z.object({ id: z.string(), span: z.string(), tail: z.string() });"
    python = "class Kite(BaseModel):\n id: str\n span: str\n tail: str\n sealed_by: str = ''\n"
    files = siblings(script, python) | using("Kite", "KiteSchema") | {"web/sending.ts": text}
    assert [finding.severity for finding in audited(tmp_path, files).findings] == [severity]
