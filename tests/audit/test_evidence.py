"""Each kind of evidence gives its finding, and the same drift with no evidence gives none."""

import pytest

from tests.audit.support import (
    PYDANTIC,
    SERDE,
    STAGE_PY,
    STAGE_TS,
    STAGES,
    ZOD,
    audited,
    confident,
    edited,
    siblings,
    spec,
    using,
)

SERVER = (
    PYDANTIC + "from fastapi import FastAPI\napp = FastAPI()\n"
    "class Order(BaseModel):\n sku: str\n count: int = 10\n"
    '@app.post("/orders")\ndef create(order: Order): ...\n'
)
CALL = {
    "api/server.py": SERVER,
    "web/buy.ts": 'fetch("/orders", { method: "POST", body: JSON.stringify({ count: 1 }) });',
}
OPERATION = {
    "api/server.py": SERVER,
    "openapi.yaml": spec(
        paths="{/orders: {post: {requestBody: {content: {application/json: {schema: {required: [sku], "
        "properties: {sku: {type: string}, count: {type: integer, default: 2}}}}}}}}}"
    ),
}
GUARD = using("Visit", "isVisit") | {
    "web/visit.ts": "export type Visit = { page: string; from?: string };\n"
    "export function isVisit(x: any): x is Visit {\n"
    '  return typeof x.page === "string" && typeof x.from === "string";\n}'
}
TYPED_SCHEMA = using("Plan", "billing") | {
    "web/a.ts": 'export type Plan = { tier: "free" | "paid" | "trial" };',
    "web/b.ts": ZOD + 'import type { Plan } from "./a";\n'
    'export const billing: z.ZodType<Plan> = z.object({ tier: z.enum(["free", "paid"]) });',
}
SATISFIES = edited(
    edited(TYPED_SCHEMA, "web/b.ts", ": z.ZodType<Plan>", ""),
    "web/b.ts",
    "});",
    "}) satisfies z.ZodType<Plan>;",
)
PROMISED_LIST = using("SKIES", "WEATHER") | {
    "web/sky.ts": "// Keep in sync with WEATHER in api/weather.py.\n"
    'export const SKIES = ["sun", "rain", "snow"];',
    "api/weather.py": 'WEATHER = ["sun", "rain", "snow", "hail"]',
}
PROMISED_CONSTANT = using("MAX_FILES") | {
    "web/limits.ts": "// Must match api/limits.py.\nexport const MAX_FILES = 20;",
    "api/limits.py": "MAX_FILES = 25",
}
PROMISED_MAP = using("PRICES") | {
    "web/prices.ts": "// Mirrors api/prices.py.\nexport const PRICES = { tea: 1, milk: 2, soda: 3 };",
    "api/prices.py": 'PRICES = {"tea": 1, "milk": 2, "soda": 3, "beer": 4}',
}
NOTE_ZOD = "export const NoteSchema = z.object({ id: z.string(), text: z.string(), size: z.string() });\n"
NOTE_PY = "class Note(BaseModel):\n id: str\n text: str\n size: int\n"
MIRROR = using("Note", "NoteSchema") | siblings(NOTE_ZOD, NOTE_PY)
RUST_QUOTA = SERDE + '#[serde(rename_all = "camelCase")]\npub struct Quota { max_size: u32, owner: String }\n'
WIRE_NAME = using("Quota") | {
    "core/src/lib.rs": RUST_QUOTA,
    "web/quota.ts": "// Mirrors core/src/lib.rs.\nexport interface Quota { max_size: number; owner: string }",
}
GENERATED = edited(
    using("Note", "NoteSchema") | siblings(NOTE_ZOD.replace(", size: z.string()", ""), NOTE_PY),
    "web/events.ts",
    ZOD,
    "// This file was generated. Do not edit.\n" + ZOD,
)

