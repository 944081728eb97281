"""The cache never changes what the `calls` rule finds, and an edit to a server leaves the clients unread."""

import os
import random

import pytest

from contractlint.checking import check
from contractlint.endpoints.clients import finding
from contractlint.project import jobs, parallel
from tests.project.test_edit_sequences import PYDANTIC, edit, two
from tests.support import write_files

STALE = "// contractlint: ignore[wire] Not needed.\n"
VERSIONS = {
    "contractlint.yaml": two("calls:\n  wire: {?}\n", "", "from: web/**, strict: true"),
    "api/__init__.py": [""],
    "api/main.py": two(
        "from fastapi import FastAPI\nfrom .orders import router\napp = FastAPI()\n"
        'app.include_router(router, prefix="/?")\n',
        "api",
        "v2",
    ),
    "api/orders.py": two(
        "from fastapi import APIRouter\nfrom .models import Order, Stock\nrouter = APIRouter()\n"
        '@router.?("/orders")\ndef add(order: Order) -> Order: ...\n'
        '@router.get("/orders")\ndef search(page: int = 1) -> list[Order]: ...\n'
        '@router.get("/stock")\ndef stock() -> Stock: ...\n',
        "post",
        "put",
    ),
    "api/models.py": [
        f"from typing import Literal\n{PYDANTIC}class Order(BaseModel):\n    {order}\n"
        f"class Stock(BaseModel):\n    count: {count}\n"
        for order, count in (
            ("title: str", "Literal[1]"),
            ("title: str\n    note: str = ''", "Literal[1]"),
            ("heading: str", "Literal[1]"),
            ("title: str", "Literal[3]"),
            ("title: str", "Literal['many']"),
        )
    ],
    "notes/package.json": ['{"dependencies": {"express": "^4.0.0"}}'],
    "notes/server.ts": two(
        'import express from "express";\nconst app = express();\n'
        'app.get("/api/notes", (req, res) => { res.json({ ?: "" }); });\napp.listen(80);',
        "text",
        "body",
    ),
    "web/package.json": ['{"dependencies": {"axios": "^1.0.0", "zod": "^3.23.0"}}'],
    "web/tsconfig.json": two('{"compilerOptions": {"paths": {"@/types": ["./?.ts"]}}}', "types", "old"),
    "web/types.ts": [
        f"export interface Order {{ {name}: string; parent?: Order }}" for name in ("title", "name")
    ],
    "web/old.ts": two("?export interface Order { label: string }", "", STALE),
    "web/http.ts": two(
        'import axios from "axios";\nexport const http = axios.create({ baseURL: "/?" });', "api", "v2"
    ),
    "web/orders.ts": two(
        'import { http } from "./http";\nimport type { Order } from "@/types";\n'
        'export const add = (order: Order) => http.post<Order>("/orders", order);\n'
        'export const lost = () => http.get("/lost");\n'
        'export const find = () => http.get<Order[]>("/orders", { params: { ?: 2 } });',
        "page",
        "offset",
    ),
    "web/stock.ts": two(
        'import { z } from "zod";\n'
        "const Stock = z.object({ count: z.coerce.number().refine((count) => count < ?) });\n"
        'export const stock = async () => Stock.parse(await (await fetch("/api/stock")).json());\nstock();',
        "2",
        "9",
    ),
    "web/page.ts": two('import * as orders from "./orders";\norders.?;', "add({ title: '' })", "find()"),
    "web/Notes.vue": two(
        '<script setup lang="ts">\ninterface Note { text: string }\n'
        'const note: Note = await (await fetch("/api/notes")).json();\n?\n</script>',
        "show(note.text);",
        "",
    ),
    "web/menu.ts": [
        f'import * as orders from "./orders";\nconst names = new Map();\n{code}'
        for code in (
            'names.get("a");\n// orders.lost',
            '\nnames.get("b");\n// orders.lost',
            'names.get("a");\nkeep(orders.lost);',
            'import { http as api } from "./http";\napi.get("/nowhere");\n// orders.lost',
        )
    ],
    "web/load.ts": [f"export const load = (path: string) => fetch(path);{more}" for more in ("", "\n")],
    "web/user.ts": [
        f'import {{ load as {name} }} from "./load";\nexport {{ {name} }};' for name in ("pull", "take")
    ],
    "web/taker.ts": ['import * as user from "./user";\nuser.take("/api/taken");\nuser.pull("/api/stock");'],
    "web/extra.ts": ["export {};", 'fetch("/api/gone");', f"{STALE}fetch('/api/stock');"],
}
FIRST = {path: versions[0] for path, versions in VERSIONS.items()}
EDITED = [path for path, versions in VERSIONS.items() if len(versions) > 1]


