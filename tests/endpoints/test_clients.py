"""Each sample is a small client, and the test says which calls it makes and with what data."""

import pytest

from contractlint.endpoints.clients.table import find_calls
from contractlint.project.checkout import Project
from contractlint.shapes.model import Array, Const, Object
from contractlint.shapes.normal import normalize
from tests.support import write_files

AXIOS = 'import axios from "axios";\n'
TYPES = "interface Pet { id: number; name: string }\ninterface Draft { name: string }\n"


def calls_in(root, files):
    files = {"client.ts": files} if isinstance(files, str) else files
    project = Project(str(write_files(root, files)))
    return list(find_calls(project, project.files))


def route(call):
    """A star stands for a base that is open."""
    return f"{call.method} {call.host}{'*' * call.has_open_base}{call.path}"


def outline(shape):
    options = [option.shape for option in normalize(shape).options]
    if records := [option for option in options if isinstance(option, Object)]:
        fields = [
            name + "?" * field.optional + outline(field.shape) for name, field in records[0].fields.items()
        ]
        return "{" + " ".join([*sorted(fields), *([".."] if records[0].extra else [])]) + "}"
    lists = [option for option in options if isinstance(option, Array)]
    return f"[{outline(lists[0].items)}]" if lists else ""


ROUTES = {
    "fetch, with GET where no method is given": (
        'fetch("/pets?page=1"); fetch(`/pets/${id}`, { method: "delete" }); fetch(new Request("/a", { method: "PUT" }));',
        ["GET /pets", "DELETE /pets/{}", "PUT /a"],
    ),
    "a URL object": (
        "function f(id) { const url = new URL(`/pets/${id}`, location.origin); return fetch(url.toString()); }",
        ["GET */pets/{}"],
    ),
    "a base with a default is one base": (
        'const BASE = process.env.API ?? "/api"; fetch(`${BASE}/pets`); fetch("https://maps.example/v1/tiles");',
        ["GET */api/pets", "GET https://maps.example/v1/tiles"],
    ),
    "a setting that starts out empty is an open base": (
        'const settings = { url: "" }; fetch(`${settings.url}/message`);',
        ["GET */message"],
    ),
    "a query that is glued on": (
        'export const list = (query: string, all) => [fetch(`/pets${query}`), fetch("/toys" + (all ? "?all=1" : ""))];',
        ["GET /pets", "GET /toys"],
    ),
    "one condition chooses the method and the path": (
        'function save(id) { fetch(id ? `/pets/${id}` : "/pets", { method: id ? "PUT" : "POST" }); }',
        ["POST /pets", "PUT /pets/{}"],
    ),
    "lookalikes": (
        AXIOS
        + 'const api = new Map(); api.get("/pets"); function run(fetch2) { const fetch = (x) => x; fetch("/a"); }',
        [],
    ),
    "an instance has a base, and axios beside it has none": (
        AXIOS + 'const api = axios.create({ baseURL: "/api/" }); api.get("pets"); axios.get("/health");'
        'api({ url: "/toys", method: "post" }); api.request({ url: "/bowls" });',
        ["GET /api/pets", "GET /health", "POST /api/toys", "GET /api/bowls"],
    ),
    "a base in defaults, and one in an interceptor": (
        {
            "a.ts": AXIOS + 'axios.defaults.baseURL = "/v2"; axios.get("/pets");',
            "b.ts": AXIOS + "const api = axios.create();\n"
            "api.interceptors.request.use((config) => { config.baseURL = `${window.origin}/api`; return config; });\n"
            'api.get("/toys");',
        },
        ["GET /v2/pets", "GET */api/toys"],
    ),
    "a default export that is called under another name": (
        {
            "http.ts": AXIOS + 'export default axios.create({ baseURL: "/api" });',
            "pets.ts": 'import send from "./http";\nexport const add = (data) => send({ url: "/pets", method: "post", data });',
        },
        ["POST /api/pets"],
    ),
    "wrappers of wrappers": (
        """function send(path: string, options: RequestInit = {}) { return fetch(`/api${path}`, { ...options }); }
        const http = { get: (path) => send(path), post: (path, data) => send(path, { method: "POST", body: data }) };
        export const pets = { all: () => http.get("/pets"), feed: (id) => http.post(`/pets/${id}/meals`, {}) };""",
        ["GET /api/pets", "POST /api/pets/{}/meals"],
    ),
    "a default method that the caller replaces": (
        """const send = (path, options?) => fetch(path, { method: "GET", ...options });
        send("/a"); send("/b", { method: "PUT" });""",
        ["GET /a", "PUT /b"],
    ),
    "a wrapper that branches on the method": (
        AXIOS
        + """function send(verb, url) { if (verb === "read") { return axios.get(url); } return axios.post(url); }
        send("read", "/a"); send("write", "/b");""",
        ["GET /a", "POST /b"],
    ),
    "a wrapper with a switch": (
        AXIOS
        + """function send(verb, url) { switch (verb) { case "GET": return axios.get(url); case "PUT": return axios.put(url); } }
        send("GET", "/a"); send("PUT", "/b");""",
        ["GET /a", "PUT /b"],
    ),
    "a method chosen by its name": (
        AXIOS
        + 'function send(verb, url) { return axios[verb](url); }\nsend("get", "/a"); send("put", "/b");',
        ["GET /a", "PUT /b"],
    ),
    "a function that makes wrappers": (
        'const verb = (method) => (url) => fetch(url, { method });\nconst remove = verb("DELETE");\nremove("/pets/1");',
        ["DELETE /pets/1"],
    ),
    "a function that makes a resource": (
        AXIOS
        + """function crud(resource) { return { all: () => axios.get(`/api/${resource}`) }; }
        export const pets = crud("pets"), toys = crud("toys");""",
        ["GET /api/pets", "GET /api/toys"],
    ),
    "a hook": (
        """import { useCallback } from "react";
        function useApi() { const call = useCallback((path) => fetch("/api" + path), []); return { call }; }
        function Page() { const { call: ask } = useApi(); ask("/pets"); }""",
        ["GET /api/pets"],
    ),
    "a fetch that may be replaced": (
        """class Api { private send = globalThis.fetch.bind(globalThis); all() { return this.send("/pets"); } }
        export const one = (own?) => (own ?? fetch)("/toys");""",
        ["GET /pets", "GET /toys"],
    ),
    "a route table": (
        AXIOS + 'const routes = { pet: (id) => `/pets/${id}` } as const; enum Paths { Toys = "/toys" }\n'
        "export const read = (id) => [axios.get(routes.pet(id)), axios.get(Paths.Toys)];",
        ["GET /pets/{}", "GET /toys"],
    ),
    "a base class with a URL builder": (
        """import { HttpClient } from "@angular/common/http";
        abstract class Base {
          protected name: string;
          constructor(protected http: HttpClient) {}
          url(id: number = null) { let url = `/api/${this.name}/`; if (id !== null) { url += `${id}/`; } return url; }
          list() { return this.http.get(this.url()); }
          save(item) { return this.http.put(this.url(item.id), item); }
        }
        class Pets extends Base { name = "pets"; }
        class Toys extends Base { name = "toys"; save(item) { return null; } }""",
        ["PUT /api/pets/{}/", "GET /api/pets/", "GET /api/toys/"],
    ),
    "a path given to a constructor": (
        """class Resource { constructor(private path: string) {} read(id) { return fetch(`${this.path}/${id}`); } }
        export const pets = new Resource("/pets"), toys = new Resource("/toys");""",
        ["GET /pets/{}", "GET /toys/{}"],
    ),
    "a client that is injected": (
        AXIOS
        + """class Pets { constructor(private http) {} all() { return this.http.get("/pets"); } }
        new Pets(axios.create({ baseURL: "/api" }));""",
        ["GET /api/pets"],
    ),
    "a typed instance that is injected keeps its base": (
        """import axios, { AxiosInstance } from "axios";
        class Pets { constructor(private http: AxiosInstance) {} all() { return this.http.get("/pets"); } }
        new Pets(axios.create({ baseURL: "/api" }));""",
        ["GET /api/pets"],
    ),
    "ky": (
        'import ky from "ky"; const api = ky.create({ prefixUrl: "/api" }).extend({}); api.post("pets"); ky("/a");',
        ["POST /api/pets", "GET /a"],
    ),
    "ofetch": (
        'import { ofetch } from "ofetch";\nconst api = ofetch.create({ baseURL: "/api" });\napi("/pets", { method: "POST" });',
        ["POST /api/pets"],
    ),
    "Nuxt imports composables by itself": (
        {
            "nuxt.config.ts": "export default {};",
            "composables/api.ts": 'export const useApi = (url) => useFetch(url, { baseURL: "/api" });',
            "pages/pets.vue": '<script setup>\nuseApi("/pets"); $fetch("/a"); useFetch(() => `/b/${id}`);\n</script>',
        },
        ["GET /api/pets", "GET /a", "GET /b/{}"],
    ),
    "SvelteKit hands in its fetch": (
        'export const load = ({ fetch }) => fetch("/pets"); export const other = (event) => event.fetch("/toys");',
        ["GET /pets", "GET /toys"],
    ),
    "SWR": (
        """import useSWR from "swr";
        const fetcher = (url) => fetch("/api" + url).then((reply) => reply.json());
        function Page({ id }) { useSWR(id ? `/pets/${id}` : null, fetcher); useSWR("key", () => fetch("/toys")); }""",
        ["GET /api/pets/{}", "GET /toys"],
    ),
    "SWR with a global fetcher": (
        {
            "app.tsx": AXIOS
            + 'import { SWRConfig } from "swr";\nconst api = axios.create({ baseURL: "/v1" });\n'
            "const App = () => <SWRConfig value={{ fetcher: (url) => api.get(url).then((r) => r.data) }} />;",
            "page.tsx": 'import useSWR from "swr"; function Page() { useSWR("/pets"); }',
        },
        ["GET /v1/pets"],
    ),
    "Tauri": (
        """import { invoke as ipc } from "@tauri-apps/api/core";
        const run = (command, given?) => ipc(command, given);
        run("list_pets"); ipc("feed", { id: 1 }); ipc("plugin:fs|read");""",
        ["INVOKE list_pets", "INVOKE feed"],
    ),
    "requests and httpx": (
        {
            "client.py": """import httpx, requests
def read(base, id):
    with requests.Session() as session:
        return session.get(f"{base}/pets/{id}")
class Shop:
    def __init__(self):
        self.http = httpx.Client(base_url="http://localhost:8000/api")
    def _send(self, method, path, **options):
        return self.http.request(method, path, **options)
    def add(self):
        return self._send("POST", "/toys", json={})
"""
        },
        ["GET */pets/{}", "POST http://localhost:8000/api/toys"],
    ),
}


