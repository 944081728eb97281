"""What a user sees: the text, the JSON, the page and the exit status."""

import json
import re
import shutil
import subprocess

import pytest

from contractlint.audit import stages
from contractlint.audit.assessment import assess
from contractlint.audit.auditing import audit
from contractlint.cli import run
from contractlint.project.checkout import Project
from contractlint.reports.audit.text import coverage
from tests.audit.support import MANIFESTS, PYDANTIC, STAGE_TS, STAGES, ZOD, audited, edited, using
from tests.audit.test_evidence import CALL, MIRROR, NOTE_PY, NOTE_ZOD, SPARE_KEY
from tests.support import REPOSITORY, write_files


def shown(root, files, capsys, *flags):
    status = run(["audit", str(write_files(root, MANIFESTS | files)), *flags])
    return status, capsys.readouterr().out


def test_the_summary_shows_drift_and_cycles(tmp_path, capsys):
    shutil.copytree(REPOSITORY / "fixtures/llm-boundary/drifted", tmp_path / "repo")
    assert run(["audit", str(tmp_path / "repo")]) == 1
    output = capsys.readouterr()
    assert output.out.startswith(" 1. value-drift") and '"system"' in output.out
    assert "packages/llm -> packages/runner -> packages/llm" in output.out
    assert output.err == ""


def test_namesakes_alone_are_warnings_under_all(tmp_path, capsys):
    files = using("Note", "NoteSchema") | {"web/note.ts": ZOD + NOTE_ZOD, "api/note.py": PYDANTIC + NOTE_PY}
    status, text = shown(tmp_path, files, capsys, "--format", "json", "--all")
    report = json.loads(text)
    assert (status, [finding["severity"] for finding in report["findings"]]) == (0, ["warning"])
    assert report["groups"] == [
        {
            "name": "note",
            "declarations": ["api/note.py#Note", "web/note.ts#NoteSchema"],
            "why": "they share a name, and nothing else ties them",
            "confident": False,
        }
    ]


def test_an_audit_that_compared_nothing_says_so_and_names_what_it_did_not_read(tmp_path, capsys):
    files = {"web/stage.ts": STAGE_TS, "app/A.kt": "", "app/B.kt": "", "app/ATest.test.kt": ""}
    _, text = shown(tmp_path, files, capsys)
    assert "Drift was NOT checked" in text and "Not read: 2 Kotlin files." in text
    assert "disagreement" not in text


@pytest.mark.parametrize("files", [{}, {"Main.java": "class Main {}"}, {"tests/stage.ts": STAGE_TS}])
def test_an_audit_that_read_nothing_does_not_pass(files, tmp_path, capsys):
    assert run(["audit", str(write_files(tmp_path, files))]) == 2
    output = capsys.readouterr()
    assert "no source or schema to audit" in output.err and not output.out
    assert ("only tests" in output.err) == ("tests/stage.ts" in files)


def test_what_is_left_out_or_unreadable_is_counted(tmp_path):
    files = {"web/stage.test.ts": STAGE_TS} | edited(STAGES, "api/stage.py", '"gone"', "computed()")
    result = audited(tmp_path, files)
    assert (result.summary["left_out"], result.summary["unreadable"], result.findings) == (1, 1, [])


def test_a_declaration_with_no_counterpart_is_counted_and_not_read(tmp_path):
    result = audited(tmp_path, {"api/lonely.py": PYDANTIC + "Lonely = Literal[computed()]"})
    assert [result.summary[key] for key in ("declarations", "unreadable")] == [1, 0]


def test_the_cache_changes_no_result(tmp_path):
    edits = [
        MANIFESTS | STAGES | MIRROR | CALL,
        {"web/stage.ts": STAGE_TS.replace(";", ' | "gone";')},
        {"api/main.py": ""},
        {"web/buy.ts": CALL["web/buy.ts"].replace("count", "sku").replace("1", '"a"')},
        STAGES,
    ]
    counts = []
    for files in edits:
        root = str(write_files(tmp_path, files))
        first, again = (audit(Project(root, use_cache=True)) for _ in range(2))
        assert first == again == audit(Project(root))
        counts.append(len(first.findings))
    assert counts == [3, 2, 1, 0, 1]


