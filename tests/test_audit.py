"""The audit finds real drift with no config, passes over what differs on purpose, and feeds `init`."""

import json
import re
import shutil

import pytest

from contractlint.audit.auditing import audit
from contractlint.checking import check
from contractlint.cli import run
from contractlint.project import parallel
from contractlint.project.checkout import Project
from tests.support import REPOSITORY, write_files

PACKAGES = {
    "web/package.json": '{"name": "web", "dependencies": {"zod": "^4.1.0"}}',
    "api/pyproject.toml": '[project]\nname = "api"',
}
ZOD = 'import { z } from "zod";\n'
PYDANTIC = (
    "from datetime import datetime\nfrom typing import Literal\nfrom pydantic import BaseModel, Field\n"
)
SERDE = "use serde::{Deserialize, Serialize};\n#[derive(Serialize, Deserialize)]\n"
CRATE = {"core/Cargo.toml": '[package]\nname = "core-types"'}
TICKET_TS = 'export interface Ticket { id: string; title: string; state: "open" | "done" | "held" }'
TICKET_PY = PYDANTIC + 'class Ticket(BaseModel):\n id: str\n title: str\n state: Literal["open", "done"]\n'
TICKETS = {"web/ticket.ts": TICKET_TS, "api/ticket.py": TICKET_PY}


def audited(root, files):
    return audit(Project(str(write_files(root, PACKAGES | files))))


def spec(schemas="{}", paths="{}"):
    return f"openapi: 3.1.0\npaths: {paths}\ncomponents:\n  schemas: {schemas}"


