"""Differences that are real and break nothing, and files that are no source."""

import pytest

from tests.audit.support import STAGES, confident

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
        ('const { data } = await axios.get<string[]>("/pet"); show(data);', [("type-drift", None)]),
    ],
)
def test_a_wrong_type_is_confident_only_if_it_is_read(tmp_path, code, expected):
    assert confident(tmp_path, {"api/server.py": SERVER, "web/pets.ts": CLIENT + code}) == expected


@pytest.mark.parametrize(
    ("path", "padding"), [("web/dist/app.js", ""), ("web/static/app.js", "var a=1;" * 700)]
)
def test_a_committed_bundle_is_left_out(tmp_path, path, padding):
    bundle = f'{padding}export const STAGE = ["draft", "review", "live", "lost"]; show(STAGE);'
    files = {name: text.replace(', "gone"', "") for name, text in STAGES.items()}
    assert confident(tmp_path, files | {path: bundle}) == []
