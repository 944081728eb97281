"""Every format over the same findings, whose text is as awkward as a repository can make it."""

import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from contractlint.core.findings import Finding, Location, Report
from contractlint.reports import FORMATS, Target, render

DRIFT = Finding(
    rule="roles",
    code="value-drift",
    message='1 of 3 declarations refuses role "system"',
    subject=("role",),
    field="role",
    witness={"role": "system"},
    reason="A system instruction\ngoes in `system`.\n",
    help="Add it.",
    locations=(
        Location("src/check.ts", 12, 7, 'messageProblem refuses "system"', 15, '  if (role !== "user") {'),
        Location("api.ts", 8, 9, 'Chat accepts "system"', 1, "  role: string;"),
        Location("my schemas.ts", 21, 13, 'ChatSchema accepts "system"'),
    ),
)
WARNING = Finding(
    rule="limits",
    code="unreadable",
    severity="warning",
    message="too clever",
    subject=(),
    locations=(Location("a.py", 3),),
)
AWKWARD = "\x1b[2J\x07\x00\x9b\u202e\ud800\r\n::error::x ##[group]y <b>&</b> ![i](j) 100%, `` 日本"
HOSTILE = Finding(
    rule=AWKWARD,
    code="value-drift",
    message=AWKWARD,
    subject=(AWKWARD,),
    field=AWKWARD,
    witness=[AWKWARD],
    reason=AWKWARD,
    help=AWKWARD,
    locations=(Location("::a,b\n\udcff.ts", 1, 2, AWKWARD, 3, AWKWARD), Location("\x1b.ts", 1, 1, AWKWARD)),
)
SUMMARY = {"rules": 2, "files": 4, "declarations": 3, "imports": 0}


@pytest.fixture
def show(tmp_path):
    (tmp_path / ".git").mkdir()

    def show(format_, *findings, folder=""):
        return render(
            Report(findings=list(findings), summary=SUMMARY), format_, Target(str(tmp_path / folder))
        )

    return show


def marked(show, source, text):
    """The source line and the carets under `text`, without the gutter."""
    location = Location("a.ts", 1, source.index(text) + 1, "", len(text), source)
    return [line[4:] for line in show("text", replace(WARNING, locations=(location,))).split("\n")[3:5]]


def test_text(show):
    assert show("text", DRIFT, WARNING) == (
        'error[value-drift] roles: 1 of 3 declarations refuses role "system"\n'
        "  --> src/check.ts:12:7\n"
        "   |\n"
        '12 |   if (role !== "user") {\n'
        '   |       ^^^^^^^^^^^^^^^ messageProblem refuses "system"\n'
        '   = Chat accepts "system"        api.ts:8:9\n'
        '   = ChatSchema accepts "system"  my schemas.ts:21:13\n'
        '   = witness: {"role": "system"}\n'
        "   = reason: A system instruction goes in `system`.\n"
        "   = help: Add it.\n"
        "\n"
        "warning[unreadable] limits: too clever\n"
        " --> a.py:3:1\n"
        "\n"
        "1 error and 1 warning. Checked 2 rules, 3 declarations, 4 files.\n"
    )


@pytest.mark.parametrize(
    ("source", "text", "lines"),
    [
        ("\ta\tb", "b", ["    a    b", "         ^"]),
        ("名前 = 値", "値", ["名前 = 値", "       ^^"]),
        ("e\u0301 x", "x", ["e\u0301 x", "  ^"]),
        ("\x1b x", "x", ["\\x1b x", "     ^"]),
    ],
)
def test_carets_stand_under_their_text(show, source, text, lines):
    assert marked(show, source, text) == lines


def test_a_long_line_is_clipped_around_the_mark(show):
    line, carets = marked(show, "a" * 5000 + "HERE" + "b" * 5000, "HERE")
    assert len(line) < 120
    assert line[0] == line[-1] == "…"
    assert carets == " " * line.index("HERE") + "^^^^"


def test_a_long_witness_is_clipped_except_in_data(show):
    finding = replace(DRIFT, witness="x" * 5000)
    assert len(show("text", finding)) < 1000
    assert json.loads(show("json", finding))["findings"][0]["witness"] == "x" * 5000


def test_three_findings_of_one_kind_are_one_entry(show):
    same = [replace(DRIFT, mistake_kind="null for absence", field=name, subject=(name,)) for name in "abc"]
    assert show("text", *same[:2]).count("error[") == 2
    text = show("text", *same, replace(same[0], rule="other"))
    assert re.findall(r"^error.*?:|also \w|help", text, re.M) == [
        "error[value-drift] roles:",
        "also b",
        "also c",
        "help",
        "error[value-drift] other:",
        "help",
    ]
    assert "null for absence (3 findings)" in text
    assert "4 errors." in text


