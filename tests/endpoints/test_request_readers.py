"""What a handler takes beyond the fields that it declares, and what it does not take at all."""

import pytest

from tests.support import findings_of

FASTAPI = "from fastapi import FastAPI, Form, Request\napp = FastAPI()\n"
FLASK = "from flask import Flask, abort, request\napp = Flask(__name__)\n"
EXPRESS = 'import express from "express";\nimport { z } from "zod";\nconst app = express();\n'
NEXT = {"web/package.json": '{"dependencies": {"next": "15"}}'}
POST_JSON = 'await fetch("/k", { method: "POST", body: JSON.stringify({ name: "a" }) });'


def judged(root, files, client):
    files = {"contractlint.yaml": "calls:\n  web: {}\n", "web/app.ts": client} | files
    return [f"{finding.severity} {finding.code}" for finding in findings_of(root, files)]


def flask(*lines):
    body = "".join(f"    {line}\n" for line in (*lines, "return {}"))
    return {"api/app.py": f'{FLASK}@app.post("/k")\ndef k():\n{body}'}


def go(declarations, *lines):
    head = f'package main\nimport ("encoding/json"; "net/http")\n{declarations}\nfunc main() {{\n'
    route = 'http.HandleFunc("POST /k", func(w http.ResponseWriter, r *http.Request) {\n'
    return {"api/go.mod": "module k\n", "api/main.go": head + route + "\n".join(lines) + "\n})\n}\n"}


def next_route(body):
    return NEXT | {"web/app/k/route.ts": f"export async function POST(request) {{ {body} }}"}


FORM = {"api/app.py": FASTAPI + '@app.post("/k")\ndef k(name: str = Form()): ...\n'}
ONLY_FORMS = {
    "FastAPI": FORM,
    "Flask": flask('request.form.get("name")'),
    "Go": go("", 'r.PostFormValue("name")'),
    "Next.js": next_route('(await request.formData()).get("name");'),
}
ALSO_JSON = {
    "FastAPI": {
        "api/app.py": FASTAPI
        + '@app.post("/k")\nasync def k(request: Request, name: str = Form(None)):\n'
        + '    return name or (await request.json())["name"]\n'
    },
    "Flask": flask('(request.get_json(silent=True) or request.form).get("name")'),
    "Flask, from the raw body": flask('request.form.get("name") or parse(request.data)'),
    "Next.js": next_route("use(isJson(request) ? await request.json() : await request.formData());"),
    "Multer": {"api/app.ts": EXPRESS + 'app.post("/k", (req, res) => res.json([req.file, req.body.name]));'},
}


@pytest.mark.parametrize("server", ONLY_FORMS.values(), ids=ONLY_FORMS)
def test_json_to_an_endpoint_that_takes_only_a_form(tmp_path, server):
    assert judged(tmp_path / "json", server, POST_JSON) == ["error type-drift"]
    assert not judged(tmp_path / "form", server, POST_JSON.replace("JSON.stringify", "new URLSearchParams"))


@pytest.mark.parametrize("server", ALSO_JSON.values(), ids=ALSO_JSON)
def test_json_to_an_endpoint_that_takes_both(tmp_path, server):
    assert not judged(tmp_path, server, POST_JSON)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("{}", ["error type-drift"]), ('{ headers: { "content-type": "multipart/form-data" } }', [])],
)
def test_axios_may_be_set_up_to_send_forms(tmp_path, settings, expected):
    client = (
        f'import axios from "axios";\nconst api = axios.create({settings});\napi.post("/k", {{ name: "a" }});'
    )
    assert judged(tmp_path, FORM, client) == expected


LOST = ["error field-drift"]
READS = '    return request.query_params.get("ticket")\n'
BESIDE = {
    "middleware": ("api/app.py", '@app.middleware("http")\ndef check(request, onward):\n' + READS, []),
    "a file of guards": ("api/auth/checks.py", "def check(request):\n" + READS, []),
    "a helper for tokens": ("api/tools.py", "def find_token(request):\n" + READS, []),
    "another handler": ("api/app.py", '@app.get("/token")\ndef token(request: Request):\n' + READS, LOST),
    "a file about authors": ("api/authors.py", "def find(request):\n" + READS, LOST),
}


@pytest.mark.parametrize(("path", "text", "expected"), BESIDE.values(), ids=BESIDE)
def test_a_key_of_the_query_that_other_code_reads(tmp_path, path, text, expected):
    files = {"api/app.py": FASTAPI + '@app.get("/k")\ndef k(page: int): ...\n'}
    files[path] = files.get(path, "") + text
    assert judged(tmp_path, files, 'await fetch("/k?page=1&ticket=a");') == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (['if data.get("size", 0) is None: abort(400)'], []),
        (['if data.get("size") is None: abort(400)'], LOST),
        (['try: size = data["size"]', "except KeyError: size = 1"], []),
        (['try: size = data["size"]', "except KeyError: abort(400)"], LOST),
    ],
)
def test_a_key_is_required_only_if_the_handler_fails_without_it(tmp_path, lines, expected):
    assert judged(tmp_path, flask("data = request.get_json()", 'data["name"]', *lines), POST_JSON) == expected


