"""What the TypeScript reader costs, and input that a Markdown case cannot hold."""

import pytest

from contractlint.languages.typescript import modules
from contractlint.notations import table
from contractlint.notations.references import Reference
from contractlint.notations.typescript.types import budget
from contractlint.project.checkout import Project
from contractlint.shapes.normal import normalize
from tests.support import assert_findings, findings_of, write_files

EXPECT_STRING = "contracts: {c: {expect: {type: string}, declarations: main.ts#Subject}}"


def test_only_files_that_can_hold_the_name_are_parsed(tmp_path, monkeypatch):
    files = {
        "index.ts": 'export * from "./other";\nexport * from "./barrel";\nexport * from "./last";',
        "other.ts": 'export type Roles = 1;\nexport * from "./last";',
        "barrel.ts": 'export * from "./roles";',
        "roles.ts": 'import type { Big } from "./big";\nexport type Role = { name: "a"; big?: Big };',
        "big.ts": "export type Big = 1;",
        "last.ts": "export type Last = 1;",
    }
    parsed = []
    build = modules.ScriptFile
    monkeypatch.setattr(modules, "ScriptFile", lambda source: parsed.append(source.path) or build(source))
    found = table.read(Project(str(write_files(tmp_path, files))), Reference("index.ts", "Role"))
    assert list(normalize(found.declaration.reads).options[0].shape.fields) == ["name", "big"]
    assert parsed == ["index.ts", "barrel.ts", "roles.ts"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("type Subject = " + "(" * 200_000 + "string" + ")" * 200_000, []),
        ("const x = " + "[" * 200_000 + "\ntype Subject = string", []),
        ("type Subject = " + "Readonly<" * 5_000 + "string" + ">" * 5_000, ["unreadable main.ts:1"]),
        ("type Subject = " + " | ".join(f'"v{n}"' for n in range(5_000)) + " | string", []),
    ],
    ids=["parentheses", "unclosed", "generics", "union"],
)
def test_extreme_nesting(tmp_path, code, expected):
    assert_findings(findings_of(tmp_path, {"main.ts": code, "contractlint.yaml": EXPECT_STRING}), expected)


@pytest.mark.parametrize("step", ["{ a: L%d<T>; b: L%d<T> }", "L%d<T> | L%d<T>", "L%d<T> & L%d<T>"])
def test_doubling_types_are_shared(tmp_path, step):
    levels = [f"type L{n + 1}<T> = {step % (n, n)};" for n in range(30)]
    code = "\n".join(["type L0<T> = { leaf: T };", *levels, "type A = L30<1>;", "type B = L30<1>;"])
    config = "contracts: {c: {declarations: [main.ts#A, main.ts#B]}}"
    assert_findings(findings_of(tmp_path, {"main.ts": code, "contractlint.yaml": config}), [])


def test_bom_crlf_and_other_scripts_keep_their_places(tmp_path):
    code = '\ufeff// 役割\r\ntype 名前 = "é" | 1;\r\ntype Subject = 名前;\r\n'
    config = "contracts: {c: {expect: {enum: [é]}, declarations: main.ts#Subject}}"
    (finding,) = findings_of(tmp_path, {"main.ts": code, "contractlint.yaml": config})
    assert (finding.locations[0].line, finding.locations[0].column) == (2, 17)


def test_symbols_lists_what_a_file_declares(tmp_path):
    code = """\
import { Other } from "./other";
export * from "./more";
export interface A {}
const b = 1;
export namespace N.M { export enum E {} }
export default { type: "object" };
"""
    project = Project(str(write_files(tmp_path, {"main.ts": code})))
    assert table.reader_for("main.ts").symbols(project, "main.ts") == ["A", "b", "default", "N.M.E"]


