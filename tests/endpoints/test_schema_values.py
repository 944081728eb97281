"""A schema is found from the call that parses with it, wherever it is written."""

import pytest

from contractlint.notations.typescript.schema_values import parsed_by
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from tests.evaluate.test_origins import probed

ZOD = 'import { z } from "zod";\n'
SAMPLES = {
    "named": ZOD + "const S = z.object({ a: z.string() }); probe(S.parse(x))",
    "inline": ZOD + "function f(x) { probe(z.object({ a: z.string() }).safeParse(x)) }",
    "local": ZOD + "function f(x) { const a = z.string(); const S = z.object({ a }); probe(S.parse(x)) }",
    "made by a function": ZOD + "const of = (a) => z.object({ a }); probe(of(z.string()).parse(x))",
    "in a table": ZOD + "const all = { one: z.object({ a: z.string() }) }; probe(all.one.parse(x))",
    "Valibot": 'import * as v from "valibot"; probe(v.parse(v.object({ a: v.string() }), x))',
    "TypeBox": 'import { Type } from "@sinclair/typebox"; import { Value } from "@sinclair/typebox/value";\n'
    "probe(Value.Check(Type.Object({ a: Type.String() }), x))",
}


@pytest.mark.parametrize("text", SAMPLES.values(), ids=SAMPLES)
def test_the_schema_of_a_parsing_call(tmp_path, text):
    [result], _ = probed(tmp_path, {"a.ts": text})
    declaration, _ = parsed_by(result.site)
    assert [list(record.fields) for record in normalize(declaration.reads).shapes(Object)] == [["a"]]


@pytest.mark.parametrize("call", ["JSON.parse(x)", "reader().parse(x)"])
def test_other_parsers_have_no_schema(tmp_path, call):
    [result], _ = probed(tmp_path, {"a.ts": f'import reader from "reader"; probe({call})'})
    assert parsed_by(result.site) is None
