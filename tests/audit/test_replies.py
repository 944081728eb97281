"""An audit is confident of a difference in a response only where its effect is shown."""

import pytest

from tests.audit.support import PYDANTIC, audited, confident

SERVER = (
    PYDANTIC + "from fastapi import FastAPI\napp = FastAPI()\n"
    "class Loan(BaseModel):\n id: int\n title: str\n"
    '@app.get("/loan")\ndef loan() -> Loan: ...\n'
)
UNTYPED = 'const loan = await (await fetch("/loan")).json();\nconsole.log(loan.id, loan.title, %s);\n'
TYPED = (
    "interface Loan { %s }\n"
    'const loan: Loan = await (await fetch("/loan")).json();\n'
    "export function show(shown: Loan, other: any) { console.log(%s); }\n"
)
BOTH = "id: number; title: string; "
CLIENTS = {
    "a plain read with no type": (UNTYPED % "loan.fine", "warning"),
    "a plain read of an old name": (UNTYPED.replace("loan.title, ", "") % "loan.old_title", "error"),
    "a plain read of another spelling": (UNTYPED.replace("loan.title, ", "") % "loan.Title", "error"),
    "a fallback": (UNTYPED % "loan.fine ?? 0", "warning"),
    "an optional chain": (UNTYPED % "loan?.fine", "warning"),
    "a second choice": (UNTYPED % "loan.title ? loan.title : loan.label", "warning"),
    "a typed read": (TYPED % (BOTH + "fine: number", "shown.fine"), "error"),
    "a typed read with a fallback": (TYPED % (BOTH + "fine: number", "shown.fine || 0"), "warning"),
    "a typed read with a guard": (TYPED % (BOTH + "fine: number", "shown.fine ? 1 : 0"), "warning"),
    "a guard for null": (TYPED % (BOTH + "fine: number | null", "shown.fine ? 1 : 0"), "error"),
    "a read by name alone": (TYPED % (BOTH + "fine: number", "other.fine"), "warning"),
    "a rename with a fallback": (TYPED % ("id: number; name: string", 'shown.name || ""'), "error"),
    "a rename read by name alone": (TYPED % ("id: number; name: string", "other.name"), "error"),
    "a number for a string": (TYPED % ("id: string; title: string", "shown.id"), "warning"),
    "a string for a list": (TYPED % ("id: number; title: string[]", "shown.title"), "error"),
}


def test_an_optional_error_is_not_taken_for_renamed(tmp_path):
    server = SERVER.replace("-> Loan", "-> Page").replace("@app", "class Page(BaseModel):\n data: Loan\n@app")
    client = TYPED % ("data: { id: number; error?: string }", "shown.data.error")
    result = audited(tmp_path, {"api/server.py": server, "web/main.ts": client}, everything=True)
    assert [finding.severity for finding in result.findings] == ["warning"]


@pytest.mark.parametrize("name", CLIENTS)
def test_an_error_needs_an_effect(name, tmp_path):
    client, severity = CLIENTS[name]
    result = audited(tmp_path, {"api/server.py": SERVER, "web/main.ts": client}, everything=True)
    assert [finding.severity for finding in result.findings] == [severity]


def test_a_go_client_cannot_decode_a_wrong_type(tmp_path):
    client = """package main
import ("encoding/json"; "net/http")
type Loan struct {
    ID string `json:"id"`
}
func main() {
    resp, _ := http.Get("http://localhost:8000/loan")
    var loan Loan
    json.NewDecoder(resp.Body).Decode(&loan)
}
"""
    files = {"api/server.py": SERVER, "cli/go.mod": "module cli\n", "cli/main.go": client}
    found = audited(tmp_path, files).findings
    assert [(finding.code, finding.severity) for finding in found] == [("type-drift", "error")]


@pytest.mark.parametrize(
    ("values", "expected"), [('"new", "sold"', [("value-drift", "state")]), ('"new", "used", "sold"', [])]
)
def test_a_type_that_leaves_fields_out_still_shows_a_renamed_value(tmp_path, values, expected):
    server = f"""from typing import Literal
from fastapi import FastAPI
from pydantic import BaseModel
app = FastAPI()
class Row(BaseModel):
    id: int
    state: Literal[{values}]
    maker: str
    year: int
@app.get("/bike")
def read() -> Row: ...
"""
    client = """import axios from "axios";
interface Bike { id: number; state: "new" | "used" }
const { data } = await axios.get<Bike>("/bike");
show(data.state);
"""
    assert confident(tmp_path, {"api/server.py": server, "web/main.ts": client}) == expected


KITES_AND_REELS = """from typing import Literal
from fastapi import FastAPI
from pydantic import BaseModel
app = FastAPI()
class Kite(BaseModel):
    span: int
    state: Literal["new", "used", "sold"] = "new"
class Reel(BaseModel):
    length: int
@app.get("/kites")
def kite() -> Kite: ...
@app.post("/kites")
def add_kite(kite: Kite): ...
@app.post("/reels")
def add_reel(reel: Reel): ...
"""


def test_a_message_lists_only_the_values_that_its_own_call_lacks(tmp_path):
    client = """import axios from "axios";
export async function wide() { return (await axios.get<{ state: "new" | "used" }>("/kites")).data.state; }
export async function narrow() { return (await axios.get<{ state: "new" | "gone" }>("/kites")).data.state; }
"""
    (finding,) = audited(tmp_path, {"api/main.py": KITES_AND_REELS, "web/main.ts": client}).findings
    assert finding.message.startswith('GET /kites sends "sold" as `state`, which `wide` does not expect')
    assert finding.facts == ('"sold"', '"used"')


def test_what_one_product_of_a_factory_is_given_is_not_sent_by_another(tmp_path):
    client = """import { useMutation } from "@tanstack/react-query";
function hooksFor(path: string) {
  return function useAdding() {
    const adding = useMutation({
      mutationFn: (input: any) => fetch(path, { method: "POST", body: JSON.stringify(input) }),
    });
    return { add: (input: any) => adding.mutateAsync(input) };
  };
}
const useKites = hooksFor("/kites");
const useReels = hooksFor("/reels");
export function Page() {
  useKites().add({ span: 1 });
  useReels().add({ length: 2 });
}
"""
    result = audited(tmp_path, {"api/main.py": KITES_AND_REELS, "web/main.ts": client})
    assert result.summary["linked_calls"] == 2 and result.findings == []
