"""One small application, through every command that follows its calls."""

import json
import shutil

import pytest
from jsonschema import Draft202012Validator

from contractlint.checking import check
from contractlint.config.options import CallOptions
from contractlint.endpoints.survey import Survey
from contractlint.project.checkout import Project
from contractlint.reports import FORMATS
from tests.gate.support import contractlint, reported
from tests.support import REPOSITORY, assert_findings, findings_of, write_files

FIXTURE = REPOSITORY / "fixtures" / "full-stack"
DRIFT = [
    "missing-endpoint web/books.ts:16 'PUT /api/books/{}/progress' noteProgress '/{book_id}/bookmark?'",
    "field-drift web/books.ts:15 'POST /api/books refuses what `addBook` sends: `author` is required'",
    "field-drift web/books.ts:9 'never sends `pages_read`' 'it sends `current_page`' '1 more call'",
    "value-drift web/books.ts:3 abandoned",
]


def copy_of(state, tmp_path):
    return shutil.copytree(FIXTURE / state, tmp_path / state)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_agreeing():
    report = check(str(FIXTURE / "agreeing"), cache=False)
    assert report.findings == []
    counts = [report.summary[name] for name in ("endpoints", "calls", "linked_calls", "typed_calls")]
    assert counts == [4, 4, 4, 3]
    out = contractlint(FIXTURE / "agreeing", "check", "--no-cache").out
    assert "4 endpoints, 4 calls (4 linked, 3 with shapes on both ends)" in out


def test_drifted():
    assert_findings(findings_of(FIXTURE / "drifted"), DRIFT)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_names_the_missing_endpoint(name):
    status, out, err = contractlint(FIXTURE / "drifted", "check", "--no-cache", "--format", name)
    assert (status, err) == (1, "")
    assert "/progress" in out


def test_ids_outlast_moved_lines_and_new_callers(tmp_path):
    root = copy_of("drifted", tmp_path)
    before = {finding.id for finding in findings_of(root)}
    edit(root / "api/models.py", "class NewBook", "\n\nclass NewBook")
    again = 'export const again = () => http.post<Entry>("/books", { title: "x" });\n'
    edit(root / "web/books.ts", "export const listBooks", f"{again}export const listBooks")
    assert {finding.id for finding in findings_of(root)} == before


def test_a_baseline_hides_only_what_it_recorded(tmp_path):
    root = copy_of("drifted", tmp_path)
    assert contractlint(root, "baseline").status == 0
    assert reported(root) == []
    edit(root / "api/models.py", '"abandoned"', '"abandoned", "lent"')
    assert reported(root) == ["value-drift web/books.ts:3"]


def test_a_comment_hides_one_finding(tmp_path):
    root = copy_of("drifted", tmp_path)
    comment = "// contractlint: ignore[missing-endpoint] A gateway answers it.\n"
    edit(root / "web/books.ts", "export const noteProgress", f"{comment}export const noteProgress")
    assert_findings(findings_of(root), DRIFT[1:])


def test_the_audit_and_the_gate_of_init_need_no_config(tmp_path):
    root = copy_of("agreeing", tmp_path)
    (root / "contractlint.yaml").unlink()
    write_files(root, {"web/scripts/tidy.ts": 'await fetch("/api/books/1", { method: "DELETE" });\n'})
    assert contractlint(root, "init").status == 0
    assert reported(root) == []
    edit(root / "api/main.py", '@books.delete("/{book_id}"', '@books.delete("/{book_id}/copy"')
    for command in ("check", "audit"):
        (finding,) = json.loads(contractlint(root, command, "--format", "json").out)["findings"]
        assert (finding["code"], finding["severity"]) == ("missing-endpoint", "error")
        assert "web/scripts/tidy.ts" in [location["path"] for location in finding["locations"]]


def test_the_list_of_endpoints():
    listed = json.loads(contractlint(FIXTURE / "drifted", "endpoints", "--no-cache", "--format", "json").out)
    added = next(endpoint for endpoint in listed["endpoints"] if endpoint["method"] == "POST")
    assert (added["path"], added["file"], added["line"]) == ("/api/books", "api/main.py", 12)
    assert added["calls"] == [{"file": "web/books.ts", "line": 15}]
    why = "no endpoint has this method and path"
    call = {"file": "web/books.ts", "line": 16, "method": "PUT", "path": "/api/books/{}/progress", "why": why}
    assert listed["unlinked"] == [call]
    text = contractlint(FIXTURE / "drifted", "endpoints", "--no-cache").out
    assert "web/books.ts:17  untyped: the call shows nothing" in text
    assert f"PUT /api/books/{{}}/progress: {why}" in text


def test_the_exported_document_agrees_with_the_code_and_serves_the_client(tmp_path):
    root = copy_of("agreeing", tmp_path)
    contractlint(root, "endpoints", "--format", "openapi", "--output", "openapi.json")
    document = json.loads((root / "openapi.json").read_text(encoding="utf-8"))
    operation = document["paths"]["/api/books"]["post"]
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    Draft202012Validator.check_schema(schema)
    assert (document["openapi"], schema["required"], [*operation["responses"]]) == (
        "3.1.0",
        ["title"],
        ["201"],
    )
    config = "calls:\n  spec: {spec: openapi.json}\n  elsewhere: {to: openapi.json}\n"
    assert findings_of(root, {"contractlint.yaml": config}) == []


@pytest.mark.parametrize(
    ("fragment", "fields"),
    [
        ("POST /api/books", {"title", "shelf"}),
        ("GET /api/books query", {"shelf"}),
        ("PUT /api/books/{id}/progress 200", {"id", "title", "shelf", "pages_read"}),
    ],
)
def test_show_takes_an_endpoint(fragment, fields):
    out = contractlint(FIXTURE / "agreeing", "show", f"api/main.py#{fragment}").out
    assert set(json.loads(out)["properties"]) == fields


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [
        ("POST /books", "did you mean `POST /api/books`"),
        ("POST /api/books 200", "it has `query` and `201`"),
        ("GET /api/books", "has no body"),
    ],
)
def test_a_wrong_reference_says_why(fragment, cause):
    status, _, err = contractlint(FIXTURE / "agreeing", "show", f"api/main.py#{fragment}")
    assert status and cause in err


def test_a_file_that_cannot_be_decoded_is_not_passed_over(tmp_path):
    findings = findings_of(copy_of("agreeing", tmp_path), {"web/old.ts": b'fetch("/api/caf\xe9");\n'})
    assert_findings(findings, ["warning unreadable web/old.ts:1 'calls and routes are not known'"])


def test_calls_that_go_elsewhere_are_counted_apart(tmp_path):
    files = {
        "api.py": 'import flask, requests\napp = flask.Flask("a")\n@app.get("/a")\n'
        'def notify():\n    requests.post(flask.request.args["hook"])\n',
        "web.ts": 'fetch("/a"); fetch("https://maps.example/tiles"); fetch(window.name);',
    }
    counts = Survey(Project(str(write_files(tmp_path, files))), CallOptions()).counts()
    assert (counts["calls"], counts["linked_calls"], counts["outgoing_calls"]) == (2, 1, 2)
