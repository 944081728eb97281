"""What the audit takes for a bug, and what for a choice. Each sign is shown beside a twin without it."""

import pytest

from contractlint.audit.auditing import audit
from contractlint.project.checkout import Project
from tests.support import write_files

MANIFESTS = {
    "web/package.json": '{"name": "web", "dependencies": {"zod": "^3.23.0"}}',
    "sdk-js/package.json": '{"name": "sdk", "dependencies": {"zod": "^3.23.0"}}',
    "api/pyproject.toml": '[project]\nname = "api"',
    "sdk-py/pyproject.toml": '[project]\nname = "sdk"',
    "core/Cargo.toml": '[package]\nname = "core-types"',
}
ZOD = 'import { z } from "zod";\n'
PYDANTIC = "from enum import Enum\nfrom typing import Any, Literal\nfrom pydantic import BaseModel, Field\n"
SERDE = "use serde::{Deserialize, Serialize};\n#[derive(Serialize, Deserialize)]\n"
GENERATED = "// This file was generated. Do not edit.\n"

STAGE_TS = 'export type Stage = "draft" | "review" | "live";\n'
STAGE_PY = PYDANTIC + (
    'class Stage(str, Enum):\n DRAFT = "draft"\n REVIEW = "review"\n LIVE = "live"\n GONE = "gone"\n'
    "class Page(BaseModel):\n stage: Stage\n"
)
STAGES = {"web/stage.ts": STAGE_TS, "api/stage.py": STAGE_PY}
PARCEL_TS = (
    "export interface Parcel {\n  id: string;\n  town: string;\n  street: string;\n  weight: number;\n}\n"
)
PARCEL_PY = PYDANTIC + "class Parcel(BaseModel):\n id: str\n town: str\n street: str\n"
PARCELS = {"web/parcel.ts": PARCEL_TS, "api/parcel.py": PARCEL_PY}
PARCEL_RS = SERDE + "pub struct Parcel {\n id: String,\n town: String,\n street: String,\n weight: f64,\n}\n"
NOTE_ZOD = ZOD + "export const NoteSchema = z.object({ id: z.string(), text: z.string().optional() });"
NOTE_PY = PYDANTIC + "class Note(BaseModel):\n id: str\n text: str\n"


def document(title, values):
    return (
        f"openapi: 3.1.0\ninfo:\n  title: {title}\ncomponents:\n  schemas:\n    Stage: {{enum: [{values}]}}"
    )


def edited(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}


def moved(files, old, new):
    return {path.replace(old, new): text for path, text in files.items()}


def sign(files, change):
    """A repository with a bug, and the same one with a sign that it is none."""
    return files, change(files)


APP_VALUE = edited(STAGES, "web/stage.ts", '"live"', '"live" | "gone" | "saving"')
LISTED = STAGES | {"web/stage.ts": 'export const STAGES = ["draft", "review", "live"];'}
BINDINGS = {
    "core/src/lib.rs": PARCEL_RS,
    "web/parcel.ts": GENERATED + PARCEL_TS.replace("  weight: number;\n", ""),
}
TWO_APIS = {
    "docs/a.yaml": document("Pages", "draft, review, live, gone"),
    "docs/b.yaml": document("Pages", "draft, review, live"),
}
PEERS = {"sdk-js/note.ts": NOTE_ZOD, "sdk-py/note.py": NOTE_PY}
REQUEST = {
    "web/note.ts": "export interface NoteRequest { id: string; text?: string }",
    "api/note.py": NOTE_PY.replace("Note", "NoteRequest"),
}
GUARD = {
    "web/visit.ts": "export type Visit = { page: string; from?: string };\n"
    "export function isVisit(x: any): x is Visit {\n"
    '  return typeof x.page === "string" && typeof x.from === "string";\n}'
}
TAGGED = {
    "go/key.go": 'package keys\ntype Key struct {\n A string `json:"key_id"`\n B string `json:"made_at"`\n}',
    "docs/key.json": '{"type": "object", "properties": {"key_id": {"type": "string"}, "madeAt": {}}}',
}
SIGNS = {
    "a remark on the value": sign(
        STAGES, lambda f: edited(f, "api/stage.py", '"gone"', '"gone"  # Internal.')
    ),
    "a comment that names the value": sign(
        STAGES, lambda f: f | {"web/stage.ts": '// All but "gone".\n' + STAGE_TS}
    ),
    "an enum that no message holds": sign(
        STAGES, lambda f: edited(f, "api/stage.py", "stage: Stage", "stage: str")
    ),
    "a value that means none": sign(STAGES, lambda f: edited(f, "api/stage.py", '"gone"', '"unknown"')),
    "an application's own state": sign(
        APP_VALUE, lambda f: f | {"web/form.ts": 'export const isBusy = (at: string) => at === "saving";'}
    ),
    "a component's private enum": sign(
        STAGES, lambda f: {"web/stage.tsx": STAGE_TS.removeprefix("export "), "api/stage.py": STAGE_PY}
    ),
    "a list of some of a type": sign(LISTED, lambda f: edited(f, "web/stage.ts", "STAGES", "STAGES: Kind[]")),
    "a field that the client derives": sign(
        PARCELS, lambda f: edited(f, "web/parcel.ts", "  weight", "  /** Derived here. */\n  weight")
    ),
    "a client that leaves a field out": sign(
        PARCELS,
        lambda f: (
            edited(f, "web/parcel.ts", "  weight: number;\n", "") | {"api/parcel.py": PARCEL_PY + " x: int"}
        ),
    ),
    "a closer counterpart": sign(
        PARCELS,
        lambda f: f | {"api/out.py": PARCEL_PY.replace("Parcel", "ParcelResponse") + " weight: float\n"},
    ),
    "a row of a database": sign(
        PARCELS, lambda f: edited(f, "api/parcel.py", " id: str", ' __tablename__ = "parcels"\n id: str')
    ),
    "a private model": sign(PARCELS, lambda f: edited(f, "api/parcel.py", "Parcel", "_Parcel")),
    "protobuf output": sign(
        PARCELS, lambda f: f | {"web/parcel.ts": "// Code generated by protoc-gen-ts.\n" + PARCEL_TS}
    ),
    "a field hidden from the generator": sign(
        BINDINGS, lambda f: edited(f, "core/src/lib.rs", " weight", " #[ts(skip)]\n weight")
    ),
    "the document of another API": sign(TWO_APIS, lambda f: edited(f, "docs/b.yaml", "Pages", "Weather")),
    "the document of an earlier version": sign(
        {"docs/v2/api.yaml": document("Pages", "draft, review, live"), "api/stage.py": STAGE_PY},
        lambda f: f | {"docs/v3/api.yaml": document("Pages", "draft, review, live, gone")},
    ),
    "an application that reads loosely": sign(
        PEERS, lambda f: moved(moved(f, "sdk-js", "web"), "sdk-py", "api")
    ),
    "a response and not a request": sign(
        REQUEST, lambda f: {path: text.replace("Request", "Response") for path, text in f.items()}
    ),
    "a name that is only read": sign(
        {
            "api/parcel.py": PARCEL_PY + " mass: float\n",
            "web/parcel.ts": GENERATED + PARCEL_TS.replace("  weight: number;\n", ""),
        },
        lambda f: {
            "api/parcel.py": PARCEL_PY + ' weight: float = Field(validation_alias="mass")\n',
            "web/parcel.ts": GENERATED + PARCEL_TS,
        },
    ),
    "names that are all converted": sign(TAGGED, lambda f: edited(f, "docs/key.json", "key_id", "keyId")),
    "a rule about a typed value": sign(GUARD, lambda f: edited(f, "web/visit.ts", "x: any", "x: Event")),
}


