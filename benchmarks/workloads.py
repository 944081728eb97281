"""Generated repositories of any size, each with faults planted in it and the commands that must find them."""

import json
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

ROLES = ["user", "assistant", "tool"]
FILES_IN_A_PACKAGE = 50
ENDPOINTS_IN_AN_AREA = 10
SCREENS_IN_AN_AREA = 4


class Job(NamedTuple):
    command: str
    read: Callable[[dict], object]
    """Takes from the command's JSON what must equal `expected`."""
    expected: object
    warm: bool = False
    """Whether to run it again, on the cache that it left."""

    @property
    def arguments(self):
        words = self.command.split()
        return words if words[0] == "show" else [*words, "--format", "json"]


def codes(report):
    return dict(Counter(finding["code"] for finding in report["findings"]))


def cycle_sizes(report):
    return [len(finding.get("members", ())) for finding in report["findings"]]


def edge_count(graph):
    return len(graph["edges"])


def typescript_files(size):
    """Each package uses the one before it. In each, one file loads `node:fs` and two import each other."""
    files = {
        "package.json": json.dumps({"workspaces": ["packages/*"]}),
        "contractlint.yaml": _import_rules("packages/**", "node:*"),
    }
    packages = max(2, size // FILES_IN_A_PACKAGE)
    for package in range(packages):
        manifest = {"name": f"@acme/p{package}", "main": "src/m0.ts"}
        files[f"packages/p{package}/package.json"] = json.dumps(manifest)
        for module in range(FILES_IN_A_PACKAGE):
            sources = [f"./m{other}.js" for other in _neighbours(module)]
            sources += [f"@acme/p{package - 1}" if package else "lodash", "zod" if module else "node:fs"]
            lines = [f'import {{ run as run{n} }} from "{source}";' for n, source in enumerate(sources)]
            calls = " + ".join(f"run{n}(input)" for n in range(len(sources)))
            lines.append(f"export function run(input: number): number {{\n  return {calls};\n}}\n")
            files[f"packages/p{package}/src/m{module}.ts"] = "\n".join(lines)
    edges = packages * sum(len(_neighbours(module)) + 2 for module in range(FILES_IN_A_PACKAGE))
    return files, [
        Job("check", codes, {"forbidden-import": packages, "import-cycle": packages}, warm=True),
        Job("graph", edge_count, edges),
        Job("audit", codes, {"import-cycle": packages}),
    ]


def python_files(size):
    """The same plan, with `pickle` as what is denied."""
    files = {"app/__init__.py": "", "contractlint.yaml": _import_rules("app/**", "pickle")}
    packages = max(2, size // FILES_IN_A_PACKAGE)
    for package in range(packages):
        files[f"app/p{package}/__init__.py"] = ""
        for module in range(FILES_IN_A_PACKAGE):
            lines = [f"from . import m{other}" for other in _neighbours(module)]
            lines += [f"from app.p{package - 1}.m0 import run as earlier"] if package else []
            lines += ["import json" if module else "import pickle", "def run(value):\n    return value\n"]
            files[f"app/p{package}/m{module}.py"] = "\n".join(lines)
    return files, [Job("check", codes, {"forbidden-import": packages, "import-cycle": packages}, warm=True)]


def _neighbours(module):
    return [1] if module == 0 else sorted({module - 1, module // 2} - {0}) or [0]


def _import_rules(scope, denied):
    boundary = {"from": scope, "deny": denied, "transitive": True}
    cycles = {"files": {"level": "file"}, "folders": {"level": "folder"}}
    return json.dumps({"boundaries": {"denied": boundary}, "cycles": cycles}, indent=1)


def contracts(size):
    """Each contract is a type, a Zod schema, a Pydantic model and an OpenAPI schema. Every tenth drifts."""
    files, schemas, rules = {}, {}, {}
    for n in range(size):
        name, roles = f"Message{n}", [*ROLES, f"role{n}"]
        written = roles[1:] if n % 10 == 0 else roles
        files[f"web/m{n}.ts"] = (
            'import { z } from "zod";\n'
            f"export interface {name} {{\n  role: {' | '.join(map(json.dumps, written))};\n"
            f"  text{n}: string;\n  tags{n}: string[];\n}}\n"
            f"export const {name}Schema = z.object({{\n  role: z.enum({json.dumps(roles)}),\n"
            f"  text{n}: z.string(),\n  tags{n}: z.array(z.string()),\n}});\n"
            f"export function read(text: string): {name} {{ return {name}Schema.parse(text); }}\n"
        )
        files[f"server/m{n}.py"] = (
            "from typing import Literal\nfrom pydantic import BaseModel\n"
            f"class {name}(BaseModel):\n    role: Literal{roles}\n    text{n}: str\n    tags{n}: list[str]\n"
        )
        tags = {"type": "array", "items": {"type": "string"}}
        schemas[name] = _object({"role": {"enum": roles}, f"text{n}": {"type": "string"}, f"tags{n}": tags})
        places = [f"web/m{n}.ts#{name}", f"web/m{n}.ts#{name}Schema", f"server/m{n}.py#{name}"]
        rules[f"message-{n}"] = {"declarations": [*places, f"openapi.json#{name}"]}
    document = {"openapi": "3.1.0", "paths": {}, "components": {"schemas": schemas}}
    files["openapi.json"] = json.dumps(document, indent=1)
    files["contractlint.yaml"] = json.dumps({"contracts": rules}, indent=1)
    expected = {"value-drift": len(range(0, size, 10))}
    return files, [Job("check", codes, expected, warm=True), Job("audit", codes, expected)]


def _object(properties):
    return {"type": "object", "required": list(properties), "properties": properties}


_OPERATION = """\
  /things{n}:
    post:
      operationId: createThing{n}
      summary: Creates a thing of kind {n} and answers with what was stored.
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Thing{n}"
      responses:
        "200":
          description: The thing as it was stored.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Thing{n}"
"""
_SCHEMA = """\
    Thing{n}:
      type: object
      description: A thing of kind {n}, with a name that people read and a state that programs do.
      required: [name{n}, state, sizes]
      properties:
        name{n}:
          type: string
          description: What the thing is called in lists, in reports and in messages about it.
        state:
          type: string
          description: How far the thing has come since it was first stored.
          enum: [draft, live, retired{n}]
        sizes:
          type: array
          items:
            type: number
"""


def openapi(size):
    """`size` kilobytes of YAML. The server lacks one route, and the client's type lacks one state."""
    count = max(2, size * 1000 // len((_OPERATION + _SCHEMA).format(n=size)))
    paths, schemas = ("".join(part.format(n=n) for n in range(count)) for part in (_OPERATION, _SCHEMA))
    last = count - 1
    routes = "".join(f'app.post("/things{n}", store);\n' for n in range(last))
    rules = {
        "thing": {"declarations": [f"openapi.yaml#POST /things{last}", f"client.ts#Thing{last}"]},
        "routes": {"declarations": [{"at": at, "as": "routes"} for at in ("openapi.yaml", "server.ts")]},
    }
    fields = f'name{last}: string; state: "draft" | "live"; sizes: number[]'
    files = {
        "openapi.yaml": f"openapi: 3.1.0\npaths:\n{paths}components:\n  schemas:\n{schemas}",
        "client.ts": f"export interface Thing{last} {{ {fields} }}\n",
        "server.ts": f'import express from "express";\nconst app = express();\n{routes}',
        "contractlint.yaml": json.dumps({"contracts": rules}, indent=1),
    }
    return files, [
        Job("check", codes, {"value-drift": 2}, warm=True),
        Job("audit", codes, {"missing-endpoint": 1}),
    ]


def migrations(size):
    """Each makes a table and widens the one before. The last table's constraint lacks a state of the code."""
    files = {
        f"migrations/{n:05}_step.sql": f"CREATE TABLE t{n} (id integer PRIMARY KEY, "
        "state text NOT NULL CHECK (state IN ('open', 'done')));\n"
        + (f"ALTER TABLE t{n - 1} ADD COLUMN note varchar(80);\n" if n else "")
        for n in range(size)
    }
    files["state.ts"] = 'export type State = "open" | "done" | "held";\n'
    files["contractlint.yaml"] = (
        f"contracts:\n  state:\n    declarations: [state.ts#State, migrations#t{size - 1}.state]\n"
    )
    return files, [Job("check", codes, {"value-drift": 1}, warm=True)]


def union(size):
    """A tagged union as a type, a Zod schema and a JSON Schema. The Zod schema lacks the last member."""
    members = "".join(f'\n  | {{ type: "e{n}"; value{n}: string }}' for n in range(size))
    built = "".join(
        f'  z.object({{ type: z.literal("e{n}"), value{n}: z.string() }}),\n' for n in range(size - 1)
    )
    options = [_object({"type": {"const": f"e{n}"}, f"value{n}": {"type": "string"}}) for n in range(size)]
    files = {
        "types.ts": f"export type Event ={members};\nexport function handle(event: Event) {{}}\n",
        "schemas.ts": 'import { z } from "zod";\n'
        'import type { Event } from "./types";\nexport function read() { return EventSchema; }\n'
        f'export const EventSchema: z.ZodType<Event> = z.discriminatedUnion("type", [\n{built}]);\n',
        "event.schema.json": json.dumps({"title": "Event", "oneOf": options}, indent=1),
    }
    return files, [
        Job("compare types.ts#Event schemas.ts#EventSchema event.schema.json", codes, {"value-drift": 1}),
        Job(
            "show schemas.ts#EventSchema",
            lambda schema: len(schema.get("anyOf") or schema["oneOf"]),
            size - 1,
        ),
        Job("audit", codes, {"value-drift": 1}),
    ]


def ring(size):
    """Each file imports the next, so the shortest cycle runs through all of them."""
    files = _cycle(size, lambda n: [n + 1])
    return files, [Job("check", cycle_sizes, [size], warm=True), Job("audit", cycle_sizes, [size])]


def tangle(size):
    """The ring, with three more imports across it from each file."""
    files = _cycle(size, lambda n: [n + 1, n * 7 + 3, n * 31 + 11, n * 101 + 57])
    return files, [Job("check", cycle_sizes, [size])]


def _cycle(size, targets):
    files = {f"m{n}.ts": "".join(f'import "./m{t % size}";\n' for t in targets(n)) for n in range(size)}
    return files | {"contractlint.yaml": "cycles:\n  files: {level: file}\n"}


def application(size):
    """A FastAPI server with `size` endpoints, each called from four screens. One model has lost a field."""
    areas = range(max(1, size // ENDPOINTS_IN_AN_AREA))
    mounts = "".join(
        f"from api.area{area} import routes as area{area}\n"
        f'app.include_router(area{area}.router, prefix="/api")\n'
        for area in areas
    )
    files = {
        "contractlint.yaml": "calls:\n  wire: {from: web/**, to: api/**}\n",
        "api/__init__.py": "",
        "api/main.py": f"from fastapi import FastAPI\napp = FastAPI()\n{mounts}",
        "web/package.json": json.dumps({"dependencies": {"axios": "^1.0.0"}}),
        "web/http.ts": 'import axios from "axios";\nexport const http = axios.create({ baseURL: "/api" });\n',
    }
    for area in areas:
        files |= _area(area)
    files["api/area0/models.py"] = files["api/area0/models.py"].replace("    title: str\n", "")
    calls = len(areas) * ENDPOINTS_IN_AN_AREA * SCREENS_IN_AN_AREA

    def outcome(report):
        return set(codes(report)), report["summary"]["typed_calls"]

    return files, [Job("check", outcome, ({"field-drift"}, calls), warm=True)]


def _area(area):
    name, steps = f"Item{area}", range(ENDPOINTS_IN_AN_AREA)
    routes = "".join(
        f'@router.post("/{{key}}/step{step}")\ndef step{step}(key: int, item: {name}) -> {name}:\n'
        "    return item\n"
        for step in steps
    )
    files = {
        f"api/area{area}/__init__.py": "",
        f"api/area{area}/models.py": "from pydantic import BaseModel\n"
        f"class {name}(BaseModel):\n    title: str\n    count: int\n    tags: list[str] = []\n",
        f"api/area{area}/routes.py": f"from fastapi import APIRouter\nfrom .models import {name}\n"
        f'router = APIRouter(prefix="/area{area}")\n{routes}',
        f"web/area{area}/types.ts": f"export interface {name} "
        "{ title: string; count: number; tags: string[] }\n",
    }
    for screen in range(SCREENS_IN_AN_AREA):
        functions = "".join(
            f"export async function save{area}x{screen}x{step}(key: number, item: {name}) {{\n"
            f"  const reply = await http.post<{name}>(`/area{area}/${{key}}/step{step}`, item);\n"
            "  return reply.data.title;\n}\n"
            for step in steps
        )
        imports = f'import {{ http }} from "../http";\nimport type {{ {name} }} from "./types";\n'
        files[f"web/area{area}/screen{screen}.ts"] = imports + functions
    return files


WORKLOADS = {
    "calls": (application, 5_000, "endpoints, with four calls each"),
    "typescript": (typescript_files, 50_000, "TypeScript files"),
    "python": (python_files, 50_000, "Python files"),
    "contracts": (contracts, 1_000, "contracts"),
    "openapi": (openapi, 10_000, "kB of OpenAPI"),
    "migrations": (migrations, 2_000, "migrations"),
    "union": (union, 2_000, "members of a union"),
    "ring": (ring, 5_000, "files in one ring"),
    "tangle": (tangle, 5_000, "files in one tangle"),
}
"""By name: the generator, its full size, and what that counts."""
