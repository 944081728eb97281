"""What each spelling of Zod, Valibot and TypeBox accepts, says and gives, version by version."""

import json

import pytest

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Unknown
from contractlint.shapes.normal import normalize
from tests.support import write_files

ZODS = ("3.25.76", "4.0.17", "4.3.6", "4.4.3", "4.5.4")
HEADER = """
import { z } from "zod";
import * as mini from "zod/mini";
import * as v from "valibot";
import { Type } from "@sinclair/typebox";
const b = z.boolean(), s = z.string(), f = (x) => x;
"""
NO, OK = "refused", "accepted as it is"


@pytest.fixture
def declare(tmp_path):
    def declaration(code, zod=ZODS[-1]):
        files = {
            "package.json": json.dumps({"dependencies": {"zod": zod}}),
            "s.ts": f"{HEADER}const S = {code};",
        }
        return read(Project(str(write_files(tmp_path, files))), Reference("s.ts", "S")).declaration

    return declaration


def field_of(shape):
    return normalize(shape).options[0].shape.fields["a"]


def when_absent(declaration):
    field = field_of(declaration.reads)
    return NO if not field.optional else field.default.value if field.default else OK


def by_version(expected):
    """One value for all of `ZODS`, or a tuple whose last value holds from there on. None skips a version."""
    values = expected if isinstance(expected, tuple) else (expected,)
    padded = values + values[-1:] * len(ZODS)
    return {version: value for version, value in zip(ZODS, padded, strict=False) if value is not None}


@pytest.mark.parametrize(
    ("code", "absent", "takes_null"),
    [
        ("b.optional()", OK, False),
        ("b.nullable()", NO, True),
        ("b.nullish()", OK, True),
        ("b.optional().nullable()", OK, True),
        ("b.exactOptional()", (None, None, OK), False),
        ("b.optional().default(true)", True, False),
        ("b.default(true).optional()", (OK, True), False),
        ("b.default(true).nullish()", (OK, True), True),
        ("b.default(true).nullable()", True, True),
        ("b.default(true).default(false)", False, False),
        ("b.default(() => true)", True, False),
        ("b.prefault(true).optional()", (None, True), False),
        ('s.min(3).default("x")', (NO, "x"), False),
        ('s.min(3).prefault("x")', (None, NO), False),
        ("z.object({ a: b.default(true) }).default({})", ({"a": True}, {}), False),
        ("z.object({ a: b.default(true) }).prefault({})", (None, {"a": True}), False),
        ("b.catch(true)", OK, True),
        ("b.catch(true).default(false)", False, True),
        ("b.default(false).catch(true)", False, True),
        ("z.any()", (OK, OK, OK, NO), True),
        ("z.union([s, z.undefined()])", (OK, OK, OK, NO), False),
        ("z.union([s.optional(), z.number()])", OK, False),
        ("z.coerce.number()", NO, True),
        ("z.coerce.string()", (OK, OK, OK, NO), True),
        ("z.coerce.boolean()", (OK, OK, OK, NO), True),
        ("s.transform(f)", NO, False),
        ("s.optional().transform(f)", OK, False),
        ('s.default("ab").transform(f)', "ab", False),
        ('s.transform(f).default("ab")', "ab", False),
        ('s.default("ab").transform(f).optional()', (OK, "ab", "ab", OK, "ab"), False),
        ("s.transform(Number).pipe(z.number())", NO, False),
        ("s.optional().pipe(s)", NO, False),
        ("s.optional().refine((x) => x !== undefined)", (NO, NO, OK), False),
        ('z.preprocess((x) => x ?? "d", s)', OK, True),
        ('s.openapi({ default: "d" })', NO, False),
        ("z.object({ a: b.default(true) }).partial().shape.a", (OK, True), False),
        ("z.object({ a: b.nullish() }).required().shape.a", NO, True),
        ("z.object({ a: b.default(true) }).required().shape.a", (True, True, True, NO), False),
        ("mini.optional(mini._default(mini.boolean(), true))", (None, True), False),
    ],
)
def test_absence_and_null_in_zod(declare, code, absent, takes_null):
    for version, expected in by_version(absent).items():
        declaration = declare(f"z.object({{ a: {code} }})", version)
        assert (version, when_absent(declaration)) == (version, expected)
        assert judge(declaration.reads, {"a": None}).accepted == takes_null


