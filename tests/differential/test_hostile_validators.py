"""Whatever a validator is made of, our verdict is the real one in every environment, or else undecided."""

import os
import sys
from random import Random
from types import ModuleType
from typing import NamedTuple

import pytest

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.paths import Items
from tests.differential import hostile_sources as sources
from tests.differential.node import needs_node, run_node
from tests.support import write_files

SEEDS = range(int(os.environ.get("CONTRACTLINT_SEEDS", "2")))
VALUES = [None, True, 0, 1, 2, 5, 1.5, "", "x", "y", [], ["x"], {}]
ENVIRONMENTS = ("0", "1")
RUN_JAVASCRIPT = """
return input.environments.map((STRICT) => {
  const process = { env: { STRICT } };
  const lib = new Function("process", `return ${input.library}`)(process);
  return input.checks.map(([name, reading, documents]) => {
    const make = `${input.source}; return (doc) => { reset(); const r = ${name}(doc); return ${reading}; };`;
    const run = new Function("require", "process", make)(() => lib, process);
    return documents.map((doc) => { try { return Boolean(run(doc)); } catch { return false; } });
  });
});
"""


class Check(NamedTuple):
    name: str
    text: str
    reading: str
    is_list: bool
    must_decide: bool

    @property
    def documents(self):
        return [{"a": [value] if self.is_list else value} for value in VALUES]


def written(random, write, field, bodies, list_bodies, tests, odd_tests):
    """Each form with a plain test, and each odd test both alone and inside some form."""
    plain = ("return !!(TEST);" if write is sources.javascript else "return bool(TEST)", "r")
    drawn = [(body, random.choice(tests)) for body in (*bodies, *list_bodies)]
    drawn += [(body, test) for test in odd_tests for body in (plain, random.choice(bodies))]
    for index, (form, test) in enumerate(drawn):
        (body, reading), is_list = form, form in list_bodies
        text = write(
            f"check{index}", body.replace("TEST", f"({test.replace('@', 'v' if is_list else field)})")
        )
        yield Check(
            f"check{index}", text, reading.rstrip("!"), is_list, reading.endswith("!") and test in tests
        )


def assert_never_wrong(root, path, source, checks, truths):
    project = Project(
        str(write_files(root, {path: source, "package.json": '{"dependencies": {"lib": "1"}}'}))
    )
    wrong = []
    for check, *by_environment in zip(checks, *truths, strict=True):
        validator = read(project, Reference(path, check.name)).declaration.reads.validator
        for value, *really in zip(VALUES, *by_environment, strict=True):
            verdict = validator.judge(("a", Items()) if check.is_list else ("a",), value)
            is_right = set(really) == {verdict.accepted}
            if check.must_decide if verdict.outcome == "undecided" else not is_right:
                wrong.append(
                    f"{value!r}: really {really}, but {verdict.outcome} ({verdict.message})\n{check.text}"
                )
                break
    assert not wrong, "\n".join(wrong)


def python_truths(source, checks):
    names = {}
    exec(source, names)

    def accepts(check, document):
        names["reset"]()
        try:
            return bool(eval(check.reading, names, {"r": names[check.name](document)}))
        except Exception:
            return False

    return [[accepts(check, document) for document in check.documents] for check in checks]


@pytest.mark.parametrize("seed", SEEDS)
def test_python(tmp_path, monkeypatch, seed):
    forms = sources.PYTHON_BODIES, sources.PYTHON_LIST_BODIES, sources.PYTHON_TESTS, sources.PYTHON_ODD_TESTS
    checks = list(written(Random(seed), sources.python, 'value["a"]', *forms))
    source = sources.PYTHON_PRELUDE + "".join(check.text for check in checks)
    library = ModuleType("lib")
    exec(sources.PYTHON_LIBRARY, vars(library))
    monkeypatch.setitem(sys.modules, "lib", library)
    truths = []
    for environment in ENVIRONMENTS:
        monkeypatch.setenv("STRICT", environment)
        truths.append(python_truths(source, checks))
    assert_never_wrong(tmp_path, "checks.py", source, checks, truths)


@needs_node
@pytest.mark.parametrize("seed", SEEDS)
def test_javascript(tmp_path, seed):
    forms = sources.JS_BODIES, sources.JS_LIST_BODIES, sources.JS_TESTS, sources.JS_ODD_TESTS
    checks = list(written(Random(seed), sources.javascript, "value.a", *forms))
    source = sources.JS_PRELUDE + "".join(check.text for check in checks)
    given = {
        "source": source,
        "library": sources.JS_LIBRARY,
        "environments": ENVIRONMENTS,
        "checks": [(check.name, check.reading, check.documents) for check in checks],
    }
    assert_never_wrong(tmp_path, "checks.js", source, checks, run_node(RUN_JAVASCRIPT, given))