def test_json_tells_a_null_witness_from_none(show):
    null, none = json.loads(show("json", replace(DRIFT, witness=None), WARNING))["findings"]
    assert null["witness"] is None
    assert "witness" not in none
    assert null["locations"][1] == {
        "path": "api.ts",
        "line": 8,
        "column": 9,
        "label": 'Chat accepts "system"',
    }


def test_json_is_strict_and_loses_no_text(show):
    hostile, huge = json.loads(show("json", HOSTILE, replace(DRIFT, witness=[1e999])))["findings"]
    assert hostile["message"] == AWKWARD
    assert huge["witness"] == ["Infinity"]


def test_concise(show):
    assert show("concise", WARNING) == "a.py:3:1: warning[unreadable] limits: too clever\n"
    assert show("concise") == ""


def test_sarif(show):
    document = json.loads(show("sarif", DRIFT, WARNING))
    (run,) = document["runs"]
    drift, warning = run["results"]
    assert document["version"] == "2.1.0"
    assert [run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] for r in run["results"]] == [
        "value-drift",
        "unreadable",
    ]
    assert (drift["level"], warning["level"]) == ("error", "warning")
    assert drift["partialFingerprints"] == {"contractlint/v1": DRIFT.id}
    assert drift["locations"][0]["physicalLocation"]["region"] == {
        "startLine": 12,
        "startColumn": 7,
        "endColumn": 22,
    }
    related = {
        side["id"]: side["physicalLocation"]["artifactLocation"]["uri"] for side in drift["relatedLocations"]
    }
    assert related == {1: "api.ts", 2: "my%20schemas.ts"}
    assert '[Chat accepts "system"](1)' in drift["message"]["text"]
    assert '{{"role": "system"}}' in drift["message"]["text"]


def test_github(show):
    command = show("github", replace(WARNING, message="50% off", locations=(Location("a,b:c.py", 3),)))
    assert command.split("\n")[0] == (
        "::warning file=a%2Cb%3Ac.py,line=3,endLine=3,col=1,endColumn=2,title=contractlint unreadable"
        "::limits: 50%25 off%0Aa,b:c.py:3:1"
    )
    first, summary = show("github", HOSTILE).splitlines()
    assert "\x1b" not in unquote(first)
    assert summary.startswith("1 error.")


def test_gitlab(show):
    drift, warning = json.loads(show("gitlab", DRIFT, WARNING))
    assert drift["description"] == f"roles: {DRIFT.message}"
    assert (drift["check_name"], drift["fingerprint"]) == ("value-drift", DRIFT.id)
    assert drift["location"] == {"path": "src/check.ts", "lines": {"begin": 12}}
    assert (drift["severity"], warning["severity"]) == ("major", "minor")
    assert json.loads(show("gitlab")) == []


def test_junit(show):
    (suite,) = ElementTree.fromstring(show("junit", DRIFT, WARNING, HOSTILE))
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "2", "1"]
    assert [case[0].tag for case in suite.iter("testcase")] == ["failure", "skipped", "failure"]
    assert "api.ts:8:9" in suite.find("testcase/failure").text
    assert [len(case) for case in ElementTree.fromstring(show("junit")).iter("testcase")] == [0]


def test_markdown_lets_no_markup_through(show):
    page = MarkdownIt().render(show("markdown", DRIFT, HOSTILE, replace(WARNING, rule="1. # x")))
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "p", "ul", "li", "code", "strong"}
    assert "<code>src/check.ts:12:7</code> messageProblem refuses" in page
    assert "goes in <code>system</code>." in page


@pytest.mark.parametrize("format_", FORMATS)
def test_checked_text_cannot_drive_a_terminal_or_a_runner(show, format_):
    text = show(format_, HOSTILE)
    assert text.replace("\n", "").isprintable()
    assert "##[" not in text
    assert len(re.findall(r"^\s*::", text, re.M)) == (format_ == "github")


@pytest.mark.parametrize("format_", FORMATS)
def test_formats_for_ci_services_start_paths_at_the_checkout(show, format_):
    text = show(format_, DRIFT, folder="services/chat")
    assert ("services/chat/src/check.ts" in text) == (format_ in ("sarif", "github", "gitlab"))


def test_a_long_cycle_does_not_fill_the_screen(show):
    text = show("text", replace(DRIFT, locations=DRIFT.locations[:1] * 5000))
    assert text.count("src/check.ts") == 16
    assert "and 4,984 more places" in text
