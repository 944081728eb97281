"""Changes after which a gate on calls, a document or the environment would check less, and still pass."""

import json

import pytest

from tests.gate.support import contractlint, reported
from tests.gate.test_git import committed
from tests.support import assert_findings, findings_of, write_files

ITEMS = ("GET /items", "POST /items", "GET /items/1", "PUT /items/1", "DELETE /items/1")
BILLING = tuple(route.replace("items", "billing") for route in ITEMS)
MODELS = """from fastapi import APIRouter, FastAPI, Form
from pydantic import BaseModel
import vendor
class Lamp(BaseModel):
    tint: str
class Receipt(BaseModel):
    note: str
app = FastAPI()
router = APIRouter()
@router.post("/lamps")
def add(lamp: Lamp) -> Receipt: ...
app.include_router(router)
"""
TOOLS = """from mcp.server.fastmcp import FastMCP
server = FastMCP("lamps")
@server.tool()
def search(tint: str): ...
"""


def server(*routes):
    handlers = (route.replace("/1", "/{id}").split() for route in routes)
    lines = (f'@app.{method.lower()}("{path}")\ndef handle(): ...\n' for method, path in handlers)
    return "from fastapi import FastAPI\napp = FastAPI()\n" + "".join(lines)


def client(base, *routes):
    calls = map(str.split, routes)
    return "".join(f'fetch(`{base}{path}`, {{ method: "{method}" }});\n' for method, path in calls)


def severities(folder, *arguments):
    findings = json.loads(contractlint(folder, *arguments, "--format", "json").out)["findings"]
    return [f"{finding['severity']} {finding['code']}" for finding in findings]


@pytest.mark.parametrize("base", ["", "${import.meta.env.VITE_API}"])
def test_the_gate_of_init_fails_when_a_called_router_is_deleted(tmp_path, base):
    files = {"api/main.py": server("GET /me", *ITEMS), "web/a.ts": client(base, "GET /me", *ITEMS)}
    contractlint(write_files(tmp_path, files), "init")
    assert severities(tmp_path, "check") == []
    write_files(tmp_path, {"api/main.py": server("GET /me")})
    assert severities(tmp_path, "check") == ["error missing-endpoint"]


def test_a_server_that_was_never_there_stays_one_warning(tmp_path):
    calls = {"web/a.ts": client("", "GET /me", *ITEMS), "web/paid.ts": client("", *BILLING)}
    contractlint(write_files(tmp_path, {"api/main.py": server("GET /me", *ITEMS), **calls}), "init")
    write_files(tmp_path, {"web/more.ts": client("", "POST /billing/refunds")})
    assert severities(tmp_path, "check") == ["warning missing-endpoint"]
    write_files(tmp_path, {"api/main.py": server("GET /me")})
    assert sorted(severities(tmp_path, "check")) == ["error missing-endpoint", "warning missing-endpoint"]


@pytest.mark.parametrize(
    "entry", ["{GET,PUT} /{rooms,halls}/**", "/rooms/{room}", "get /r??ms/*", "* /rooms/1/**"]
)
def test_a_route_glob_is_a_glob_like_any_other(tmp_path, entry):
    files = {
        "contractlint.yaml": f'calls:\n  c: {{ignore: ["{entry}"]}}\n',
        "api/main.py": server("GET /me"),
        "web/a.ts": client("", "GET /me", "GET /rooms/${id}" if "{room}" in entry else "GET /rooms/1"),
    }
    assert reported(write_files(tmp_path, files)) == []


def document(tint, note):
    def content(name, schema):
        record = {"type": "object", "required": [name], "properties": {name: schema}}
        return {"content": {"application/json": {"schema": record}}}

    operation = {"requestBody": content("tint", tint), "responses": {"200": content("note", note)}}
    return json.dumps({"openapi": "3.1.0", "paths": {"/lamps": {"post": operation}}})


TEXT, TEXT_OR_NULL = {"type": "string"}, {"type": ["string", "null"]}