@pytest.mark.parametrize(("files", "expected"), ROUTES.values(), ids=ROUTES)
def test_routes(tmp_path, files, expected):
    assert [route(call) for call in calls_in(tmp_path, files)] == expected


REQUESTS = {
    "a literal": (
        'fetch("/p?a=1&b=" + b, { method: "POST", body: JSON.stringify({ x, y: 1 }) })',
        "{a b}",
        "{x y}",
    ),
    "a typed argument": (
        'const f = (draft: Draft) => axios.post("/p", draft, { params: { a: 1 } })',
        "{a}",
        "{name}",
    ),
    "a key beside params is not sent": ('axios.get("/p", { page: 1 })', "{}", "{}"),
    "options that are not known": ('const f = (options) => axios.delete("/p/1", options)', None, None),
    "search parameters": (
        'function f(b) { const p = new URLSearchParams({ a: "1" }); if (b) p.set("b", b); fetch(`/p?${p}`); }',
        "{a b?}",
        "{}",
    ),
    "search parameters of a URL": (
        'function f() { const u = new URL("/p", origin); u.searchParams.append("a", "1"); fetch(u); }',
        "{a}",
        "{}",
    ),
    "a form": (
        'function f(x) { const d = new FormData(); d.append("file", x); axios.post("/p", d); }',
        "{}",
        "{file}",
    ),
    "a form that a helper fills": (
        'function fill(d) {}\nfunction f() { const d = new FormData(); fill(d); axios.post("/p", d); }',
        "{}",
        None,
    ),
    "text": ('const f = (body) => fetch("/p", { method: "POST", body })', "{}", None),
    "through a wrapper": (
        'const send = (url, data?) => fetch(url, { method: "POST", body: data ? JSON.stringify(data) : undefined });\n'
        'send("/p", { a: 1 })',
        "{}",
        "{a}",
    ),
    "a wrapper that encodes its options": (
        "function send(url, { body, ...rest }: any = {}) { const init = { ...rest };\n"
        "if (body) init.body = JSON.stringify(body); return fetch(url, init); }\n"
        'send("/p", { method: "POST", body: { a: 1 } })',
        "{}",
        "{a}",
    ),
    "state with a type": (
        'import { useState } from "react";\nfunction P() { const [d] = useState<Draft>(); axios.post("/p", d); }',
        "{}",
        "{name}",
    ),
    "state without one may gain keys": (
        'import { ref } from "vue";\nconst d = ref({ a: "" }); axios.post("/p", d.value)',
        "{}",
        "{a ..}",
    ),
    "a field that starts out empty": ('class P { d = {}; f() { axios.post("/p", this.d); } }', "{}", None),
    "Angular's parameters": (
        'import { HttpClient, HttpParams } from "@angular/common/http";\n'
        'function f(http: HttpClient, b) { let p = new HttpParams().set("a", 1); if (b) p = p.set("b", b);\n'
        'http.get("/p", { params: p }); }',
        "{a b?}",
        "{}",
    ),
}