@pytest.mark.parametrize(
    ("first", "step"),
    [
        ("{ a: T }", "PREVIOUS<PREVIOUS<T>>"),
        ("{ a: T }", "PREVIOUS<[T]> | PREVIOUS<{ x: T }>"),
        ('"a"', "`${PREVIOUS<T>}${PREVIOUS<T>}`"),
        ("{ a: T }", "{ [K in keyof PREVIOUS<T> as `${K}a` | `${K}b`]: T }"),
    ],
    ids=["nested", "union", "text", "keys"],
)
def test_a_type_that_doubles_is_refused_and_spoils_no_other(tmp_path, monkeypatch, first, step):
    monkeypatch.setattr(budget, "MAX_STEPS", 20_000)
    levels = [f"type L{n + 1}<T> = {step.replace('PREVIOUS', f'L{n}')};" for n in range(40)]
    code = [f"type L0<T> = {first};", *levels, "type A = L40<1>; type B = L2<1>; type C = L2<1> | never;"]
    config = """\
contracts:
  grows: {expect: {type: string}, field: "", declarations: main.ts#A}
  small: {declarations: [main.ts#B, main.ts#C]}
"""
    findings = findings_of(tmp_path, {"main.ts": "\n".join(code), "contractlint.yaml": config})
    assert [(finding.rule, finding.code) for finding in findings] == [("grows", "unreadable")]
    assert "keeps expanding" in findings[0].message


def test_operations_on_long_unions_of_literals(tmp_path):
    def literals(numbers):
        return " | ".join(f'"v{n}"' for n in numbers)

    code = f"""
type A = {literals(range(2_000))};
type B = {literals(range(1, 2_001))};
type Subject = Exclude<A, B> | (A & Exclude<B, Exclude<A, "v1">>);
"""
    config = "contracts: {c: {expect: {enum: [v0, v1]}, declarations: main.ts#Subject}}"
    assert_findings(findings_of(tmp_path, {"main.ts": code, "contractlint.yaml": config}), [])


def test_every_name_is_found_through_a_wide_barrel(tmp_path):
    files = {f"m{n}.ts": f"export type T{n} = {n};" for n in range(50)}
    files["index.ts"] = "\n".join(f'export * from "./m{n}";' for n in range(50))
    project = Project(str(write_files(tmp_path, files)))
    found = (table.read(project, Reference("index.ts", f"T{n}")) for n in range(50))
    assert [normalize(each.declaration.reads).options[0].shape.value for each in found] == list(range(50))


OWN_TYPES = {
    "zod/v3": ("{ z }", "z.object", ("z.infer", "z.input")),
    "zod/v4": ("{ z }", "z.object", ("z.infer", "z.input")),
    "valibot": ("* as v", "v.object", ("v.InferOutput", "v.InferInput")),
    "@sinclair/typebox": ("{ Type, Static, StaticDecode }", "Type.Object", ("Static", "StaticDecode")),
}
SCHEMAS = [
    'z.string().refine((s) => s !== "b")',
    "z.string().nullable().refine((s) => s !== null)",
    "z.string().transform((s) => s.length)",
    'z.string().optional().transform((s) => s ?? "x")',
    "z.string().transform(Number).pipe(z.number())",
    'z.string().default("x").optional()',
    'z.enum(["a", "b"]).catch("a")',
    "z.coerce.date()",
    'v.pipe(v.string(), v.check((s) => s !== "b"))',
    "v.pipe(v.string(), v.transform((s) => s.length))",
    'v.nullish(v.string(), "x")',
    'v.fallback(v.string(), "x")',
    'Type.Refine(Type.String(), (s) => s !== "b")',
    'Type.Optional(Type.String({ default: "x" }))',
    'Type.Transform(Type.String()).Decode((s) => s.length).Encode((n) => "x")',
]


@pytest.mark.parametrize("library", OWN_TYPES)
def test_a_schema_agrees_with_its_own_types(tmp_path, library):
    names, make_object, inferences = OWN_TYPES[library]
    own = [schema for schema in SCHEMAS if schema[0] == make_object[0]]
    code, config = [f'import {names} from "{library}";'], ["contracts:"]
    for n, schema in enumerate([*own, *(f"{make_object}({{ f: {schema} }})" for schema in own)]):
        code.append(f"const S{n} = {schema};")
        for m, inference in enumerate(inferences):
            code.append(f"type T{n}_{m} = {inference}<typeof S{n}>;")
            config.append(f"  c{n}_{m}: {{declarations: [main.ts#S{n}, main.ts#T{n}_{m}]}}")
    files = {"main.ts": "\n".join(code), "contractlint.yaml": "\n".join(config)}
    assert_findings(findings_of(tmp_path, files), [])
