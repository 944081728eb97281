"""Generates Zod, Valibot and TypeBox schemas as source text, each with values on and around its edges."""

import json
import random
from typing import NamedTuple

ABSENT = object()
STRAYS = [ABSENT, None, True, 0, 1.5, "", "a", [], {}]
TEXTS = ["", "a", "ab", "abc", "abcd", "AB", "b1", "a.b", "a\n"]
NUMBERS = [-1, 0, 0.5, 1, 2, 3, 4, 6]


class Sample(NamedTuple):
    code: str
    good: object
    """A value of the right type, which the schema's limits may still refuse."""
    near: list


def without_absent(entries):
    return {key: value for key, value in entries.items() if value is not ABSENT}


class Writer:
    """`slip` changes the choice of that number, so that one seed gives two schemas that are nearly alike."""

    header = ""

    def __init__(self, seed, slip=None):
        self.random = random.Random(seed)
        self.slip = slip
        self.choices = 0

    def pick(self, *options):
        self.choices += 1
        place = int(self.random.random() * len(options)) + (self.choices == self.slip)
        return options[place % len(options)]

    def field(self, depth):
        kinds = [self.text, self.number, self.scalar, self.scalar]
        if depth:
            kinds += [self.object, self.object, self.array, self.tuple, self.map, self.union, self.tagged]
        sample = self.pick(*kinds)(depth - 1)
        for _ in range(self.pick(0, 0, 1, 1, 2, 3)):
            sample = sample._replace(code=self.wrap(sample.code, json.dumps(sample.good)))
        return sample

    def entries(self, depth, names="ab"):
        fields = {name: self.field(depth) for name in names}
        good = {name: field.good for name, field in fields.items()}
        near = [good, {}, {**good, "other": 1}, {**good, "other": "x"}]
        for name, field in fields.items():
            near += [without_absent({**good, name: value}) for value in [*field.near, *STRAYS]]
        return Sample("{" + ", ".join(f"{name}: {f.code}" for name, f in fields.items()) + "}", good, near)

    def text(self, _):
        return Sample(self.spell_text(), "ab", TEXTS)

    def number(self, _):
        return Sample(self.spell_number(), 2, NUMBERS)

    def scalar(self, _):
        code, good = self.pick(*self.scalars)
        return Sample(code, good, [good, "a", "b", "c", 1, 2, False, "1", "true"])

    def object(self, depth):
        entries = self.entries(depth)
        return entries._replace(code=self.spell_object(entries.code))

    def array(self, depth):
        item = self.field(depth)
        near = [[item.good] * size for size in range(4)] + [[value] for value in [*item.near, None]]
        return Sample(self.spell_array(item.code), [item.good], near)

    def tuple(self, _):
        one, two = self.text(0), self.number(0)
        near = [["ab"], ["ab", 2], ["ab", 2, True], ["ab", 2, 2], [2, "ab"]]
        return Sample(self.spell_tuple(f"[{one.code}, {two.code}]"), ["ab", 2], near)

    def map(self, depth):
        item = self.field(depth)
        good = {"a": item.good, "b": item.good}
        near = [good, {"a": item.good}, {**good, "c": item.good}, *({**good, "a": v} for v in item.near)]
        return Sample(self.spell_map(item.code), good, near)

    def union(self, depth):
        one, two = self.field(depth), self.field(depth)
        return Sample(self.spell_union(one.code, two.code), one.good, one.near + two.near)

    def tagged(self, depth):
        one, two = self.entries(depth, "a"), self.entries(depth, "b")
        near = [{"t": tag, **value} for tag in "xyz" for value in one.near + two.near] + one.near
        return Sample(self.spell_tagged(one.code, two.code), {"t": "x", **one.good}, near)

    def schema(self):
        """An object with one field, so that absence is among the values."""
        entries = self.entries(self.pick(0, 1, 1, 2), "f")
        return entries._replace(code=self.plain_object.format(entries.code))