@pytest.mark.parametrize(("code", "query", "body"), REQUESTS.values(), ids=REQUESTS)
def test_what_is_sent(tmp_path, code, query, body):
    [call] = calls_in(tmp_path, AXIOS + TYPES + code)
    found = (call.exchange.query, call.exchange.body)
    assert [declared and outline(declared.writes) for declared in found] == [query, body]


PET = "{id name}"
RESPONSES = {
    "a type argument": ('axios.get<Pet[]>("/p")', f"[{PET}]"),
    "a cast": ('async function f() { return (await axios.get("/p")).data as Pet; }', PET),
    "a return type": ('const f = (): Promise<Pet> => fetch("/p").then((reply) => reply.json())', PET),
    "a return type of a rebuilt value": (
        'async function f(): Promise<Draft> { const { data } = await axios.get("/p"); return { name: data.title }; }',
        "{title}",
    ),
    "the default of a type parameter": (
        'import { AxiosResponse } from "axios";\nconst f = <T = AxiosResponse<Pet>>(): Promise<T> => axios.get("/p")',
        PET,
    ),
    "a wrapper that unwraps an envelope": (
        'async function get<T>(url): Promise<T> { return (await (await fetch(url)).json()).result; }\nget<Pet>("/p")',
        f"{{result{PET}}}",
    ),
    "a wrapper that may unwrap one": (
        'async function get<T>(url): Promise<T> { const j = await (await fetch(url)).json(); return j.data ?? j; }\nget<Pet>("/p")',
        None,
    ),
    "a wrapper that tests for one": (
        "async function get<T>(url) { const j = await (await fetch(url)).json();\n"
        'if ("data" in j) { return j.data as T; } return j as T; }\nget<Pet>("/p")',
        None,
    ),
    "a helper that checks the reply": (
        "async function check<T>(reply: Response): Promise<T> { if (!reply.ok) throw await reply.json(); return reply.json(); }\n"
        'const f = async () => check<Pet>(await fetch("/p"))',
        PET,
    ),
    "an interceptor that unwraps": (
        "const api = axios.create();\napi.interceptors.response.use((reply) => reply.data);\n"
        'async function f() { return (await api.get<Pet>("/p")).data; }',
        f"{{data{PET}}}",
    ),
    "a schema": (
        'import { z } from "zod";\nconst Toy = z.object({ size: z.number() });\n'
        'const f = async () => Toy.parse(await (await fetch("/p")).json())',
        "{size}",
    ),
    "what is read, but not of an error": (
        """async function f() { const reply = await fetch("/p");
        if (!reply.ok) { const problem = await reply.json(); alert(problem.code); return; }
        const { total, items } = await reply.json(); items.map((item) => item.id); return items.length + total; }""",
        "{items[{id}] total}",
    ),
    "what callers read, but not what they add": (
        'const load = () => fetch("/p").then((reply) => reply.json());\n'
        "async function show() { const pet = await load(); pet.seen = true; return [pet?.name, pet.seen]; }",
        "{name}",
    ),
    "a query hook": (
        'import { useQuery } from "@tanstack/react-query";\n'
        'function P() { return useQuery<Pet>({ queryFn: () => axios.get("/p").then((reply) => reply.data) }); }',
        PET,
    ),
    "the state that it is put in": (
        'import { useState } from "react";\n'
        'function P() { const [, set] = useState<Pet>(); axios.get("/p").then(({ data }) => set(data.pet)); }',
        f"{{pet{PET}}}",
    ),
    "an observable": (
        'import { HttpClient } from "@angular/common/http"; import { Observable, map } from "rxjs";\n'
        'const f = (http: HttpClient): Observable<Pet[]> => http.get("/p").pipe(map((page) => page.rows))',
        f"{{rows[{PET}]}}",
    ),
    "a file": ('axios.get<Pet>("/p", { responseType: "blob" })', None),
}


