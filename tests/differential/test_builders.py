"""Holds the readers of Zod, Valibot and TypeBox to the libraries themselves."""

import json
from typing import NamedTuple

import pytest
from msgspec import UNSET

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from contractlint.shapes.normal import normalize
from tests.differential.builder_sources import TypeBox, Valibot, Writer, Zod3, Zod4
from tests.differential.node import FOLDER, needs_node, run_node
from tests.support import describe, findings_of, write_files

pytestmark = needs_node
SCHEMAS = 150
PAIRS = 60
ZOD = "(schema, value) => { const r = schema.safeParse(value); return r.success && { output: r.data }; }"


class Subject(NamedTuple):
    writer: type[Writer]
    package: str
    installed_as: str
    parse: str

    def manifest(self):
        installed = json.loads((FOLDER / "node_modules" / self.installed_as / "package.json").read_text())
        return json.dumps({"dependencies": {self.package: installed["version"]}})

    def run(self, trials):
        """For each schema and its values: what parsing gives, or false; None if the library throws."""
        script = f"""
            const library = require({json.dumps(self.installed_as)});
            const parse = {self.parse};
            return input.map(([code, values]) => {{
              try {{
                const build = new Function("z", "v", "Type", `return ${{code}}`);
                const schema = build(library, library, library.Type);
                return values.map((value) => parse(schema, value));
              }} catch {{ return null; }}
            }});"""
        return run_node(script, trials)


# Valibot takes an array for an object. The reader leaves that accident out, so such values give null.
VALIBOT = """(schema, value) => {
  const r = library.safeParse(schema, value);
  const isAccident = (a, b) => Array.isArray(a) && b && typeof b === "object" && !Array.isArray(b) ||
    Boolean(a && b && typeof a === "object") && Object.keys(a).some((key) => isAccident(a[key], b[key]));
  return r.success && (isAccident(value, r.output) ? null : { output: r.output });
}"""
TYPEBOX = (
    '(schema, value) => require("@sinclair/typebox/value").Value.Check(schema, value) && { output: value }'
)
SUBJECTS = {
    "zod3": Subject(Zod3, "zod", "zod3", ZOD),
    "zod4": Subject(Zod4, "zod", "zod4", ZOD),
    "valibot": Subject(Valibot, "valibot", "valibot", VALIBOT),
    "typebox": Subject(TypeBox, "@sinclair/typebox", "@sinclair/typebox", TYPEBOX),
}
each_library = pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)


def module_of(subject, codes):
    lines = [f"export const S{number} = {code};" for number, code in enumerate(codes)]
    return {"package.json": subject.manifest(), "s.ts": "\n".join([subject.writer.header, *lines])}


def disagreements(subject, seeds, folder):
    samples = [subject.writer(seed).schema() for seed in seeds]
    results = subject.run([(sample.code, sample.near) for sample in samples])
    assert results.count(None) < len(results) / 10
    project = Project(str(write_files(folder, module_of(subject, [sample.code for sample in samples]))))
    for number, (sample, outcomes) in enumerate(zip(samples, results, strict=True)):
        declaration = read(project, Reference("s.ts", f"S{number}")).declaration
        for value, real in zip(sample.near, outcomes or (), strict=False):
            verdict = judge(declaration.reads, value)
            if real is not None and verdict.outcome != ("accepted" if real else "refused"):
                yield f"{sample.code} on {json.dumps(value)}: {verdict.outcome} ({verdict.message})"
                break
        default = normalize(declaration.reads).options[0].shape.fields["f"].default
        on_nothing = outcomes and outcomes[sample.near.index({})]
        is_plain = subject.writer is not TypeBox and not any(
            word in sample.code
            for word in ("transform", "stringbool", "catch(", "fallback", "coerce", "preprocess")
        )
        if (
            on_nothing
            and is_plain
            and on_nothing["output"].get("f", UNSET) != (default.value if default else UNSET)
        ):
            yield f"{sample.code} fills in {on_nothing['output']}, not {default}"


def false_witnesses(subject, seeds, folder):
    pairs = []
    for seed in seeds:
        writer = subject.writer(seed)
        first = writer.schema().code
        pairs.append(
            (first, subject.writer(seed, slip=writer.random.randint(2, writer.choices)).schema().code)
        )
    contracts = {
        f"c{n}": {"declarations": [f"s.ts#S{2 * n}", f"s.ts#S{2 * n + 1}"]} for n in range(len(pairs))
    }
    files = module_of(subject, [code for pair in pairs for code in pair])
    findings = findings_of(folder, {**files, "contractlint.yaml": json.dumps({"contracts": contracts})})
    # A field that one side lacks, or fills differently, is drift even where both accept the value.
    proofs = [
        f for f in findings if f.witness is not UNSET and f.code not in ("field-drift", "default-drift")
    ]
    proofs = [finding for finding in proofs if finding.code != "invalid-default"]
    assert len(proofs) > len(pairs) / 3
    results = subject.run([(code, [f.witness]) for f in proofs for code in pairs[int(f.rule[1:])]])
    for finding, one, other in zip(proofs, results[::2], results[1::2], strict=True):
        if one and other and None not in one + other and bool(one[0]) == bool(other[0]):
            yield "\n".join([*pairs[int(finding.rule[1:])], f"both {bool(one[0])}: {describe(finding)}"])


@each_library
def test_verdicts_and_defaults_are_those_of_the_library(subject, tmp_path):
    assert list(disagreements(subject, range(SCHEMAS), tmp_path)) == []


@each_library
def test_each_witness_is_accepted_by_one_schema_and_refused_by_the_other(subject, tmp_path):
    assert list(false_witnesses(subject, range(PAIRS), tmp_path)) == []
