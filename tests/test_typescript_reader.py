"""What the TypeScript reader costs, and input that a Markdown case cannot hold."""

import pytest

from contractlint.project.checkout import Project
from contractlint.readers import syntax, table
from contractlint.readers.references import Reference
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
    build = syntax.SyntaxFile
    monkeypatch.setattr(syntax, "SyntaxFile", lambda source: parsed.append(source.path) or build(source))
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
