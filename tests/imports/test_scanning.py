"""What counts as an import, on which line, and of which kind."""

import json

import pytest

from contractlint.imports.queries import graph_edges
from contractlint.imports.scanning import scan
from contractlint.project.checkout import Project
from tests.support import write_files


def found(root, name, text, others=None):
    edges = graph_edges(Project(str(write_files(root, {name: text} | (others or {})))))
    return [f"{edge.line} {edge.specifier} {edge.kind}" for edge in edges if edge.file == name]


SOURCES = [
    ("a.ts", 'const head = `v${n}`;\nconst body = `import { x } from "db"`;', []),
    ("a.ts", 'const a = `${`import "no"`} ${await import("yes")}`;', ["1 yes lazy"]),
    ("a.jsx", '<>You can import "no" here, it\'s fine</>;\nimport "yes";', ["2 yes load"]),
    ("a.tsx", 'const f = <T,>(a: T) => <p title="it\'s">// {import("yes").then(g)}</p>;', ["1 yes lazy"]),
    ("a.js", 'if (a) /"/.test(b); import "yes"; x = /import "no"/', ["1 yes load"]),
    ("a.js", 'a.import("no"); a.require("no"); myrequire("no"); import.meta.resolve("no")', []),
    ("a.js", 'const a = "never closed;\nimport "yes";', ["2 yes load"]),
    (
        "a.js",
        'require("a");\nfunction f() { require(`b`) }\nrequire.resolve("c")',
        ["1 a load", "2 b lazy", "3 c lazy"],
    ),
    ("a.js", '(function () { require("a") })();', ["1 a load"]),
    ("a.ts", 'import a = require("a");\nimport type b = require("b");\na();', ["1 a load", "2 b type"]),
    (
        "a.ts",
        'let a: import("a").T;\nlet b: typeof import("b");\nimport("c");',
        ["1 a type", "2 b type", "3 c lazy"],
    ),
    (
        "a.ts",
        'export * from "a"\nexport * as b from "b"\nexport type * from "c"',
        ["1 a load", "2 b load", "3 c type"],
    ),
    ("a.ts", 'import type from "a";\nimport type, { b } from "b";\ntype(b)', ["1 a load", "2 b load"]),
    (
        "a.mjs",
        '#!/bin/node\nimport /* "no" */ {\n  a, // }\n} from\n"\\x61" with { type: "json" }',
        ["2 a load"],
    ),
    ("a.d.ts", 'import { a } from "a";\nexport * from "b";', ["1 a type", "2 b type"]),
    (
        "a.vue",
        '<!-- <script>import "no"</script> -->\n<p>import "no"</p>\n'
        '<script setup lang="ts" generic="T extends A<B>">'
        '\nimport A from "a"\nimport type B from "b"\n</script>',
        ["4 a load", "5 b type"],
    ),
    (
        "a.svelte",
        "<script module>import 'a'</script>\n<p>it's</p>\n<script>\n  import 'b'\n</script>",
        ["1 a load", "4 b load"],
    ),
    (
        "a.py",
        '"""\nimport no\n"""\n# import no\nimport a.b as c, d; from e import (f,  # )\n g)',
        ["5 a.b load", "5 d load", "5 e load"],
    ),
    (
        "a.py",
        "class A:\n  import a\n  def f(\n    x,\n) -> None:\n    import b\n  import c",
        ["2 a load", "6 b lazy", "7 c load"],
    ),
    (
        "a.py",
        "from typing import TYPE_CHECKING as T\nif T: import a\nelse:\n\timport b",
        ["1 typing load", "2 a type", "4 b load"],
    ),
    (
        "a.py",
        "if not t.TYPE_CHECKING:\n import a\nelse:\n import b\nif TYPE_CHECKING or x:\n import c",
        ["2 a load", "4 b type", "6 c load"],
    ),
    ("a.py", "def f():\n  if x and TYPE_CHECKING:\n    import a\nlazy import b", ["3 a type", "4 b lazy"]),
    ("a.py", 'x = f"{y["#"]}" + """\nimport no\n"""\nfrom a \\\n  import b', ["4 a load"]),
    ("a.py", "def f():\n  yield from x\n  raise A from b\nprint((\nimport a", ["5 a load"]),
    (
        "a.py",
        "import importlib as i\nf = lambda: i.import_module('a')\n__import__('b')",
        ["1 importlib load", "2 a lazy", "3 b load"],
    ),
    ("a.py", "# coding: latin-1\n# \xe9\nimport a".encode("latin-1"), ["3 a load"]),
    (
        "a.astro",
        "---\nimport A from 'a';\n---\nimport 'no'\n<script>import 'b'</script>",
        ["2 a load", "5 b load"],
    ),
    ("a.pyi", "import a", ["1 a type"]),
    ("a.ts", 'f<typeof import("a")>();\nfunction g(b: import("b").T<U>) {}', ["1 a type", "2 b type"]),
]


