"""An audit is confident of a fault in a call only with evidence that it is a slip. A gate asks for none."""

import pytest

from tests.audit.support import PYDANTIC, STAGES, audited, confident

SERVER = (
    PYDANTIC
    + """from fastapi import FastAPI
app = FastAPI()
class Loan(BaseModel):
    book: str
    term: Literal["week", "month"]
    branchName: str = ""
class Receipt(BaseModel):
    id: int
    state: Literal["open", "late", "lost"]
    due: str
@app.get("/loans")
def loans(page: int = 1): ...
@app.get("/books")
def books(q: str = "", shelf: str = "", year: int = 0): ...
@app.get("/loans/{id}")
def loan(id: int) -> Receipt: ...
@app.get("/books/{id}")
def book(id: int) -> Loan: ...
@app.get("/staff/{id}")
def clerk(id: int) -> dict[str, str]: ...
@app.post("/loans")
def lend(loan: Loan) -> Receipt: ...
"""
)
LINKED = 'fetch("/loans"); fetch("/books");\n'
POST = 'fetch("/loans", { method: "POST", body: JSON.stringify(%s) })'
LEND = "export function lend(loan: { %s }) { return " + POST % "loan" + "; }\nlend(form());\n"
RECEIPT = (
    'interface Receipt { id: number; state: "open" | "late"; due: string }\n'
    "const receipt: Receipt = await (await " + POST % '{ book: "a", term: "week" }' + ").json();\n"
)
LISTING = 'const all: { id: number }[] = await (await fetch("/loans/1")).json(); %s;'
CLIENTS = {
    "a missing route beside others that work": ('fetch("/loans/1/renew");', ["error"]),
    "a missing route that is one of several readings": (
        'fetch(isStaff ? "/loans" : "/loans/1/renew");',
        ["warning"],
    ),
    "a missing route that is one of two methods": (
        'fetch("/loans/1", { method: isNew ? "POST" : "GET" });',
        ["error"],
    ),
    "one thing that the server does not know": ('fetch("/fines");', ["error"]),
    "several things that the server does not know": ('fetch("/fines"); fetch("/rooms");', ["warning"] * 2),
    "many missing routes in one file": (
        'fetch("/loans/1/renew"); fetch("/books/1/cover"); fetch("/books/1/notes");',
        ["warning"] * 3,
    ),
    "a query key that is left over": ('fetch("/loans?page=2&branch=north");', ["warning"]),
    "a filter that the server has never heard of": (
        'function find(rating) { const query = new URLSearchParams({ q: "a", shelf: "b", year: "1" });\n'
        'if (rating) query.set("rating", rating);\nfetch(`/books?${query}`); }\nfind(chosen);',
        ["error"],
    ),
    "a query key under a like name": ('fetch("/loans?pageNumber=2");', ["error"]),
    "a key in another spelling": (POST % '{ book: "a", term: "week", branch_name: "b" }', ["error"]),
    "a missing route that no value of its hole could mend": (
        "fetch(`/loans/1/old${rest}/renew`);",
        ["error"],
    ),
    "a key that holds shared state": (
        "export const state = { loan: null };\n" + POST % '{ book: state.loan.book, term: "week" }',
        [],
    ),
    "a path that is relative to its page": ('fetch("../../loans/all/old");', []),
    "a type that only an annotation gets wrong": (LEND % 'book: number; term: "week"', ["warning"]),
    "a value that is sent": (POST % '{ book: "a", term: "year" }', ["error"]),
    "a value that a type only allows": (LEND % 'book: string; term: "week" | "month" | "year"', ["warning"]),
    "a value that was renamed": (LEND % 'book: string; term: "week" | "moon"', ["error"]),
    "a field of a reply that is dropped": (
        "interface Full { id: number; state: string; due: string; fine: number }\n"
        "async function lend(): Promise<Full> { return (await "
        + POST % '{ book: "a", term: "week" }'
        + ").json(); }\nawait lend();\nexport const show = (loan: Full) => loan.fine.toFixed();\nshow(kept);",
        ["warning"],
    ),
    "a list where one thing comes": (LISTING % "all.map(loan => show(loan.id))", ["error"]),
    "a list that is only annotated": (LISTING % "show(all)", ["warning"]),
    "the one field that is taken from a reply": (
        'show((await (await fetch("/loans/1")).json()).deadline.length);',
        ["error"],
    ),
    "two values of a reply that the client lacks": (
        RECEIPT.replace('"open" | "late"', '"open"') + "show(receipt.state);",
        ["warning"],
    ),
    "a value of a reply that is read": (RECEIPT + "show(receipt.state);", ["error"]),
    "a value of a reply that nothing reads": (RECEIPT + "show(receipt.due);", ["warning"]),
}


