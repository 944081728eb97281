"""An audit is sure of these slips in the fields and values of a call, and not of their harmless twins."""

import pytest

from tests.audit.support import PYDANTIC, audited, confident, edited

EXPRESS = 'import express from "express";\nconst app = express();\napp.listen(80);\n'
FASTAPI = PYDANTIC + "from fastapi import FastAPI, Form\napp = FastAPI()\n"
GET = 'await (await fetch("/loans")).json()'


def codes(root, files):
    return [(finding.code, finding.field) for finding in audited(root, files, everything=True).findings]


FORM = {
    "api/server.py": FASTAPI
    + 'class Loan(BaseModel):\n title: str\n note: str\n term: Literal["day", "week", "month"]\n'
    + '@app.post("/loans")\ndef lend(loan: Loan): ...\n',
    "web/main.ts": 'import Loan from "./Loan.vue";\nconsole.log(Loan);\n',
    "web/Loan.vue": """<template>
  <input v-model="form.title" /><input v-model="form.note" />
  <select v-model="form.term">
    <option v-for="one in lengths" :value="one.value">{{ one.label }}</option>
  </select>
</template>
<script setup>
import { reactive } from "vue";
const lengths = [{ value: "day" }, { value: "year" }, { value: "decade" }];
const form = reactive({ title: "", note: "", term: "day" });
fetch("/loans", { method: "POST", body: JSON.stringify(form) });
</script>
""",
}


def test_a_control_of_the_form_that_is_sent_offers_several_refused_words(tmp_path):
    assert confident(tmp_path, FORM) == [("value-drift", "term")]


def test_a_control_of_other_state_says_nothing_of_the_form(tmp_path):
    assert codes(tmp_path, edited(FORM, "web/Loan.vue", '"form.term"', '"search.term"')) == []


def test_a_page_still_offers_a_word_that_was_removed(tmp_path):
    files = edited(
        FORM, "web/Loan.vue", '"year" }, { value: "decade"', '"week" }, { value: "month" }, { value: "year"'
    )
    assert confident(tmp_path, files) == [("value-drift", "term")]


def test_the_only_key_beside_an_id_is_dropped(tmp_path):
    server = FASTAPI + "class Change(BaseModel):\n loan_id: int\n shelf: str | None = None\n"
    server += '@app.post("/move")\ndef move(change: Change): ...\n'
    server += '@app.get("/places")\ndef places(): return {"place": "a"}\n'
    call = 'fetch("/move", { method: "POST", body: JSON.stringify({ loan_id: 1, %s: "a" }) });\n'
    files = {"api/server.py": server, "web/main.ts": call % "shelf" + call % "place"}
    assert confident(tmp_path, files) == [("field-drift", "place")]


@pytest.mark.parametrize(("keys", "expected"), [("id: 1, title: 2", [("type-drift", None)]), ("sum: 1", [])])
def test_the_items_that_are_read_come_under_a_key(tmp_path, keys, expected):
    files = {
        "server/main.js": EXPRESS
        + f'app.get("/loans", (req, res) => res.json({{ rows: [{{ {keys} }}] }}));\n',
        "web/main.js": f"const loans = {GET};\nloans.map((loan) => console.log(loan.id, loan.title));\n",
    }
    assert confident(tmp_path, files) == expected


@pytest.mark.parametrize(("other", "expected"), [("[]", [("type-drift", "loans")]), ("[1]", [])])
def test_an_empty_list_does_not_stand_in_for_a_wrong_reply(tmp_path, other, expected):
    handler = f"req.query.all ? res.json({{ loans: {{ count: 1 }} }}) : res.json({{ loans: {other} }})"
    files = {
        "server/main.js": EXPRESS + f'app.get("/loans", (req, res) => {{ {handler}; }});\n',
        "web/main.ts": f"const page: {{ loans: number[] }} = {GET};\nconsole.log(page.loans.join());\n",
    }
    assert confident(tmp_path, files) == expected


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ("loan.name.trim()", [("field-drift", "name")]),
        ("loan.name ?? 0", []),
        ("(loan as Gift).giver.trim()", []),
        ("loan.due.trim()", []),
    ],
)
def test_a_read_of_a_key_that_the_type_lacks_too(tmp_path, read, expected):
    files = {
        "api/server.py": FASTAPI
        + '@app.get("/loans")\ndef loans(): return {"id": 1, "title": "a", "due": "b"}\n',
        "web/main.ts": f"const loan: {{ id: number; title: string }} = {GET};\nconsole.log({read});\n",
    }
    assert confident(tmp_path, files) == expected


def test_a_cast_does_not_excuse_a_rename(tmp_path):
    server = EXPRESS + "type Loan = { id: number; title: string; isLate: boolean };\n"
    server += 'app.get("/loans", (req, res) => res.json(JSON.parse(app.locals.text) as Loan));\n'
    client = f"const loan: {{ id: number; title: string; overdue: boolean }} = {GET};\n"
    files = {"server/main.ts": server, "web/main.ts": client + "console.log(loan.overdue);\n"}
    assert confident(tmp_path, files) == [("field-drift", "overdue")]


