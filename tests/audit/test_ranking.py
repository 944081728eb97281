"""What breaks most comes first, and one cause is one finding."""

from tests.audit.support import PYDANTIC, STAGES, audited, confident, edited, siblings, spec, using
from tests.audit.test_evidence import CALL, MIRROR


def test_a_failing_call_comes_before_a_value_and_that_before_a_type(tmp_path):
    renamed = edited(STAGES, "web/stage.ts", '"live"', '"live" | "lost"')
    codes = [code for code, _ in confident(tmp_path, MIRROR | renamed | CALL)]
    assert codes == ["field-drift", "value-drift", "type-drift"]


def test_the_keys_that_one_call_lacks_are_shown_as_one_and_kept_apart(tmp_path):
    result = audited(tmp_path, edited(CALL, "api/server.py", " sku: str", " sku: str\n town: str"))
    (finding,) = result.report().findings
    assert finding.message.endswith("likewise `town`")
    assert [part.field for part in result.findings] == ["sku", "town"]


def test_a_repeated_mistake_is_one_finding(tmp_path):
    names = [f"note{index}" for index in range(40)]
    fields = "".join(f"{name}: z.string().optional(), " for name in names)
    model = "class Card(BaseModel):\n id: str\n" + "".join(f" {name}: str | None = None\n" for name in names)
    files = siblings(f"export const CardSchema = z.object({{ id: z.string(), {fields} }});", model)
    (finding,) = audited(tmp_path, files | using("Card", "CardSchema")).report().findings
    assert finding.code == "nullable-drift"
    assert len(finding.repeats) == 39 and finding.message.endswith("and 33 more")


def test_one_field_of_the_wrong_type_in_many_records_is_one_finding(tmp_path):
    names = ["Invoice", "Shipment", "Refund"]
    script = "".join(f"export interface {name} {{ paid: string; of{name}: string }}\n" for name in names)
    models = "".join(f"class {name}(BaseModel):\n paid: bool\n of{name}: str\n" for name in names)
    (finding,) = audited(tmp_path, siblings(script, models) | using(*names)).report().findings
    assert [finding.rule, *(repeat.rule for repeat in finding.repeats)] == ["invoice", "refund", "shipment"]


def test_a_list_that_many_records_hold_is_one_finding(tmp_path):
    names = ["Post", "Video"]
    script = 'import type { Stage } from "./stage";\n'
    script += "".join(f"export interface {name} {{ stage: Stage; of{name}: string }}\n" for name in names)
    models = "from stage import Stage\n"
    models += "".join(f"class {name}(BaseModel):\n stage: Stage\n of{name}: str\n" for name in names)
    assert len(confident(tmp_path, STAGES | siblings(script, models) | using(*names))) == 1


def test_a_cycle_through_a_package_file_comes_last(tmp_path):
    files = {
        "api/big/__init__.py": "from big.one import x\nfrom big.two import y\n",
        "api/big/one.py": "from big import y\nx = 1\n",
        "api/big/two.py": "from big import x\ny = 1\n",
        "api/left.py": PYDANTIC + "import right\n",
        "api/right.py": "import left\n",
    }
    first, last = audited(tmp_path, files).findings
    assert "left.py" in first.message and "__init__.py" in last.message


def test_the_values_that_a_document_allows_alone_are_named_in_one_breath(tmp_path):
    server = """from typing import Literal
from fastapi import FastAPI
app = FastAPI()
@app.get("/kites")
def kites(size: Literal["s", "m"]): ...
"""
    values = ", ".join(["s", "m", *(f"x{number}" for number in range(10))])
    parameter = f"{{name: size, in: query, required: true, schema: {{enum: [{values}]}}}}"
    paths = f"{{/kites: {{get: {{parameters: [{parameter}], responses: {{}}}}}}}}"
    (finding,) = (
        audited(tmp_path, {"api/main.py": server, "openapi.yaml": spec(paths=paths)}).report().findings
    )
    assert finding.message.count("the document allows") == 1
    assert finding.message.endswith('"x6", "x7" and 2 more, and the code does not')
    assert len(finding.facts) == 10
