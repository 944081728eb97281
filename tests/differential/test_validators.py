"""Our verdict on a validator equals what it does when it is really run."""

import os
from random import Random

import pytest

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.verdicts import Marker
from tests.differential import validator_sources as sources
from tests.differential.node import needs_node, run_node
from tests.support import write_files

SEEDS = range(int(os.environ.get("CONTRACTLINT_SEEDS", "2")))
FUNCTIONS = 25
PROBES = [Marker.ABSENT, *sources.VALUES]
RUN_JAVASCRIPT = """
return input.functions.map(([name, reading]) => {
  const run = new Function("doc", `${input.source}; const r = ${name}(doc); return ${reading};`);
  return input.documents[name].map((doc) => { try { return Boolean(run(doc)); } catch { return false; } });
});
"""


def changed(document, field, probe):
    rest = {key: value for key, value in document.items() if key != field}
    return rest if probe is Marker.ABSENT else {**rest, field: probe}


def random_documents(random):
    for _ in range(400):
        document = {}
        for field in sources.FIELDS:
            document = changed(document, field, random.choice(PROBES))
        yield document


def run_python(source, functions, documents):
    names = {}
    exec(source, names)

    def accepts(name, reading, document):
        try:
            return bool(eval(reading, {"r": names[name](document)}))
        except Exception:
            return False

    return [[accepts(name, reading, each) for each in documents[name]] for name, reading in functions]


def run_javascript(source, functions, documents):
    return run_node(RUN_JAVASCRIPT, {"source": source, "functions": functions, "documents": documents})


def compare(root, seed, path, prelude, write, run):
    random = Random(seed)
    written = {f"check{index}": write(random, f"check{index}") for index in range(FUNCTIONS)}
    source = prelude + "\n".join(text for text, _ in written.values())
    functions = [(name, reading) for name, (_, reading) in written.items()]
    project = Project(str(write_files(root, {path: source})))
    samples = {name: list(random_documents(random)) for name in written}
    questions = {}
    for name, verdicts in zip(written, run(source, functions, samples), strict=True):
        valid = [each for each, accepted in zip(samples[name], verdicts, strict=True) if accepted]
        questions[name] = [((), each, each) for each in (*samples[name][:10], *valid[:10])]
        questions[name] += [
            ((f,), p, changed(base, f, p)) for base in valid[:1] for f in sources.FIELDS for p in PROBES
        ]
    truths = run(source, functions, {name: [each[2] for each in asked] for name, asked in questions.items()})
    wrong, counts = [], {True: 0, False: 0}
    for (name, asked), answers in zip(questions.items(), truths, strict=True):
        validator = read(project, Reference(path, name)).declaration.reads.validator
        for (field, probe, _), truth in zip(asked, answers, strict=True):
            verdict = validator.judge(field, probe)
            counts[truth] += 1
            said = verdict.message or ""
            is_misworded = field and "is wrong" in said and f"{field[0]} is wrong" not in said
            if verdict.outcome != ("accepted" if truth else "refused") or is_misworded:
                wrong.append(f"{field} = {probe!r}: really {truth}, but {verdict}\n{written[name][0]}")
                break
    assert not wrong, "\n".join(wrong)
    assert min(counts.values()) > 200


@pytest.mark.parametrize("seed", SEEDS)
def test_python(tmp_path, seed):
    compare(tmp_path, seed, "checks.py", sources.PYTHON_PRELUDE, sources.python, run_python)


@needs_node
@pytest.mark.parametrize("seed", SEEDS)
def test_javascript(tmp_path, seed):
    compare(tmp_path, seed, "checks.js", sources.JS_PRELUDE, sources.javascript, run_javascript)
