"""Holds the Python reader to what Pydantic and msgspec really do with generated models."""

import os
import re
from random import Random

import pytest
from msgspec import UNSET

from contractlint.notations.python import naming, reader
from contractlint.notations.references import Reference
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.differential.python_models import NAMES, PRELUDE, Generator, load, round_trip
from tests.support import describe, findings_of, write_files

pytestmark = pytest.mark.filterwarnings("ignore")
ROUNDS = 25 * int(os.environ.get("CONTRACTLINT_SEEDS", "2"))
LIBRARIES = ["pydantic", "msgspec"]
CONFIG = "contracts:\n  pair:\n    declarations: [a.py#Top, b.py#Top]\n"
EDITS = [
    (r": int\b", ": float"),
    (r": str\b", ": bool"),
    (r": (int|str|bool|float)$", r": Optional[\1]"),
    (r" = (5|2|True|None)$", ""),
    (r"\b(ge|gt)=(\d)", r"\1=2"),
    (r"\b(le|lt)=(\d+)", r"\1=3"),
    (r"max_length=\d", "max_length=2"),
    (r"min_length=1", "min_length=2"),
    (r'Literal\["a", "b"\]', 'Literal["a", "b", "c"]'),
    (r'B = "ab"', 'B = "abc"'),
    (r"A = 10", "A = 9"),
    (r"NotRequired\[", "Required["),
    (r", bool\]", ", str]"),
    (r"list\[", "dict[str, "),
]


def generated(library, seed):
    generator = Generator(Random(f"{library} {seed}"), library)
    values = generator.model(2, "Top").values
    return generator.source, values


@pytest.mark.parametrize("library", LIBRARIES)
def test_verdicts_and_output_match_the_library(library, tmp_path):
    outcomes, faults = [], []
    for seed in range(ROUNDS):
        source, values = generated(library, seed)
        project = Project(str(write_files(tmp_path / str(seed), {"a.py": source})))
        declaration = reader.read(project, Reference("a.py", "Top")).declaration
        model = load(source).Top
        for value in values:
            written = round_trip(model, value)
            verdict = judge(declaration.reads, value)
            outcomes.append(bool(written))
            if verdict.outcome != ("accepted" if written else "refused"):
                faults.append(f"seed {seed} reads {value}: {verdict}\n{source.removeprefix(PRELUDE)}")
                break
            if written and not (verdict := judge(declaration.writes, written[0])).accepted:
                faults.append(f"seed {seed} writes {written[0]}: {verdict}\n{source.removeprefix(PRELUDE)}")
                break
    assert not faults, f"{len(faults)} models differ\n" + "\n".join(sorted(faults, key=len)[:6])
    assert 0.15 < sum(outcomes) / len(outcomes) < 0.85


@pytest.mark.parametrize("library", LIBRARIES)
def test_witnesses_really_tell_two_models_apart(library, tmp_path):
    witnesses, faults = 0, []
    for seed in range(ROUNDS):
        body = generated(library, seed)[0].removeprefix(PRELUDE)
        if re.search(r"validation_alias|serialization_alias", body):
            continue  # Such a model does not read what it writes itself.
        edits = [(found, new) for old, new in EDITS for found in re.finditer(old, body, re.M)]
        if not edits:
            continue
        found, new = Random(seed).choice(edits)
        edited = body[: found.start()] + found.expand(new) + body[found.end() :]
        files = {"contractlint.yaml": CONFIG, "a.py": PRELUDE + body, "b.py": PRELUDE + edited}
        models = [load(files[name]).Top for name in ("a.py", "b.py")]
        for finding in findings_of(tmp_path / str(seed), files):
            if finding.code in ("default-drift", "invalid-default"):
                continue
            witnesses += 1
            if finding.witness is UNSET or sum(bool(round_trip(m, finding.witness)) for m in models) != 1:
                faults.append(f"seed {seed}, {found[0]!r} -> {new!r}: {describe(finding)}\n{body}")
    assert not faults, f"{len(faults)} of {witnesses} are wrong\n" + "\n".join(sorted(faults, key=len)[:6])
    assert witnesses >= ROUNDS // 8


@pytest.mark.parametrize("generator", ["to_camel", "to_pascal", "to_snake"])
def test_alias_generators_match_pydantic(generator):
    from pydantic import alias_generators

    random = Random(generator)
    names = NAMES + ["".join(random.choices("abXY1_", k=random.randint(1, 7))) for _ in range(2000)]
    ours, theirs = getattr(naming, generator), getattr(alias_generators, generator)
    assert list(map(ours, names)) == list(map(theirs, names))