DRIFT = {
    "one name": (TICKETS, "value-drift", '"held"'),
    "affixes": (
        {
            "web/a.ts": TICKET_TS.replace("Ticket", "ITicket"),
            "api/a.py": TICKET_PY.replace("Ticket", "TicketDto"),
        },
        "value-drift",
        '"held"',
    ),
    "no shared name": (
        {
            "web/a.ts": 'export const SKIES = ["sun", "rain", "snow", "hail", "fog", "sleet"] as const;',
            "api/a.py": PYDANTIC + 'Weather = Literal["sun", "rain", "snow", "hail", "fog"]',
        },
        "value-drift",
        '"sleet"',
    ),
    "a guard": (
        {
            "web/a.ts": "export type Visit = { page: string; referrer?: string };\n"
            "export function isVisit(x: any): x is Visit {\n"
            '  return typeof x.page === "string" && typeof x.referrer === "string";\n}'
        },
        "required-drift",
        "referrer",
    ),
    "a link between unlike names": (
        {
            "web/a.ts": 'export type Plan = { tier: "free" | "paid" | "trial" };',
            "web/b.ts": ZOD + 'import type { Plan } from "./a";\n'
            'export const billing: z.ZodType<Plan> = z.object({ tier: z.enum(["free", "paid"]) });',
        },
        "value-drift",
        '"trial"',
    ),
    "an operation's default": (
        {
            "openapi.yaml": spec(
                paths="{/crawl: {post: {requestBody: {content: {application/json: {schema: {required: [url], "
                "properties: {url: {type: string}, depth: {type: number, default: 2}}}}}}}}}"
            ),
            "web/a.ts": ZOD
            + "export const crawlRequestSchema ="
            + " z.object({ url: z.string(), depth: z.number().default(10) });",
        },
        "default-drift",
        "10",
    ),
    "an inline enum": (
        {
            "openapi.yaml": spec(
                "{Order: {properties: {shipping: {enum: [air, sea, rail]}, id: {type: string}}}}"
            ),
            "web/a.ts": 'export enum OrderShipping { Air = "air", Sea = "sea" }',
        },
        "value-drift",
        '"rail"',
    ),
    "a member of a tagged union": (
        {
            "web/a.ts": 'export type Step = { kind: "wait"; ms: string } | { kind: "tap"; on: string };',
            "api/a.py": PYDANTIC + 'class WaitStep(BaseModel):\n kind: Literal["wait"]\n ms: int\n',
        },
        "type-drift",
        "ms",
    ),
    "a declared wire name": (
        CRATE
        | {
            "core/src/lib.rs": SERDE
            + '#[serde(rename_all = "camelCase")]\n'
            + "pub struct Quota { max_size: u32, owner: String }",
            "web/a.ts": "export interface Quota { max_size: number; owner: string }",
        },
        "field-drift",
        "maxSize",
    ),
}
ON_PURPOSE = {
    "one name, two things": {
        "web/a.ts": "export interface Table { rows: number; columns: number; striped: boolean }",
        "api/a.py": PYDANTIC + "class Table(BaseModel):\n legs: int\n wood: str\n rows: str\n",
    },
    "create and update": {
        "web/a.ts": "export interface UpdateTicket { title?: string; body?: string; owner?: string }",
        "api/a.py": PYDANTIC + "class CreateTicket(BaseModel):\n title: str\n body: str\n owner: str\n",
    },
    "derived types": {
        "web/a.ts": ZOD
        + "export const UserSchema = z.object({ a: z.string(), b: z.string(), c: z.string() });\n"
        'export type User = z.infer<typeof UserSchema>;\nexport type UserDto = Pick<User, "a" | "b">;'
    },
    "input beside the parsed type": {
        "web/a.ts": ZOD
        + "export const PageSchema = z.object({ size: z.number().default(20), after: z.string() });",
        "web/b.ts": "export interface Page { size: number; after: string }",
    },
    "a tag with a default": {
        "web/a.ts": ZOD + 'export const PingSchema = z.object({ type: z.literal("ping"), at: z.string() });',
        "api/a.py": PYDANTIC + 'class Ping(BaseModel):\n type: Literal["ping"] = "ping"\n at: str\n',
    },
    "cases and dates": {
        "web/a.ts": "export interface Login { userName: string; seenAt: Date }",
        "api/a.py": PYDANTIC + "class Login(BaseModel):\n user_name: str\n seen_at: datetime\n",
    },
    "None leaves the default to the server": {
        "web/a.ts": ZOD
        + "export const SearchSchema = z.object({ text: z.string(), limit: z.number().default(5) });",
        "api/a.py": PYDANTIC + "class Search(BaseModel):\n text: str\n limit: float | None = None\n",
    },
    "a flat record beside its members": CRATE
    | {
        "core/src/lib.rs": SERDE
        + '#[serde(rename_all = "lowercase")]\npub enum Store { Disk(String), Cloud(String) }\n'
        + "#[derive(Serialize, Deserialize)]\npub struct Backup { name: String, store: Store }",
        "web/a.ts": "export interface Backup { name: string; store: { disk?: string; cloud?: string } }",
    },
    "an enum that adds to another": {
        "web/a.ts": 'import type { Level } from "./b";\nexport type Tone = Level | "muted";',
        "web/b.ts": 'export type Level = "info" | "warn" | "error";',
        "api/a.py": PYDANTIC + 'Tone = Literal["info", "warn", "error"]',
    },
    "two versions": {"web/v2/ticket.ts": TICKET_TS, "api/v1/ticket.py": TICKET_PY},
    "an earlier release": {
        "docs/v1.9/api.yaml": spec("{Colour: {enum: [red, green]}}"),
        "docs/v1.10/api.yaml": spec("{Colour: {enum: [red, green, blue]}}"),
        "web/a.ts": 'export type Colour = "red" | "green" | "blue";',
    },
    "the plan of a feature": {"specs/012-tickets/ticket.ts": TICKET_TS, "api/ticket.py": TICKET_PY},
    "tests and examples": {
        "web/ticket.ts": TICKET_TS,
        "api/tests/a.py": TICKET_PY,
        "examples/a.py": TICKET_PY,
    },
}


@pytest.mark.parametrize("name", DRIFT)
def test_drift_is_found(name, tmp_path):
    files, code, text = DRIFT[name]
    result = audited(tmp_path, files)
    (finding,) = result.report().findings
    assert finding.code == code
    assert text in finding.message
    assert all(group.why for group in result.groups)


@pytest.mark.parametrize("name", ON_PURPOSE)
def test_deliberate_differences_are_passed_over(name, tmp_path):
    result = audited(tmp_path, ON_PURPOSE[name])
    assert result.summary["declarations"] > 0
    assert result.report().findings == []