DRIFT = {
    "a call": (CALL, "field-drift", "sku"),
    "an operation and its handler": (OPERATION, "default-drift", "10"),
    "a guard": (GUARD, "required-drift", "from"),
    "a schema with a stated type": (TYPED_SCHEMA, "value-drift", '"trial"'),
    "a schema that satisfies a type": (SATISFIES, "value-drift", '"trial"'),
    "a comment on a list": (PROMISED_LIST, "value-drift", '"hail"'),
    "a comment on a constant": (PROMISED_CONSTANT, "value-drift", "25"),
    "a comment on a map": (PROMISED_MAP, "value-drift", '"beer"'),
    "a declared wire name": (WIRE_NAME, "field-drift", "maxSize"),
    "a generated file": (GENERATED, "field-drift", "size"),
    "lists of one name": (STAGES, "value-drift", '"gone"'),
    "files that mirror each other": (MIRROR, "type-drift", "size"),
}
NO_DRIFT = {
    "namesakes alone": using("Note", "NoteSchema")
    | {"web/note.ts": ZOD + NOTE_ZOD, "api/note.py": PYDANTIC + NOTE_PY},
    "lists with no shared name": edited(PROMISED_LIST, "web/sky.ts", "Keep in sync with", "Unlike"),
    "a list that nothing uses": STAGES | {"web/app.ts": ""},
    "a record that nothing uses": MIRROR | {"api/main.py": ""},
    "a record that is converted before it travels": edited(
        edited(MIRROR, "api/events.py", "size: int", "size: int\n secret: str"),
        "api/events.py",
        "class Note(",
        NOTE_PY.replace("Note", "NoteResponse").replace("int", "str") + "class Note(",
    ),
    "a value that means none": edited(STAGES, "api/stage.py", '"gone"', '"unknown"'),
    "a state that only a client has": edited(STAGES, "web/stage.ts", '"live"', '"live" | "gone" | "saving"'),
    "a rule about a typed value": edited(GUARD, "web/visit.ts", "x: any", "x: Event"),
    "a guard that narrows": edited(GUARD, "web/visit.ts", "isVisit", "isReferred"),
    "cases that are converted elsewhere": using("Login", "LoginSchema")
    | siblings(
        "export const LoginSchema = z.object({ userName: z.string(), seenAt: z.string() });",
        "class Login(BaseModel):\n user_name: str\n seen_at: str\n",
    ),
    "a tag with a default": using("Ping", "PingSchema")
    | siblings(
        'export const PingSchema = z.object({ type: z.literal("ping"), at: z.string() });',
        'class Ping(BaseModel):\n type: Literal["ping"] = "ping"\n at: str\n',
    ),
    "None leaves the default to the server": using("Search", "SearchSchema")
    | siblings(
        "export const SearchSchema = z.object({ text: z.string(), limit: z.number().default(5) });",
        "class Search(BaseModel):\n text: str\n limit: float | None = None\n",
    ),
    "derived types": using("User", "UserDto", "UserSchema")
    | {
        "web/a.ts": ZOD
        + "export const UserSchema = z.object({ a: z.string(), b: z.string(), c: z.string() });\n"
        'export type User = z.infer<typeof UserSchema>;\nexport type UserDto = Pick<User, "a" | "b">;'
    },
    "two versions": using("Stage") | {"web/v2/stage.ts": STAGE_TS, "api/v1/stage.py": STAGE_PY},
    "an earlier release": using("Colour")
    | {
        "docs/v1.9/api.yaml": spec("{Colour: {enum: [red, green, pink]}}"),
        "docs/v1.10/api.yaml": spec("{Colour: {enum: [red, green, blue]}}"),
        "web/a.ts": 'export type Colour = "red" | "green" | "blue";',
    },
    "tests and examples": using("Stage")
    | {"web/stage.ts": STAGE_TS, "api/tests/a.py": STAGE_PY, "examples/a.py": STAGE_PY},
}


@pytest.mark.parametrize("name", DRIFT)
def test_drift_with_evidence_is_found(name, tmp_path):
    files, code, text = DRIFT[name]
    result = audited(tmp_path, files)
    (finding,) = result.report().findings
    assert finding.code == code
    assert text in finding.message
    assert all(group.why for group in result.groups)
    assert audited(tmp_path, files, everything=True).report().findings == [finding]


@pytest.mark.parametrize("name", NO_DRIFT)
def test_a_difference_that_breaks_nothing_is_passed_over(name, tmp_path):
    result = audited(tmp_path, NO_DRIFT[name])
    assert result.summary["declarations"] > 0
    assert result.report().findings == []


@pytest.mark.parametrize("folder", ["integration", "scripts", "upstream"])
def test_product_code_counts_whatever_its_folder_is_called(folder, tmp_path):
    files = {path.replace("web/", f"web/{folder}/"): text for path, text in STAGES.items()}
    assert confident(tmp_path, files) == [("value-drift", None)]


@pytest.mark.parametrize(
    "script",
    [
        'export type Stage =\n  | "draft"\n  // Since May.\n  | "review"\n  | "live";',
        'export enum StageEnum { A = "draft", B = "review", C = "live" }\nexport type Stage = StageEnum;',
        "const NAMES = { draft: 1, review: 2, live: 3 };\nexport type Stage = keyof typeof NAMES;",
        'type Step = "draft" | "review" | "live";\nexport type Stage = Step;',
        'type Stage = "draft" | "review" | "live";\nexport type { Stage };',
        "\ufeff" + STAGE_TS.replace("\n", "\r\n"),
    ],
)
def test_a_list_is_found_however_it_is_written(script, tmp_path):
    (finding,) = audited(tmp_path, STAGES | {"web/stage.ts": script}).report().findings
    assert '"gone"' in finding.message


@pytest.mark.parametrize(
    "script",
    [
        "export interface  INote // Sent.\n{\n// First.\nid: string\ntext: string\nsize: string\n}",
        "export type NoteDto<T = string> = { id: T; text: string; size: string };",
        "export class Note {\n  id!: string;\n  text!: string;\n  size!: string;\n}",
        NOTE_ZOD.replace("NoteSchema =", "Note = /* @__PURE__ */"),
    ],
)
def test_a_record_is_found_however_it_is_written(script, tmp_path):
    files = using("Note", "INote", "NoteDto") | siblings(script, NOTE_PY)
    assert confident(tmp_path, files) == [("type-drift", "size")]


def test_a_guard_may_take_its_value_apart_and_have_a_plain_name(tmp_path):
    guard = GUARD["web/visit.ts"].replace("isVisit", "isValid").replace("x.", "")
    guard = guard.replace("  return", "  const { page, from } = x;\n  return")
    files = using("Visit", "isValid") | {"web/visit.ts": guard}
    assert confident(tmp_path, files) == [("required-drift", "from")]


def test_a_verdict_does_not_depend_on_what_else_the_repository_holds(tmp_path):
    others = {f"web/list{n}.ts": f'export type Kind{n}x = "a" | "b" | "c";' for n in range(30)}
    others |= {f"api/list{n}.py": PYDANTIC + f'Kind{n}x = Literal["a", "b", "c"]' for n in range(30)}
    assert confident(tmp_path, STAGES | others) == [("value-drift", None)]
