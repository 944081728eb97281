"""The items of a list in a reply keep their shape, however the handler builds the list."""

import pytest

from tests.audit.support import confident

CLIENT = """interface Kite { id: string; kind: string; name: string }
const reply = await fetch("/kites");
const page: { kites: Kite[] } = await reply.json();
page.kites.map((kite) => show(kite.name.trim(), kite.id));
"""
PYTHON = """import asyncio
from typing import Any
from fastapi import FastAPI
from store import rows
app = FastAPI()
def one(row): return {"id": row.id, "kind": "a", "KEY": row.label}
async def later(row): return one(row)
def every() -> list[dict[str, Any]]: return [one(row) for row in rows()]
@app.get("/kites")
async def kites():
    BUILD
    return {"kites": found}
"""
SCRIPT = """import express from "express";
import { rows } from "store";
const one = (row) => ({ id: row.id, kind: "a", KEY: row.label });
async function every(): Promise<any[]> { return rows().map(one); }
const app = express();
app.get("/kites", async (request, response) => { BUILD; response.json({ kites: found }); });
"""
GO = """package main
import "github.com/gin-gonic/gin"
func one(row Row) gin.H { return gin.H{"id": row.ID, "kind": "a", "KEY": row.Label} }
func main() {
    router := gin.Default()
    router.GET("/kites", func(c *gin.Context) { BUILD; c.JSON(200, gin.H{"kites": found}) })
}
"""
RUST = """use axum::{routing::get, Json, Router};
use serde_json::{json, Value};
async fn kites() -> Json<Value> { BUILD; Json(json!({"kites": found})) }
fn main() { axum::serve(listener, Router::new().route("/kites", get(kites))); }
"""
SERVERS = {"api/main.py": PYTHON, "web/server.ts": SCRIPT, "tool/main.go": GO, "core/src/main.rs": RUST}


def findings(root, path, build, key):
    server = SERVERS[path].replace("BUILD", build).replace("KEY", key)
    return confident(root / key, {path: server, "tool/go.mod": "module tool\n", "site/main.ts": CLIENT})


@pytest.mark.parametrize(
    ("path", "build"),
    [
        ("api/main.py", "found = every()"),
        ("api/main.py", "found = every()[:10] or []"),
        ("api/main.py", "found = list(reversed(sorted(every(), key=len)))"),
        ("api/main.py", "found: list[dict] = []\n    for row in rows(): found.append(one(row))"),
        ("api/main.py", "found = list(map(one, rows()))"),
        ("api/main.py", "found = await asyncio.gather(*[later(row) for row in rows()])"),
        ("api/main.py", "found = await asyncio.to_thread(every)"),
        ("api/main.py", "found = await asyncio.get_running_loop().run_in_executor(None, every)"),
        ("api/main.py", 'if not rows(): return {"kites": []}\n    found = every()'),
        ("web/server.ts", "if (!rows()) return response.json({ kites: [] }); const found = await every()"),
        (
            "tool/main.go",
            'if none { c.JSON(200, gin.H{"kites": []gin.H{}}); return }; found := []gin.H{one(a)}',
        ),
        ("web/server.ts", "const found = request.query.all ? await every() : []"),
        ("web/server.ts", "const found: any[] = []; rows().forEach((row) => { found.push(one(row)); })"),
        ("web/server.ts", "const found = rows().flatMap((row) => [one(row)])"),
        ("web/server.ts", "const found = rows().map(one).concat(rows().map(one))"),
        ("web/server.ts", "const found = Array.from(rows(), one)"),
        (
            "tool/main.go",
            "found := []gin.H{}; for _, row := range rows() { found = append(found, one(row)) }",
        ),
        ("tool/main.go", "var found []gin.H; for _, row := range rows() { found = append(found, one(row)) }"),
        ("tool/main.go", "found := make([]gin.H, 3); for i, row := range rows() { found[i] = one(row) }"),
        (
            "core/src/main.rs",
            'let found: Vec<Value> = all.map(|r| json!({"id": r.id, "kind": "a", "KEY": r.a})).collect()',
        ),
    ],
)
def test_a_renamed_key_is_found(tmp_path, path, build):
    assert findings(tmp_path, path, build, "name") == []
    assert ("field-drift", "kites[].name") in findings(tmp_path, path, build, "label")


@pytest.mark.parametrize(
    ("path", "build"),
    [
        ("api/main.py", 'found = sorted(every(), key=len)\n    for kite in found: kite["name"] = "a"'),
        ("api/main.py", 'found = every()[:10]\n    for kite in found: kite["name"] = "a"'),
        ("api/main.py", 'found = every()\n    for kite in found: kite["name"] = "a"'),
        ("api/main.py", "found = every() + rows()"),
        ("api/main.py", 'page = {"kites": []}\n    if rows(page): return page\n    found = every()'),
        ("web/server.ts", 'const found = await every(); for (const kite of found) kite.name = "a"'),
        ("web/server.ts", 'const found = await every(); found.forEach((kite) => { kite.name = "a"; })'),
        ("web/server.ts", "const found = rows().map(one).concat(rows())"),
        ("tool/main.go", 'found := []gin.H{one(row)}; found[0]["name"] = "a"'),
        ("tool/main.go", 'found := []gin.H{one(row)}; for _, kite := range found { kite["name"] = "a" }'),
        ("tool/main.go", "found := append(others(), one(row))"),
    ],
)
def test_items_that_may_have_the_key_raise_no_alarm(tmp_path, path, build):
    assert findings(tmp_path, path, build, "label") == []
