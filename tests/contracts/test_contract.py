"""The entry point that needs no config, and how its findings are shown."""

import json

import pytest

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.contract import compare_sides, sides_agree
from contractlint.contracts.sides import read_side
from contractlint.core.causes import merge_by_cause
from contractlint.project.checkout import Project
from contractlint.reports.witnesses import witness_excerpt
from tests.gate.support import contractlint
from tests.support import write_files

TYPES = """
import type { Deep } from "./deep";
import type { Deeper } from "./deeper";
export interface Parcel { weight: number }
export interface Same { weight: number }
export interface Renamed { grams: number }
export interface Near { id: string; rest: NearRest }
interface NearRest { inner: NearInner }
interface NearInner { more: Deep }
export interface Far { id: number; rest: FarRest }
interface FarRest { inner: FarInner }
interface FarInner { more: Deeper }
"""
FILES = {"a.ts": TYPES, "deep.ts": "export type Deep = 1;", "deeper.ts": "export type Deeper = 1;"}


@pytest.fixture
def project(tmp_path):
    return Project(str(write_files(tmp_path, FILES)))


def sides(project, *names):
    return [
        read_side(project, DeclarationOptions(at=f"a.ts#{name}"), index=n) for n, name in enumerate(names)
    ]


def test_sides_that_agree(project):
    assert sides_agree(sides(project, "Parcel", "Same"))
    assert compare_sides(sides(project, "Parcel", "Same")) == []


def test_a_rename_keeps_the_id_of_each_half(project):
    halves = compare_sides(sides(project, "Parcel", "Renamed"))
    (merged,) = merge_by_cause(halves)
    assert sorted(half.field for half in halves) == ["grams", "weight"]
    assert {merged.id, *(repeat.id for repeat in merged.repeats)} == {half.id for half in halves}


def test_asking_for_agreement_stops_at_the_first_difference(project):
    assert not sides_agree(sides(project, "Near", "Far"))
    assert "deep.ts" not in project.sources
    compare_sides(sides(project, "Near", "Far"))
    assert "deep.ts" in project.sources


def test_json_lists_the_repeats(tmp_path):
    write_files(tmp_path, FILES)
    outcome = contractlint(tmp_path, "compare", "a.ts#Parcel", "a.ts#Renamed", "--format", "json")
    (finding,) = json.loads(outcome.out)["findings"]
    assert [(repeat["rule"], repeat["field"]) for repeat in finding["repeats"]] == [("compare", "grams")]


@pytest.mark.parametrize(
    ("witness", "field", "text", "marked", "label"),
    [
        ({"a": 1}, "a", '{"a": 1}', "", ""),
        ({"a": 1, "b": [{"c": None}]}, "b[].c", '{"a": 1, "b": [{"c": null}]}', "null", ""),
        ({"a": {"b": 1}}, "a.c", '{"a": {"b": 1}}', '{"b": 1}', "has no `c`"),
        ({"a": "x" * 300, "b": 7, "c": 1}, "b", '{…, "b": 7, …}', "7", ""),
        ({"k": "v", "n": 2}, "[k=v].n", '{"k": "v", "n": 2}', "2", ""),
        ([1, 2], "no [path", "[1, 2]", "", ""),
    ],
)
def test_the_part_of_a_witness_that_matters(witness, field, text, marked, label):
    shown, said = witness_excerpt(witness, field)
    assert (shown.text, shown.text[shown.indent :][: shown.width], said) == (text, marked, label)