@pytest.mark.parametrize(
    ("code", "absent", "takes_null"),
    [
        ("v.exactOptional(v.boolean())", OK, False),
        ("v.optional(v.boolean(), true)", True, False),
        ('v.optional(v.boolean(), "x")', NO, False),
        ("v.nullable(v.boolean(), true)", NO, True),
        ("v.nullish(v.boolean(), true)", True, True),
        ("v.nullable(v.optional(v.boolean()))", NO, True),
        ("v.undefinedable(v.boolean())", NO, False),
        ("v.union([v.optional(v.boolean()), v.string()])", NO, False),
        ("v.optional(v.optional(v.boolean(), true))", OK, False),
        ("v.unwrap(v.nullish(v.boolean()))", NO, False),
        ("v.any()", NO, True),
        ("v.fallback(v.boolean(), true)", OK, True),
        ("Type.Any()", NO, True),
        ("Type.Boolean({ default: true })", NO, False),
        ("Type.Optional(Type.Boolean({ default: true }))", True, False),
        ("Type.String({ nullable: true })", NO, False),
    ],
)
def test_absence_and_null_in_valibot_and_typebox(declare, code, absent, takes_null):
    declaration = declare(f"{'v.object' if code.startswith('v.') else 'Type.Object'}({{ a: {code} }})")
    assert when_absent(declaration) == absent
    assert judge(declaration.reads, {"a": None}).accepted == takes_null


@pytest.mark.parametrize(
    ("code", "value", "accepted"),
    [
        ('z.enum({ A: "a" })', "a", (None, True)),
        ('z.enum({ A: "a" })', "A", (None, False)),
        ('z.literal(["a", "b"])', "b", (False, True)),
        ('z.record(z.enum(["a", "b"]), b)', {"a": True}, (True, False)),
        ('z.record(z.enum(["a"]), b)', {"a": True, "c": True}, False),
        ("z.record(b)", {"c": 1}, (False, None)),
        ("z.object({}).strict().merge(z.object({}))", {"c": 1}, True),
        ("z.object({ ...z.object({}).strict().shape })", {"c": 1}, True),
        ("z.object({}).strict().and(z.object({ c: b }))", {"c": True}, (False, False, True)),
        ("z.object({}).strict().and(z.object({ c: b }).strict())", {"c": True}, (False, False, True)),
        ("z.object({}).strict().and(z.object({ c: b }).strict())", {"c": True, "d": 1}, False),
        (
            'z.discriminatedUnion("t", [z.object({ t: z.literal("a").default("a") })])',
            {},
            (False, False, False, False, True),
        ),
        ("z.number().int()", 2**60, (True, False)),
        ("z.number().min(5).min(1)", 3, False),
        ("s.regex(/^a$/i)", "A", True),
        ("s.max(1)", "😀", (False, False, False, False, True)),
        ("s.datetime()", "2020-01-02T03:04:05+01:00", False),
        ("s.datetime({ offset: true })", "2020-01-02T03:04:05+01:00", True),
        ("s.uuid()", "11111111-1111-1111-1111-111111111111", (True, False)),
        ("s.trim().min(1)", " ", False),
        ("s.trim().max(1)", " a ", True),
        ('s.toLowerCase().pipe(z.enum(["a"]))', "A", True),
        ("z.tuple([s, b.optional()])", ["a"], (False, True)),
        ("mini.string().check(mini.minLength(2))", "a", (None, False)),
        ("v.tuple([v.string()])", ["a", 1], True),
        ('v.record(v.picklist(["a", "b"]), v.number())', {"a": 1}, True),
        ('Type.Record(Type.Union([Type.Literal("a"), Type.Literal("b")]), Type.Any())', {"a": 1}, False),
        ('Type.Unsafe({ type: "string", enum: ["a"] })', "b", False),
        ("Type.Recursive((This) => Type.Array(This))", [[[1]]], False),
        ('Type.Module({ A: Type.Array(Type.Ref("B")), B: Type.Null() }).Import("A")', [None], True),
    ],
)
def test_values(declare, code, value, accepted):
    for version, expected in by_version(accepted).items():
        outcome = judge(declare(code, version).reads, value).outcome
        assert (version, outcome) == (version, "accepted" if expected else "refused")