class Zod3(Writer):
    header = 'import { z } from "zod";'
    plain_object = "z.object({})"
    scalars = (
        ("z.boolean()", True),
        ("z.null()", None),
        ("z.any()", 1),
        ("z.unknown()", "a"),
        ("z.literal(1)", 1),
        ('z.literal("a")', "a"),
        ('z.enum(["a", "b"])', "a"),
        ('z.enum(["a", "b", "c"]).exclude(["b"])', "a"),
        ('z.enum(z.enum(["a", "b", "c"]).extract(["a", "c"]).options)', "a"),
        ('z.nativeEnum({ A: "a", B: 2 })', "a"),
        ("z.object({ a: z.any(), c: z.any() }).keyof()", "a"),
        ("z.union([z.string(), z.undefined()])", "a"),
        ("z.coerce.number()", 1),
        ("z.coerce.number().int().min(1)", 1),
        ("z.coerce.string()", "a"),
        ("z.coerce.boolean()", True),
        ("z.string().transform((s) => s.length)", "a"),
        ('z.string().refine((s) => s !== "b")', "a"),
        ("z.number().optional().refine((n) => n !== undefined)", 1),
        ('z.string().superRefine((s, c) => { if (s === "c") c.addIssue({ code: "custom" }); })', "a"),
        ('z.string().optional().pipe(z.enum(["a", "c"]))', "a"),
        ('z.preprocess((x) => x ?? "a", z.string())', "a"),
    )
    wrappers = (".optional()", ".optional()", ".nullable()", ".nullish()", ".default(@)", ".catch(@)")
    neutral = (".readonly()", '.describe("d")')
    object_tails = (
        *("", "", ".strict()", ".passthrough()", ".catchall(z.number())", ".partial()", ".required()"),
        *(".strict().pick({ a: true })", ".omit({ a: true })", ".partial({ b: true })"),
        *(".strict().extend({ b: z.null().optional() })", ".strict().merge(z.object({}))"),
        ".and(z.object({ other: z.number().optional() }))",
        ".strict().and(z.object({ other: z.number().optional() }))",
    )

    def wrap(self, code, good):
        tail = self.pick(*self.wrappers, *self.neutral, None)
        return code + tail.replace("@", good) if tail else f"z.lazy(() => {code})"

    def spell_text(self):
        checks = ["", "", ".min(2)", ".min(3)", ".max(3)", ".length(3)", ".nonempty()", ".regex(/^a/i)"]
        checks += ['.startsWith("a.")', '.endsWith("b")', '.includes("b")', ".regex(/^[a-z.]+$/)"]
        return "z.string()" + self.pick(*checks) + self.pick(*checks)

    def spell_number(self):
        checks = ["", "", ".int()", ".min(1)", ".gt(1)", ".max(3)", ".lt(3)", ".positive()", ".multipleOf(2)"]
        checks += [".nonnegative()", ".multipleOf(3)", ".finite()"]
        return "z.number()" + self.pick(*checks) + self.pick(*checks)

    def spell_object(self, entries):
        return f"z.object({entries}){self.pick(*self.object_tails)}"

    def spell_array(self, item):
        return self.pick(f"z.array({item})", f"{item}.array()") + self.pick("", ".min(1)", ".max(2)")

    def spell_tuple(self, items):
        return f"z.tuple({items})" + self.pick("", ".rest(z.boolean())")

    def spell_map(self, item):
        keys = self.pick("z.string()", 'z.enum(["a", "b"])', "z.string().regex(/^[ab]/)")
        return f"z.record({keys}, {item})"

    def spell_union(self, one, two):
        return self.pick(f"z.union([{one}, {two}])", f"{one}.or({two})")

    def spell_tagged(self, one, two):
        tag = self.pick('z.literal("x")', 'z.enum(["x", "z"])', 'z.literal("x").optional()', None)
        tag = tag or 'z.literal("x").default("x")'
        members = f'z.object({{ t: {tag}, ...{one} }}), z.object({{ t: z.literal("y") }}).extend({two})'
        return f'z.discriminatedUnion("t", [{members}])'