@pytest.mark.parametrize(("code", "expected"), RESPONSES.values(), ids=RESPONSES)
def test_what_is_expected(tmp_path, code, expected):
    [call] = calls_in(tmp_path, AXIOS + TYPES + code)
    response = call.exchange.response
    assert (response and outline(response.reads)) == expected


def test_python_models_and_keys(tmp_path):
    code = """import requests
from pydantic import BaseModel
class Pet(BaseModel):
    id: int
def add():
    return Pet(**requests.post("http://localhost/p", json={"name": "a"}, params={"dry": 1}).json())
def count():
    return requests.get("http://localhost/q").json()["total"]
"""
    added, counted = (call.exchange for call in calls_in(tmp_path, {"client.py": code}))
    shapes = (added.query.writes, added.body.writes, added.response.reads, counted.response.reads)
    assert list(map(outline, shapes)) == ["{dry}", "{name}", "{id}", "{total}"]


def test_a_blank_that_a_field_starts_with_is_not_the_value_sent(tmp_path):
    [call] = calls_in(
        tmp_path, AXIOS + 'class P { kind = ""; f() { axios.post("/p", { a: this.kind, b: "" }); } }'
    )
    fields = normalize(call.exchange.body.writes).shapes(Object)[0].fields
    assert [bool(normalize(field.shape).shapes(Const)) for field in fields.values()] == [False, True]