@pytest.mark.parametrize(
    ("code", "value", "said"),
    [
        ('z.string("M")', {"a": 1}, (None, "M")),
        ('z.string({ message: "M" })', {}, "M"),
        ('z.string({ required_error: "R", invalid_type_error: "T" })', {}, ("R", None)),
        ('z.string({ required_error: "R", invalid_type_error: "T" })', {"a": 1}, ("T", None)),
        ('z.string({ message: "M" }).min(2)', {"a": "x"}, ("", "", "", "", "M")),
        ('s.min(2, "short").max(3, { message: "long" })', {"a": "xxxx"}, "long"),
        ("s.min(2, { error: (issue) => `at least ${issue.minimum}` })", {"a": "x"}, (None, "at least 2")),
        ('z.enum(["a"], { error: (i) => (i.input === "x" ? "M" : undefined) })', {"a": "x"}, (None, "M")),
        ('z.enum(["a"], { error: (i) => (i.input === "x" ? "M" : undefined) })', {"a": "y"}, (None, "")),
        (
            'z.enum(["a"], { errorMap: (_, ctx) => ({ message: `no ${ctx.data}` }) })',
            {"a": "x"},
            ("no x", None),
        ),
        ('s.refine((x) => x !== "x", "M").nullable()', {"a": "x"}, "M"),
        ('s.refine((x) => x !== "x", (x) => ({ message: `no ${x}` }))', {"a": "x"}, ("no x", None)),
        ('s.superRefine((x, ctx) => { if (!x) ctx.addIssue({ message: "M" }); })', {"a": ""}, "M"),
        ('s.check((c) => { if (!c.value) c.issues.push({ message: "M" }); })', {"a": ""}, (None, "M")),
        ('z.object({}).strict("M")', {"a": {"c": 1}}, ("M", "")),
        (
            'z.discriminatedUnion("t", [z.object({ t: z.literal(1) })], { error: "M" })',
            {"a": {"t": 2}},
            (None, "M"),
        ),
        ('v.pipe(v.string("T"), v.minLength(2, (issue) => `short: ${issue.input}`))', {"a": "x"}, "short: x"),
    ],
)
def test_error_text(declare, code, value, said):
    for version, expected in by_version(said).items():
        verdict = judge(declare(f"z.object({{ a: {code} }})", version).reads, value)
        assert (version, verdict.outcome, verdict.message or "") == (version, "refused", expected)


@pytest.mark.parametrize(
    "code",
    [
        "z.enum()",
        "z.array()",
        "z.object(1)",
        "z.union(3)",
        "z.literal(NaN)",
        's.min("x")',
        's.regex("x")',
        "s.pick({ a: true })",
        "z.object({}).pick(s)",
        "z.templateLiteral([z.object({})])",
        "v.pipe()",
        "v.pipe(v.string(), 1)",
        "Type.String({ pattern: 1 })",
    ],
)
def test_misuse_decides_nothing(declare, code):
    shape = declare(f"z.object({{ a: {code} }})").reads
    assert "undecided" in [judge(shape, {"a": value}).outcome for value in ("x", {})]
    assert not any(judge(shape, {"a": value}).accepted for value in ("x", {}))


def test_shared_parts_are_looked_at_once(declare):
    doubled = f"{[0] * 40}.reduce((u) => z.union([u, u]), s.optional())"
    assert when_absent(declare(f"z.object({{ a: {doubled} }})")) == OK


def test_a_default_inside_a_recursive_schema_leaves_it_readable(declare):
    shape = declare("z.lazy(() => z.object({ n: b, a: S.nullable().default(null) }))", ZODS[0]).reads
    assert judge(shape, {"n": True, "a": {"n": True}}).accepted
    assert judge(shape, {"n": True, "a": {"n": 1}}).refused


def test_equal_views_are_one_object(declare):
    plain = declare("z.object({ a: s.min(1).optional(), get more() { return S.array(); } })")
    assert plain.reads is plain.writes is plain.output
    filled = declare("z.object({ a: b.default(true) })")
    assert filled.reads is filled.writes is not filled.output
    assert not field_of(filled.output).optional


def test_coercion_and_fallbacks_are_read_but_not_written(declare):
    declaration = declare("z.object({ a: z.coerce.number(), c: b.catch(true) })")
    assert judge(declaration.reads, {"a": "1"}).accepted
    assert judge(declaration.writes, {"a": "1", "c": True}).refused
    assert judge(declaration.writes, {"a": 1}).refused


def test_output_of_transforms(declare):
    assert normalize(declare("s.transform(f)").output).shapes(Unknown)
    assert judge(declare("s.transform(Number)").output, 1).accepted
    assert judge(declare("s.transform(Number).pipe(z.number())").output, 1).accepted
    whole = normalize(declare("z.object({ a: b.default(true) }).transform(f)").output)
    assert [each.kind for each in whole.unchecked] == ["transform"]
    assert not whole.options[0].shape.fields["a"].optional
