"""The `mirrors` rule."""

import pytest

from contractlint.rules import mirrors
from tests.gate.support import contractlint, reported
from tests.support import write_files

FILES = {
    "api/lamp.py": "from pydantic import BaseModel\nclass Lamp(BaseModel):\n    watts: int\n    tint: str\n",
    "api/desk.py": "from pydantic import BaseModel\nclass Desk(BaseModel):\n    legs: int\n",
    "web/lamp.ts": "export interface ILamp { watts: string; tint: string }\n",
    "web/desk.ts": "export interface DeskDto { legs: number }\nexport interface Alone { x: 1 }\n",
}


def mirrored(folder, options="", sides="api/**, web/**", **files):
    config = f"mirrors:\n  furniture: {{sides: [{sides}], {options}}}\n"
    return write_files(folder, FILES | {"contractlint.yaml": config} | files)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["type-drift"]),
        ("except: [Lamp]", []),
        ("except: ['*Lamp']", []),
        ("ignore: [watts]", []),
        ("ignore: [Lamp.watts]", []),
        ("skip: type-drift", []),
        ("ignore: [Desk.watts]", ["stale-exception", "type-drift"]),
        ("except: [Lamp, Sofa]", ["stale-exception"]),
        ("except: [Lamp, Desk]", ["unresolved"]),
    ],
)
def test_options(tmp_path, options, expected):
    mirrored(tmp_path, options)
    for _ in ("fresh", "from the cache"):
        assert sorted(line.split()[0] for line in reported(tmp_path)) == expected


@pytest.mark.parametrize("sides", ["api/lamp.py, web/desk.ts", "api/**, app/**", "api/**, api/**"])
def test_a_mirror_that_pairs_nothing_is_unresolved(tmp_path, sides):
    assert reported(mirrored(tmp_path, sides=sides)) == ["unresolved contractlint.yaml:2"]


def test_a_side_takes_the_options_of_a_declaration_and_exceptions(tmp_path):
    lacking = {"web/lamp.ts": "export interface Lamp { tint: string }"}
    assert reported(mirrored(tmp_path, sides="api/**, {at: web/**, side: consumer}", **lacking)) == []
    assert reported(mirrored(tmp_path, sides="api/**, web/**, '!web/lamp.ts'")) == []


def test_of_several_namesakes_the_likest_is_taken(tmp_path):
    others = {
        "web/list.ts": "export interface Desks { all: string[] }\nexport interface Desk { wood: string }"
    }
    others["web/desk.ts"] = "export interface Desk { legs: number }"
    assert reported(mirrored(tmp_path, "except: Lamp", **others)) == []


def test_an_unreadable_namesake_is_counted_and_can_be_listed(tmp_path):
    mirrored(tmp_path, **{"web/lamp.ts": 'import { Odd } from "far";\nexport type Lamp = Odd<1>;'})
    outcome = contractlint(tmp_path, "check")
    assert (outcome.status, "unread in mirrors: 1" in outcome.out) == (0, True)
    assert reported(tmp_path, "--list-unread") == ["unreadable web/lamp.ts:2"]


def test_an_edit_compares_only_the_pair_that_it_touches(tmp_path, monkeypatch):
    reported(mirrored(tmp_path))
    compared = []
    compare = mirrors._compare
    monkeypatch.setattr(mirrors, "_compare", lambda *given: compared.append(given[3]) or compare(*given))
    write_files(tmp_path, {"web/lamp.ts": FILES["web/lamp.ts"].replace("watts: string", "watts: number")})
    assert (reported(tmp_path), compared) == ([], ["lamp"])


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ('"name": "name", "age": "born"', []),
        ('"A": "name", "B": "age"', []),
        ('"name": "name", "size": "born"', ["value-drift"]),
    ],
)
def test_a_map_stands_for_its_keys_or_its_values(tmp_path, entries, expected):
    files = {"api/sort.py": f"SORT_FIELDS = {{{entries}}}", "web/sort.ts": 'type SortField = "name" | "age";'}
    assert [line.split()[0] for line in reported(mirrored(tmp_path, "except: Lamp", **files))] == expected


def test_an_exception_to_except_is_compared(tmp_path):
    found = reported(mirrored(tmp_path, "except: ['*', '!Lamp']"))
    assert [line.split()[0] for line in found] == ["type-drift"]


def test_a_mirror_cannot_ignore_every_field(tmp_path):
    status, _, err = contractlint(mirrored(tmp_path, "ignore: '*'"), "check")
    assert (status, "every field" in err) == (2, True)


def test_a_declaration_that_a_syntax_error_hides_is_counted(tmp_path):
    broken = {"web/lamp.ts": FILES["web/lamp.ts"].replace("interface", "interfac")}
    assert "unread in mirrors: 1" in contractlint(mirrored(tmp_path, **broken), "check").out


SERVER = """\
from typing import Literal
from pydantic import BaseModel
Tint = Literal["warm", "cold"]
class Lamp(BaseModel):
    power_mode: Literal["on", "off"] | None
    sockets: list[Literal["pin", "screw"]]
    plug: Literal["flat", "round"]
    watts: int
    secret: str
"""
CLIENT = """\
export type Tint = "warm" | "cold";
export interface Lamp { powerMode?: "on" | "off"; sockets: ("pin" | "screw")[]; plug: string; watts?: number }
"""


@pytest.mark.parametrize(
    ("only", "old", "new", "expected"),
    [
        ("[values, types]", "", "", set()),
        ("values", '"cold"', '"cool"', {"value-drift"}),
        ("values", '"off"', '"dark"', {"value-drift"}),
        ("values", '"pin"', '"bayonet"', {"value-drift"}),
        ("values", "number", "boolean", set()),
        ("types", "number", "boolean", {"type-drift"}),
        ("types", '"cold"', '"cool"', set()),
    ],
)
def test_only_compares_values_or_types(tmp_path, only, old, new, expected):
    mirrored(tmp_path, f"only: {only}", **{"api/lamp.py": SERVER, "web/lamp.ts": CLIENT.replace(old, new)})
    for _ in ("fresh", "from the cache"):
        assert {line.split()[0] for line in reported(tmp_path)} == expected


def test_only_with_nothing_to_compare_is_unresolved(tmp_path):
    assert reported(mirrored(tmp_path, "only: values")) == ["unresolved contractlint.yaml:2"]


@pytest.mark.parametrize(("only", "old"), [("values", '"on" | "off"'), ("types", "number")])
def test_only_counts_a_field_that_cannot_be_read(tmp_path, only, old):
    client = 'import { Odd } from "far";\n' + CLIENT.replace(old, "Odd<1>")
    mirrored(tmp_path, f"only: {only}", **{"api/lamp.py": SERVER, "web/lamp.ts": client})
    assert "unread in mirrors: 1" in contractlint(tmp_path, "check").out


def test_every_copy_of_a_list_is_compared(tmp_path):
    files = {
        "api/tint.py": 'TINTS = ["warm", "cold", "blue"]',
        "web/a.ts": 'export type Tint = "warm" | "cold" | "blue";',
        "web/b.ts": 'export enum TintEnum { A = "warm", B = "cold", C = "navy" }',
    }
    assert {line.split()[0] for line in reported(mirrored(tmp_path, "except: Lamp", **files))} == {
        "value-drift"
    }
