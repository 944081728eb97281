"""What the calls of small clients send, and what they expect back."""

import pytest

from contractlint.shapes.model import Array, Const, Object
from contractlint.shapes.normal import normalize
from tests.endpoints.test_clients import AXIOS, calls_in

TYPES = "interface Pet { id: number; name: string }\ninterface Draft { name: string }\n"


def outline(shape):
    options = [option.shape for option in normalize(shape).options]
    if records := [option for option in options if isinstance(option, Object)]:
        fields = [
            name + "?" * field.optional + outline(field.shape) for name, field in records[0].fields.items()
        ]
        return "{" + " ".join([*sorted(fields), *([".."] if records[0].extra else [])]) + "}"
    lists = [option for option in options if isinstance(option, Array)]
    return f"[{outline(lists[0].items)}]" if lists else ""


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
    "what XMLHttpRequest is given to send": (
        'function f(a) { const x = new XMLHttpRequest(); x.open("POST", "/p"); '
        "x.send(JSON.stringify({ a })); }",
        "{}",
        "{a}",
    ),
    "what is written to a request of Node": (
        'import http from "http";\nfunction f(a) { const r = http.request({ path: "/p", method: "POST" }); '
        "r.write(JSON.stringify({ a })); r.end(); }",
        "{}",
        "{a}",
    ),
    "the data of jQuery's GET": ('$.ajax({ url: "/p", data: { a } })', "{a}", "{}"),
    "the data of jQuery's POST": ('$.post("/p", { a }, show)', "{}", "{a}"),
    "a helper that loops over the keys of the query": (
        "function toQuery(all) { const pairs = []; for (const key in all) "
        "pairs.push(`${encodeURIComponent(key)}=${all[key]}`); return '?' + pairs.join('&'); }\n"
        "const f = (a) => fetch(`/p${toQuery({ a, b: 1 })}`)",
        "{a? b?}",
        "{}",
    ),
    "a helper that appends each entry": (
        "function get(path, all) { const url = new URL(path); "
        "Object.entries(all).forEach(([key, value]) => url.searchParams.append(key, value)); fetch(url); }\n"
        'const f = (pet: Pet) => get("/p", pet)',
        "{id? name?}",
        "{}",
    ),
    "a helper that joins the entries": (
        "const toQuery = (all) => Object.entries(all).filter(isSet).map(([k, v]) => `${k}=${v}`).join('&');\n"
        "const f = (a) => fetch(`/p?${toQuery({ a })}`)",
        "{a?}",
        "{}",
    ),
    "a helper that renames the entries": (
        "const toQuery = (all) => Object.entries(all).map(([k, v]) => `${snake(k)}=${v}`).join('&');\n"
        "const f = (a) => fetch(`/p?${toQuery({ a })}`)",
        None,
        "{}",
    ),
    "JSON through a wrapper that also takes forms": (
        "const post = (url, data) => fetch(url, { body: data instanceof FormData ? data : "
        'JSON.stringify(data) });\nconst f = (draft: Draft) => post("/p", draft)',
        "{}",
        "{name}",
    ),
    "a form through that wrapper": (
        "const post = (url, data) => fetch(url, { body: data instanceof FormData ? data : "
        'JSON.stringify(data) });\nfunction f(x) { const d = new FormData(); d.set("file", x); '
        'post("/p", d); }',
        "{}",
        "{file}",
    ),
    "what a schema has parsed": (
        'import { z } from "zod";\nconst Toy = z.object({ size: z.number() });\n'
        'function f(x) { const parsed = Toy.safeParse(x); axios.post("/p", parsed.data); }',
        "{}",
        "{size}",
    ),
    "a key beside params is not sent": ('axios.get("/p", { page: 1 })', "{}", "{}"),
    "options that are not known": ('const f = (options) => axios.delete("/p/1", options)', None, None),
    "search parameters": (
        'function f(b) { const p = new URLSearchParams({ a: "1" }); if (b) p.set("b", b); '
        "fetch(`/p?${p}`); }",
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
        "function fill(d) { d.append(nextKey(), 1); }\n"
        'function f() { const d = new FormData(); fill(d); axios.post("/p", d); }',
        "{}",
        None,
    ),
    "a key that is deleted": ('function f(p: Pet) { delete p.id; axios.post("/p", p); }', "{}", None),
    "keys that an interceptor renames, or adds to the query": (
        "axios.interceptors.request.use((c) => { c.data = snakeKeys(c.data); c.params.t = 1; return c; });"
        'axios.post("/p", { petName: 1 })',
        None,
        None,
    ),
    "options that a caller leaves out": (
        'const send = (o) => axios.post(o.url, o.body, { params: o.query });\nsend({ url: "/p" })',
        "{}",
        "{}",
    ),
    "text": ('const f = (body) => fetch("/p", { method: "POST", body })', "{}", None),
    "through a wrapper": (
        "const send = (url, data?) => fetch(url, { "
        'method: "POST", body: data ? JSON.stringify(data) : undefined });\n'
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
        'import { useState } from "react";\n'
        'function P() { const [d] = useState<Draft>(); axios.post("/p", d); }',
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
        'async function f(): Promise<Draft> { const { data } = await axios.get("/p"); '
        "return { name: data.title }; }",
        "{title}",
    ),
    "the default of a type parameter": (
        'import { AxiosResponse } from "axios";\n'
        'const f = <T = AxiosResponse<Pet>>(): Promise<T> => axios.get("/p")',
        PET,
    ),
    "a wrapper that unwraps an envelope": (
        "async function get<T>(url): Promise<T> { return (await (await fetch(url)).json()).result; }\n"
        'get<Pet>("/p")',
        f"{{result{PET}}}",
    ),
    "a wrapper that may unwrap one": (
        "async function get<T>(url): Promise<T> { const j = await (await fetch(url)).json(); "
        'return j.data ?? j; }\nget<Pet>("/p")',
        PET,
    ),
    "a wrapper that tests for one": (
        "async function get<T>(url) { const j = await (await fetch(url)).json();\n"
        'if ("data" in j) { return j.data as T; } return j as T; }\nget<Pet>("/p")',
        None,
    ),
    "a helper that checks the reply": (
        "async function check<T>(reply: Response): Promise<T> { "
        "if (!reply.ok) throw await reply.json(); return reply.json(); }\n"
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
        const { total, items } = await reply.json(); items.map((item) => item.id);
          return items.length + total; }""",
        "{items[{id}] total}",
    ),
    "what callers read, but not what they add": (
        'const load = () => fetch("/p").then((reply) => reply.json());\n'
        "async function show() { const pet = await load(); pet.seen = true; return [pet?.name, pet.seen]; }",
        "{name}",
    ),
    "a query hook": (
        'import { useQuery } from "@tanstack/react-query";\n'
        "function P() { return useQuery<Pet>({ "
        'queryFn: () => axios.get("/p").then((reply) => reply.data) }); }',
        PET,
    ),
    "the state that it is put in": (
        'import { useState } from "react";\n'
        "function P() { const [, set] = useState<Pet>(); "
        'axios.get("/p").then(({ data }) => set(data.pet)); }',
        f"{{pet{PET}}}",
    ),
    "a promise that is made by hand": (
        "const load = (url) => new Promise((done) => axios.get(url).then((reply) => done(reply.data)));\n"
        'load("/p").then((pet) => show(pet.name));',
        "{name}",
    ),
    "a helper that runs the request": (
        "async function retry(run) { return await run(); }\n"
        'async function f() { const reply = await retry(() => axios.get("/p")); show(reply.data.name); }',
        "{name}",
    ),
    "a loader that SWR is given by name": (
        'import useSWR from "swr";\nfunction Page() { const load = async () => (await fetch("/p")).json(); '
        'const { data } = useSWR("pet", load); show(data.name); }',
        "{name}",
    ),
    "an early return for an empty success": (
        'async function f() { const reply = await fetch("/p"); if (reply.ok && isEmpty(reply)) return; '
        "return (await reply.json()) as Pet; }",
        PET,
    ),
    "the response as a fallback for its body": (
        'axios.get("/p").then((reply) => reply?.data || reply).then((body) => show(body.data.name));',
        "{data{name}}",
    ),
    "an observable": (
        'import { HttpClient } from "@angular/common/http"; import { Observable, map } from "rxjs";\n'
        'const f = (http: HttpClient): Observable<Pet[]> => http.get("/p").pipe(map((page) => page.rows))',
        f"{{rows[{PET}]}}",
    ),
    "one of several": (
        'async function f() { const [, b] = await Promise.all([1, axios.get("/p")]); return b.data.id; }',
        "{id}",
    ),
    "an empty reply is no failure": (
        'async function f(): Promise<Pet> { const r = await fetch("/p");\n'
        "if (r.status === 204) return null; return r.json(); }",
        PET,
    ),
    "a helper that converts the body": (
        "function tidy(value) { if (!value) return value; return Object.fromEntries(pairs(value)); }\n"
        'const f = async (): Promise<Pet> => tidy((await axios.get("/p")).data)',
        None,
    ),
    "an interceptor that converts it": (
        'axios.interceptors.response.use((r) => { r.data = tidy(r.data); return r; }); axios.get<Pet>("/p")',
        None,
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