def findings_of(root, files, **options):
    return audit(Project(str(write_files(root, MANIFESTS | files))), **options).report().findings


@pytest.mark.parametrize("name", SIGNS)
def test_a_sign_turns_a_bug_into_a_choice(name, tmp_path):
    bug, choice = SIGNS[name]
    assert len(findings_of(tmp_path / "bug", bug)) == 1
    assert findings_of(tmp_path / "choice", choice) == []


@pytest.mark.parametrize("name", SIGNS)
def test_reading_everything_changes_no_confident_finding(name, tmp_path):
    for index, files in enumerate(SIGNS[name]):
        root = tmp_path / str(index)
        assert findings_of(root, files, everything=True) == findings_of(root, files)


def test_a_response_is_paired_with_the_type_that_its_client_names_plainly(tmp_path):
    files = PARCELS | {"api/parcel.py": PARCEL_PY.replace("Parcel", "ParcelResponse") + " weight: str\n"}
    assert [(each.code, each.field) for each in findings_of(tmp_path, files)] == [("type-drift", "weight")]


def test_a_stale_generated_file_is_one_entry_that_loses_nothing(tmp_path):
    files = {
        "api/models.py": STAGE_PY
        + "class Parcel(BaseModel):\n id: str\n town: str\n street: str\n size: int\n",
        "web/api/types.ts": GENERATED + STAGE_TS + PARCEL_TS.replace("  weight: number;\n", ""),
    }
    (finding,) = findings_of(tmp_path, files)
    assert '"gone"' in finding.message
    assert finding.message.endswith("web/api/ may be out of date, and also differs in parcel.size")
    assert "the field `size`" in finding.locations[-1].label


def test_a_field_that_a_base_gives_many_records_is_one_entry(tmp_path):
    names = ["Opened", "Closed", "Renamed"]
    zod = "export const {0}Schema = Base.extend({{ a{0}: z.string(), b: z.string(), c: z.string() }});\n"
    model = "class {0}(BaseModel):\n a{0}: str\n b: str\n c: str\n"
    files = {"sdk-js/events.ts": ZOD + "const Base = z.object({ trace: z.string() });\n"}
    for name in names:
        files["sdk-js/events.ts"] += zod.format(name)
        files[f"sdk-py/{name.lower()}.py"] = PYDANTIC + model.format(name)
    (finding,) = findings_of(tmp_path, files)
    assert finding.facts == ("closed.trace", "opened.trace", "renamed.trace")


@pytest.mark.parametrize(
    "script",
    [
        'export type Stage =\n  | "draft"\n  // Since May.\n  | "review"\n  | "live";',
        'export namespace Pages {\n  export enum Stage { A = "draft", B = "review", C = "live" }\n}',
        "const NAMES = { draft: 1, review: 2, live: 3 };\nexport type Stage = keyof typeof NAMES;",
        'type Step = "draft" | "review" | "live";\nexport type Stage = Step;',
        'type Stage = "draft" | "review" | "live";\nexport type { Stage };',
        "\ufeff" + STAGE_TS.replace("\n", "\r\n"),
    ],
)
def test_a_type_with_a_counterpart_is_read_however_it_is_written(script, tmp_path):
    (finding,) = findings_of(tmp_path, STAGES | {"web/stage.ts": script})
    assert '"gone"' in finding.message


def test_a_type_with_no_counterpart_is_counted_and_not_evaluated(tmp_path):
    lonely = 'import type { Base } from "./gone";\nexport type Lonely = Base | "alone";'
    project = Project(str(write_files(tmp_path, MANIFESTS | {"web/lonely.ts": lonely})))
    assert [audit(project).summary[key] for key in ("declarations", "unreadable")] == [1, 0]
    assert audit(project, everything=True).summary["unreadable"] == 1
