"""Fastify: plugins, the autoloader, and the schemas and types of a route."""

import pytest

from tests.endpoints.script_servers import exchanges, routes

APP = 'import Fastify from "fastify"; const app = Fastify().withTypeProvider();\n'


def test_plugins_and_prefixes(tmp_path):
    files = {
        "a.ts": APP
        + """import fp from "fastify-plugin"; import cors from "@fastify/cors"; import gone from "./gone";
            app.register(cors).register(import("./b"), { prefix: "/v1" });
            app.register(fp(async (same) => same.get("/shared", h)), { prefix: "/ignored" });
            app.register(gone, { prefix: "/gone" });""",
        "b.ts": """export default async function (api) {
            api.route({ method: ["GET", "PUT"], url: "/a/:id", handler });
            api.register(async (inner) => inner.post("/", { handler }), { prefix: "/in" });
        }""",
    }
    expected = ["GET /shared", "GET /v1/a/{id}", "POST /v1/in", "PUT /v1/a/{id}", "gap /gone"]
    assert routes(tmp_path, files) == expected


def test_the_autoloader(tmp_path):
    plugin = 'module.exports = async (f) => { f.get("/", h); };'
    files = {
        "src/app.js": """const path = require("path"); const load = require("@fastify/autoload");
            module.exports = async function (f) {
              f.register(load, { dir: path.join(__dirname, "routes"),
                options: { prefix: "/api" }, routeParams: true });
            };""",
        "src/routes/root.js": plugin,
        "src/routes/limit.js": 'module.exports = require("fastify-plugin")(require("limiter"));',
        "src/routes/users/_id/index.js": plugin,
        "src/routes/users/_id/helper.js": 'module.exports = async (f) => { f.get("/not-loaded", h); };',
        "src/routes/own.mjs": 'export default async (f) => f.get("/", h); export const autoPrefix = "/mine";',
    }
    assert routes(tmp_path, files) == ["GET /api", "GET /api/mine", "GET /api/users/{id}"]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ('below(root, "routes")', "GET /kites"),
        ('below(folderOf(import.meta.url), "..", "routes")', "GET /kites"),
        ('join(import.meta.dirname, "../routes")', "GET /kites"),
        ('join(__filename, "../../routes")', "GET /kites"),
        ('new URL("../routes", import.meta.url).pathname', "GET /kites"),
        ("`${root}/routes`", "GET /kites"),
        ('below(root, process.argv[2], "routes")', "gap /"),
        ("process.argv[2]", "gap /"),
    ],
)
def test_the_folder_of_the_autoloader(tmp_path, folder, expected):
    files = {
        "api/tools/disk/places.js": """import { dirname, join } from "node:path";
            import { fileURLToPath } from "node:url";
            export const folderOf = (url) => dirname(fileURLToPath(url));
            export function below(...steps) { return join(...steps); }
            export const root = below(folderOf(import.meta.url), "../../");""",
        "api/boot/app.js": APP
        + f"""import load from "@fastify/autoload"; import {{ join }} from "node:path";
            import {{ below, folderOf, root }} from "../tools/disk/places.js";
            app.register(load, {{ dir: {folder} }});""",
        "api/routes/kites/index.js": 'export default async (f) => { f.get("/", h); };',
    }
    assert routes(tmp_path, files) == [expected]


def test_schemas_and_types(tmp_path):
    text = """import { Type } from "@sinclair/typebox";
        const body = { type: "object", required: ["a", "n"],
          properties: { a: { type: "string" }, n: { type: "number", default: 1 } } };
        app.post("/schemas", { schema: { body, response: { 200: Type.Object({ id: Type.String() }) } } }, h);
        app.post<{ Body: { a: string } }>("/typed", async (request) => ({ got: request.body.a }));
        app.get("/sent", async (request, reply) => {
          if (!request.query.q) return reply.code(400).send({ error: 1 });
          reply.send({ hits: [] });
        });"""
    assert exchanges(tmp_path, {"a.ts": APP + text}) == {
        "POST /schemas": "json {a n?} gives {id}",
        "POST /typed": "json {a} gives {got}",
        "GET /sent": "query {q} gives {hits:[]}",
    }
