"""Express: where its routes are, and what its handlers read and send."""

import pytest

from tests.endpoints.script_servers import exchanges, found_in, routes

APP = 'import express, { Router, type Request, type Response } from "express";\nconst app = express();\n'
PATTERNS = {
    "/a/:id(\\\\d+)/b": ["/a/{id}/b"],
    "/a/:name?": ["/a", "/a/{name}"],
    "/a/:file{.:ext}": ["/a/{file}", "/a/{file}.{ext}"],
    "/a{/:id}": ["/a", "/a/{id}"],
    "/@:name/v:n": ["/@{name}/v{n}"],
    "/a/*": ["/a/{*rest}"],
    "/a/*parts": ["/a/{*parts}"],
    "/a/:path(.*)": ["/a/{*path}"],
    "/(one|two)/x": ["/one/x", "/two/x"],
    "/a\\\\:b": ["/a:b"],
}


@pytest.mark.parametrize(("pattern", "paths"), PATTERNS.items())
def test_path_syntax(tmp_path, pattern, paths):
    assert routes(tmp_path, {"a.ts": f'{APP}app.get("{pattern}", h);'}) == [f"GET {path}" for path in paths]


MOUNTS = {
    "CommonJS, lists and chains": (
        {
            "a.js": """const app = require("express")();
                app.get("port");
                app.use(["/x", "/y"], require("./log"), require("./b"));
                require("./c")(app);
                app.all("*", missing);""",
            "log.js": "module.exports = (q, s, next) => next();",
            "b.js": """const router = require("express").Router();
                router.route("/r").all(log).get(h).post(h);
                for (const verb of ["put", "patch"]) router[verb]("/v", h);
                module.exports = router;""",
            "c.js": 'module.exports = (server) => { server.delete("/c", h); };',
        },
        "DELETE /c, GET /x/r, GET /y/r, PATCH /x/v, PATCH /y/v, POST /x/r, POST /y/r, PUT /x/v, PUT /y/v",
    ),
    "a table of routers": (
        {"a.ts": APP + '[{ at: "/u", r: Router().get("/", h) }].forEach(({ at, r }) => app.use(at, r));'},
        "GET /u",
    ),
    "an object of routers": (
        {
            "a.ts": APP
            + 'Object.entries({ u: Router().get("/", h) }).forEach(([k, r]) => app.use(`/${k}`, r));'
        },
        "GET /u",
    ),
    "routers that a caller gives to a class": (
        {
            "app.ts": """import express from "express";
                export class App {
                  app: express.Application;
                  constructor(groups: Group[]) { this.app = express(); this.mount(groups); }
                  private mount(groups: Group[]) { groups.forEach((g) => this.app.use("/api", g.router)); }
                }""",
            "users.ts": """import { Router } from "express";
                export class Users {
                  path = "/users"; router = Router();
                  constructor() { this.router.get(`${this.path}/:id`, this.show); }
                }""",
            "main.ts": 'import { App } from "./app"; import { Users } from "./users";\n'
            "new App([new Users()]);",
        },
        "GET /api/users/{id}",
    ),
    "parameters typed any": (
        {
            "a.ts": APP
            + 'import { add } from "./b"; const api = Router(); add(app, api); app.use("/v1", api);',
            "b.ts": 'export function add(app: any, api: any) { app.get("/a", h); api.get("/b", h); }',
        },
        "GET /a, GET /v1/b",
    ),
    "an application that its maker's caller adds to": (
        {
            "a.ts": 'import express from "express"; export function make() { return express(); }',
            "b.ts": 'import { make } from "./a"; async function main() { const s = make(); s.get("/b", h); }',
        },
        "GET /b",
    ),
    "a setting with a default": (
        {"a.ts": APP + 'app.use(process.env.BASE || "/api", Router().get("/a", h));'},
        "GET /api/a",
    ),
    "a base that is set on deployment": (
        {"a.ts": APP + 'app.use(`${process.env.BASE}/v1`, Router().get("/a", h));'},
        "GET .../v1/a",
    ),
    "a router behind a function": (
        {"a.ts": APP + 'const r = Router().get("/a", h); app.use("/x", (q, s, next) => r(q, s, next));'},
        "GET /x/a",
    ),
    "routers loaded from a folder": (
        {"a.js": APP + 'for (const f of fs.readdirSync("r")) app.use("/api", require("./r/" + f));'},
        "gap /api",
    ),
    "a library's middleware and a library's router": (
        {
            "a.ts": APP + 'import cors from "cors"; import { board } from "jobs";\n'
            'app.use("/api", cors()); app.use("/jobs", board.getRouter());'
        },
        "foreign /jobs",
    ),
    "a method that is not known": ({"a.ts": APP + 'export const f = (verb) => app[verb]("/a", h);'}, "gap /"),
    "lookalikes": (
        {"a.ts": APP + 'app.get("/a", () => cache.get("/b", 1)); (c) => c.put("/c", {});'},
        "GET /a",
    ),
}