def go(framework, handler, route):
    return {
        "server/go.mod": "module server\n",
        "server/main.go": f'package main\nimport "{framework}"\n{handler}\nfunc main() {{\n{route}\n}}\n',
    }


NEXT = """export async function GET(request, { params }) {
  const { code } = await params;
  return Response.json(code);
}
"""
PARAMETERS = {
    "express": {
        "server/main.js": EXPRESS + 'app.get("/loans/:id", (req, res) => res.json(req.params.code));\n'
    },
    "hono": {
        "server/main.ts": 'import { Hono } from "hono";\nconst app = new Hono();\nexport default app;\n'
        'app.get("/loans/:id", (c) => c.json(c.req.param("code")));\n'
    },
    "next": {
        "site/package.json": '{"dependencies": {"next": "15.0.0"}}',
        "site/app/loans/[id]/route.ts": NEXT,
    },
    "gin": go(
        "github.com/gin-gonic/gin",
        'func show(c *gin.Context) { c.JSON(200, c.Param("code")) }',
        'r := gin.Default()\nr.GET("/loans/:id", show)\nr.Run()',
    ),
}
CALLER = {"web/main.js": "fetch(`/loans/${location.hash}`);\n"}


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_handler_reads_a_parameter_that_its_route_lacks(tmp_path, name):
    assert confident(tmp_path, PARAMETERS[name] | CALLER) == [("field-drift", "code")]


@pytest.mark.parametrize(
    "routes",
    [
        'app.get("/loans/:code", show);',
        'app.get("/loans/:id", show);\napp.get("/codes/:code", show);',
        'app.get("/loans/:id", (req, res, next) => { req.params.code = "a"; next(); }, show);',
    ],
)
def test_a_parameter_that_a_route_or_middleware_gives(tmp_path, routes):
    server = EXPRESS + "const show = (req, res) => res.json(req.params.code);\n" + routes
    assert codes(tmp_path, {"server/main.js": server} | CALLER) == []


def test_a_field_that_is_bound_from_the_path_or_a_header_is_not_needed_in_the_body(tmp_path):
    handler = """type Change struct {
 ID string `param:"id" validate:"required"`
 User string `header:"X-User" validate:"required"`
 Title string `json:"title" validate:"required"`
 Note string `json:"note"`
}
func change(c echo.Context) error {
 var change Change
 c.Bind(&change)
 return c.Validate(&change)
}"""
    files = go(
        "github.com/labstack/echo/v4", handler, 'e := echo.New()\ne.PUT("/loans/:id", change)\ne.Start("")'
    )
    files["web/main.js"] = 'fetch("/loans/1", { method: "PUT", body: JSON.stringify({ note: "a" }) });\n'
    assert codes(tmp_path, files) == [("field-drift", "title")]


@pytest.mark.parametrize(
    ("key", "expected"), [("start_paused", [("field-drift", "start_paused")]), ("paused", [])]
)
def test_the_keys_of_a_form_in_a_document(tmp_path, key, expected):
    document = f"""openapi: 3.1.0
paths:
  /loans:
    post:
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                {key}: {{type: boolean}}
                scan: {{type: string, format: binary}}
"""
    server = FASTAPI + '@app.post("/loans")\ndef lend(paused: str = Form("")): ...\n'
    assert confident(tmp_path, {"api/server.py": server, "openapi.yaml": document}) == expected


def test_a_guarded_read_inside_a_typed_envelope_is_no_error(tmp_path):
    client = f"""async function get(): Promise<{{ status: number; json: any }}> {{
  return {{ status: 200, json: {GET} }};
}}
const loan = (await get()).json;
console.log(loan.id, loan.title);
if (loan.fine !== undefined) console.log(loan.fine);
"""
    server = FASTAPI + '@app.get("/loans")\ndef loans(): return {"id": 1, "title": "a"}\n'
    assert confident(tmp_path, {"api/server.py": server, "web/main.ts": client}) == []


@pytest.mark.parametrize(("sent", "expected"), [("data", [("field-drift", "due_on")]), ("data.inner", [])])
def test_a_route_forwards_the_reply_of_a_generated_client(tmp_path, sent, expected):
    notice = "// This file is auto-generated by @hey-api/openapi-ts\n"
    runtime = """export const client = {
  get: async (options) => {
    const response = await fetch(options.url);
    return { data: response.status === 204 ? {} : await response.json(), response };
  },
};
"""
    route = f"""import {{ showLoan }} from "../../../sdk.gen";
export async function GET() {{
  const reply = await showLoan();
  return Response.json(reply.{sent});
}}
"""
    files = {
        "api/server.py": FASTAPI
        + '@app.get("/v1/loan")\ndef loan(): return {"id": 1, "title": "a", "due_at": "b"}\n',
        "web/package.json": '{"dependencies": {"next": "15.0.0"}}',
        "web/client.gen.ts": notice + runtime,
        "web/sdk.gen.ts": notice
        + 'import { client } from "./client.gen";\n'
        + 'export const showLoan = () => client.get({ url: "/v1/loan" });\n',
        "web/app/api/loans/route.ts": route,
        "web/app/page.ts": "const loan: { id: number; title: string; due_on: string } = "
        + GET.replace("/loans", "/api/loans")
        + ";\nconsole.log(loan.due_on);\n",
    }
    assert confident(tmp_path, files) == expected


