"""A row in each of two tables is all that `check`, `show` and `audit` need to read a new language."""

import json
import re
import sys

import pytest

from contractlint.cli import run
from contractlint.ir import form
from contractlint.ir.modules import Module
from contractlint.languages import table as languages
from contractlint.notations import table as notations
from contractlint.notations.references import Found
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Const, union
from tests.audit.support import STAGE_TS, STAGES, audited
from tests.support import findings_of, write_files

FILES = {
    "web/stage.ts": STAGE_TS,
    "web/app.ts": STAGES["web/app.ts"],
    "stage.choices": "choice Stage: draft review live gone\n",
    "main.choices": "ask Stage\n",
}


class ChoicesModule(Module):
    def __init__(self, project, path):
        self.source = project.linked_source(path)

    def outline(self):
        return [self._definition(line) for line in re.finditer(r"choice (\w+):.*", self.source.text)]

    def lookup(self, name, at, *, is_type=False):
        return self.member(name)

    def member(self, name, *, is_type=False):
        return next((definition for definition in self.outline() if definition.name == name), None)

    def _definition(self, line):
        extent = self.source.span(*line.span())
        return form.Definition(line[1], "enum", self.source.span(*line.span(1)), extent, form.Unsupported)


def read(project, reference):
    module = languages.open_module(project, reference.path)
    found = module.member(reference.fragment)
    words = re.compile(r"\w+").finditer(module.source.text, found.span.end, found.extent.end)
    shape = union(found.span, *[Const(module.source.span(*word.span()), word[0]) for word in words])
    return Found(Declaration(found.name, found.span, Notation("Choices", "type"), shape, shape))


@pytest.fixture(autouse=True)
def tables(monkeypatch):
    language = languages.Language("choices", (".choices",), module=f"{__name__}:ChoicesModule")
    monkeypatch.setattr(languages, "LANGUAGES", [*languages.LANGUAGES, language])
    monkeypatch.setattr(notations, "ROWS", [*notations.ROWS, notations.Row("choices", language="choices")])
    monkeypatch.setitem(sys.modules, "contractlint.notations.choices", sys.modules[__name__])


def test_check_compares_it(tmp_path):
    config = "contracts: {stage: {declarations: [stage.choices#Stage, web/stage.ts#Stage]}}"
    (finding,) = findings_of(tmp_path, FILES | {"contractlint.yaml": config})
    assert finding.code == "value-drift" and '"gone"' in finding.message


def test_show_prints_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_files(tmp_path, FILES))
    assert run(["show", "stage.choices#Stage"]) == 0
    assert json.loads(capsys.readouterr().out)["enum"] == ["draft", "review", "live", "gone"]


def test_the_audit_pairs_it_and_sees_whether_it_is_used(tmp_path):
    result = audited(tmp_path, FILES)
    assert [(finding.code, finding.witness) for finding in result.findings] == [("value-drift", "gone")]
    assert result.groups[0].notations == ["Choices", "TypeScript"]
    assert audited(tmp_path, {"main.choices": ""}).findings == []
