"""Seeded programs hold the Python scanner to the interpreter's own parser."""

import ast
import random
from textwrap import indent

import pytest

from contractlint.imports.scanning import scan

STATEMENTS = [
    "import a.b", "import a as b, c . d", "from a import b as c, d", "from . import a", "from..a import *",
    "from a import (\n b,  # import no)\n c as d,\n)", "from a \\\n import b", "x = 1; import a; y = 2",
    "from a import(b)", "import a  # from b import c", "from a import (\n    b,\n    c,\n)",
]  # fmt: skip
NOISE = [
    '"""\nimport no\n"""', "'''\nfrom no import x\n\\''''", "x = 'import no; import no'", "# import no '''",
    "x = (a\nif b\nelse c)", "x = [\n a\nfor a in b]", "important = imports", 'x = f"{a!r:>{b}} {{ \' #"',
    "x = r'\\''", 'x = "a\\\nimport no"', "x = {'a': (1, [2]), ')': '#'}", "match = case = 1", "",
    "x = 'é😀'",
    "x = 1 + \\\n2", "raise A from b", 'x = a if"{"else b', "f = lambda: 0",
]  # fmt: skip
BLOCKS = [
    ["def f(a=':',\nb=(1,),\n) -> None:"], ["async def f():"], ["class A(B):"], ["for a in b:", "else:"],
    ["if TYPE_CHECKING:", "else:"], ["if x:", "elif typing.TYPE_CHECKING:  # note", "else:"],
    ["with a as b:"], ["try:", "except (A, B):", "finally:"], ["while a[1:]:"], ["if (\na\n):"],
]  # fmt: skip


def program(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 5)):
        if depth < 3 and rng.random() < 0.35:
            for header in rng.choice(BLOCKS):
                if rng.random() < 0.2:
                    parts.append(f"{header.partition('  #')[0]} {rng.choice(STATEMENTS)}")
                else:
                    parts.append(f"{header}\n{indent(program(rng, depth + 1), ' ' * rng.choice([1, 4]))}")
        else:
            # A NUL keeps `indent` off the later lines of a statement, which may then stand further left.
            parts.append(rng.choice(rng.choice([STATEMENTS, NOISE])).replace("\n", rng.choice("\n\0")))
    return "\n".join([*parts, "pass"])


def parsed_imports(nodes, kind="load"):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", node.lineno, kind) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = " ".join(alias.name for alias in node.names)
            yield "." * node.level + (node.module or ""), names, node.lineno, kind
        elif isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            yield from parsed_imports(node.body, "type")
            yield from parsed_imports(node.orelse, kind)
        else:
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            yield from parsed_imports(
                ast.iter_child_nodes(node), "lazy" if is_function and kind == "load" else kind
            )


@pytest.mark.parametrize("seed", range(6))
def test_the_scanner_sees_what_the_parser_sees(seed):
    rng = random.Random(seed)
    for _ in range(100):
        text = program(rng).replace("\0", "\n")
        found = [
            (each.specifier, each.names, each.line, each.kind) for each in scan("a.py", text.encode()).imports
        ]
        assert found == list(parsed_imports(ast.parse(text).body)), text
