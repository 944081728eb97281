"""`--since` and `--against` report only what a change broke."""

import json

import pytest

from contractlint.since import audits
from tests.gate.support import DRIFTED, ROLES, contractlint, reported
from tests.gate.test_git import committed, git
from tests.support import write_files

CYCLE = {
    "contractlint.yaml": "cycles:\n  none: {}\nboundaries:\n  ui: {from: ui/**, deny: ./db/**}\n",
    "ui/a.ts": 'import "./b";\nexport const first = "a long enough line for git to know the file by";\n',
    "ui/b.ts": 'import "./a";\n',
    "ui/c.ts": 'import "../db/rows";\nexport const third = "another line by which git knows this file";\n',
    "db/rows.ts": "",
}
MODEL = """from typing import Literal
from pydantic import BaseModel
class Crate(BaseModel):
    label: str
    grade: Literal["a", "b"]
    size: int = 1
"""
TYPE = 'export interface Crate { label: string; grade: "a" | "b"; size?: number }\n'
SERVER = f"""{MODEL}
from fastapi import FastAPI
class Receipt(BaseModel):
    number: int
    note: str
app = FastAPI()
@app.post("/crates")
def add(crate: Crate) -> Receipt: ...
@app.get("/crates/{{id}}")
def read(id: int) -> Receipt: ...
"""
CALLS = 'fetch("/crates/1");\nfetch("/crates", { method: "POST", body: text });\n'


def errors(folder, *arguments):
    status, out, err = contractlint(folder, *arguments, "--format", "json")
    assert not err
    found = [finding for finding in json.loads(out)["findings"] if finding["severity"] == "error"]
    assert status == bool(found)
    return found


def codes(folder, *arguments):
    return [finding["code"] for finding in errors(folder, *arguments)]


@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_old_drift_passes_until_it_grows(tmp_path, options):
    committed(tmp_path, DRIFTED)
    write_files(tmp_path, {"api.ts": "\n\n" + DRIFTED["api.ts"]})
    assert reported(tmp_path, "--since", "HEAD", *options) == []
    write_files(tmp_path, {"api.ts": DRIFTED["api.ts"].replace(";", ' | "bot";')})
    assert codes(tmp_path, "check", "--since", "HEAD", *options) == ["value-drift"]
    assert git(tmp_path, "status", "--short") == " M api.ts\n"


def test_the_base_is_where_the_branch_began(tmp_path):
    committed(tmp_path, DRIFTED, "--initial-branch=main")
    git(tmp_path, "branch", "feature")
    git(write_files(tmp_path, ROLES), "commit", "-qam", "mend")
    git(tmp_path, "checkout", "-q", "feature")
    assert reported(tmp_path, "--since", "main") == []


def test_a_renamed_declaration_file_makes_nothing_new(tmp_path):
    committed(tmp_path, {f"app/{name}": text for name, text in DRIFTED.items()})
    (tmp_path / "app/api.ts").rename(tmp_path / "app/roles.ts")
    write_files(
        tmp_path, {"app/contractlint.yaml": DRIFTED["contractlint.yaml"].replace("api.ts", "roles.ts")}
    )
    assert reported(tmp_path / "app", "--since", "HEAD") == []


def test_moved_importers_make_nothing_new_but_a_new_import_does(tmp_path):
    committed(tmp_path, CYCLE)
    (tmp_path / "ui/a.ts").rename(tmp_path / "ui/z.ts")
    (tmp_path / "ui/c.ts").unlink()
    write_files(
        tmp_path, {"ui/b.ts": 'import "./z";\n', "ui/deep/c.ts": CYCLE["ui/c.ts"].replace("../", "../../")}
    )
    assert reported(tmp_path, "--since", "HEAD") == []
    write_files(tmp_path, {"ui/d.ts": 'import "../db/rows";'})
    assert reported(tmp_path, "--since", "HEAD") == ["forbidden-import ui/d.ts:1"]


def test_a_rule_that_checks_nothing_fails_however_old(tmp_path):
    committed(tmp_path, ROLES | {"api.ts": ""})
    assert codes(tmp_path, "check", "--since", "HEAD") == ["unresolved"]


