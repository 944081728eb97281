"""Holds the reader of TypeScript types to the compiler."""

import random

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from tests.differential.node import FOLDER, needs_node
from tests.differential.typescript_outlines import compile_files, outline

pytestmark = needs_node

KEYS = ("a", "b", "c", "d")
MODIFIERS = ("Partial", "Required", "Readonly", "Strict", "Deep")
LEAVES = ("string", "number", "boolean", "null", '"a"', '"b"', "1", "true")
HELPERS = """\
type Deep<T> = T extends (infer U)[] ? Deep<U>[] : T extends object ? { [K in keyof T]?: Deep<T[K]> } : T;
type Strict<T> = { -readonly [K in keyof T]-?: T[K] };
type Box<T, U = T[]> = { one: T; many?: U };
type Item<T> = T extends readonly (infer U)[] ? U : T;
type At<T, K extends string> = T extends { [P in K]: infer V } ? V : null;
"""


def generate(rng, count):
    """One declaration on each line; later ones build on earlier ones."""
    objects, anys = ["{ a: 1 }"], list(LEAVES)

    def keys():
        return " | ".join(f'"{key}"' for key in rng.sample(KEYS, rng.randint(1, 2)))

    def fields(depth):
        names = rng.sample(KEYS, rng.randint(1, 3))
        return "{ " + "; ".join(f"{n}{rng.choice(['', '?'])}: {some(depth - 1)}" for n in names) + " }"

    def record(depth):
        if depth <= 0:
            return rng.choice(objects)
        return rng.choice(
            [
                lambda: fields(depth),
                lambda: fields(depth),
                lambda: f"{rng.choice(MODIFIERS)}<{record(depth - 1)}>",
                lambda: f"Omit<{record(depth - 1)}, {keys()}>",
                lambda: f"Record<{keys()}, {some(depth - 1)}>",
                lambda: f"Box<{some(depth - 1)}>",
                lambda: f"({record(depth - 1)} | {record(depth - 1)})",
                lambda: f"({record(depth - 1)} & {{ {rng.choice('efg')}{rng.choice(['', '?'])}: string }})",
            ]
        )()

    def some(depth):
        if depth <= 0:
            return rng.choice(LEAVES if rng.random() < 0.7 else anys)
        return rng.choice(
            [
                lambda: record(depth),
                lambda: f"({some(depth - 1)} | {some(depth - 1)})",
                lambda: f"({some(depth - 1)})[]",
                lambda: f"[{some(depth - 1)}, {some(depth - 1)}]",
                lambda: f"(keyof {record(depth - 1)})",
                lambda: f"{rng.choice(['NonNullable', 'Item'])}<{some(depth - 1)}>",
                lambda: f"At<{record(depth - 1)}, {keys()}>",
                lambda: (
                    f"{rng.choice(['Exclude', 'Extract'])}<{some(depth - 1)} | {some(0)}, {some(depth - 1)}>"
                ),
                lambda: f'({some(depth - 1)} extends {some(depth - 1)} ? "yes" : "no")',
            ]
        )()

    lines = []
    for number in range(count):
        is_record = rng.random() < 0.4
        lines.append(f"export type T{number} = {record(2) if is_record else some(3)};")
        if number < 20:
            (objects if is_record else anys).append(f"T{number}")
    return HELPERS + "\n".join(lines)


def assert_same_as_compiler(root, names):
    project = Project(str(root))
    for name, (expected, errors) in zip(names, compile_files([root / name for name in names]), strict=True):
        assert not errors
        assert expected
        ours = {each: outline(read(project, Reference(name, each)).declaration.reads) for each in expected}
        wrong = [each for each in expected if ours[each] != expected[each]]
        assert {each: ours[each] for each in wrong} == {each: expected[each] for each in wrong}, name


def test_written_types():
    assert_same_as_compiler(FOLDER, ["constructs.ts"])


def test_generated_types(tmp_path):
    seeds = range(4)
    for seed in seeds:
        (tmp_path / f"seed{seed}.ts").write_text(generate(random.Random(seed), 150))
    assert_same_as_compiler(tmp_path, [f"seed{seed}.ts" for seed in seeds])