def test_a_page_that_reads_its_own_address_is_no_middleware(tmp_path):
    files = {
        "api/app.ts": EXPRESS + 'app.get("/k", (req, res) => res.json(req.query.page));',
        "api/auth-guard.tsx": 'export const Guard = () => searchParams.get("ticket");',
    }
    assert judged(tmp_path, files, 'await fetch("/k?page=1&ticket=a");') == LOST


def test_a_test_of_the_whole_body_reads_no_key(tmp_path):
    server = flask("data = request.get_json()", "if not data: abort(400)", 'data.get("title")')
    assert judged(tmp_path, server, POST_JSON) == LOST


def test_an_open_tag_may_be_that_of_any_member(tmp_path):
    members = (
        'z.object({ act: z.literal("a"), x: z.number() }), z.object({ act: z.literal("b"), y: z.number() })'
    )
    route = f'app.post("/k", (req, res) => {{ z.discriminatedUnion("act", [{members}]).parse(req.body); }});'
    client = POST_JSON.replace('name: "a"', "act: picked() as string, x: 1, y: 2")
    assert not judged(tmp_path, {"api/app.ts": EXPRESS + route}, client)


@pytest.mark.parametrize(
    ("value", "line", "severity"),
    [("foil", "", "error"), ("", "", "warning"), ("foil", 'if kite.Cloth == "foil" { shine() }', "warning")],
)
def test_a_go_string_may_be_more_than_its_constants(tmp_path, value, line, severity):
    types = 'type Cloth string\nconst (Silk Cloth = "silk"; Nylon Cloth = "nylon")\n'
    types += 'type Kite struct {\nCloth Cloth `json:"name"`\n}'
    server = go(types, "var kite Kite", "json.NewDecoder(r.Body).Decode(&kite)", line)
    assert judged(tmp_path, server, POST_JSON.replace('"a"', f'"{value}"')) == [f"{severity} value-drift"]


@pytest.mark.parametrize(
    ("value", "severity"),
    [("JSON.parse(read())", "warning"), ("await (await load()).json()", "warning"), ("{ id: 1 }", "error")],
)
def test_a_type_on_parsed_json_is_only_a_cast(tmp_path, value, severity):
    route = f'app.get("/k", async (req, res) => {{ const kite: Kite = {value}; res.json(kite); }});'
    server = {"api/app.ts": EXPRESS + "interface Kite { id: number }\n" + route}
    client = 'const kite: { id: number; town: string } = await (await fetch("/k")).json();\nshow(kite.town);'
    assert judged(tmp_path, server, client) == [f"{severity} field-drift"]


POST_FORM = POST_JSON.replace("JSON.stringify", "new URLSearchParams")
DJANGO = "import json\nfrom django.urls import path\nfrom rest_framework.decorators import api_view\n"
ONLY_JSON = {
    "FastAPI": {
        "api/app.py": FASTAPI
        + "from pydantic import BaseModel\nclass K(BaseModel):\n    name: str\n"
        + '@app.post("/k")\ndef k(body: K): ...\n'
    },
    "Flask": flask('request.json["name"]'),
    "Django": {
        "api/urls.py": DJANGO
        + 'def k(request):\n    json.loads(request.body)["name"]\nurlpatterns = [path("k", k)]\n'
    },
    "Go": go('type K struct { Name string `json:"name"` }', "var k K", "json.NewDecoder(r.Body).Decode(&k)"),
    "Next.js": next_route("(await request.json()).name;"),
}
ALSO_FORMS = ALSO_JSON | {
    "REST framework": {
        "api/urls.py": DJANGO
        + '@api_view(["POST"])\ndef k(request):\n    request.data["name"]\nurlpatterns = [path("k", k)]\n'
    },
    "Fiber": {
        "api/go.mod": "module k\n",
        "api/main.go": 'package main\nimport "github.com/gofiber/fiber/v2"\n'
        'type K struct { Name string `json:"name"` }\nfunc main() {\napp := fiber.New()\n'
        'app.Post("/k", func(c *fiber.Ctx) error {\nvar k K\nreturn c.BodyParser(&k)\n})\n}\n',
    },
}


@pytest.mark.parametrize("server", ONLY_JSON.values(), ids=ONLY_JSON)
def test_a_form_to_an_endpoint_that_takes_only_json(tmp_path, server):
    assert judged(tmp_path / "form", server, POST_FORM) == ["error type-drift"]
    assert not judged(tmp_path / "json", server, POST_JSON)


@pytest.mark.parametrize("server", ALSO_FORMS.values(), ids=ALSO_FORMS)
def test_a_form_to_an_endpoint_that_takes_both(tmp_path, server):
    assert not judged(tmp_path, server, POST_FORM)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("{}", ["error type-drift"]), ('{ headers: { "content-type": "application/json" } }', [])],
)
def test_axios_may_be_set_up_to_make_json_of_a_form(tmp_path, settings, expected):
    client = (
        f'import axios from "axios";\nconst api = axios.create({settings});\n'
        "export function send() { const form = new FormData();\n"
        'form.append("name", "a"); api.post("/k", form); }'
    )
    assert judged(tmp_path, ONLY_JSON["FastAPI"], client) == expected