def test_what_is_left_out_or_unreadable_is_counted(tmp_path):
    files = {"web/a.ts": 'import { X } from "lib";\nexport const S = XSchema;', "web/a.test.ts": TICKET_TS}
    result = audited(tmp_path, files)
    assert (result.summary["left_out"], result.summary["unreadable"], result.findings) == (1, 1, [])


def test_generated_code_that_is_no_json_is_counted_as_left_out(tmp_path):
    files = {"web/ticket.ts": "// Code generated by protoc-gen-ts.\n" + TICKET_TS, "api/ticket.py": TICKET_PY}
    with_it, without = audited(tmp_path / "a", files), audited(tmp_path / "b", {"api/ticket.py": TICKET_PY})
    assert (with_it.summary["left_out"], with_it.summary["files"]) == (1, without.summary["files"])


def test_a_folder_named_upstream_is_the_products_own(tmp_path):
    files = {"web/upstream/ticket.ts": TICKET_TS, "api/ticket.py": TICKET_PY}
    assert [finding.field for finding in audited(tmp_path, files).findings] == ["state"]


def habit(count):
    names = [f"note{index}" for index in range(count)]
    fields = "".join(f"{name}: z.string().optional(), " for name in names)
    return {
        "web/card.ts": ZOD + f"export const CardSchema = z.object({{ id: z.string(), {fields} }});",
        "api/card.py": PYDANTIC
        + "class Card(BaseModel):\n id: str\n"
        + "".join(f" {n}: str | None = None\n" for n in names),
    }


def test_a_habit_is_one_entry_below_differing_members(tmp_path):
    first, second = audited(tmp_path, TICKETS | habit(40)).report().findings
    assert (first.code, second.code) == ("value-drift", "nullable-drift")
    assert "note0" in second.message and "note39" in second.message


def test_one_field_of_the_wrong_type_in_many_contracts_is_one_entry(tmp_path):
    names = ["Invoice", "Shipment", "Refund"]
    fields = "export interface {0} {{ paid: string; {1}_id: string; {1}_note: string }}\n"
    model = "class {0}(BaseModel):\n paid: bool\n {1}_id: str\n {1}_note: str\n"
    files = {
        "web/a.ts": "".join(fields.format(name, name.lower()) for name in names),
        "api/a.py": PYDANTIC + "".join(model.format(name, name.lower()) for name in names),
    }
    (finding,) = audited(tmp_path, files).report().findings
    assert finding.code == "type-drift"
    assert finding.facts == ("invoice.paid", "refund.paid", "shipment.paid")


def test_doubtful_findings_are_warnings_under_all(tmp_path, capsys):
    loose = TICKETS | {"api/ticket.py": TICKET_PY.replace('Literal["open", "done"]', "str")}
    write_files(tmp_path, PACKAGES | loose)
    for flags, expected in (([], []), (["--all"], ["warning"])):
        assert run(["audit", str(tmp_path), "--format", "json", *flags]) == 0
        report = json.loads(capsys.readouterr().out)
        assert [finding["severity"] for finding in report["findings"]] == expected
        assert report["groups"][0]["declarations"] == ["api/ticket.py#Ticket", "web/ticket.ts#Ticket"]


def test_the_summary_shows_drift_and_cycles(tmp_path, capsys):
    shutil.copytree(REPOSITORY / "fixtures/llm-boundary/drifted", tmp_path / "repo")
    assert run(["audit", str(tmp_path / "repo")]) == 1
    shown = capsys.readouterr()
    assert shown.out.startswith(" 1. value-drift") and '"system"' in shown.out
    assert shown.out.splitlines()[1].endswith('ChatMessage accepts "system"')
    assert "packages/llm -> packages/runner -> packages/llm" in shown.out
    assert shown.err == ""


def test_the_cache_notices_an_edit(tmp_path):
    write_files(tmp_path, PACKAGES | TICKETS)
    first, again = (audit(Project(str(tmp_path), use_cache=True)) for _ in range(2))
    assert again == first and len(first.findings) == 1
    write_files(tmp_path, {"web/ticket.ts": TICKET_TS.replace(' | "held"', "")})
    assert audit(Project(str(tmp_path), use_cache=True)).findings == []


