"""A reply keeps its shape through the ordinary ways to build it on a server and to read it in a client."""

import pytest

from tests.audit.support import audited
from tests.endpoints import test_lists as lists

PYTHON = """import json
from typing import Any
from fastapi import FastAPI
from pydantic import BaseModel
from store import cache, rows
app = FastAPI()
class Page(BaseModel):
    kites: Any
def one(row): return {"id": row.id, "kind": "a", "KEY": row.label}
def page(): return {"kites": [one(row) for row in rows()]}
@app.get("/kites")
async def kites():
    BUILD
"""
SCRIPT = """import express from "express";
import Database from "better-sqlite3";
import mysql from "mysql2/promise";
import { Pool } from "pg";
import { cache, rows } from "store";
interface Toy { id: string; kind: string; KEY: string }
const one = (row) => ({ id: row.id, kind: "a", KEY: row.label });
const page = () => ({ kites: rows().map(one) });
function wrap<T>(kites: T): { kites: T } { return { kites }; }
const send = (response, kites) => response.json({ kites });
const app = express();
app.get("/kites", async (request, response) => { BUILD });
"""
NEXT = """import { AsyncLocalStorage } from "node:async_hooks";
import { rows } from "store";
const storage = new AsyncLocalStorage();
const one = (row) => ({ id: row.id, kind: "a", KEY: row.label });
const list = async () => Response.json({ kites: rows().map(one) });
const scoped = (handler) => (request) => storage.run({}, () => handler(request));
function named(first, second) {
  if (typeof first === "string") return scoped(second);
  return scoped(first);
}
const guarded = (handler) => async (request) => {
  const user = await rows(request);
  if (user instanceof Response) return user;
  return handler(user);
};
export const GET = BUILD;
"""
GO = """package main
import "github.com/gin-gonic/gin"
type Toy struct { ID string `json:"id"`; Kind string `json:"kind"`; Label string `json:"KEY"` }
type Page struct { Kites any `json:"kites"`; Note string `json:"note"` }
func fail(c *gin.Context, err error) { c.JSON(200, Page{Note: err.Error()}) }
type Store interface { All() []Toy; Groups() [][]Toy }
var config = struct { Services struct { Store Store } }{}
var store Store
func send(c *gin.Context, data any) { if data == nil { data = gin.H{} }; c.JSON(200, Page{Kites: data}) }
func main() {
    router := gin.Default()
    router.GET("/kites", func(c *gin.Context) { BUILD })
}
"""
PY, TS, ROUTE, MAIN = "api/main.py", "web/server.ts", "shop/app/kites/route.ts", "tool/main.go"
SERVERS = {PY: PYTHON, TS: SCRIPT, ROUTE: NEXT, MAIN: GO}
MANIFESTS = {"tool/go.mod": "module tool\n", "shop/package.json": '{"dependencies": {"next": "15"}}'}
FILL_MAP = "const by = new Map(); rows().forEach((row) => { by.set(row.id, one(row)); });"
FILL_DICT = "by = {}\nfor row in rows(): by[row.id] = one(row)\n"
SEND_VALUES = 'return {"kites": list(by.values())}'
READ_CACHE = 'const hit = await cache.get("k"); if (hit) return response.json(JSON.parse(hit));'
SELECT = '"SELECT k.id, coalesce(a, b) AS kind, KEY FROM kites k"'
SEND_ROWS = 'return {"kites": [dict(row) for row in found]}'
REPLY = 'return page() | {"ok": True}'
SHOW = "show(kite.id, kite.kind, kite.name.trim())"
GET = 'const page = await (await fetch("/kites")).json();'
MARKUP = (
    '<template><p v-for="kite in page.kites">{{ kite.id }} {{ kite.kind }} {{ kite.name }}</p></template>'
)


def drifted(root, key, path, build, client=None):
    server = SERVERS[path].replace("BUILD", build.replace("\n", "\n    ")).replace("KEY", key)
    files = MANIFESTS | {path: server} | (client or {"site/main.ts": lists.CLIENT})
    return [finding.field for finding in audited(root / key, files, everything=True).findings]


def reading(code):
    if code.startswith("<script"):
        return {"site/App.vue": f"{code}</script>\n{MARKUP}"}
    return {"site/main.js": f"async function load() {{ {code} }}\nload();"}