@pytest.mark.parametrize(("name", "text", "expected"), SOURCES)
def test_imports_found(tmp_path, name, text, expected):
    assert found(tmp_path, name, text) == expected
    if isinstance(text, str):
        assert found(tmp_path, name, "\ufeff" + text.replace("\n", "\r\n")) == expected


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("a.ts", "import(`./lang/${code}.js`); require('./' + a); import(name); // import(no)", 3),
        ("a.ts", "class A { import(file: string) {} require(a) { } }", 0),
        ("a.py", "import importlib\nimportlib.import_module(f'a.{b}')\nimportlib.import_module('a' + b)", 2),
    ],
)
def test_computed_imports_are_counted_and_not_guessed(name, text, count):
    scanned = scan(name, text.encode())
    assert scanned.computed == count
    assert {each.specifier for each in scanned.imports} <= {"importlib"}


MODULE = {
    "m.ts": 'export class C {}\nexport interface I {}\nexport * from "./far";\ntype L = 1;\nexport { L };',
    "far.ts": "export type Far = 1;\nexport type Both = 1;\nexport const Both = 1;",
}
DECORATED = "@Injectable()\nexport class A { constructor(c: %s) {} }"


@pytest.mark.parametrize(
    ("clause", "body", "options", "kind"),
    [
        ("import { C }", "let c: C = x as C; class A implements C { f(): C[] {} }", {}, "type"),
        ("import { C }", "let c: typeof C; // new C()\nconst s = 'return C(1);'", {}, "type"),
        ("import { C }", "function f(C) { return [C] }; a.C; ({ C: 1 })", {}, "type"),
        ("import { C }", "function f({ C }: Options) {\n  C.log();\n}", {}, "type"),
        ("import { C }", "export const a = { C };", {}, "load"),
        ("import { C }", "export const a = typeof C;", {}, "load"),
        ("import { I, C as D }", "class A extends D {}", {}, "load"),
        ("import * as m", "let c: m.C;", {}, "type"),
        ("import * as m", "export { m };", {}, "load"),
        ("import { type I }", "", {}, "type"),
        ("import { type I }", "", {"verbatimModuleSyntax": True}, "load"),
        ("import { C }", "let c: C;", {"importsNotUsedAsValues": "preserve"}, "load"),
        ("import type { C }", "", {"verbatimModuleSyntax": True}, "type"),
        ("export { I, Far, L, type C }", "", {}, "type"),
        ("export { I, Both }", "", {}, "load"),
        ("import { I }", "export { I };", {}, "type"),
        ("import { C }", "export default C;", {}, "load"),
        ("import { C }", DECORATED % "C", {}, "type"),
        ("import { C }", DECORATED % "C", {"emitDecoratorMetadata": True}, "load"),
        ("import { I }", DECORATED % "I", {"emitDecoratorMetadata": True}, "type"),
        ("import { C }", "export default () => <C />;", {}, "load"),
        ("import { C }", "export default () => <p />;", {"jsxFactory": "C.make"}, "load"),
    ],
)
def test_whether_the_compiler_erases_an_import(tmp_path, clause, body, options, kind):
    others = MODULE | {"tsconfig.json": json.dumps({"compilerOptions": options})}
    assert found(tmp_path, "a.tsx", f'{clause} from "./m";\n{body}', others) == [f"1 ./m {kind}"]


@pytest.mark.parametrize("unit", ["`${", "<a>{", "(", "import ", "import {", "'\\", "f'{", "from . "])
@pytest.mark.parametrize("name", ["a.tsx", "a.py"])
def test_endless_nesting_hides_no_earlier_import(name, unit):
    first = "import a\n" if name == "a.py" else "import 'a'\n"
    assert scan(name, (first + unit * 2000 + "\n" + first).encode()).imports[0].specifier == "a"
