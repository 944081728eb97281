"""`audit --since` holds databases and interface definitions to what agreed with them before."""

import pytest

from tests.audit.support import edited
from tests.gate.test_git import committed
from tests.gate.test_since import codes
from tests.support import write_files

TABLE = {
    "package.json": '{"dependencies": {"drizzle-orm": "*"}}',
    "migrations/1_start.sql": "CREATE TABLE kites (id integer PRIMARY KEY, label text NOT NULL);\n",
    "schema.ts": """import { integer, pgTable, text } from "drizzle-orm/pg-core";
export const kites = pgTable("kites", { id: integer("id").primaryKey(), label: text("label").notNull() });
""",
}
TWIN = {
    "web/package.json": "{}",
    "web/kite.ts": "export interface Kite { label: string; span: number; tail: string }\nfly(one as Kite);\n",
}
INPUT = TWIN | {"api/schema.graphql": "input Kite { label: String! span: Float! tail: String! }\n"}
OUTPUT = edited(INPUT, "api/schema.graphql", "input", "type")
MESSAGE = TWIN | {
    "kite.proto": 'syntax = "proto3";\nmessage Kite { string label = 1; double span = 2; string tail = 3; }\n'
}
DOCUMENT = {
    "main.py": """from fastapi import FastAPI
from pydantic import BaseModel
app = FastAPI()
class Row(BaseModel):
    span: int
    label: str
@app.get("/kite")
def read() -> Row: ...
""",
    "openapi.yaml": """openapi: 3.1.0
paths:
  /kite:
    get:
      responses:
        "200":
          content:
            application/json:
              schema: {type: object, properties: {span: {type: integer}, label: {type: string}}}
""",
}


@pytest.mark.parametrize(
    ("files", "path", "old", "new", "expected"),
    [
        (TABLE, "migrations/1_start.sql", ";", ";\nALTER TABLE kites RENAME TO gliders;", ["value-drift"]),
        (TABLE, "schema.ts", 'text("label")', 'text("title")', ["value-drift"]),
        (TABLE, "migrations/1_start.sql", "NULL)", "NULL, note text)", []),
        (INPUT, "api/schema.graphql", "}", "reel: String! }", ["field-drift"]),
        (INPUT, "api/schema.graphql", "}", "reel: String }", []),
        (OUTPUT, "api/schema.graphql", "}", "reel: String! }", []),
        (DOCUMENT, "main.py", "label", "title", ["field-drift"]),
        (DOCUMENT, "main.py", "label: str", "label: str\n    tail: str", []),
        (MESSAGE, "kite.proto", "label", "title", ["field-drift"]),
        (MESSAGE, "kite.proto", "}", "string reel = 4; }", []),
    ],
)
def test_only_a_change_that_breaks_fails(tmp_path, files, path, old, new, expected):
    committed(tmp_path, files)
    write_files(tmp_path, edited(files, path, old, new))
    assert codes(tmp_path, "audit", "--since", "HEAD") == expected
