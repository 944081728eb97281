"""Differences that are real and break nothing, and files that are no source."""

import pytest

from tests.audit.support import STAGES, audited, confident, siblings, using

SERVER = """from fastapi import FastAPI
from pydantic import BaseModel
app = FastAPI()
class Pet(BaseModel):
    id: int
    tags: list[str]
@app.get("/pet")
def read() -> Pet: ...
@app.delete("/pet")
def remove() -> Pet: ...
"""
CLIENT = 'import axios from "axios";\ninterface Pet { id: number; tags: string }\n'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('const { data } = await axios.get<Pet>("/pet"); show(data.id);', []),
        ('const { data } = await axios.get<Pet>("/pet"); show(data.tags);', [("type-drift", "tags")]),
        ('await axios.delete<string>("/pet");', []),
        ('const { data } = await axios.get<string[]>("/pet"); show(data);', []),
        (
            'const { data } = await axios.get<Pet[]>("/pet"); data.map(pet => show(pet.id));',
            [("type-drift", None)],
        ),
    ],
)
def test_a_wrong_type_is_confident_only_if_it_is_read(tmp_path, code, expected):
    assert confident(tmp_path, {"api/server.py": SERVER, "web/pets.ts": CLIENT + code}) == expected


@pytest.mark.parametrize(
    ("path", "padding"),
    [("web/dist/app.js", ""), ("web/out/_next/static/app.js", ""), ("web/static/app.js", "var a=1;" * 700)],
)
def test_a_committed_bundle_is_left_out(tmp_path, path, padding):
    bundle = f'{padding}export const STAGE = ["draft", "review", "live", "lost"]; show(STAGE);'
    files = {name: text.replace(', "gone"', "") for name, text in STAGES.items()}
    assert confident(tmp_path, files | {path: bundle}) == []


def test_a_strawberry_enum_travels_by_its_names(tmp_path):
    server = """import strawberry
from enum import Enum
@strawberry.enum
class KiteColumn(Enum):
    name = "name"
    size = "size"
    flownAt = "flown_at"
print(KiteColumn)
"""
    client = 'export type KiteColumn = "name" | "size" | "flownAt";\nshow(a as KiteColumn);\n'
    files = {"api/kites.py": server, "web/kites.ts": client}
    assert confident(tmp_path / "names", files) == []
    values = files | {"api/kites.py": server.replace("@strawberry.enum\n", "")}
    assert confident(tmp_path / "values", values) == [("value-drift", None)]


def test_a_copy_of_a_model_may_lack_what_the_model_never_writes(tmp_path):
    def codes(folder, default):
        script = "export const KiteSchema = z.object({ id: z.string(), span: z.string(), tail: z.string() });"
        python = f"class Kite(BaseModel):\n id: str\n span: str\n tail: str\n source: str = {default}\n"
        files = siblings(script, python) | using("Kite", "KiteSchema")
        return [(finding.code, finding.field) for finding in audited(tmp_path / folder, files).findings]

    assert codes("written", "Field()") == [("field-drift", "source")]
    assert codes("left out", "Field(exclude=True)") == []