@pytest.mark.parametrize(
    ("path", "build"),
    [
        (PY, FILL_DICT + SEND_VALUES),
        (PY, "by = {}\nfor row in rows(): by.setdefault(row.id, one(row))\n" + SEND_VALUES),
        (
            PY,
            'if hit := cache.get("k"): return json.loads(hit)\n'
            'cache.setex("k", 9, json.dumps(page()))\nreturn page()',
        ),
        (PY, 'return page() | {"total": 1}'),
        (PY, "return page().copy()"),
        (PY, 'return {"kites": page().get("kites", [])}'),
        (PY, 'return {"kites": list(filter(None, page()["kites"]))}'),
        (PY, "return Page(kites=[one(row) for row in rows()])"),
        (PY, 'found = {"kites": []}\nfor row in rows(): found["kites"].append(one(row))\nreturn found'),
        (TS, FILL_MAP + "response.json({ kites: Array.from(by.values()) })"),
        (TS, "const by = new Map<string, Toy>(); rows(by); send(response, [...by.values()])"),
        (
            TS,
            "const by = {}; for (const row of rows()) by[row] = one(row); send(response, Object.values(by))",
        ),
        (TS, "const by: Record<string, Toy> = rows(); send(response, Object.values(by))"),
        (TS, READ_CACHE + 'cache.set("k", JSON.stringify(page())); response.json(page())'),
        (TS, "response.json(JSON.parse(JSON.stringify(page())))"),
        (TS, "response.json(structuredClone(page()))"),
        (TS, "send(response, await Promise.resolve(page().kites).catch(() => []))"),
        (TS, "send(response, rows().map((row) => row.parts.map(one)).flat())"),
        (TS, "response.json(wrap(rows().map(one)))"),
        (TS, f"send(response, new Database().prepare({SELECT}).all())"),
        (
            TS,
            f"const {{ rows }} = await new Pool().query({SELECT} + request.query.by); send(response, rows)",
        ),
        (TS, f"const [rows] = await mysql.createPool().execute({SELECT}); send(response, rows)"),
        (PY, f"found = cache.execute({SELECT}).fetchall()\n" + SEND_ROWS),
        (PY, f"cache.execute({SELECT})\nfound = cache.fetchall()\n" + SEND_ROWS),
        (PY, f"found = await cache.fetch({SELECT})\n" + SEND_ROWS),
        (ROUTE, 'named("kites", list)'),
        (ROUTE, "named(list)"),
        (ROUTE, "scoped(guarded(list))"),
        (MAIN, "send(c, store.All())"),
        (MAIN, "send(c, config.Services.Store.All())"),
        (MAIN, "if err := check(); err != nil { fail(c, err); return }; send(c, store.All())"),
        (MAIN, "send(c, store.All()[:10])"),
        (MAIN, "send(c, store.Groups()[0])"),
        (MAIN, "var page Page; page.Kites = store.All(); c.JSON(200, page)"),
    ],
)
def test_a_key_that_the_server_renames_is_found(tmp_path, path, build):
    assert drifted(tmp_path, "name", path, build) == []
    assert "kites[].name" in drifted(tmp_path, "label", path, build)


