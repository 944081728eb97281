"""Holds the Python reader to what Pydantic 1 really does with generated models."""

import os
from random import Random

import pytest
from pydantic.v1 import utils

from contractlint.notations.python import reader
from contractlint.notations.python.pydantic import version_1
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.differential.pydantic_v1_models import PRELUDE, V1Generator, round_trip
from tests.differential.python_models import NAMES, load
from tests.support import write_files

pytestmark = pytest.mark.filterwarnings("ignore")
ROUNDS = 25 * int(os.environ.get("CONTRACTLINT_SEEDS", "2"))


def fault_in(declaration, value, written):
    verdict = judge(declaration.reads, value)
    if verdict.outcome != ("accepted" if written else "refused"):
        return f"reads {value}: {verdict}"
    if written and not (verdict := judge(declaration.writes, written[0], coerce=False)).accepted:
        return f"writes {written[0]}: {verdict}"
    return None


def test_verdicts_and_output_match_the_library(tmp_path):
    outcomes, faults = [], []
    for seed in range(ROUNDS):
        generator = V1Generator(Random(seed))
        values = generator.model(2, "Top").values
        project = Project(str(write_files(tmp_path / str(seed), {"a.py": generator.source})))
        declaration = reader.read(project, Reference("a.py", "Top")).declaration
        model = load(generator.source).Top
        for value in values:
            written = round_trip(model, value)
            outcomes.append(bool(written))
            if fault := fault_in(declaration, value, written):
                faults.append(f"seed {seed} {fault}\n{generator.source.removeprefix(PRELUDE)}")
                break
    assert not faults, f"{len(faults)} models differ\n" + "\n".join(sorted(faults, key=len)[:9])
    assert 0.15 < sum(outcomes) / len(outcomes) < 0.85


@pytest.mark.parametrize("generator", ["to_camel", "to_lower_camel"])
def test_alias_generators_match_the_library(generator):
    assert list(map(getattr(version_1, generator), NAMES)) == list(map(getattr(utils, generator), NAMES))
