"""An exception hides only what it names, be it an entry of the baseline or a comment."""

import re

import pytest

from tests.gate.support import contractlint, reported
from tests.support import write_files

CONFIG = "contractlint.yaml"
NO_EXEC = {CONFIG: "patterns:\n  no-exec: {from: a.py, forbid: 'exec'}\n"}
NO_STORE = {
    CONFIG: "boundaries:\n  pure: {from: a.ts, deny: [./store.ts, 'node:*'], transitive: true}\n",
    "store.ts": "export class Store {}\n",
}
AS_TYPE = 'import type { Store } from "./store";\n'
AS_VALUE = 'import { Store } from "./store";\nnew Store();\n'
PAIR = {CONFIG: "contracts:\n  pair: {declarations: [a.ts#T, b.ts#T]}\n"}
THREE = {CONFIG: "contracts:\n  three: {declarations: [a.ts#T, b.ts#T, c.ts#T]}\n"}
NEVER_NULL, NULLABLE = "export type T = { id: string };\n", "export type T = { id: string | null };\n"
WORSENINGS = {
    "another match": (NO_EXEC | {"a.py": "exec('1')\n"}, {"a.py": "exec(input())\n"}, "forbidden-code"),
    "another argument below": (
        NO_EXEC | {"a.py": "exec(\n    '1'\n)\n"},
        {"a.py": "exec(\n    input()\n)\n"},
        "forbidden-code",
    ),
    "a type import that loads": (NO_STORE | {"a.ts": AS_TYPE}, {"a.ts": AS_VALUE}, "forbidden-import"),
    "a second target": (
        NO_STORE | {"a.ts": 'import "./b";\n', "b.ts": 'import "node:os";\n'},
        {"b.ts": 'import "node:os";\nimport "node:vm";\n'},
        "forbidden-import",
    ),
    "a second side": (
        THREE | {"a.ts": NEVER_NULL, "b.ts": NEVER_NULL, "c.ts": NULLABLE},
        {"b.ts": NULLABLE},
        "nullable-drift",
    ),
}


def codes(folder, files):
    return sorted(line.split()[0] for line in reported(write_files(folder, files)))


def record(folder, files):
    assert contractlint(write_files(folder, files), "baseline").status == 0
    assert reported(folder) == []


@pytest.mark.parametrize(("before", "after", "code"), WORSENINGS.values(), ids=WORSENINGS)
def test_the_baseline_does_not_hide_what_gets_worse(tmp_path, before, after, code):
    record(tmp_path, before)
    assert codes(tmp_path, after) == [code]
    contractlint(tmp_path, "baseline", "--prune")
    assert codes(tmp_path, {}) == [code]


@pytest.mark.parametrize("name", ["a type import that loads", "a second target"])
def test_the_baseline_hides_what_gets_better(tmp_path, name):
    better, worse, _ = WORSENINGS[name]
    record(tmp_path, better | worse)
    assert codes(tmp_path, better) == []


def test_recorded_matches_may_move_and_change_places(tmp_path):
    record(tmp_path, NO_EXEC | {"a.py": "exec(a)\nexec(b)\n"})
    assert codes(tmp_path, {"a.py": "if b:\n    exec(b)  # Now first.\nexec(a)\n"}) == []
    write_files(tmp_path, {"a.py": "exec(new)\nexec(a)\nexec(b)\n"})
    assert reported(tmp_path) == ["forbidden-code a.py:1"]
    assert codes(tmp_path, {"a.py": "exec(b)\n"}) == ["stale-exception"]
    contractlint(tmp_path, "baseline", "--prune")
    assert codes(tmp_path, {}) == []


def comment(item):
    return f"// contractlint: ignore[{item}] on purpose\n"


def test_a_comment_on_a_value_hides_that_value(tmp_path):
    text = f'export type T =\n  | "a"\n  {comment("value-drift")}  | "b"\n'
    assert codes(tmp_path, PAIR | {"a.ts": text, "b.ts": 'export type T = "a";\n'}) == []
    assert codes(tmp_path, {"a.ts": f'{text}  | "c"\n'}) == ["value-drift"]
    assert 'no comment hides "c"' in contractlint(tmp_path, "check").out
    assert codes(tmp_path, {"a.ts": f'{text}  {comment("value-drift")}  | "c"\n'}) == []


def test_a_comment_on_a_field_hides_that_field(tmp_path):
    text = f"export interface T {{\n  id: string;\n  {comment('field-drift')}  pin: string;\n}}\n"
    assert codes(tmp_path, PAIR | {"a.ts": text, "b.ts": NEVER_NULL}) == []
    assert codes(tmp_path, {"a.ts": text.replace("}", "  tan: string;\n}")}) == ["field-drift"]


