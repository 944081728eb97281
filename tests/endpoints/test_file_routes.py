"""The file routes of Next.js and SvelteKit."""

import pytest

from tests.endpoints.script_servers import exchanges, routes

NEXT = {"package.json": '{"dependencies": {"next": "15"}}'}
GET = "export const GET = () => {};"


def test_the_paths_of_next(tmp_path):
    files = {
        "next.config.js": """module.exports = require("plugin")({
            basePath: "/b",
            async rewrites() { return [{ source: "/v1/:rest*", destination: "/api/:rest*" }]; } });""",
        "src/app/(shop)/api/[id]/route.ts": "function h() {}\nexport { h as GET, h as PUT };",
        "src/app/files/[[...path]]/route.ts": GET,
        "src/app/_private/route.ts": GET,
        "pages/api/old/index.ts": "export default () => {};",
    }
    assert routes(tmp_path, NEXT | files) == [
        *("ALL /b/api/old", "ALL /b/v1/old", "GET /b/api/{id}", "GET /b/files", "GET /b/files/{*path}"),
        *("GET /b/v1/{id}", "PUT /b/api/{id}", "PUT /b/v1/{id}"),
    ]


def test_files_are_routes_only_where_the_manifest_lists_the_framework(tmp_path):
    files = {"package.json": "{}", "app/a/route.ts": GET, "src/routes/a/+server.ts": GET}
    assert routes(tmp_path, files) == []


def test_handlers_of_the_app_router(tmp_path):
    text = """import { NextResponse } from "next/server"; import { z } from "zod";
        const signedIn = (handler) => async (request) => {
          if (!user()) return NextResponse.json({ error: 1 }, { status: 401 });
          return handler({ request, user: user() });
        };
        export async function GET(request) {
          const { searchParams } = new URL(request.url);
          return Response.json({ page: searchParams.get("page") });
        }
        export const POST = signedIn(async ({ request }) => {
          const { name } = z.object({ name: z.string() }).parse(await request.json());
          return new Response(JSON.stringify({ name }), { status: 201 });
        });
        export async function PUT(request) {
          const reply = await fetch(`${process.env.API}/a`, { method: "PUT", body: await request.text() });
          return NextResponse.json(await reply.json(), { status: reply.status });
        }"""
    assert exchanges(tmp_path, NEXT | {"app/a/route.ts": text}) == {
        "GET /a": "query {page?} gives {page}",
        "POST /a": "json {name} gives {name}",
        "PUT /a": "forwards body,response",
    }


def test_a_helper_that_parses_the_query_or_the_body(tmp_path):
    text = """import { z } from "zod";
        async function parsed(request, schema) {
          const query = Object.fromEntries(new URL(request.url).searchParams), body = await request.json();
          let refuse;
          if (!schema.safeParse(request.method === "GET" ? query : body).success)
            refuse = () => Response.json({}, { status: 400 });
          return { refuse };
        }
        async function handle(request) {
          const { refuse } = await parsed(request, z.object({ name: z.string() }));
          return refuse ? refuse() : Response.json({ id: 1 });
        }
        export { handle as GET, handle as POST };"""
    assert exchanges(tmp_path, NEXT | {"app/a/route.ts": text}) == {
        "GET /a": "query {name} gives {id}",
        "POST /a": "json {name} gives {id}",
    }


def test_a_page_that_tells_methods_apart(tmp_path):
    text = """export default function handler(req, res) {
          if (req.method === "GET") return res.json({ id: req.query.id, full: req.query.full });
          switch (req.method) {
            case "PUT":
              if (!req.body.name) return res.status(400).end();
              return res.json({ saved: req.body.name });
            default: res.status(405).end();
          }
        }"""
    assert exchanges(tmp_path, NEXT | {"pages/api/[id].ts": text}) == {
        "GET /api/{id}": "query {full?} gives {id full}",
        "PUT /api/{id}": "json {name} gives {saved}",
    }


def test_sveltekit(tmp_path):
    files = {
        "package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
        "src/routes/(app)/[[lang]]/n/[id=int]/+server.ts": """import { error, json } from "@sveltejs/kit";
            export const POST = async ({ request, url }) => {
              const { title } = await request.json();
              if (!title) error(400, "no title");
              return json({ title, draft: url.searchParams.has("draft") });
            };""",
    }
    expected = "query {draft?} json {title} gives {title draft}"
    assert exchanges(tmp_path, files) == {"POST /n/{id}": expected, "POST /{lang}/n/{id}": expected}


@pytest.mark.parametrize(
    ("helper", "expected"),
    [
        ("try { return await work(); } catch (cause) { throw cause; }", "json {title}"),
        ("if (isLive()) return work(); return json({});", "json {title?}"),
    ],
)
def test_a_refusal_in_a_callback_counts_if_its_helper_always_runs_it(tmp_path, helper, expected):
    files = {
        "package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
        "src/routes/n/+server.ts": f"""import {{ error, json }} from "@sveltejs/kit";
            async function logged(label, work) {{ {helper} }}
            export const POST = async ({{ request }}) => {{
              return logged("notes", async () => {{
                const {{ title }} = await request.json();
                if (!title) throw error(400, "no title");
                return json({{}});
              }});
            }};""",
    }
    assert exchanges(tmp_path, files)["POST /n"].startswith(expected)


def test_the_form_actions_of_a_sveltekit_page_answer_a_post(tmp_path):
    files = {
        "package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
        "src/routes/notes/+page.server.ts": "export const actions = { save: async () => {} };",
        "src/routes/about/+page.server.ts": "export const load = () => ({});",
    }
    assert routes(tmp_path, files) == ["POST /notes"]