class Zod4(Zod3):
    scalars = (
        *Zod3.scalars,
        ('z.literal(["a", 2])', "a"),
        ('z.enum({ A: "a", B: "b" })', "a"),
        ("z.int()", 1),
        ("z.stringbool()", "true"),
        ('z.templateLiteral(["a", z.enum(["", "b"])])', "a"),
        ("z.string().check(z.minLength(1), z.maxLength(1))", "a"),
    )
    wrappers = (*Zod3.wrappers, ".prefault(@)", ".nonoptional()")

    def spell_map(self, item):
        return super().spell_map(item).replace("z.record", self.pick("z.record", "z.partialRecord"), 1)


class Valibot(Writer):
    header = 'import * as v from "valibot";'
    plain_object = "v.object({})"
    scalars = (
        ("v.boolean()", True),
        ("v.null()", None),
        ("v.any()", 1),
        ("v.unknown()", "a"),
        ("v.literal(1)", 1),
        ('v.picklist(["a", "b"])', "a"),
        ('v.enum({ A: "a", B: 2 })', "a"),
        ("v.keyof(v.object({ a: v.any(), c: v.any() }))", "a"),
        ('v.pipe(v.string(), v.check((s) => s !== "b"))', "a"),
        ('v.pipe(v.string(), v.values(["a", "c"]))', "a"),
        ('v.pipe(v.string(), v.notValue("c"))', "a"),
        ("v.pipe(v.string(), v.transform((s) => s.length))", "a"),
        ('v.pipe(v.unknown(), v.picklist(["a", 1]))', "a"),
    )

    def wrap(self, code, good):
        forms = ["v.optional(#)", "v.optional(#, @)", "v.nullable(#)", "v.nullable(#, @)", "v.nullish(#)"]
        forms += ["v.nullish(#, @)", "v.exactOptional(#)", "v.undefinedable(#)", "v.fallback(#, @)"]
        forms += ["v.nonNullable(#)", "v.nonOptional(#)", "v.lazy(() => #)", 'v.pipe(#, v.description("d"))']
        return self.pick(*forms).replace("@", good).replace("#", code)

    def piped(self, code, *actions):
        return f"v.pipe({code}, v.{self.pick(*actions)}, v.{self.pick('readonly()', *actions)})"

    def spell_text(self):
        actions = ["minLength(2)", "minLength(3)", "maxLength(3)", "length(3)", "nonEmpty()", "regex(/^a/iu)"]
        return self.piped("v.string()", *actions, 'startsWith("a.")', 'endsWith("b")', 'excludes("c")')

    def spell_number(self):
        actions = ["integer()", "minValue(1)", "gtValue(1)", "maxValue(3)", "ltValue(3)", "multipleOf(2)"]
        return self.piped("v.number()", *actions)

    def spell_object(self, entries):
        forms = ["v.object(#)", "v.strictObject(#)", "v.looseObject(#)", "v.objectWithRest(#, v.number())"]
        forms += ["v.partial(v.object(#))", 'v.pick(v.strictObject(#), ["a"])', 'v.omit(v.object(#), ["a"])']
        forms += ["v.required(v.object(#))", "v.object({ ...v.strictObject(#).entries })"]
        forms += ["v.intersect([v.object(#), v.object({ other: v.optional(v.number()) })])"]
        return self.pick(*forms).replace("#", entries)

    def spell_array(self, item):
        return self.piped(f"v.array({item})", "minLength(1)", "maxLength(2)")

    def spell_tuple(self, items):
        forms = ["v.tuple(#)", "v.strictTuple(#)", "v.looseTuple(#)", "v.tupleWithRest(#, v.boolean())"]
        return self.pick(*forms).replace("#", items)

    def spell_map(self, item):
        keys = self.pick("v.string()", 'v.picklist(["a", "b"])')
        return f"v.record({keys}, {item})"

    def spell_union(self, one, two):
        return f"v.union([{one}, {two}])"

    def spell_tagged(self, one, two):
        tag = self.pick('v.literal("x")', 'v.picklist(["x", "z"])', 'v.optional(v.literal("x"))')
        members = f'v.object({{ t: {tag}, ...{one} }}), v.object({{ t: v.literal("y"), ...{two} }})'
        return f'v.variant("t", [{members}])'