@pytest.mark.parametrize("name", ["Page.vue", "Page.svelte"])
def test_a_call_in_a_component_has_its_own_line(tmp_path, name):
    page = '<h1>Żółw</h1>\n<!-- <script>fetch("/old")</script> -->\n<script lang="ts">\n  fetch("/pets");\n</script>'
    [call] = calls_in(tmp_path, {name: page})
    assert (call.span.locate().line, call.span.text) == (4, 'fetch("/pets")')


def test_a_call_stands_where_the_path_is_given(tmp_path):
    files = {
        "a.ts": "export const get = (url) => fetch(url);",
        "b.ts": 'import { get } from "./a";\nget("/pets");',
    }
    assert [repr(call.span) for call in calls_in(tmp_path, files)] == ["b.ts:2:1"]


def test_a_wrapper_without_callers_is_a_call_with_a_cause(tmp_path):
    [call] = calls_in(tmp_path, "export const get = (url) => fetch(url);")
    assert call.path is None
    assert "no caller" in call.why_unknown


def test_wrappers_that_call_each_other_end(tmp_path):
    code = 'function a(url) { fetch(url); b(url); }\nfunction b(url) { a(url); }\nb("/pets");'
    assert "GET /pets" in map(route, calls_in(tmp_path, code))


def test_fallbacks_and_dead_code(tmp_path):
    code = """export async function used() { try { await fetch("/new"); } catch { await fetch("/old"); } }
    export function dead() { fetch("/gone"); }
    used();"""
    found = [(call.path, call.is_fallback, call.is_used()) for call in calls_in(tmp_path, code)]
    assert found == [("/new", False, True), ("/old", True, True), ("/gone", False, False)]


def test_an_inherited_method_is_used_only_where_it_is_called(tmp_path):
    code = """abstract class Base { abstract path: string; wipe() { fetch(this.path, { method: "DELETE" }); } }
    class Pets extends Base { path = "/pets"; }
    class Toys extends Base { path = "/toys"; }
    new Pets().wipe();"""
    assert [(call.path, call.is_used()) for call in calls_in(tmp_path, code)] == [
        ("/pets", True),
        ("/toys", False),
    ]


def test_one_open_base_has_one_name(tmp_path):
    files = {
        name: f"fetch(`${{process.env.{base}}}/x`);"
        for name, base in [("a.ts", "A"), ("b.ts", "A"), ("c.ts", "C")]
    }
    first, second, third = (call.base_name for call in calls_in(tmp_path, files))
    assert first == second != third