@pytest.fixture(params=["in one process", "in two"])
def processes(request, monkeypatch):
    if request.param == "in two":
        monkeypatch.setattr(finding, "MANY_FILES", 0)
        monkeypatch.setattr(parallel, "core_count", lambda: 2)


@pytest.fixture
def searches(monkeypatch):
    """One entry for each time that the scripts are searched in this process."""
    made, find = [], finding._find_in_twin

    def record(files, *given):
        made.extend(path for path in files if path == "web/http.ts")
        return find(files, *given)

    monkeypatch.setattr(finding, "_find_in_twin", record)
    return made


def test_each_edit_is_noticed_and_so_is_its_undoing(tmp_path, stamps):
    before = check(str(write_files(tmp_path, FIRST)))
    assert [(found.code, found.severity) for found in before.findings] == [("missing-endpoint", "warning")]
    assert before.summary["typed_calls"] == 4
    edits = [(path, text) for path in EDITED for text in VERSIONS[path][1:]]
    for step, (path, text) in enumerate(edits, 1):
        edit(tmp_path, path, text, 2 * step)
        assert check(str(tmp_path)) == check(str(tmp_path), cache=False), text
        edit(tmp_path, path, FIRST[path], 2 * step + 1)
        assert check(str(tmp_path)) == before, text


@pytest.mark.parametrize("seed", range(2))
def test_cached_runs_agree_after_any_sequence_of_edits(tmp_path, stamps, processes, seed):
    rng = random.Random(seed)
    write_files(tmp_path, FIRST)
    for step in range(1, 21):
        for path in rng.sample([*EDITED, *["api/models.py"] * 6], rng.randint(1, 2)):
            is_removed = rng.random() < 0.05 and path != "contractlint.yaml"
            edit(tmp_path, path, None if is_removed else rng.choice(VERSIONS[path]), step)
        assert check(str(tmp_path)) == check(str(tmp_path), cache=False), step


def test_an_edit_to_a_model_reads_no_client(tmp_path, stamps, searches):
    check(str(write_files(tmp_path, FIRST)))
    edit(tmp_path, "api/models.py", VERSIONS["api/models.py"][1], 1)
    assert check(str(tmp_path)).summary["typed_calls"] == 4
    assert len(searches) == 1


def test_an_edit_to_a_script_that_only_mentions_a_call_starts_no_search(tmp_path, stamps, searches):
    before = check(str(write_files(tmp_path, FIRST)))
    edit(tmp_path, "web/menu.ts", VERSIONS["web/menu.ts"][1], 1)
    assert check(str(tmp_path)) == before
    edit(tmp_path, "api/models.py", VERSIONS["api/models.py"][1], 2)
    assert check(str(tmp_path)).findings == before.findings
    assert len(searches) == 1
    edit(tmp_path, "web/menu.ts", VERSIONS["web/menu.ts"][2], 3)
    assert [found.severity for found in check(str(tmp_path)).findings] == ["error"]


def test_a_file_that_only_the_search_for_subclasses_read_is_not_forgotten(tmp_path, stamps):
    child = 'import { Base } from "./base";\nexport class Child extends Base { route = "/api/?"; }'
    scripts = {
        "web/base.ts": "export abstract class Base { abstract route: string; "
        "list() { return fetch(this.route); } }",
        "web/child.ts": child.replace("?", "stock"),
    }
    before = check(str(write_files(tmp_path, FIRST | scripts)))
    edit(tmp_path, "web/child.ts", child.replace("?", "gone"), 1)
    assert check(str(tmp_path)) == check(str(tmp_path), cache=False) != before


def test_a_value_that_a_clients_own_code_has_not_judged_yet_is_put_to_it(tmp_path, stamps, searches):
    check(str(write_files(tmp_path, FIRST)))
    edit(tmp_path, "api/models.py", VERSIONS["api/models.py"][3], 1)
    [found] = (found for found in check(str(tmp_path)).findings if found.severity == "error")
    assert "sends 3 as `count`" in found.message
    assert len(searches) == 2


@pytest.mark.skipif(not parallel.can_fork(), reason="needs fork")
def test_what_a_process_that_dies_leaves_undone_is_still_done(tmp_path, monkeypatch):
    write_files(tmp_path, FIRST | {"api/models.py": VERSIONS["api/models.py"][3]})
    expected, own, reply = check(str(tmp_path), cache=False), os.getpid(), jobs._Worker.reply

    def die_after_the_first_reply(worker, question):
        if os.getpid() != own and question is not jobs._RUN:
            os._exit(1)
        return reply(worker, question)

    monkeypatch.setattr(finding, "MANY_FILES", 0)
    monkeypatch.setattr(parallel, "core_count", lambda: 2)
    monkeypatch.setattr(jobs._Worker, "reply", die_after_the_first_reply)
    assert check(str(tmp_path)) == expected