def test_a_new_field_has_only_its_own_contract_compared_again(tmp_path, monkeypatch):
    second = {"web/b.ts": STAGE_TS, "api/b.py": STAGES["api/stage.py"].replace(', "gone"', "")}
    root = str(write_files(tmp_path, MANIFESTS | MIRROR | second))
    audit(Project(root, use_cache=True))
    compared = []
    monkeypatch.setattr(
        stages, "assess", lambda *args, **options: compared.append(args[1].name) or assess(*args, **options)
    )
    write_files(tmp_path, {"api/events.py": MIRROR["api/events.py"] + " more: int\n"})
    audit(Project(root, use_cache=True))
    assert "note" in compared and "stage" not in compared


def test_the_page_puts_findings_first_folds_agreeing_rows_and_lists_callers(tmp_path, capsys):
    lists = {path.replace("web/", "site/"): text for path, text in STAGES.items()}
    files = lists | CALL | {"site/package.json": '{"name": "site"}'}
    _, page = shown(tmp_path, files, capsys, "--format", "html")
    findings, rest = page.split('<h2 id="endpoints">')
    assert "refuses what" in findings and "<code>sku</code> is required" in findings
    shown_rows, folded_rows = findings.split("<tbody class=folded>")
    assert '<tr class=drift><th scope="row">&#34;gone&#34;' in shown_rows
    assert '"row">&#34;draft&#34;' in folded_rows and '"row">&#34;draft&#34;' not in shown_rows
    assert re.search(r"POST /orders</code>.*1 caller.*web/buy.ts:1", rest, re.DOTALL)


def test_the_text_marks_the_part_of_a_witness_that_matters(tmp_path, capsys):
    _, text = shown(tmp_path, MIRROR, capsys)
    witness, marks = re.search(r"( +witness: .*)\n(.*)", text).groups()
    assert witness[: marks.index("^")].endswith('"size": ')


def test_calls_that_cannot_be_surveyed_fail_the_audit(tmp_path, monkeypatch):
    def fail(_):
        raise RecursionError

    monkeypatch.setattr("contractlint.audit.evidence.calls.survey_of", fail)
    findings = audited(tmp_path, STAGES | CALL).report().findings
    assert [finding.code for finding in findings] == ["unreadable", "value-drift"]


def test_the_page_is_self_contained_and_escapes_source(tmp_path, capsys):
    files = edited(STAGES, "api/stage.py", "gone", "</pre><script>alert(1)</script>")
    status, page = shown(tmp_path, files, capsys, "--format", "html")
    assert status == 1
    assert page.count("<script>") == 1 and "&lt;script&gt;alert(1)" in page
    assert not re.search(r"(?:src|href)=\"(?!#)|url\((?!#)|@import", page)


def test_a_spare_key_is_a_doubt_unless_a_change_has_just_made_it(tmp_path, capsys):
    sound = edited(SPARE_KEY, "api/server.py", " sku: str", " sku: str\n origin: str | None = None")
    write_files(tmp_path, MANIFESTS | sound)
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    assert shown(tmp_path, SPARE_KEY, capsys)[0] == 0
    status, text = shown(tmp_path, {}, capsys, "--since", "HEAD")
    assert status == 1 and "never reads `origin`" in text and "1 new disagreement" in text


def test_a_broken_file_and_endpoints_with_no_call_are_told(tmp_path):
    server = "from fastapi import FastAPI\napp = FastAPI()\n"
    server += "".join(f'@app.get("/{name}")\ndef {name}(): ...\n' for name in ("kites", "reels", "tails"))
    files = {"api/main.py": server, "web/main.ts": 'fetch("/kites");', "api/schema.graphql": "type Kite {\n"}
    lines = list(coverage(audited(tmp_path, files)))
    assert "No call was found for 2 of 3 endpoints." in lines
    assert any(line.startswith("Not read: api/schema.graphql:2:1: ") for line in lines)
