"""What a call's comparison passes over is counted, and can be listed."""

import json

from tests.gate.support import contractlint
from tests.support import write_files

FILES = {
    "api.py": """\
from fastapi import FastAPI
from pydantic import BaseModel
from money import Amount
class Setup(BaseModel):
    limits: str
    tags: list[str]
    price: Amount
app = FastAPI()
@app.get("/setup")
def setup() -> Setup: ...
""",
    "web/main.ts": """\
import { z } from "zod";
import { tidy } from "tidy";
const Setup = z.object({
  limits: z.preprocess((v) => (typeof v === "string" ? JSON.parse(v) : v), z.object({ most: z.number() })),
  tags: z.preprocess(tidy, z.array(z.string())),
  price: z.number(),
});
show(Setup.parse(await (await fetch("/setup")).json()));
""",
}
PLACES = ["api.py:5", "api.py:7", "web/main.ts:5"]


def checked(folder, rule, *flags):
    write_files(folder, FILES | {"contractlint.yaml": f"calls:\n  web: {rule}\n"})
    result = contractlint(folder, "check", "--format", "json", *flags)
    report = json.loads(result.out)
    firsts = (finding["locations"][0] for finding in report["findings"])
    places = sorted(f"{first['path']}:{first['line']}" for first in firsts)
    return result.status, report["summary"]["unread_in_calls"], places


def test_they_are_counted_and_listed_on_request(tmp_path):
    assert checked(tmp_path, "{}") == (0, 3, [])
    assert checked(tmp_path, "{}", "--list-unread") == (0, 3, PLACES)


def test_they_fail_a_strict_rule(tmp_path):
    assert checked(tmp_path, "{strict: true}") == (1, 3, PLACES)


def test_an_audit_counts_them(tmp_path):
    write_files(tmp_path, FILES)
    assert "3 parts of requests and responses" in contractlint(tmp_path, "audit").out
