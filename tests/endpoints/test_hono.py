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