@pytest.mark.parametrize(
    ("path", "build"),
    [
        (PY, FILL_DICT + 'for row in rows(): by[row.id]["name"] = "a"\n' + SEND_VALUES),
        (PY, FILL_DICT + "for kite in by.values(): kite.update(rows())\n" + SEND_VALUES),
        (PY, FILL_DICT + "by.update(rows())\n" + SEND_VALUES),
        (PY, FILL_DICT + "rows(by)\n" + SEND_VALUES),
        (PY, 'return {"kites": [one(row) | row for row in rows()]}'),
        (PY, 'found = page().copy()\nfound["kites"] = rows()\nreturn found'),
        (PY, 'found = Page(kites=page()["kites"])\nfound.kites = rows()\nreturn found'),
        (PY, 'found = page().get("kites")\nfor kite in found: kite["name"] = "a"\nreturn {"kites": found}'),
        (
            PY,
            'out = {"kites": []}\nout["kites"].append(one(1))\nout["kites"][0]["name"] = "a"\nreturn out',
        ),
        (TS, FILL_MAP + 'by.forEach((kite) => { kite.name = "a"; }); send(response, [...by.values()])'),
        (TS, FILL_MAP + 'by.get(1).name = "a"; send(response, [...by.values()])'),
        (TS, FILL_MAP + "rows(by); send(response, [...by.values()])"),
        (TS, FILL_MAP + "for (const kite of by.values()) rows(kite); send(response, [...by.values()])"),
        (TS, READ_CACHE + 'cache.set("other", JSON.stringify(page())); response.json(page())'),
        (TS, "response.json(JSON.parse(JSON.stringify(page()), rows))"),
        (TS, "const found = wrap(rows().map(one)); found.kites = rows(); response.json(found)"),
        (TS, 'send(response, new Database().prepare("SELECT k.*, id, kind, KEY FROM kites k").all())'),
        (TS, "send(response, new Database().prepare(`SELECT id, kind, KEY ${rows()} FROM kites`).all())"),
        (
            TS,
            f"const all = new Database().prepare({SELECT}).all(); all.forEach((one) => {{ one.name = 1; }});"
            "send(response, all)",
        ),
        (TS, 'send(response, (await new Pool().query("SELECT id, kind, a AS Name FROM kites")).rows)'),
        (
            PY,
            f"if rows(): cache.execute(rows())\nelse: cache.execute({SELECT})\n"
            "found = cache.fetchall()\n" + SEND_ROWS,
        ),
        (MAIN, "send(c, others())"),
        (MAIN, "var page Page; page.Kites = store.All(); page.Kites = others(); c.JSON(200, page)"),
    ],
)
def test_a_reply_that_may_have_the_key_raises_no_alarm(tmp_path, path, build):
    assert drifted(tmp_path, "label", path, build) == []


@pytest.mark.parametrize(
    "code",
    [
        GET + f'if (!page || typeof page !== "object") throw new Error(); page.kites.map((kite) => {SHOW})',
        "function sure(body) { if (body.ok) return body; return body.reason; }"
        + GET.replace("page", "body")
        + f"sure(body).kites.map((kite) => {SHOW})",
        GET + f"[...page.kites].reverse().map((kite) => {SHOW})",
        GET + f"page.kites.reduce((all, kite) => all + {SHOW}, 0)",
        GET + f"page.kites.sort((other, kite) => {SHOW})",
        GET + f"for (const [place, kite] of page.kites.entries()) {SHOW}",
        GET + f"for (let i = 0; i < page.kites.length; i++) {{ const kite = page.kites[i]; {SHOW} }}",
        "<script setup>" + GET,
        '<script setup>const { data: page } = await useFetch("/kites");',
        '<script setup>const { data: page } = await useAsyncData("kites", () => $fetch("/kites"));',
    ],
)
def test_a_key_that_the_client_reads_is_compared(tmp_path, code):
    assert drifted(tmp_path, "name", PY, REPLY, reading(code)) == []
    assert "kites[].name" in drifted(tmp_path, "label", PY, REPLY, reading(code))


@pytest.mark.parametrize(
    "code",
    [
        GET + f"[...page.kites, ...others].map((kite) => {SHOW})",
        GET + f"page.kites.reduce((kite, other) => {SHOW}, first)",
        '<script setup>const { data: page } = await useFetch("/kites"); page.value = convert(page.value);',
        '<script setup>const { data: page } = await useFetch("/kites");'
        'for (const one of page.value.kites) one.name = "a";',
        '<script setup>const { data: page } = await useAsyncData(() => $fetch("/kites"), { transform });',
    ],
)
def test_a_key_that_may_come_from_elsewhere_raises_no_alarm(tmp_path, code):
    assert drifted(tmp_path, "label", PY, REPLY, reading(code)) == []


@pytest.mark.parametrize("source", ["./generated/prisma/client", "../prisma/generated/client"])
def test_a_prisma_client_that_is_not_checked_in_gives_rows(tmp_path, source):
    build = "send(response, await new PrismaClient().toy.findMany())"
    server = f'import {{ PrismaClient }} from "{source}";\n' + SCRIPT.replace("BUILD", build)

    def fields(key):
        schema = f"model Toy {{\n id String @id\n kind String\n {key} String\n}}\n"
        files = {
            TS: server.replace("Toy", "Other"),
            "web/schema.prisma": schema,
            "site/main.ts": lists.CLIENT,
        }
        files["web/schema-old.prisma"] = schema.replace(key, "title")
        return [finding.field for finding in audited(tmp_path / key, files, everything=True).findings]

    assert fields("name") == []
    assert fields("label") == ["kites[].name"]
