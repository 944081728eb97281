"""Small repositories with several parties, and their audits."""

from contractlint.audit.auditing import audit
from contractlint.project.checkout import Project
from tests.support import write_files

MANIFESTS = {
    "web/package.json": '{"name": "web", "dependencies": {"zod": "^4.1.0"}}',
    "api/pyproject.toml": '[project]\nname = "api"',
    "core/Cargo.toml": '[package]\nname = "core-types"',
}
ZOD = 'import { z } from "zod";\n'
PYDANTIC = "from enum import Enum\nfrom typing import Any, Literal\nfrom pydantic import BaseModel, Field\n"
SERDE = "#[derive(serde::Serialize, serde::Deserialize)]\n"

STAGE_TS = 'export type Stage = "draft" | "review" | "live";\n'
STAGE_PY = PYDANTIC + 'Stage = Literal["draft", "review", "live", "gone"]\n'
STAGES = {"web/stage.ts": STAGE_TS, "api/stage.py": STAGE_PY} | {
    "web/app.ts": 'import type { Stage } from "./stage";\nexport function show(stage: Stage) {}\n',
    "api/app.py": PYDANTIC + "from stage import Stage\nclass Page(BaseModel):\n stage: Stage\nprint(Page)\n",
}
"""One value that only the server has, in two lists that are both in use."""


def audited(root, files, **options):
    return audit(Project(str(write_files(root, MANIFESTS | files))), **options)


def confident(root, files):
    """The code and the field of each confident finding."""
    return [(finding.code, finding.field) for finding in audited(root, files).report().findings]


def edited(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}


def using(*names):
    """A file of each party that uses these names."""
    listed = ", ".join(names)
    return {
        "web/main.ts": f"export function main(...all: [{listed}]) {{}}\n",
        "api/main.py": f"print({listed})\n",
        "core/src/main.rs": f"fn main() {{ run::<({listed})>(); }}\n",
    }


def siblings(script="", python=""):
    """Zod schemas and Pydantic models that mirror each other, each followed by the given text."""
    names = ["Opened", "Closed", "Moved", "Merged", "Split"]
    schema = "export const {0}Schema = z.object({{ id: z.string(), by: z.string(), at{0}: z.string() }});\n"
    model = "class {0}(BaseModel):\n id: str\n by: str\n at{0}: str\n"
    return {
        "web/events.ts": ZOD + "".join(map(schema.format, names)) + script,
        "api/events.py": PYDANTIC + "".join(map(model.format, names)) + python,
    }


def spec(schemas="{}", paths="{}"):
    return f"openapi: 3.1.0\npaths: {paths}\ncomponents:\n  schemas: {schemas}"