@pytest.mark.parametrize("name", CLIENTS)
def test_a_fault_without_evidence_is_a_doubt_that_a_gate_still_stops(name, tmp_path):
    client, severities = CLIENTS[name]
    result = audited(tmp_path, {"api/server.py": SERVER, "web/main.ts": LINKED + client})
    assert [finding.severity for finding in result.findings] == severities
    assert result.doubted == {one.id for one in result.findings if one.severity == "warning"}


@pytest.mark.parametrize(("script", "severity"), [("sync-loans.js", "error"), ("test-loans.js", "warning")])
def test_a_script_that_only_tries_the_server_out_is_a_doubt(tmp_path, script, severity):
    files = {"api/server.py": SERVER, f"tools/{script}": LINKED + POST % '{ book: "a", term: "year" }'}
    assert [finding.severity for finding in audited(tmp_path, files).findings] == [severity]


@pytest.mark.parametrize(("path", "severity"), [("/gateway/me", "warning"), ("/loans/late/all", "error")])
def test_a_path_outside_the_prefix_of_all_calls_is_a_doubt_unless_it_lost_it(tmp_path, path, severity):
    server = SERVER.replace('("/', '("/api/')
    client = LINKED.replace('("/', '("/api/') + f'fetch("{path}");'
    result = audited(tmp_path, {"api/server.py": server, "web/main.ts": client})
    assert [finding.severity for finding in result.findings] == [severity]


@pytest.mark.parametrize(("working", "severity"), [(1, "warning"), (9, "error")])
def test_an_address_whose_calls_mostly_fail_is_taken_for_another_server(tmp_path, working, severity):
    server = SERVER + "".join(f'@app.get("/shelf{n}")\ndef shelf{n}(): ...\n' for n in range(working))
    server += '@app.post("/holds")\ndef hold(loan: Loan): ...\n'
    calls = [f'get(f"{{url}}/shelf{n}")' for n in range(working)]
    calls += (f'post(f"{{url}}/{path}", json={{"book": "a"}})' for path in ("loans", "holds"))
    client = 'import os, requests\nurl = os.environ["URL"]\n' + "".join(f"requests.{one}\n" for one in calls)
    result = audited(tmp_path, {"api/server.py": server, "tools/sync.py": client})
    assert [finding.severity for finding in result.findings] == [severity]


def test_a_leftover_casts_no_doubt_on_the_calls_beside_it(tmp_path):
    client = LINKED + 'fetch("/fines");\nfunction unused() { fetch("/rooms"); }'
    result = audited(tmp_path, {"api/server.py": SERVER, "web/main.ts": client})
    assert [finding.severity for finding in result.findings] == ["error", "warning"]


def test_requests_that_seem_wrong_cast_no_doubt_on_a_missing_route(tmp_path):
    shelves = [f"/shelf{number}" for number in range(8)]
    server = SERVER + "".join(f'@app.get("{path}")\ndef {path[1:]}(row: int): ...\n' for path in shelves)
    client = "".join(f"fetch(`${{process.env.API}}{path}`);\n" for path in [*shelves, "/loans/1/renew"])
    result = audited(tmp_path, {"api/server.py": server, "web/main.ts": client})
    assert [one.code for one in result.findings if one.severity == "error"] == ["missing-endpoint"]


