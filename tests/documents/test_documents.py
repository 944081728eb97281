"""Data files that are odd, huge or hostile."""

import json
import random

import pytest

from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from tests.support import assert_findings, findings_of

DEEP = 200_000
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(40))
MERGES = "a0: &a0 {}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(1200))
CASES = {
    "deep.json": ('{"enum": ' + "[" * DEEP + "]" * DEEP + "}", "nested too deeply"),
    "deep.yaml": ("enum: " + "[" * DEEP + "]" * DEEP, "nesting depth"),
    "indented.yaml": ("- " * DEEP + "a", "nesting depth"),
    "deep.toml": ("enum = " + "[" * DEEP + "]" * DEEP, "nested too deeply"),
    "dotted.toml": ("a." * DEEP + "b = 1", "nested too deeply"),
    "bomb.yaml": (BOMB + "enum: [1, *a40]", "expands to more than"),
    "circle.yaml": ("enum: &a [1, *a]", "contains itself"),
    "merges.yaml": (MERGES + "<<: *a1200", "merges more than"),
    "few-merges.yaml": (MERGES + "<<: *a900\nenum: [1]", None),
    "nan.json": ('{"enum": [1, NaN]}', "not a JSON value"),
    "infinite.yaml": ("enum: [1, -.inf]", "not a JSON value"),
    "nan.toml": ("enum = [1, nan]", "not a JSON value"),
    "huge.json": ('{"enum": [1, 1e999]}', "not a JSON value"),
    "huge-elsewhere.json": ('{"enum": [1], "x-size": ' + "9" * 5000 + "}", None),
    "tag.yaml": ("enum: [1, !Ref other]", "the tag `!Ref`"),
    "twice.json": ('{"enum": [2], "enum": [1]}', "`enum` is given twice"),
    "twice.yaml": ("enum: [2]\nenum: [1]", "`enum` is given twice"),
    "twice-elsewhere.yaml": ("enum: [1]\nx-a: 1\nx-a: 2", None),
    "comments.json": ('/* { */ // "\n{"x-url": "a//b/*", "enum": [/**/1, // ]\n], /*,*/} // end', None),
    "open-comment.json": ('{"enum": [1]} /*/', "not valid JSON"),
    "open-comments.json": ('{"enum": [1' + ",/* " * 50_000, "not valid JSON"),
}


@pytest.mark.parametrize("name", CASES)
def test_what_cannot_be_read_is_refused_and_all_else_is_checked(tmp_path, name):
    text, said = CASES[name]
    config = f"contracts:\n  c: {{expect: {{enum: [1]}}, declarations: [{name}]}}\n"
    findings = findings_of(tmp_path, {"contractlint.yaml": config, name: text})
    assert_findings(findings, [f"unreadable {name} '{said}'"] if said else [])


def random_value(chance, depth):
    def text():
        return "".join(chance.choices([*'{}[]:,"\\ué😀 ', "\ud800", "NaN", "//"], k=chance.randrange(4)))

    if not depth or chance.random() < 0.3:
        return chance.choice([text(), text(), None, True, False, -1.5e-7, 0, 10**30])
    values = [random_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return values if chance.random() < 0.5 else {text(): value for value in values}


def rebuilt(node):
    value = node.content
    if isinstance(value, dict):
        assert [json.loads(child.key_span.text) for child in value.values()] == list(value)
        value = {key: rebuilt(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = [rebuilt(child) for child in value]
    assert json.dumps(json.loads(node.span.text)) == json.dumps(value)
    return value


def test_every_json_node_stands_where_its_value_is_spelled():
    chance = random.Random(1)
    for _ in range(500):
        value = random_value(chance, 4)
        text = json.dumps(value, indent=chance.choice([None, 1, "\t"]), ensure_ascii=chance.random() < 0.5)
        text = text.replace("\ud800", "\\ud800")
        assert rebuilt(parse_json(Source("a.json", f" {text}\n"))) == value
