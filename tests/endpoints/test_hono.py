"""Hono: mounts, chains, validators and described routes."""

from tests.endpoints.script_servers import exchanges, routes

IMPORTS = 'import { Hono } from "hono"; import { z } from "zod";\n'


def test_mounts_base_paths_and_chains(tmp_path):
    files = {
        "a.ts": IMPORTS
        + """import books from "./books";
            import { auth } from "identity";
            const app = new Hono().basePath("/api");
            const late = new Hono().get("/early", h);
            app.on(["PUT", "PATCH"], "/x/:n{[0-9]{2}}", h).post(h);
            app.route("/books", books).route("/l", late).mount("/auth", auth.fetch);
            late.get("/never", h);""",
        "books.ts": IMPORTS + 'export default new Hono().basePath("/v1").get("/:id?", h).delete(guard(), h);',
    }
    assert routes(tmp_path, files) == [
        *("DELETE /api/books/v1", "DELETE /api/books/v1/{id}", "GET /api/books/v1", "GET /api/books/v1/{id}"),
        *("GET /api/l/early", "PATCH /api/x/{n}", "POST /api/x/{n}", "PUT /api/x/{n}", "foreign /api/auth"),
    ]


def test_a_long_chain(tmp_path):
    chain = "".join(f'.get("/r{number}", h)' for number in range(150))
    files = {
        "a.ts": IMPORTS + 'import { b } from "./b"; new Hono().route("/b", b);',
        "b.ts": f"{IMPORTS}export const b = new Hono(){chain};",
    }
    assert routes(tmp_path, files) == sorted(f"GET /b/r{number}" for number in range(150))


def test_handlers(tmp_path):
    text = """import { zValidator } from "@hono/zod-validator";
        new Hono()
          .post("/valid", zValidator("json", z.object({ a: z.string() })), (c) => c.json({ id: 1 }, 201))
          .post("/typed", async (c) => { const { a } = await c.req.json<{ a: string; b: 1 }>(); })
          .get("/keys", (c) => {
            const page = c.req.query("page");
            if (!page) return c.json({ error: "no page" }, 400);
            return c.json({ page, size: c.req.query().size });
          });"""
    assert exchanges(tmp_path, {"a.ts": IMPORTS + text}) == {
        "POST /valid": "json {a} gives {id}",
        "POST /typed": "json {a b?}",
        "GET /keys": "query {size? page} gives {page size}",
    }


def test_a_described_route(tmp_path):
    text = """import { OpenAPIHono, createRoute, z } from "@hono/zod-openapi";
        const json = (schema) => ({ content: { "application/json": { schema } } });
        const add = createRoute({
          method: "post", path: "/pets/{id}",
          request: { query: z.object({ dry: z.string().optional() }),
            body: json(z.object({ name: z.string() })) },
          responses: { 201: json(z.object({ id: z.string() })), 400: json(z.object({ error: z.string() })) },
        });
        new OpenAPIHono().openapi(add, h);"""
    assert exchanges(tmp_path, {"a.ts": text}) == {"POST /pets/{id}": "query {dry?} json {name} gives {id}"}


def test_an_application_that_is_passed_on_inside_an_object(tmp_path):
    files = {
        "server.ts": """import { Hono } from "hono"; import { addAll } from "./routes";
            export function start(services: { db: string }) {
              const app = new Hono();
              addAll({ app, ...services });
            }""",
        "types.ts": 'import type { Hono } from "hono"; export type Setup = { app: Hono; db: string };',
        "routes.ts": """import type { Setup } from "./types";
            export function addAll(setup: Setup) { addPets(setup); }
            function addPets({ app }: Setup) { app.get("/pets", (c) => c.json([])); }""",
    }
    assert routes(tmp_path, files) == ["GET /pets"]


def test_a_validator_that_is_written_by_hand(tmp_path):
    text = """import { validator } from "hono/validator";
        const checking = (target) => (schema) => validator(target, (value, c) => {
          const result = schema.safeParse(value);
          return result.success ? result.data : c.json({ error: "bad" }, 400);
        });
        const [body, query, param] = [checking("json"), checking("query"), checking("param")];
        new Hono().post("/pets/:id", param(z.object({ id: z.string() })),
          query(z.object({ dry: z.string().optional() })), body(z.object({ name: z.string() })),
          (c) => c.json({ name: c.req.valid("json").name }));"""
    assert exchanges(tmp_path, {"a.ts": IMPORTS + text}) == {
        "POST /pets/{id}": "query {dry?} json {name} gives {name}"
    }