@pytest.mark.parametrize("forks", [True, False])
def test_workers_change_nothing(forks, tmp_path, monkeypatch):
    files = {}
    for index in range(12):
        files |= {
            f"{path[:4]}x{index}{path[-3:]}": re.sub("Ticket|title", rf"\g<0>X{index}", text)
            for path, text in TICKETS.items()
        }
    alone = audited(tmp_path, files)
    monkeypatch.setattr("contractlint.audit.indexing._FILES_PER_WORKER", 1)
    monkeypatch.setattr("contractlint.audit.auditing._GROUPS_PER_WORKER", 1)
    monkeypatch.setattr(parallel, "core_count", lambda: 2)
    monkeypatch.setattr(parallel, "can_fork", lambda: forks)
    assert audited(tmp_path, files) == alone
    assert len(alone.findings) == 12
    for index in range(12):
        assert len(audit(Project(str(tmp_path), use_cache=True)).findings) == 12 - index
        write_files(tmp_path, {f"web/x{index}.ts": ""})
        if not forks:
            break  # New interpreters are slow to start.


def test_the_page_is_self_contained_and_escapes_source(tmp_path):
    hostile = "</pre><script>alert(1)</script>"
    write_files(tmp_path, PACKAGES | TICKETS | {"web/ticket.ts": TICKET_TS.replace("held", hostile)})
    assert run(["audit", str(tmp_path), "--format", "html", "--output", str(tmp_path / "audit.html")]) == 1
    page = (tmp_path / "audit.html").read_text()
    assert page.count("<script>") == 1 and "&lt;script&gt;alert(1)" in page
    assert not re.search(r"(?:src|href)=\"(?!#)|url\((?!#)|@import", page)
    assert '<tr class=drift><th scope="row">state</th>' in page


def test_the_page_puts_drift_first_and_never_calls_a_folded_contract_clean(tmp_path):
    values = [f'"step{index}"' for index in range(20)]
    files = {}
    for name in ("Climb", "Descent"):
        own = [value.replace("step", name) for value in values]
        files[f"web/{name}.ts"] = f"// @generated\nexport type {name} = {' | '.join(own[:-1])};"
        files[f"api/{name}.py"] = PYDANTIC + f"{name} = Literal[{', '.join(own)}]\n"
        files[f"api/{name}.py"] += f"class {name}Log(BaseModel):\n at: {name}\n"
    write_files(tmp_path, PACKAGES | files)
    assert run(["audit", str(tmp_path), "--format", "html", "--output", str(tmp_path / "audit.html")]) == 1
    page = (tmp_path / "audit.html").read_text()
    assert re.search(r'<th scope="row">&#34;(\w+)', page)[1] == "Climb19"
    assert "drift listed under another contract" in page and "no drift" not in page


@pytest.mark.parametrize("system", ["llm-boundary", "model-selection"])
def test_init_gives_a_passing_gate_where_all_agree(system, tmp_path):
    shutil.copytree(REPOSITORY / "fixtures" / system / "agreeing", tmp_path / "repo")
    assert run(["init", str(tmp_path / "repo")]) == 0
    report = check(str(tmp_path / "repo"))
    assert report.summary["declarations"] >= 4
    assert not report.failed


def test_init_never_overwrites_unasked(tmp_path, capsys):
    write_files(tmp_path, PACKAGES | TICKETS | {"contractlint.yaml": "# mine"})
    assert run(["init", str(tmp_path)]) == 2
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / "contractlint.yaml").read_text() == "# mine"
    assert run(["init", str(tmp_path), "--force"]) == 0
    assert "ticket:" in (tmp_path / "contractlint.yaml").read_text()


@pytest.mark.parametrize("files", [{}, {"Main.java": "class Main {}"}, {"tests/ticket.ts": TICKET_TS}])
def test_an_audit_that_read_nothing_does_not_pass(files, tmp_path, capsys):
    write_files(tmp_path, files)
    assert run(["audit", str(tmp_path)]) == 2
    shown = capsys.readouterr()
    assert "no source or schema to audit" in shown.err and not shown.out
    assert ("only tests" in shown.err) == ("tests/ticket.ts" in files)


def test_init_writes_nothing_where_there_is_nothing_to_check(tmp_path):
    assert run(["init", str(tmp_path)]) == 2
    assert not (tmp_path / "contractlint.yaml").exists()