def test_a_client_that_also_knows_a_larger_edition_is_still_held_to_this_server(tmp_path):
    shelves = [f"/shelf{number}" for number in range(8)]
    server = SERVER + "".join(f'@app.get("{path}")\ndef {path[1:]}(): ...\n' for path in shelves)
    paths = [*shelves, "/loans/1/renew", *(f"/audit/log{number}" for number in range(4))]
    client = "".join(f"fetch(`${{process.env.API}}{path}`);\n" for path in paths)
    result = audited(tmp_path, {"api/server.py": server, "web/main.ts": client})
    assert [finding.severity for finding in result.findings] == ["error", "warning"]


def test_many_keys_in_another_case_are_one_finding(tmp_path):
    server = SERVER + "".join(
        f'@app.get("/shelf{n}")\ndef shelf{n}(pageSize: int = 1): ...\n' for n in range(5)
    )
    files = {f"web/page{n}.ts": f'fetch("/shelf{n}?page_size=2");' for n in range(5)}
    result = audited(tmp_path, files | {"api/server.py": server})
    assert [finding.severity for finding in result.findings] == ["error"] * 5
    assert len(result.report().findings) == 1


@pytest.mark.parametrize(("form", "severity"), [("{ book }", "error"), ("{ book, term: chosen }", "warning")])
def test_a_key_that_a_type_lacks_is_a_doubt_where_a_caller_has_it(tmp_path, form, severity):
    api = "export function lend(loan: { book: string }) { return " + POST % "loan" + "; }"
    page = f'import {{ lend }} from "./api";\nconst form = useForm({form});\nlend(form.values);\n'
    result = audited(tmp_path, {"api/server.py": SERVER, "web/api.ts": api, "web/main.ts": page + LINKED})
    assert [finding.severity for finding in result.findings] == [severity]


def test_lists_of_one_name_are_left_to_the_calls_between_their_parties(tmp_path):
    assert confident(tmp_path / "apart", STAGES) == [("value-drift", None)]
    assert confident(tmp_path / "joined", STAGES | {"api/server.py": SERVER, "web/main.ts": LINKED}) == []


@pytest.mark.parametrize(("routes", "findings"), [(4, 4), (5, 1)])
def test_many_missing_routes_are_one_finding(tmp_path, routes, findings):
    files = {f"web/page{number}.ts": f'fetch("/loans/1/step{number}");' for number in range(routes)}
    result = audited(tmp_path, files | {"api/server.py": SERVER, "web/main.ts": LINKED * 5})
    assert len(result.findings) == routes
    assert len(result.report().findings) == findings


def test_the_keys_of_a_reply_are_those_that_its_type_writes(tmp_path):
    command = """#[derive(serde::Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
enum Outcome { Saved { path: String }, Cancelled }
#[tauri::command]
fn export() -> Outcome { todo!() }
fn main() { tauri::Builder::default().invoke_handler(tauri::generate_handler![export]); }
"""
    client = """import { invoke } from "@tauri-apps/api/core";
type Result = { state: "written"; path: string } | { state: "cancelled" };
const result = await invoke<Result>("export");
show(result.state === "written" ? result.path : "");
"""
    assert confident(tmp_path, {"core/src/main.rs": command, "web/main.ts": client}) == [
        ("value-drift", "state")
    ]


def test_leftover_calls_do_not_excuse_a_request_to_a_server_that_answers_many(tmp_path):
    names = [f"shelf{letter}" for letter in "abcdefgh"]
    server = "from fastapi import FastAPI\napp = FastAPI()\n"
    server += "".join(f'@app.get("/{name}")\ndef {name}(size: int): ...\n' for name in names)
    paths = [f"{name}?size=1" for name in names[1:]] + [f"{names[0]}?limit=1"] * 2
    paths += ["shelfb/one", "shelfb/two", "shelfc/three", "shelfd/four", "shelfa?size=2"]
    client = "".join(f'fetch("http://localhost:8000/{path}");\n' for path in paths)
    findings = audited(tmp_path, {"api/main.py": server, "web/main.ts": client}).report().findings
    assert [finding.field for finding in findings if finding.code == "field-drift"] == ["size"]
