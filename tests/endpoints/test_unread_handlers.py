"""Reading a handler is most of a survey's work, so one that bears on no verdict is left unread."""

import pytest

from contractlint.config.options import CallOptions
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.verdicts import breakages
from contractlint.project.checkout import Project
from tests.support import write_files

HEAD = "from pydantic import BaseModel\nfrom app import app\n"
FILES = {
    "app.py": "from fastapi import FastAPI\napp = FastAPI()\n",
    "notes.py": f"{HEAD}class Note(BaseModel):\n    text: str\n    color: str = ''\n"
    '@app.post("/notes")\ndef add(note: Note): ...\n',
    "labels.py": f"{HEAD}class Label(BaseModel):\n    color: str\n    shelf: str\n"
    '@app.put("?")\ndef label(label: Label): ...\n',
    "web.ts": 'fetch("/notes", { method: "POST", body: JSON.stringify({ text: "", shelf: "" }) });\n'
    'export const theme = { color: "red" };\n',
}


@pytest.mark.parametrize(
    ("path", "is_called", "is_read"),
    [("/labels", False, False), ("/labels", True, True), ("/notes/label", False, True)],
)
def test_a_request_with_both_keys_counts_if_it_is_called_or_is_kin(tmp_path, path, is_called, is_read):
    files = FILES | {"labels.py": FILES["labels.py"].replace("?", path)}
    files["web.ts"] += f'fetch("{path}", {{ method: "PUT", body: window.name }});' if is_called else ""
    survey = Survey(Project(str(write_files(tmp_path, files))), CallOptions(), must_wait=False)
    [lost] = (found.mismatch for found in breakages(survey, strict=False))
    [label] = (endpoint for endpoint in survey.endpoints if endpoint.method == "PUT")
    assert ("exchange" in vars(label)) == is_read
    assert (lost.written.name, lost.read and lost.read.name) == ("shelf", None if is_read else "color")
