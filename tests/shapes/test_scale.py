"""Comparing takes work in proportion to the declarations, however they are linked."""

import json
import random

import pytest

from contractlint.comparing import show
from contractlint.shapes import judging
from contractlint.shapes.leaves import Leaves
from tests.shapes.test_agreement import NUMBER, STRING, array, compare, enum, one_of, outline, record
from tests.support import write_files


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def rooted(definitions):
    return ref(next(iter(definitions))) | {"$defs": definitions}


def ring(size, last):
    models = {f"M{at}": record(next=array(ref(f"M{at + 1}"))) for at in range(size)}
    return rooted(models | {f"M{size}": record(["first"], first=ref("M0"), end=last)})


def web(size, zone):
    """Each resource names others by an id, the whole resource, or what is left when it is deleted."""
    pick = random.Random(0)
    models = {}
    for at in range(size):
        targets = {(at + 1) % size, *pick.sample(range(size), 5)}
        links = {f"to{to}": one_of(STRING, ref(f"R{to}"), ref(f"Deleted{to}")) for to in sorted(targets)}
        models[f"R{at}"] = record(links, kind=enum(f"r{at}"), **links)
        models[f"Deleted{at}"] = record(kind=enum(f"r{at}"), deleted=enum(True))
    models["R1"]["properties"]["zone"] = zone
    return rooted(models)


def count_comparisons(monkeypatch):
    calls = []
    differences = Leaves.differences
    monkeypatch.setattr(Leaves, "differences", lambda leaves: calls.append(1) or differences(leaves))
    return calls


def test_thousands_of_linked_models_agree(tmp_path):
    assert compare(tmp_path, ring(2000, STRING), ring(2000, STRING)) == []


def test_drift_at_the_end_of_a_long_chain_is_found(tmp_path):
    findings = compare(tmp_path, ring(2000, STRING), ring(2000, NUMBER))
    assert outline(findings) == [("type-drift", "next[]." * 2000 + "end")]


def test_one_edit_in_a_web_of_models_is_one_finding_by_its_shortest_path(tmp_path, monkeypatch):
    calls = count_comparisons(monkeypatch)
    findings = compare(tmp_path, web(150, STRING), web(150, NUMBER))
    assert outline(findings) == [("type-drift", "to1.zone")]
    assert len(calls) < 150 * 40


def test_ignoring_the_listed_paths_to_a_shared_type_shows_the_next(tmp_path):
    names = [f"use{at}" for at in range(10)]
    first, second = (
        rooted({"Root": record(**dict.fromkeys(names, ref("Shared"))), "Shared": record(size=size)})
        for size in (STRING, NUMBER)
    )
    (finding,) = compare(tmp_path, first, second)
    assert len(finding.repeats) == 7
    (finding,) = compare(tmp_path, first, second, ignore=names[:8])
    assert [shown.field for shown in (finding, *finding.repeats)] == ["use8.size", "use9.size"]


def test_the_witnesses_of_a_very_wide_object_stay_small(tmp_path):
    first, second = (record(**{f"f{at}": kind for at in range(600)}) for kind in (STRING, NUMBER))
    findings = compare(tmp_path, first, second)
    assert len(findings) == 600
    assert all(list(finding.witness) == [finding.field] for finding in findings)


@pytest.mark.parametrize("is_tagged", [True, False])
def test_a_wide_union_is_not_searched_for_each_finding(is_tagged, tmp_path, monkeypatch):
    def members(value):
        if is_tagged:
            return one_of(*(record(kind=enum(at), size=value) for at in range(300)))
        return one_of(*(record(version=enum(1), **{f"f{at}": value}) for at in range(300)))

    calls = []
    judge_option = judging.judge_option
    monkeypatch.setattr(judging, "judge_option", lambda *given: calls.append(1) or judge_option(*given))
    findings = compare(tmp_path, members(STRING), members(NUMBER))
    assert [finding.code for finding in findings] == ["type-drift"] * 300
    assert len(calls) < 300 * 100


def test_a_long_chain_is_shown_whole(tmp_path):
    write_files(tmp_path, {"ring.json": json.dumps(ring(500, enum("last")))})
    schema, findings = show(str(tmp_path), "ring.json")
    assert findings == []
    assert json.dumps(schema).count('"next":') >= 500
    assert '"last"' in json.dumps(schema)
