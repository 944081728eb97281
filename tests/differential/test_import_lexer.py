"""Seeded programs hold the script lexer, and the kinds of imports, to the TypeScript compiler."""

import random
import re

from contractlint.imports.queries import graph_edges
from contractlint.project.checkout import Project
from tests.differential.node import needs_node, run_node
from tests.support import write_files

# `§` is a fresh module's name, `¶` is text that looks like code, and `€` is a nested expression.
TEXTS = [
    "import 'no'",
    'require("no")',
    "it's",
    '"',
    "`",
    "//",
    "/*",
    "é",
    " export * from 'no'",
    "import(x)",
]
EXPRESSIONS = [
    "a", "require('§')", 'import("§")', "require.resolve(`§`)", "`¶${€}¶`", "`${{ a: € }.a}`", '"¶"', "'¶'",
    "/[/]¶/g", "(€) / 2 / (€)", "a / (€) / b", "a++ / (€) / 2", "a[0] / (€)", "/* ¶ */ €", "(// ¶\n€)",
    "(() => (€))", "(a < b ? € : c > d)", "a.import('no')", "(typeof /¶/)", "[...€]", "a << b", "f(€, /'/)",
    "(a.return / (€) / 2)", "(function () { return /¶/ })", "!/¶/.test(€)", "(a\n/ (€) / 2)",
]  # fmt: skip
JSX = [
    "(<p>¶</p>)",
    "(<>¶{€}¶</>)",
    "(<A.B c='\"' d={€} {...e} />)",
    "(<p>(¶)<b\n/>{/* ¶ */}</p>)",
    "(a && <i>¶</i>)",
]
TYPED = ["(a! / (€) / 2)", "(<T,>(a: T) => (€))", "f<A<B>>(€)", "(a as import('§').T)"]
STATEMENTS = [
    "x = €;", "x = €;", "f(€);", "// ¶", "/** ¶ */", "if (a) /¶/.test(€);",
    "function f() { g(€) }\n/¶/.test(a);",
    "import '§';", "import * as § from '§'; §.a();", "import {\n  a as §, // ¶\n} from \"§\"\nf(§);",
    "export * from '§';", "import/**/§ from'§';x = [§];", "export{a as §}from'§';", "class A { a = €; }",
    "export { a }\nexport * from '§'", "export { a }\nimport § from '§'\nf(§)",
]  # fmt: skip
TYPED_STATEMENTS = [
    "import type { § } from '§';", "import { § } from '§'; let a: §;", "import § = require('§'); new §;",
    "import { type a, § } from '§'; /* new §() */ type T = [...§, typeof §];",
    "type F = <T>(a: T) => T;",
    "import { § } from '§'; interface I {\n  §(a: §): void;\n}", "import { § } from '§'; x = { ...§ };",
    "import { § } from '§'; x = (§) => §(a);",
    "import { § } from '§';\nfunction f(a) {\n  if (a) {\n    g(€);\n  }\n  x = [§];\n}",
    "import { § } from '§';\nclass C {\n  m() {\n    x = `{\n  }`;\n  }\n  n(a: §) {\n    g(€);\n  }\n}",
    "import { § } from '§';\nfunction f({\n  §,\n}) {\n  x = [§];\n}",
    "import { § } from '§'; x = 1 + §;", "import { § } from '§'; x = [a, §.b()];",
]  # fmt: skip


def program(rng, suffix):
    expressions = EXPRESSIONS + JSX * (suffix != "ts") * 2 + TYPED * ("ts" in suffix)
    names = (f"m{number}" for number in range(10**6))

    def fill(template, depth):
        def part(found):
            if found[0] == "€":
                return fill(rng.choice(expressions[: 3 if depth > 2 else None]), depth + 1)
            text = rng.choice(TEXTS)
            is_raw = "<" in template or "// ¶" in template or "* ¶" in template
            return text if is_raw else re.sub(r"""["'`/*]""", lambda sign: escape(sign[0]), text)

        def escape(sign):
            return f"\\{sign}" if sign in template or sign == "*" else sign

        return re.sub("[¶€]", part, template.replace("§", next(names)))

    statements = STATEMENTS + TYPED_STATEMENTS * ("ts" in suffix)
    return "\n".join(fill(rng.choice(statements), 0) for _ in range(rng.randint(2, 9))) + "\nimport 'last';"


@needs_node
def test_the_lexer_sees_what_the_compiler_sees(tmp_path):
    rng = random.Random(1)
    files = {f"{n}.{suffix}": program(rng, suffix) for n in range(150) for suffix in ("ts", "tsx", "jsx")}
    script = "return input.map((file) => require('./typescript_imports.js')(...file));"
    parsed = dict(zip(files, run_node(script, list(files.items())), strict=True))
    found = {name: [] for name in files}
    for edge in graph_edges(Project(str(write_files(tmp_path, files)))):
        found[edge.file].append([edge.specifier, edge.line, edge.kind])
    valid = [name for name in files if not parsed[name]["errors"]]
    assert len(valid) > 0.9 * len(files)
    for name in valid:
        assert found[name] == parsed[name]["imports"], f"{name}\n{files[name]}"