class TypeBox(Writer):
    header = 'import { Type } from "@sinclair/typebox";'
    plain_object = "Type.Object({})"
    scalars = (
        ("Type.Boolean()", True),
        ("Type.Boolean({ default: true })", True),
        ("Type.String({ nullable: true })", "a"),
        ("Type.Null()", None),
        # Inside a union, `Value.Check` lets a required `Any` be absent, against the schema itself.
        ("Type.Array(Type.Any())", [1]),
        ("Type.Literal(1)", 1),
        ('Type.Enum({ A: "a", B: 2 })', "a"),
        ('Type.Union(["a", "b"].map((name) => Type.Literal(name)))', "a"),
        ("Type.KeyOf(Type.Object({ a: Type.Any(), c: Type.Any() }))", "a"),
        ('Type.Exclude(Type.Enum({ A: "a", B: "b" }), Type.Literal("b"))', "a"),
        ('Type.Index(Type.Object({ a: Type.Literal("a") }), ["a"])', "a"),
    )

    def wrap(self, code, _):
        forms = ["Type.Optional(#)", "Type.Optional(#)", "Type.Readonly(#)", "Type.Union([#, Type.Null()])"]
        return self.pick(*forms).replace("#", code)

    def options(self, *options):
        return "{ " + self.pick(*options) + ", " + self.pick('description: "d"', *options) + " }"

    def spell_text(self):
        return "Type.String(" + self.options("minLength: 2", "maxLength: 3", 'pattern: "^a"') + ")"

    def spell_number(self):
        options = ["minimum: 1", "exclusiveMinimum: 1", "maximum: 3", "exclusiveMaximum: 3", "multipleOf: 2"]
        return f"Type.{self.pick('Number', 'Integer')}({self.options(*options)})"

    def spell_object(self, entries):
        other = "Type.Object({ other: Type.Optional(Type.Number()) })"
        forms = ["Type.Object(#)", "Type.Object(#, { additionalProperties: false })"]
        forms += ["Type.Object(#, { additionalProperties: Type.Number() })", "Type.Partial(Type.Object(#))"]
        forms += ["Type.Required(Type.Object(#))", 'Type.Omit(Type.Object(#), ["a"])']
        forms += ['Type.Pick(Type.Object(#, { additionalProperties: false }), ["a"])']
        forms += [f"Type.Partial(Type.Intersect([Type.Object(#), {other}]))"]
        forms += [f"Type.Composite([Type.Object(#), {other}])", "Type.Object(Type.Object(#).properties)"]
        return self.pick(*forms).replace("#", entries)

    def spell_array(self, item):
        return f"Type.Array({item}, {self.options('minItems: 1', 'maxItems: 2', 'uniqueItems: true')})"

    def spell_tuple(self, items):
        return f"Type.Tuple({items})"

    def spell_map(self, item):
        keys = self.pick("Type.String()", 'Type.Union([Type.Literal("a"), Type.Literal("b")])')
        return f"Type.Record({keys}, {item})"

    def spell_union(self, one, two):
        return f"Type.Union([{one}, {two}])"

    def spell_tagged(self, one, two):
        first = f'Type.Object({{ t: Type.Literal("x"), ...{one} }})'
        return f'Type.Union([{first}, Type.Object({{ t: Type.Literal("y"), ...{two} }})])'