@pytest.mark.parametrize("command", [("check", "--since"), ("audit", "--since"), ("endpoints", "--against")])
def test_a_revision_that_cannot_be_had_is_explained(tmp_path, command):
    origin = committed(tmp_path / "origin", ROLES)
    git(write_files(origin, DRIFTED), "commit", "-qam", "second")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "shallow")
    unknown, shallow = (
        contractlint(origin, *command, "nowhere"),
        contractlint(tmp_path / "shallow", *command, "HEAD^"),
    )
    assert (unknown.status, shallow.status) == (2, 2)
    assert "no revision `nowhere`" in unknown.err
    assert "fetch-depth: 0" in shallow.err


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"b"]', '"b", "c"]', ["value-drift"]),
        ("label: str", "title: str", ["field-drift"]),
        ("label: str", "label: int", ["type-drift"]),
        ("label: str", "label: str\n    owner: str", ["field-drift"]),
        ("size: int = 1", "size: int = 1\n    owner: str = ''", []),
        ("class Crate", "\n\nclass Crate", []),
    ],
)
def test_namesakes_that_agreed_are_held_to_each_other(tmp_path, old, new, expected):
    committed(tmp_path, {"api/models.py": MODEL, "web/types.ts": TYPE})
    write_files(tmp_path, {"api/models.py": MODEL.replace(old, new)})
    assert codes(tmp_path, "audit", "--since", "HEAD") == expected


@pytest.mark.parametrize("is_hidden_from_git", [False, True])
def test_an_uncommitted_break_is_never_taken_for_the_base(tmp_path, is_hidden_from_git):
    committed(tmp_path, {"api/main.py": SERVER, "web/a.ts": CALLS})
    git(tmp_path, "commit", "-qm", "second", "--allow-empty")
    write_files(tmp_path, {"api/main.py": SERVER.replace("@app.get", "@app.put")})
    if is_hidden_from_git:
        git(tmp_path, "update-index", "--assume-unchanged", "api/main.py")
    for revision in ("HEAD^", "HEAD"):
        assert codes(tmp_path, "audit", "--since", revision) == ["missing-endpoint"]


def test_the_audit_of_one_commit_serves_as_the_base_of_the_next(tmp_path, monkeypatch):
    committed(tmp_path, {"api/main.py": SERVER, "web/a.ts": CALLS})
    git(tmp_path, "commit", "-qm", "second", "--allow-empty")
    assert codes(tmp_path, "audit", "--since", "HEAD^") == []
    git(write_files(tmp_path, {"web/a.ts": CALLS.replace("POST", "PUT")}), "commit", "-qam", "put")
    audited, audit = [], audits.audit
    monkeypatch.setattr(
        audits, "audit", lambda *given, **named: audited.append(given[0]) or audit(*given, **named)
    )
    assert (codes(tmp_path, "audit", "--since", "HEAD^"), len(audited)) == (["missing-endpoint"], 1)


@pytest.mark.parametrize("count", [1, 6])
def test_calls_whose_whole_server_is_gone_are_one_error(tmp_path, count):
    words = [f"/bins/{word}" for word in ("full", "empty", "old", "new", "red", "blue")[:count]]
    routes = "".join(f'@app.get("{path}")\ndef bins{n}() -> int: ...\n' for n, path in enumerate(words))
    calls = "".join(f'fetch("{path}");\n' for path in words)
    committed(tmp_path, {"api/main.py": SERVER + routes, "web/a.ts": calls})
    write_files(tmp_path, {"api/main.py": SERVER})
    (finding,) = errors(tmp_path, "audit", "--since", "HEAD")
    assert "api/main.py did before this change" in finding["message"]
    write_files(tmp_path, {"web/a.ts": ""})
    assert codes(tmp_path, "audit", "--since", "HEAD") == []