@pytest.mark.parametrize(
    ("optional", "tint", "note", "options", "expected"),
    [
        ("", TEXT_OR_NULL, TEXT, "", ["nullable-drift api.json tint"]),
        ("note", TEXT, TEXT, "", ["nullable-drift api.json note"]),
        ("tint", TEXT, TEXT_OR_NULL, "", []),
        ("", {"$ref": "#/nowhere"}, TEXT, "", ["warning unresolved api.json 'not compared'"]),
        ("", TEXT, TEXT, "ignore: /**", ["unresolved contractlint.yaml 'checks nothing'"]),
    ],
)
def test_a_document_beside_its_code(tmp_path, optional, tint, note, options, expected):
    files = {
        "contractlint.yaml": f"calls:\n  c: {{spec: api.json, {options}}}\n",
        "main.py": MODELS.replace(f" {optional}: str", f" {optional}: str | None"),
        "api.json": document(tint, note),
    }
    assert_findings(findings_of(tmp_path, files), expected)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("tint: str\n", "tint: vendor.Tint\n", "warning unreadable"),
        ("-> Receipt", "-> vendor.Receipt", "warning unreadable"),
        ("app.include_router(router)", "", "error missing-endpoint"),
        ("lamp: Lamp", "tint: str = Form()", "error type-drift"),
        ("def search", "def find", "error missing-endpoint"),
        ("search(tint: str)", "search(tint: str, watts: int)", "error field-drift"),
    ],
)
def test_what_an_outside_client_may_lose(tmp_path, old, new, expected):
    files = {"main.py": MODELS, "tools.py": TOOLS}
    committed(tmp_path, files)
    write_files(tmp_path, {path: text.replace(old, new) for path, text in files.items()})
    assert severities(tmp_path, "endpoints", "--against", "HEAD") == [expected]


def test_code_that_cannot_be_decoded_may_read_any_variable(tmp_path):
    files = {
        "contractlint.yaml": "contracts:\n  c: {declarations: [.env.example, {at: src/**, as: env}]}\n",
        ".env.example": "PORT=80\n",
        "src/a.ts": "process.env.PORT;\n",
        "src/b.ts": "process.env.HOST;\n".encode("utf-16"),
    }
    assert_findings(findings_of(tmp_path, files), ["unreadable src/b.ts:1 utf-8"])


def test_update_guards_callers_that_a_narrower_rule_leaves_out(tmp_path):
    files = {
        "contractlint.yaml": "calls:\n  web: {from: web/**}\n",
        "api/main.py": server("GET /me", "GET /devices", "POST /devices"),
        "web/a.ts": client("", "GET /me"),
        "phone/a.ts": client("", "GET /devices", "POST /devices"),
    }
    contractlint(write_files(tmp_path, files), "init", "--update")
    updated = (tmp_path / "contractlint.yaml").read_text()
    contractlint(tmp_path, "init", "--update")
    assert (tmp_path / "contractlint.yaml").read_text() == updated
    write_files(tmp_path, {"api/main.py": server("GET /me", "GET /devices")})
    assert reported(tmp_path) == ["missing-endpoint phone/a.ts:2"]


@pytest.mark.parametrize(("strict", "expected"), [("true", ["unreadable main.py:5"]), ("false", [])])
def test_a_strict_rule_needs_the_type_of_what_is_sent(tmp_path, strict, expected):
    files = {
        "contractlint.yaml": f"calls:\n  c: {{strict: {strict}}}\n",
        "main.py": MODELS.replace("tint: str", "tint: vendor.Tint"),
        "a.ts": 'fetch("/lamps", { method: "POST", body: JSON.stringify({ tint: 1 }) });',
    }
    assert reported(write_files(tmp_path, files)) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [("vendor.money_column()", ["unreadable"]), ("re.compile('a')", [])]
)
def test_what_another_library_makes_may_be_a_column(tmp_path, value, expected):
    model = f"""import re, vendor
from sqlalchemy import Column, Integer
from sqlalchemy.orm import DeclarativeBase
class Lamp(DeclarativeBase):
    id = Column(Integer, primary_key=True)
    price = {value}
"""
    files = {
        "contractlint.yaml": "contracts:\n  c: {declarations: [lamp.py#Lamp, lamp.ts#Lamp]}\n",
        "lamp.py": model,
        "lamp.ts": "export interface Lamp { id: number }",
    }
    assert [line.split()[0] for line in reported(write_files(tmp_path, files))] == expected