def test_a_method_of_a_path_parameter_s_text_is_no_parameter(tmp_path):
    server = """import { Hono } from "hono";
const app = new Hono();
app.get("/kites/:id/:part", (c) => c.json({ id: c.req.param("id").replace("-", "") }));
export default app;
"""
    result = audited(tmp_path, {"web/server.ts": server, "site/main.ts": 'fetch("/kites/1/2");'})
    assert result.summary["linked_calls"] == 1 and result.findings == []


def test_a_top_level_name_holds_a_reply_only_until_it_is_bound_again(tmp_path):
    server = """from fastapi import FastAPI
app = FastAPI()
@app.post("/users")
def add(): return {"login": "a"}
@app.get("/token")
def token(): return {"token": "a"}
"""
    script = """import requests
reply = requests.post("http://localhost:8000/users")
reply = requests.get("http://localhost:8000/token")
token = reply.json()["token"]
"""
    result = audited(tmp_path, {"api/main.py": server, "api/setup_users.py": script})
    assert result.summary["linked_calls"] == 2 and result.findings == []


def test_a_dictionary_whose_own_method_may_add_to_it_is_read_to_an_end(tmp_path):
    server = """from flask import Flask, jsonify
app = Flask(__name__)
@app.get("/tally")
def tally():
    counts = {"total": 1}
    counts.setdefault("parts", {})
    return jsonify({"meta": counts})
"""
    client = 'const reply = await (await fetch("/tally")).json();\nshow(reply.meta.parts);\n'
    result = audited(tmp_path, {"api/main.py": server, "web/main.ts": client})
    assert result.summary["typed_calls"] == 1 and result.findings == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "web/src/setupProxy.js",
            'module.exports = (app) => app.use(pass({ pathRewrite: { "^/api": "" } }));',
        ),
        ("nginx/site.conf", "location ~ ^/api { rewrite ^/api/?(.*)$ /$1 break; proxy_pass $server; }"),
    ],
)
def test_a_proxy_takes_the_prefix_off(tmp_path, path, text):
    files = {
        "api/main.py": FASTAPI + '@app.get("/kites")\ndef kites(): ...\n',
        "web/main.ts": 'fetch("/api/kites");',
    }
    assert audited(tmp_path / "without", files).summary["linked_calls"] == 0
    assert audited(tmp_path / "with", files | {path: text}).summary["linked_calls"] == 1


def test_a_body_may_come_from_a_json_file(tmp_path):
    files = {
        "api/main.py": FASTAPI
        + 'class Kite(BaseModel):\n span: int\n@app.post("/kites")\ndef add(kite: Kite): ...\n',
        "web/samples.json": '{"kite": {"span": 1}}',
        "web/main.ts": 'import samples from "./samples.json";\n'
        'fetch("/kites", { method: "POST", body: JSON.stringify(samples.kite) });\n',
    }
    result = audited(tmp_path, files)
    assert result.summary["linked_calls"] == 1 and result.findings == []


def test_a_rare_method_is_not_taken_for_another(tmp_path):
    server = FASTAPI + 'class Kite(BaseModel):\n span: int\n@app.post("/kites")\ndef add(kite: Kite): ...\n'
    call = 'fetch("/kites", { method: "SEARCH", body: JSON.stringify({ words: "red" }) });\n'
    result = audited(tmp_path, {"api/main.py": server, "web/main.ts": call})
    assert (result.summary["calls"], result.summary["linked_calls"], result.findings) == (1, 0, [])


def test_a_generated_client_s_copy_of_the_schema_is_not_the_schema(tmp_path):
    model = "model Kite {\n id Int @id\n span Int\n %s\n}\n"
    server = """import express from "express";
import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();
const app = express();
app.get("/kites", async (request, response) => response.json(await prisma.kite.findMany()));
"""
    client = """interface Kite { id: number; span: number; label: string }
const kites: Kite[] = await (await fetch("/kites")).json();
kites.map((kite) => kite.label.trim());
"""
    files = {
        "web/server.ts": server,
        "site/main.ts": client,
        "web/prisma/schema.prisma": model % "label String",
    }
    result = audited(tmp_path, files | {"web/lib/client/schema.prisma": model % "title String"})
    assert result.summary["typed_calls"] == 1
    assert [finding for finding in result.findings if finding.rule == "calls-meet-endpoints"] == []
