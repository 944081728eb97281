"""A call is not said to lack an endpoint where its route may be among those that were not read."""

import pytest

from tests.support import findings_of

CLIENT = {
    "contractlint.yaml": "calls:\n  web: {}\n",
    "web/package.json": '{"dependencies": {"next": "15"}}',
    "web/app.ts": 'await fetch("/api/kites");\nawait fetch("/api/reels/wind", { method: "POST" });\n',
}
HIDDEN, MISSING = [("error", "unreadable")], [("error", "missing-endpoint")]
ELSEWHERE = [("warning", "missing-endpoint")]


def express(text=""):
    start = 'import express from "express";\nconst app = express();\napp.get("/api/kites", list);\n'
    return {"api/package.json": "{}", "api/app.ts": start + text}


def fastapi(text=""):
    start = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/api/kites")\ndef kites(): ...\n'
    return {"api/app.py": start + text}


def gin(text):
    start = 'package main\nimport ("github.com/gin-gonic/gin"; "example.com/lib")\n'
    main = f'func main() {{\nr := gin.Default()\nr.GET("/api/kites", func(c *gin.Context) {{}})\n{text}\n}}\n'
    return {"api/go.mod": "module kites\n", "api/main.go": start + main}


def rewriting(rule):
    return {"web/next.config.js": f"module.exports = {{ rewrites: async () => [{{ {rule} }}] }};"}


NEXT = {"web/app/api/kites/route.ts": "export function GET() {}"}
NEXT_PROXY = {
    "web/app/api/[...rest]/route.ts": "export const POST = (r) => fetch(UP + r.nextUrl.pathname, r);"
}
KOA = 'import Router from "@koa/router";\nconst reels = new Router({ prefix: "/api/reels" });\n'
LOADED = 'require("./routes/" + name)(app);'
CASES = {
    "a generated file that is absent": (express('import { add } from "./made";\nadd(app);'), HIDDEN),
    "a module that is loaded by name": (express(LOADED), HIDDEN),
    "plugins in a loop": (express("globalThis.plugins.forEach((one) => one.start({ app }));"), HIDDEN),
    "a library of routes": (express('import { addEndpoints } from "rest";\naddEndpoints(app);'), HIDDEN),
    "a library's router": (express('import { router } from "reels";\napp.use(router());'), HIDDEN),
    "a library that only watches": (express('import { watch } from "spy";\nwatch(app);'), MISSING),
    "a plugin of another server": (
        fastapi() | {"b/app.ts": express(LOADED)["api/app.ts"].replace("kites", "b")},
        MISSING,
    ),
    "a plugin beside read routes": (express(LOADED + 'app.get("/api/reels", list);'), MISSING),
    "a Python plugin": (fastapi("import importlib\nimportlib.import_module(name).setup(app)\n"), HIDDEN),
    "a Python library's router": (fastapi("import lib\napp.include_router(lib.router)\n"), HIDDEN),
    "a library's metrics": (fastapi("import lib\napp.include_router(lib.metrics)\n"), MISSING),
    "the application's router": (fastapi('@app.router.post("/api/reels/wind")\ndef wind(): ...\n'), []),
    "a Go library": (gin("lib.RegisterHandlers(r, server)"), HIDDEN),
    "Koa": (express() | {"b/app.ts": KOA + 'reels.post("/wind", wind);'}, HIDDEN),
    "Koa, with another method": (express() | {"b/app.ts": KOA + 'reels.get("/wind", wind);'}, MISSING),
    "Koa, in a comment": (express() | {"b/app.ts": KOA + '// reels.post("/wind", wind);'}, MISSING),
    "Koa, for another resource": (
        express() | {"b/app.ts": KOA.replace("reels", "b") + 'b.post("/wind", f);'},
        MISSING,
    ),
    "a test of the path": (
        express('serve((req, res) => { if (req.url === "/api/reels/wind") res.end(); });'),
        HIDDEN,
    ),
    "a path that is let through": (
        express('app.use((req, res, next) => { if (req.path === "/api/reels/wind") next(); });'),
        MISSING,
    ),
    "aiohttp": (
        express() | {"b/app.py": 'from aiohttp import web\nr.add_post("/api/reels/wind", wind)'},
        HIDDEN,
    ),
    "Spring": (
        express()
        | {"b/A.java": '@RequestMapping("/api/reels") class A { @PostMapping("/wind") void a() {} }'},
        HIDDEN,
    ),
    "Nuxt": (
        express() | {"b/server/api/reels/wind.post.ts": "export default defineEventHandler(f);"},
        HIDDEN,
    ),
    "Remix": (express() | {"b/routes/api.reels.wind.ts": "export async function action() {}"}, HIDDEN),
    "a file that is only named alike": (express() | {"b/api/reels/wind.ts": "export const a = 1;"}, MISSING),
    "a proxy by hand": (express('app.use("/api", (req, res) => fetch(UP + req.originalUrl));'), ELSEWHERE),
    "a catch-all proxy": (gin('r.Any("/api/*rest", gin.WrapH(lib.Onward()))'), ELSEWHERE),
    "a catch-all refusal": (express('app.all("/api/*", (req, res) => res.sendStatus(404));'), MISSING),
    "a proxy to a server that is absent": (NEXT | NEXT_PROXY, ELSEWHERE),
    "a proxy to a server that is here": (fastapi() | NEXT_PROXY, MISSING),
    "a rewrite to another host": (
        NEXT | rewriting('source: "/api/reels/:a*", destination: `${UP}/:a*`'),
        ELSEWHERE,
    ),
    "a rewrite to a route that is gone": (
        fastapi() | rewriting('source: "/api/reels/wind", destination: `${UP}/wind`'),
        MISSING,
    ),
    "a rewrite with a parameter": (
        fastapi('@app.post("/v2/{a}/spin")\ndef spin(a): ...\n')
        | rewriting('destination: `${UP}/v2/:a/spin`, source: "/api/:a/wind"'),
        [],
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_a_call_that_no_read_route_answers(tmp_path, files, expected):
    assert [(finding.severity, finding.code) for finding in findings_of(tmp_path, CLIENT | files)] == expected


def test_a_plugin_that_no_call_needs_is_not_reported(tmp_path):
    assert not findings_of(tmp_path, CLIENT | express(LOADED) | {"web/app.ts": 'await fetch("/api/kites");'})