@pytest.mark.parametrize(("files", "expected"), MOUNTS.values(), ids=MOUNTS)
def test_mounts(tmp_path, files, expected):
    assert ", ".join(routes(tmp_path, files)) == expected


DECLARATIONS = """
import { z } from "zod";
import wrap from "express-async-handler";
import { StatusCodes as Codes } from "http-status-codes";
import { save, guard } from "library";
const Note = z.object({ title: z.string(), kind: z.enum(["a", "b"]).optional() });
interface Saved { id: string; tags?: string[] }
const caught = (fn) => (req, res, next) => Promise.resolve(fn(req, res, next)).catch(next);
const check = (schema, from = "body") => (req, res, next) => { schema.parse(req[from]); next(); };
const checkAll = (schema) => (req) => { schema.parse({ body: req.body, query: req.query }); };
const bad = (res) => { res.status(400).json({ error: true }); };
const ok = (res, data) => res.status(200).json({ ok: true, data });
async function load(): Promise<Saved> { return save(); }
async function list() { return save().map((row) => ({ name: row.name })); }
class Notes { state = { n: 0 }; constructor() { this.later = null; }
  async add(req, res) { res.json({ title: req.body.title }); } }
const notes = new Notes();
"""
HANDLERS = {
    "(req, res) => { Note.parse(req.body); }": "json {title kind?:a|b}",
    "(req, res) => { Note.parse({ ...req.body, title: req.params.id }); }": "json {kind?:a|b}",
    "check(Note), check(z.object({ q: z.string() }), 'query'), () => {}": "query {q} json {title kind?:a|b}",
    "(q) => { for (const k of ['body']) Note.parse(q[k]); }": "json {title kind?:a|b}",
    "checkAll(z.object({ body: Note })), () => {}": "json {title kind?:a|b}",
    "(req, res) => { const note = req.body as Saved; save(note); }": "json {id tags?:[] ...}",
    "(q) => { const { a, b } = q.body as { a: 1; b: 1; c: 1 }; if (b) save(a); }": "json {a b? c?}",
    "(q) => { const { a, ...r } = q.body as { a: 1 }; save((r as { b: 1 }).b); }": "json {b? a}",
    "(q) => { if (x) save((q.body as { a: 1 }).a); }": "json {a?}",
    "async (q, s) => { const [a] = await Promise.all([list(), load()]); s.json(a); }": "gives [{name}]",
    "(q, s) => s.json({ name: notes.later.name })": "gives {name}",
    "(q, s) => { const o = { a: 1 }; Object.assign(o, save()); s.json({ o }); }": "gives {o}",
    "(q, s) => { const o = {}; rows.forEach((r) => { o[r.id] = r; }); s.json({ o }); }": "gives {o}",
    "(q, s) => { const o = {}, fill = (it) => { it.a = 1; }; fill(o); s.json({ o }); }": "gives {o}",
    "(q, s) => s.json({ state: notes.state })": "gives {state}",
    "(q: Request<{}, Saved, { a: 1 }>, s) => s.json(save(q.body))": "json {a ...} gives {id tags?:[]}",
    "(q, s) => { const { a, b } = q.body; if (!a) return s.status(400).json({ why: 1 }); }": "json {a b?}",
    "(q, s) => { if (!q.body.a) return bad(s); if (!q.body.b) throw new Error(); }": "json {a b}",
    "(q, s) => { if (x) return s.end(); if (!q.body.a) return bad(s); }": "json {a}",
    "(q, s) => { if (!['x', 'y'].includes(q.body.a)) return bad(s); }": "json {a:x|y}",
    "(q, s) => { const { a = 1 } = q.body; if (!a) return bad(s); }": "json {a?}",
    "(q, s) => { const { a, b } = q.body ?? {}; if (!a) bad(s); }": "json {a b?}",
    "(req, res) => { if (typeof req.query.q !== 'string') { res.sendStatus(422); return; } }": "query {q}",
    "(req, res) => { if (!req.query.q) return res.json([]); }": "query {q?} gives []",
    "(req, res) => { save(req.body.a, req.body); }": "json {a? ...}",
    "guard(), (req, res) => { save(req.body.a); }": "json {a? ...}",
    "(req, res) => { save(req, req.body.a); }": "json {a? ...}",
    "wrap(async (req, res) => res.json(await load()))": "gives {id tags?:[]}",
    "caught(async (req, res) => ok(res, await list()))": "gives {ok data:[{name}]}",
    "notes.add.bind(notes)": "json {title?} gives {title}",
    "(q, s) => { if (x) { s.status(Codes.GONE); return s.send({ e }); } s.send({ a }); }": "gives {a}",
    "(q, s) => { try { s.json({ a: 1 }); } catch (e) { s.status(e.code).json(e); } }": "gives {a}",
    "(q, s) => (x ? s.json({ a: 1 }) : s.json(save()))": "",
}


