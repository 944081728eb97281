"""A library plugs in through its row of the table alone, and long chains of schemas are read to the end."""

import pytest

from contractlint.notations.builders.common import steps
from contractlint.notations.builders.dialects import Dialect
from contractlint.notations.builders.loading import module_value
from contractlint.notations.builders.natives import Library
from contractlint.notations.builders.versions import Version
from contractlint.notations.typescript import libraries
from contractlint.notations.typescript.types.operators import side_of_schema
from contractlint.shapes.declarations import Notation
from contractlint.shapes.model import Field, Number, Object, String
from tests.support import findings_of

TOY = Notation("Toy", "schema")
CONTRACT = "contracts: {c: {declarations: [main.ts#A, main.ts#B]}}"


def load_toy(project, imported, span):
    functions = {"text": steps.leaf(String), "record": lambda call: call.fields(0)}
    dialect = Dialect(TOY, {}, Version(project, "", imported.package))
    library = Library(project, dialect, lambda library, schema, name, at: library.not_known(name, at))
    return module_value(library, functions, imported, span, is_whole=True)


def toy_type(found, span, arguments):
    return side_of_schema(span, arguments[0], "output") if found.names == ("Of",) else None


class ToyEntity:
    """Stores each property as a number, whatever its type."""

    def __init__(self, context, declaration, base, whole):
        self.properties = whole.properties

    def notation(self):
        return TOY

    def shape(self, span, side):
        return Object(span, {name: Field(name, span, Number(span)) for name in self.properties})


@pytest.mark.parametrize(
    "declaration",
    [
        "const A = record({ id: text() });",
        "const S = record({ id: text() }); type A = Of<typeof S>;",
        "@Entity() class A { id: boolean }",
    ],
)
def test_a_new_library_needs_only_a_row(tmp_path, monkeypatch, declaration):
    row = libraries.Library(
        ("toy",), values=f"{__name__}:load_toy", types=f"{__name__}:toy_type", classes=f"{__name__}:ToyEntity"
    )
    monkeypatch.setattr(libraries, "LIBRARIES", [*libraries.LIBRARIES, row])
    code = f'import {{ Entity, Of, record, text }} from "toy";\n{declaration}\ntype B = {{ id: boolean }};'
    findings = findings_of(tmp_path, {"main.ts": code, "contractlint.yaml": CONTRACT})
    assert [(finding.code, finding.field) for finding in findings] == [("type-drift", "id")]


@pytest.mark.parametrize(
    "link",
    [
        "z.object({ next: NEXT })",
        "z.object({ next: z.array(NEXT).optional() })",
        'z.object({ next: z.union([NEXT, z.null()]), kind: z.string().default("a") })',
        "z.record(z.string(), z.tuple([NEXT]))",
        "v.object({ next: v.nullable(NEXT) })",
        "Type.Object({ next: Type.Array(NEXT) })",
    ],
)
def test_thousands_of_linked_schemas_are_compared_to_the_end(tmp_path, link):
    library, length = link.partition(".")[0], 2000
    code = [
        'import { z } from "zod"; import * as v from "valibot"; import { Type } from "@sinclair/typebox";',
    ]
    for name, last in (("A", "string"), ("B", "number")):
        code.append(f"const {name}0 = {library}.{last.title() if library == 'Type' else last}();")
        code += (f"const {name}{at + 1} = {link.replace('NEXT', f'{name}{at}')};" for at in range(length))
        code.append(f"const {name} = {name}{length};")
    findings = findings_of(tmp_path, {"main.ts": "\n".join(code), "contractlint.yaml": CONTRACT})
    assert [finding.code for finding in findings] == ["type-drift"]