def test_a_check_knows_from_the_base_that_a_missing_server_was_here(tmp_path):
    paths = [f"/bins/{word}" for word in ("full", "empty", "old", "new", "red", "blue")]
    routes = "".join(f'@app.get("{path}")\ndef bins{n}() -> int: ...\n' for n, path in enumerate(paths))
    files = {"web/a.ts": CALLS, "web/b.ts": "".join(f'fetch("{path}");\n' for path in paths)}
    committed(tmp_path, files | {"api/main.py": SERVER + routes, "contractlint.yaml": "calls: {all: {}}"})
    write_files(tmp_path, {"api/main.py": SERVER})
    assert codes(tmp_path, "check", "--since", "HEAD") == ["missing-endpoint"]


def test_the_advice_for_a_shallow_clone_of_one_branch_works(tmp_path):
    origin = committed(tmp_path / "origin", ROLES, "--initial-branch=main")
    git(origin, "checkout", "-qb", "feature")
    git(write_files(origin, DRIFTED), "commit", "-qam", "second")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "shallow")
    advice = contractlint(tmp_path / "shallow", "check", "--since", "origin/main").err.split("`")[3]
    git(tmp_path / "shallow", *advice.split()[1:])
    assert codes(tmp_path / "shallow", "check", "--since", "origin/main") == ["value-drift"]


@pytest.mark.parametrize(("size", "expected"), [(3, ["import-cycle"]), (12, [])])
def test_an_audit_lets_a_file_join_only_a_large_old_cycle(tmp_path, size, expected):
    ring = {f"src/m{n}.ts": f'import "./m{(n + 1) % size}";\n' for n in range(size)}
    committed(tmp_path, ring)
    write_files(tmp_path, {"src/m0.ts": 'import "./m1";\nimport "./new";', "src/new.ts": 'import "./m2";'})
    assert codes(tmp_path, "audit", "--since", "HEAD") == expected


def test_the_side_that_changed_is_the_one_blamed(tmp_path):
    committed(tmp_path, {"api/models.py": MODEL, "web/types.ts": TYPE})
    write_files(tmp_path, {"api/models.py": MODEL.replace("label", "title")})
    (finding,) = errors(tmp_path, "audit", "--since", "HEAD")
    assert "is renamed to `title` in models.py#Crate" in finding["message"]


def test_a_map_whose_keys_still_fit_may_change_its_values(tmp_path):
    columns = 'SORT_FIELDS = {"name": "name", "age": "age"}'
    committed(tmp_path, {"api/sort.py": columns, "web/sort.ts": 'export type SortField = "name" | "age";'})
    write_files(tmp_path, {"api/sort.py": columns.replace('"age"}', '"born"}')})
    assert codes(tmp_path, "audit", "--since", "HEAD") == []


def test_a_response_may_gain_a_field(tmp_path):
    committed(
        tmp_path,
        {"api/main.py": SERVER, "web/a.ts": "export interface Receipt { number: number; note: string }"},
    )
    write_files(tmp_path, {"api/main.py": SERVER.replace("note: str", "note: str\n    total: int")})
    assert codes(tmp_path, "audit", "--since", "HEAD") == []


def test_an_audit_reports_only_the_call_that_the_change_broke(tmp_path):
    calls = 'fetch("/crates/1"); fetch("/crates/1", { method: "DELETE" });\n'
    committed(tmp_path, {"api/main.py": SERVER, "web/a.ts": calls})
    assert codes(tmp_path, "audit", "--since", "HEAD") == []
    write_files(tmp_path, {"web/b.ts": 'fetch("/crates/1", { method: "PUT" });'})
    (finding,) = errors(tmp_path, "audit", "--since", "HEAD")
    assert "PUT" in finding["message"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("@app.get", "@app.put", "GET /crates/{id} is gone"),
        ("    note: str\n", "", "`note` in the response of POST /crates (and 1 more endpoint) is gone"),
        ("note: str", "note: str | None", "may now be null"),
        ('"a", "b"', '"a"', 'no longer takes "b"'),
        ("size: int = 1", "size: int", "is now required"),
        ("size: int = 1", "size: int = 2", "now defaults to 2, not 1"),
        ("label: str", "label: str\n    owner: str", "is new, and required"),
        ('"a", "b"', '"a", "b", "c"', ""),
        ("note: str", "note: str\n    total: int", ""),
        ('{id}")\ndef read(id', '{key}")\ndef read(key', ""),
    ],
)
def test_changes_that_break_an_outside_client(tmp_path, old, new, said):
    committed(tmp_path, {"main.py": SERVER})
    write_files(tmp_path, {"main.py": SERVER.replace(old, new)})
    found = errors(tmp_path, "endpoints", "--against", "HEAD")
    assert [said in finding["message"] for finding in found] == [True] * bool(said)