@pytest.mark.parametrize(("handlers", "expected"), HANDLERS.items())
def test_handlers(tmp_path, handlers, expected):
    text = f'{APP}{DECLARATIONS}app.post("/a", {handlers});'
    assert exchanges(tmp_path, {"a.ts": text}) == {"POST /a": expected}


def test_keys_that_the_middleware_of_a_router_reads_count_as_read(tmp_path):
    text = 'app.use((q, s, next) => next(q.query.key)); app.use(Router().get("/a", (q) => q.query.page));'
    assert exchanges(tmp_path, {"a.ts": APP + text}) == {"GET /a": "query {key? page?}"}


def test_handlers_that_call_themselves_or_are_damaged_end(tmp_path):
    text = """
        const tree = (node) => ({ children: node.children.map(tree) });
        function again(q, s) { return again(q, s); }
        app.get("/tree", (q, s) => s.json(tree(q.root)));
        app.get("/again", again);
        app.get("/damaged", broken);
        function broken(q, s) { s.json({ a: ; }) }"""
    found = exchanges(tmp_path, {"a.ts": APP + text})
    assert found["GET /tree"].startswith("gives {children:[")
    assert (found["GET /again"], found["GET /damaged"]) == ("", "")


def test_a_damaged_handler_does_not_claim_to_read_nothing(tmp_path):
    text = 'app.post("/a", broken);\nfunction broken(q, s) { save(q.body.a, ; }'
    [endpoint] = found_in(tmp_path, {"a.ts": APP + text})
    assert (endpoint.exchange.body, endpoint.exchange.query) == (None, None)


def test_a_router_that_is_put_on_an_object_and_passed_on(tmp_path):
    files = {
        "app.js": """import express from "express"; import { addKites } from "./kites.js";
            export async function start(host) {
              const app = express();
              const api = (host.api = express.Router());
              await addKites(host);
              app.use("/v1", api);
            }""",
        "kites.js": 'export async function addKites(host) { const { api } = host; api.get("/kites", h); }',
    }
    assert routes(tmp_path, files) == ["GET /v1/kites"]
