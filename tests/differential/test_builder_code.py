"""Holds refinements, transforms and preprocessors to the libraries: a verdict is theirs, or undecided."""

import json
from itertools import product

import pytest

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.differential.node import needs_node
from tests.differential.test_builders import SUBJECTS, module_of
from tests.support import write_files

pytestmark = needs_node
SCALARS = ["", "a", " A ", "12", "3", "a,b", "é€", 0, 3, 12, True, None]
TEXTS = ["a@b", "a@example.com", "a..b@example.com", "2023-02-29", "2024-02-29", "2024-02-29T25:00:00Z"]
TEXTS += ["2024-02-29T03:04:05", "03:04", "999.0.0.1", "192.0.2.1", "0b7e8f0c-5d3a-1c1e-9a2b-6f4d8e1c7a35"]
OBJECTS = [{}, {"other": 1}, *({"a": a, "b": b} for a, b in product(("x", " x", "7"), (1, 7, "7")))]
OBJECTS += [{"a": "x"}, {"a": "7"}, {"b": 1}, {"a": "x", "other": 1}]
VALUES = [*SCALARS, *TEXTS, *OBJECTS, [1, 2], [3, 12], [{"b": 1}, {}]]
ZOD = [
    *(
        f"z.object({{ a: {a}, b: {b} }}){code}"
        for a, b, code in product(
            ("z.string()", "z.string().trim().optional()", "z.string().transform(Number)"),
            ("z.number().default(7)", "z.coerce.number().optional()"),
            (
                '.refine((it) => it.a !== "x" || it.b === 7)',
                ".refine((it) => it.a === it.b)",
                ".refine((it) => Object.keys(it).length === 2)",
                '.superRefine((it, ctx) => { if (it.b > 5) ctx.addIssue({ code: "custom" }); })',
                ".transform((it) => it.b).pipe(z.number().max(5))",
                '.transform((it, ctx) => { if (it.b === 1) ctx.addIssue({ code: "custom" }); return it; })',
            ),
        )
    ),
    "z.array(z.object({ b: z.number().default(1) })).refine((all) => all.every((it) => it.b === 1))",
    "z.string().transform(Number).pipe(z.number().min(5))",
    "z.coerce.number().transform((it) => it * 2).refine((it) => it > 10)",
    "z.string().transform((text) => text.length).refine((size) => size > 1)",
    "z.string().pipe(z.coerce.number().int().max(5))",
    'z.preprocess((it) => (it === "" ? undefined : it), z.string())',
    'z.preprocess((it) => (typeof it === "string" ? it.split(",") : it), z.array(z.string()).min(2))',
    "z.preprocess((it) => ({ b: 1, ...it }), z.object({ a: z.string(), b: z.number() }))",
    *(f"z.string().{check}" for check in ("email()", "date()", "time()", "uuid()", "datetime({local:true})")),
]
CODES = {
    "zod3": ZOD,
    "zod4": [
        *ZOD,
        "z.xor([z.number().min(3), z.number().max(3)])",
        "z.uuidv4()",
        "z.ipv4()",
        "z.hostname()",
        "z.string().overwrite((text) => text.trim()).max(1)",
        "z.email({ pattern: /@/ })",
        "z.string().refine((text) => text === 'a', { when: () => false })",
        "z.codec(z.string(), z.number().min(5), { decode: Number, encode: String })",
    ],
    "valibot": [
        "v.pipe(v.object({ a: v.string(), b: v.optional(v.number(), 7) }), v.check((it) => it.b === 7))",
        'v.pipe(v.object({ a: v.string() }), v.forward(v.partialCheck([["a"]], (it) => it.a > "7"), ["a"]))',
        "v.pipe(v.record(v.string(), v.unknown()), v.minEntries(2))",
        "v.pipe(v.array(v.number()), v.everyItem((it) => it > 2))",
        "v.pipe(v.array(v.number()), v.someItem((it) => it > 5))",
        "v.pipe(v.string(), v.maxBytes(3))",
        "v.pipe(v.string(), v.notLength(1))",
        "v.pipe(v.string(), v.email())",
        "v.pipe(v.string(), v.toNumber(), v.minValue(5))",
        "v.pipe(v.string(), v.transform((text) => text.split(',')), v.minLength(2))",
    ],
    "typebox": ["Type.Record(Type.String(), Type.Any(), { maxProperties: 1 })"],
}


@pytest.mark.parametrize("library", CODES)
def test_a_verdict_is_never_wrong(library, tmp_path):
    subject, codes = SUBJECTS[library], CODES[library]
    results = subject.run([(code, VALUES) for code in codes])
    project = Project(str(write_files(tmp_path, module_of(subject, codes))))
    wrong, undecided = [], 0
    for number, (code, outcomes) in enumerate(zip(codes, results, strict=True)):
        shape = read(project, Reference("s.ts", f"S{number}")).declaration.reads
        for value, real in zip(VALUES, outcomes, strict=True):
            verdict = judge(shape, value)
            undecided += verdict.outcome == "undecided"
            if real is not None and verdict.outcome == ("refused" if real else "accepted"):
                wrong.append(f"{code} on {json.dumps(value)}: {verdict.outcome}")
    assert not wrong, "\n".join(wrong)
    assert undecided < len(codes) * len(VALUES) / 20