def test_a_comment_on_a_field_does_not_hide_its_second_value(tmp_path):
    text = f'export interface T {{\n  {comment("value-drift")}  kind: "a" | "b";\n}}\n'
    assert codes(tmp_path, PAIR | {"a.ts": text, "b.ts": 'export type T = { kind: "a" };\n'}) == []
    assert codes(tmp_path, {"a.ts": text.replace(";", ' | "c";')}) == ["stale-exception", "value-drift"]


WHOLE_TYPES = {
    "values on a line": ("value-drift", 'type T = "a" | "b"MORE;', ' | "c"', 'type T = "a";'),
    "values on many lines": ("value-drift", 'type T =\n  | "a"\n  | "b"MORE;', '\n  | "c"', 'type T = "a";'),
    "odd values": ("value-drift", 'type T = "a" | "x, (y]" | "*/*" | 1.5MORE;', " | 2", 'type T = "a" | 0;'),
    "an enum": ("value-drift", 'enum T { A = "a", B = "b"MORE }', ', C = "c"', 'type T = "a";'),
    "fields on a line": ("field-drift", "type T = { a: 1; b: 1MORE };", "; c: 1", "type T = { a: 1 };"),
    "fields on many lines": (
        "field-drift",
        "interface T {\n  a: 1;\n  b: 1;MORE\n}",
        "\n  c: 1;",
        "interface T {\n  a: 1;\n}",
    ),
    "null": ("nullable-drift", "type T = { a: 1 | null; b: 1MORE };", " | null", "type T = { a: 1; b: 1 };"),
}


@pytest.mark.parametrize("commented", ["a.ts", "b.ts"])
@pytest.mark.parametrize(("code", "wide", "more", "narrow"), WHOLE_TYPES.values(), ids=WHOLE_TYPES)
def test_a_comment_on_a_whole_type_names_what_it_is_for(tmp_path, commented, code, wide, more, narrow):
    def codes_with(item, addition):
        files = {"a.ts": wide.replace("MORE", addition), "b.ts": narrow}
        return codes(tmp_path, PAIR | files | {commented: comment(item) + files[commented]})

    assert set(codes_with(code, "")) == {code, "stale-exception"}
    advised = re.search(r"write `ignore\[(.*)\]`", contractlint(tmp_path, "check", "--format", "concise").out)
    assert codes_with(advised[1], "") == []
    assert codes_with(advised[1], more) == [code]


def test_a_name_that_no_longer_drifts_is_stale(tmp_path):
    text = comment('value-drift("b", gone)') + 'type T = "a" | "b";\n'
    assert codes(tmp_path, PAIR | {"a.ts": text, "b.ts": 'type T = "a";\n'}) == ["stale-exception"]
    assert "has no `value-drift` here: gone" in contractlint(tmp_path, "check").out


@pytest.mark.parametrize("missing", ["b.ts#Gone", "gone.ts#T"])
def test_a_missing_declaration_cannot_be_suppressed(tmp_path, missing):
    config = "contracts:\n  pair:\n    declarations:\n      - a.ts#T\n"
    config += f"      - {missing}  # contractlint: ignore[unresolved] not written yet\n"
    write_files(tmp_path, {CONFIG: config, "a.ts": NEVER_NULL, "b.ts": NEVER_NULL})
    status, _, err = contractlint(tmp_path, "check")
    assert (status, f"{CONFIG}:5:" in err, "take it out of the config" in err) == (2, True, True)


def test_a_declaration_that_is_not_understood_cannot_be_suppressed(tmp_path):
    text = f'import type {{ Thing }} from "library";\n{comment("unreadable")}export type T = Thing;\n'
    assert contractlint(write_files(tmp_path, PAIR | {"a.ts": text, "b.ts": NEVER_NULL}), "check").status == 2


@pytest.mark.parametrize(
    ("section", "options", "status"),
    [
        ("patterns", "{from: gone/**, forbid: BAD}", 2),
        ("patterns", "{from: 'a.ts#gone', require: GOOD}", 2),
        ("patterns", "{from: [a.ts, gone/**], forbid: BAD}", 0),
        ("dependencies", "{lockfile: Cargo.lock, single: serde}", 2),
        ("boundaries", "{from: gone/**, deny: react}", 2),
        ("cycles", "{from: gone/**}", 2),
    ],
)
def test_a_comment_cannot_leave_a_rule_with_nothing_to_check(tmp_path, section, options, status):
    config = f"{section}:\n  rule: {options}  # contractlint: ignore[unresolved] not written yet\n"
    assert contractlint(write_files(tmp_path, {CONFIG: config, "a.ts": NEVER_NULL}), "check").status == status
