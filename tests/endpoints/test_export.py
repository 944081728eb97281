"""`endpoints --format openapi`"""

import json

from tests.gate.support import contractlint
from tests.support import write_files

SERVER = """from fastapi import FastAPI
from pydantic import BaseModel
app = FastAPI()
class Node(BaseModel):
    default: list["Node"]
    link: dict = {"$ref": "#/$defs/other"}
@app.post("/nodes")
def add(node: Node): ...
"""


def test_references_move_to_the_components_and_defaults_stay_as_they_are(tmp_path):
    printed = contractlint(write_files(tmp_path, {"main.py": SERVER}), "endpoints", "--format", "openapi")
    fields = json.loads(printed.out)["components"]["schemas"]["Node"]["properties"]
    assert "#/components/schemas/Node" in json.dumps(fields["default"])
    assert fields["link"]["default"] == {"$ref": "#/$defs/other"}