def test_a_doubt_is_stopped_when_it_is_new_and_not_when_its_neighbour_is_mended(tmp_path):
    strangers = CALLS + 'fetch("/pallets");\nfetch("/trucks");\n'
    # Where all calls share one prefix, any other path stays a doubt.
    other = {
        "api/app.py": SERVER + '@app.get("/docks")\ndef docks(): ...\n',
        "web/index.ts": 'fetch("/docks");',
    }
    folder = committed(tmp_path, {"web/main.ts": CALLS} | other)
    write_files(folder, {"web/main.ts": strangers})
    assert codes(folder, "audit") == []
    assert codes(folder, "audit", "--since", "HEAD") == ["missing-endpoint"] * 2
    git(folder, "commit", "-am", "Call two more")
    write_files(folder, {"web/main.ts": CALLS + 'fetch("/pallets");\n'})
    assert codes(folder, "audit") == ["missing-endpoint"]
    assert codes(folder, "audit", "--since", "HEAD") == []


def partial_clone(tmp_path, old, new):
    """A clone of two commits that has the contents of the second alone."""
    origin = committed(tmp_path / "origin", {"api/app.py": SERVER, "web/main.ts": CALLS} | old)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "rm", "-q", *old)
    git(write_files(origin, new), "add", "-A")
    git(origin, "commit", "-qm", "second")
    git(tmp_path, "clone", "-q", "--filter=blob:none", origin.as_uri(), "clone")
    return tmp_path / "clone"


def test_a_partial_clone_fetches_a_source_file_or_says_that_it_cannot(tmp_path):
    clone = partial_clone(tmp_path, {"web/main.ts": CALLS}, {"web/main.ts": CALLS + 'fetch("/crate/1");'})
    (tmp_path / "origin").rename(tmp_path / "away")
    status, _, err = contractlint(clone, "audit", "--since", "HEAD^")
    assert (status, "partial clone lacks web/main.ts" in err) == (2, True)
    (tmp_path / "away").rename(tmp_path / "origin")
    assert codes(clone, "audit", "--since", "HEAD^") == ["missing-endpoint"]


@pytest.mark.parametrize("options", [(), ("--no-cache",)])
def test_a_partial_clone_does_without_what_is_not_read(tmp_path, options):
    new = {"logo.png": "new", "web/late.ts": 'fetch("/crate/1");'}
    clone = partial_clone(tmp_path, {"logo.png": "old", "film.mp4": "gone"}, new)
    (tmp_path / "origin").rename(tmp_path / "away")
    assert codes(clone, "audit", "--since", "HEAD^", *options) == ["missing-endpoint"]
    assert codes(clone, "endpoints", "--against", "HEAD^", *options) == []


@pytest.mark.parametrize("test", ['not url.startswith("https://")', 'url not in ("a", "b")'])
def test_a_validator_that_a_copy_cannot_state_breaks_nothing(tmp_path, test):
    model = "from pydantic import BaseModel, field_validator\n"
    model += "class Hook(BaseModel):\n    url: str\n    name: str\n"
    schema = "{required: [url, name], properties: {url: {type: string}, name: {type: string}}}"
    document = f"openapi: 3.1.0\npaths: {{}}\ncomponents: {{schemas: {{Hook: {schema}}}}}\n"
    committed(tmp_path, {"api/hook.py": model, "openapi.yaml": document, "sdk/hook.py": model})
    validator = f"""    @field_validator("url")
    def is_secure(cls, url):
        if {test}:
            raise ValueError("insecure")
        return url
"""
    write_files(tmp_path, {"api/hook.py": model + validator})
    assert codes(tmp_path, "audit", "--since", "HEAD") == []
    write_files(tmp_path, {"api/hook.py": model.replace("name: str", "name: int")})
    assert codes(tmp_path, "audit", "--since", "HEAD")[0] == "type-drift"
