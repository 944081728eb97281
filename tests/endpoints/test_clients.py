"""Each sample is a small client, and the test says which calls it makes."""

import pytest

from contractlint.endpoints.clients.table import find_calls
from contractlint.project.checkout import Project
from tests.support import write_files

AXIOS = 'import axios from "axios";\n'


def calls_in(root, files):
    files = {"client.ts": files} if isinstance(files, str) else files
    project = Project(str(write_files(root, files)))
    return list(find_calls(project, project.files))


def route(call):
    """A star stands for a base that is open."""
    return f"{call.method} {call.host}{'*' * call.has_open_base}{call.path}"


ROUTES = {
    "fetch, with GET where no method is given": (
        'fetch("/pets?page=1"); fetch(`/pets/${id}`, { method: "delete" }); '
        'fetch(new Request("/a", { method: "PUT" }));',
        ["GET /pets", "DELETE /pets/{}", "PUT /a"],
    ),
    "the alias of an alias, in its own file or where it is imported": (
        {
            "http.ts": "function send(path: string) { return fetch(path); }\n"
            'const local = send;\nconst again = local;\nagain("/here");\nexport const shared = send;\n',
            "pets.ts": 'import { shared as load } from "./http";\nload("/pets");\n',
        },
        ["GET /here", "GET /pets"],
    ),
    "an instance that a test makes gives no path, where the product makes one": (
        {
            "store.ts": "export class Store { constructor(private url: string) {} "
            'list() { return fetch(this.url); } }\nnew Store("/pets").list();',
            "store.test.ts": 'import { Store } from "./store";\nnew Store("/made-up");',
        },
        ["GET /pets"],
    ),
    "a transport that has the type of fetch, or has it as a default": (
        "type Send = (url: string, init?: RequestInit) => Promise<Response>;\ntype FetchLike = Send;\n"
        "const make = (carry: FetchLike) => ({ drop: (url: string) => carry(url, { method: 'DELETE' }) });\n"
        'make(queued).drop("/pets");\nfunction toys(load = fetch) { load(`${host}/toys`); }\n'
        'function other(carry: (url: string) => void) { carry("/page"); }',
        ["DELETE */pets", "GET */toys"],
    ),
    "XMLHttpRequest": (
        'function send(url) { const xhr = new XMLHttpRequest(); xhr.open("PUT", url); xhr.send(); }\n'
        'send("/photos"); window.open("/help", "_blank"); dialog.open("GET", "/x");',
        ["PUT /photos"],
    ),
    "Node's http": (
        'import http from "node:http";\nhttp.get("http://localhost:80/health", (reply) => {});\n'
        'http.request({ hostname: "pets.example", path: "/pets", method: "POST" }).end();\n'
        "http.request({ host, port, path: `/toys/${id}` });\n"
        'http.request(`${base}/a`, { method: "PUT" }, done);',
        ["GET http://localhost:80/health", "POST http://pets.example/pets", "GET */toys/{}", "PUT */a"],
    ),
    "jQuery": (
        '$.ajax({ url: "/pets", type: "put" }); $.ajax("/toys", { method: "DELETE" });\n'
        '$.getJSON("/owners", show); $.post(`/pets/${id}`, { name }); $("a").get(0);',
        ["PUT /pets", "DELETE /toys", "GET /owners", "POST /pets/{}"],
    ),
    "a host that is put together from the page's own": (
        "fetch(`${location.protocol}//api.${location.hostname}/pets`);",
        ["GET */pets"],
    ),
    "a getter that is defined later": (
        'const prefix = { start: "/shops/" };\n'
        'Object.defineProperty(prefix, "value", { get: function () { return this.start + shop(); } });\n'
        "fetch(`${prefix.value}/pets`);",
        ["GET /shops/{}/pets"],
    ),
    "a URL that is data makes one call, however many pass the data": (
        "function notify(hook) { fetch(hook.url); }\nnotify(first); notify(second); notify({ url: '/own' });",
        ["GET *None", "GET /own"],
    ),
    "the fetcher of SWR is no call of its own": (
        'import useSWR from "swr";\nconst usePets = () => useSWR("/pets", (url) => fetch(url));',
        ["GET /pets"],
    ),
    "the scripts of a server's template": (
        {
            "shop.html": "<p>Don't fetch(it)</p><script>// It's filled in.\nconst user = {{ user|tojson }};\n"
            "show({% if user %}true{% else %}false{% endif %});"
            "{% if admin %}fetch('/pets/{{ pet.id }}/toys', { method: 'POST' });{% endif %}\n"
            "fetch(`{{ root }}/owners`); fetch('{{ url_for('list') }}'); fetch('status');</script>"
            '<script type="text/template">fetch("/never")</script>',
            "toys.ejs": '<script>fetch("/toys/<%= toy.id %>");</script>',
        },
        ["POST /pets/{}/toys", "GET */owners", "GET *None", "GET */status", "GET /toys/{}"],
    ),
    "the props of a Vue component": (
        {
            "List.vue": '<script setup>const props = defineProps(["dataUrl"]); '
            "fetch(`${props.dataUrl}?page=1`);</script>",
            "Old.vue": '<script>export default { props: ["url"], created() { fetch(this.url); } };</script>',
            "Page.vue": '<script setup>import List from "./List.vue"; import Old from "./Old.vue"; '
            'const owners = "/owners";</script><template><List data-url="/pets" /><a data-url="/no" />'
            '<List :dataUrl="`/pets/${id}/toys`" /><old :url="owners" /></template>',
        },
        ["GET /pets", "GET /pets/{}/toys", "GET /owners"],
    ),
    "the props of a Svelte component": (
        {
            "List.svelte": "<script>let { url } = $props(); const load = () => fetch(url);</script>",
            "Old.svelte": "<script>export let url; const load = () => fetch(url);</script>",
            "Page.svelte": '<script>import List from "./List.svelte"; import Old from "./Old.svelte";'
            '</script><List url="/pets/{id}" /><Old url={"/toys"} />',
        },
        ["GET /pets/{}", "GET /toys"],
    ),
    "the methods, computed properties and mixins of a Vue component": (
        {
            "loading.js": "export default { methods: { load(url) { return fetch(url); } } };",
            "Pets.vue": '<script>import loading from "./loading"; export default { mixins: [loading], '
            "computed: { url() { return `/pets/${this.id}`; } }, created() { this.load(this.url); } };"
            "</script>",
        },
        ["GET /pets/{}"],
    ),
    "a choice of two URLs under a base with many spellings": (
        "const base = `${a ? 'http' : 'https'}://${b ? h : i}${c ? ':1' : ':2'}${d ? '/' : ''}${e ? j : k}`;"
        "fetch(all ? `${base}/pets` : `${base}/pets?page=1`);",
        ["GET */pets"],
    ),
    "a hole that starts the query": ("fetch(`/pets${separator}page=2`);", ["GET /pets"]),
    "a generated client that sends in a second step": (
        AXIOS + "/* Generated by OpenAPI Generator. */\nconst build = () => { const localVarPath = '/pets'; "
        "const localVarRequestOptions = { method: 'GET' }; "
        "toPathString(localVarPath, localVarRequestOptions); "
        "return { url: localVarPath }; };\nconst createRequestFunction = (given) => axios.get(given.url);\n"
        "createRequestFunction(build());",
        ["GET */pets"],
    ),
    "a URL object": (
        "function f(id) { const url = new URL(`/pets/${id}`, location.origin); "
        "return fetch(url.toString()); }",
        ["GET */pets/{}"],
    ),
    "a sum of a setting and a parameter": (
        "class Http { constructor(private base: string) {} send(rest: string) { fetch(this.base + rest); } } "
        'function at(path: string): string { return new URL(path, "http://localhost").toString(); } '
        'export function list(http: Http) { http.send(at("/pets").replace("http://localhost", "")); }',
        ["GET */pets"],
    ),
    "a module that the file also adds types to": (
        AXIOS + 'declare module "axios" { interface Options { quiet?: boolean } } axios.get("/pets");',
        ["GET /pets"],
    ),
    "the variables of a Svelte component change": (
        {
            "Pet.svelte": '<script>export let kind = ""; let pet = { id: "" }; let list = "/pets"; '
            "const save = () => [fetch(`/pets/${pet.id}`), fetch(`/kinds/${kind}`), fetch(list)];</script>"
        },
        ["GET /pets/{}", "GET /kinds/{}", "GET /pets"],
    ),
    "a base with a default is one base": (
        'const BASE = process.env.API ?? "/api"; fetch(`${BASE}/pets`); '
        'fetch("https://maps.example/v1/tiles");',
        ["GET */api/pets", "GET https://maps.example/v1/tiles"],
    ),
    "a setting that starts out empty is an open base": (
        'const settings = { url: "" }; fetch(`${settings.url}/message`);',
        ["GET */message"],
    ),
    "a setting that a function replaces is an open base": (
        'const config = { url: "unset" }; export function set(key, value) { config[key] = value; } '
        "fetch(`${config.url}message`);",
        ["GET */message"],
    ),
    "a setting that a spread replaces is an open base": (
        'const config = { url: "none", ...window.config }; fetch(`${config.url}/message`);',
        ["GET */message"],
    ),
    "a variable that a function replaces is an open base": (
        'let base = "none"; export function set(url) { base = url; } fetch(`${base}/message`);',
        ["GET */message"],
    ),
    "an option that the caller leaves out": (
        "function send(path, options) { return fetch(options?.isForeign ? path : `/api${path}`, options); } "
        'function save() { send("/pets", { method: "POST" }); }',
        ["POST /api/pets"],
    ),
    "a URL that holds its contents": ('fetch(`data:image/png;base64,${bytes}`); fetch("blob:a");', []),
    "a query that is glued on": (
        "export const list = (query: string, all) => "
        '[fetch(`/pets${query}`), fetch("/toys" + (all ? "?all=1" : ""))];',
        ["GET /pets", "GET /toys"],
    ),
    "one condition chooses the method and the path": (
        'function save(id) { fetch(id ? `/pets/${id}` : "/pets", { method: id ? "PUT" : "POST" }); }',
        ["POST /pets", "PUT /pets/{}"],
    ),
    "lookalikes": (
        AXIOS
        + (
            'const api = new Map(); api.get("/pets"); function run(fetch2) { const fetch = (x) => x; '
            'fetch("/a"); }'
        ),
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
            "api.interceptors.request.use((config) => { config.baseURL = `${window.origin}/api`; "
            "return config; });\n"
            'api.get("/toys");',
        },
        ["GET /v2/pets", "GET */api/toys"],
    ),
    "a default export that is called under another name": (
        {
            "http.ts": AXIOS + 'export default axios.create({ baseURL: "/api" });',
            "pets.ts": 'import send from "./http";\n'
            'export const add = (data) => send({ url: "/pets", method: "post", data });',
        },
        ["POST /api/pets"],
    ),
    "wrappers of wrappers": (
        """function send(path: string, options: RequestInit = {}) { return fetch(`/api${path}`, {
          ...options }); }
        const http = { get: (path) => send(path), post: (path, data) => send(path, {
          method: "POST", body: data }) };
        export const pets = { all: () => http.get("/pets"), feed: (id) =>
          http.post(`/pets/${id}/meals`, {}) };""",
        ["GET /api/pets", "POST /api/pets/{}/meals"],
    ),
    "a default method that the caller replaces": (
        """const send = (path, options?) => fetch(path, { method: "GET", ...options });
        send("/a"); send("/b", { method: "PUT" });""",
        ["GET /a", "PUT /b"],
    ),
    "a wrapper that branches on the method": (
        AXIOS
        + """function send(verb, url) { if (verb === "read") { return axios.get(url);
          } return axios.post(url); }
        send("read", "/a"); send("write", "/b");""",
        ["GET /a", "POST /b"],
    ),
    "a wrapper with a switch": (
        AXIOS
        + """function send(verb, url) { switch (verb) { case "GET": return axios.get(url);
          case "PUT": return axios.put(url); } }
        send("GET", "/a"); send("PUT", "/b");""",
        ["GET /a", "PUT /b"],
    ),
    "a method chosen by its name": (
        AXIOS
        + 'function send(verb, url) { return axios[verb](url); }\nsend("get", "/a"); send("put", "/b");',
        ["GET /a", "PUT /b"],
    ),
    "a function that makes wrappers": (
        'const verb = (method) => (url) => fetch(url, { method });\nconst remove = verb("DELETE");\n'
        'remove("/pets/1");',
        ["DELETE /pets/1"],
    ),
    "a function that makes a resource": (
        AXIOS
        + """function crud(resource) { return { all: () => axios.get(`/api/${resource}`) }; }
        export const pets = crud("pets"), toys = crud("toys");""",
        ["GET /api/pets", "GET /api/toys"],
    ),
    "a resource with a base of its own": (
        """const crud = (baseUrl) => ({ all: () => fetch(baseUrl), one: (id) => fetch(`${baseUrl}/${id}`) });
        crud("/pets");""",
        ["GET /pets", "GET /pets/{}"],
    ),
    "placeholders": ('fetch("/pets/{id}/toys/:toy")', ["GET /pets/{}/toys/{}"]),
    "a library's function that is handed to a helper, behind an interface": (
        AXIOS
        + """interface Sender { post(url: string): unknown }
        const safely = (send, url) => send(url).catch(() => null);
        function sender(): Sender { return { post: (url) => safely(axios.post, url) }; }
        export const add = (through: Sender) => through.post("/pets");""",
        ["POST /pets"],
    ),
    "a wrapper that a context provides": (
        {
            "auth.tsx": """import { createContext, useContext } from "react";
            const Auth = createContext(null);
            export const useAuth = () => useContext(Auth);
            export function Provider() {
              const send = (path) => fetch("/api" + path);
              return <Auth.Provider value={{ send }} />;
            }""",
            "page.tsx": """import { useAuth } from "./auth";
            function Page() { const { send } = useAuth(); send("/pets"); }""",
        },
        ["GET /api/pets"],
    ),
    "a hook": (
        """import { useCallback } from "react";
        function useApi() { const call = useCallback((path) => fetch("/api" + path), []); return { call }; }
        function Page() { const { call: ask } = useApi(); ask("/pets"); }""",
        ["GET /api/pets"],
    ),
    "a fetch that may be replaced": (
        """class Api { private send = globalThis.fetch.bind(globalThis);
          all() { return this.send("/pets"); } }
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
          url(id: number = null) { let url = `/api/${this.name}/`; if (id !== null) { url += `${id}/`;
            } return url; }
          list() { return this.http.get(this.url()); }
          save(item) { return this.http.put(this.url(item.id), item); }
        }
        class Pets extends Base { name = "pets"; }
        class Toys extends Base { name = "toys"; save(item) { return null; } }""",
        ["PUT /api/pets/{}/", "GET /api/pets/", "GET /api/toys/"],
    ),
    "a path given to a constructor": (
        """class Resource { constructor(private path: string) {} read(id) {
          return fetch(`${this.path}/${id}`); } }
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
        'import ky from "ky"; const api = ky.create({ prefixUrl: "/api" }).extend({}); '
        'api.post("pets"); ky("/a");',
        ["POST /api/pets", "GET /a"],
    ),
    "ofetch": (
        'import { ofetch } from "ofetch";\nconst api = ofetch.create({ baseURL: "/api" });\n'
        'api("/pets", { method: "POST" });',
        ["POST /api/pets"],
    ),
    "Nuxt imports composables by itself": (
        {
            "nuxt.config.ts": "export default {};",
            "composables/api.ts": 'export const useApi = (url) => useFetch(url, { baseURL: "/api" });',
            "pages/pets.vue": "<script setup>\n"
            'useApi("/pets"); $fetch("/a"); useFetch(() => `/b/${id}`);\n</script>',
        },
        ["GET /api/pets", "GET /a", "GET /b/{}"],
    ),
    "SvelteKit hands in its fetch": (
        'export const load = ({ fetch }) => fetch("/pets"); '
        'export const other = (event) => event.fetch("/toys");',
        ["GET /pets", "GET /toys"],
    ),
    "SWR": (
        """import useSWR from "swr";
        const fetcher = (url) => fetch("/api" + url).then((reply) => reply.json());
        function Page({ id }) { useSWR(id ? `/pets/${id}` : null, fetcher);
          useSWR("key", () => fetch("/toys")); }""",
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
    "a fetcher's other parameters are left out": (
        """import useSWR from "swr";
        const fetcher = (url, init?: RequestInit) => fetch(url, init);
        function Page() { useSWR("/pets", fetcher); }""",
        ["GET /pets"],
    ),
    "a wrapper that tells a path from a URL": (
        """function whole(url) { if (/^https?:/.test(url)) return url; return `/api/${url.slice(1)}`; }
        const send = (url, { quiet, ...rest } = {}) => fetch(url.startsWith("http") ? url : whole(url), rest);
        send(`/pets/${id}`, { method: "PUT" }); send("https://maps.example/tiles");""",
        ["PUT /api/pets/{}", "GET https://maps.example/tiles"],
    ),
    "a client that a plugin gives to components": (
        {
            "main.js": AXIOS + 'Vue.prototype.$http = axios.create({ baseURL: "/api" });',
            "page.js": 'export default { mounted() { this.$http.get("/a"); this.$axios.$post("/b"); } };',
            "plugin.ts": """export default defineNuxtPlugin(() => {
                return { provide: { shop: $fetch.create({ baseURL: "/v1" }) } };
            });""",
            "use.ts": 'function read() { const { $shop } = useNuxtApp(); return $shop("/c"); }',
        },
        ["GET /api/a", "POST */b", "GET /v1/c"],
    ),
    "a name that a build tool imports": (
        {
            "src/auto-imports.d.ts": "declare global { const at: typeof import('./urls')['at'] }",
            "src/urls.ts": 'export const at = (path) => "/api" + path;',
            "src/page.ts": 'fetch(at("/pets"));',
        },
        ["GET /api/pets"],
    ),
    "a helper that adds to the query chooses its separator by the URL": (
        """const withShop = (url: string) => `${url}${url.includes("?") ? "&" : "?"}shop=${shop.id}`;
        fetch(withShop("/pets")); fetch(withShop("/toys?page=1"));""",
        ["GET /pets", "GET /toys"],
    ),
    "a derived text that is escaped is one segment": (
        {
            "Pet.svelte": """<script>
            const name = $derived(`${owner.id}/${pet.id}`);
            function remove() { fetch(`/pets/${encodeURIComponent(name)}`, { method: "DELETE" }); }
            </script>"""
        },
        ["DELETE /pets/{}"],
    ),
    "two conditions choose the path and the method": (
        """function send({ url, verb }) {
          if (verb === "POST") return fetch(url, { method: "POST" });
          if (verb === "DELETE") return fetch(url, { method: "DELETE" });
        }
        const toggle = () => {
          const last = pet.isDog ? (pet.isOut ? "recall" : "walk") : "flap";
          const verb = pet.isDog ? "POST" : pet.isOut ? "DELETE" : "POST";
          send({ url: `/pets/${last}`, verb });
        };""",
        ["POST /pets/flap", "POST /pets/walk", "POST /pets/recall", "DELETE /pets/flap"],
    ),
    "a body that a function may fail to make is there once it is passed": (
        """const send = (path: string, body?: unknown) =>
          fetch(path, { method: body === undefined ? "GET" : "POST" });
        function parse(text) { if (!text) return null; return { text }; }
        function start() { const pet = parse(location.search); if (pet) send("/pets", pet); }
        send("/toys");""",
        ["POST /pets", "GET /toys"],
    ),
    "an option with a default chooses the base": (
        """function base({ paid = false }: { paid?: boolean } = {}) {
          if (paid) { return "/paid"; }
          return "/free";
        }
        fetch(`${base()}/pets`); fetch(`${base({ paid: true })}/toys`);""",
        ["GET /free/pets", "GET /paid/toys"],
    ),
    "a setting that is tested for is not empty": (
        """function base() { const set = process.env.API || ""; if (set) return set; return "/api/"; }
        fetch(`${base()}pets`);""",
        ["GET */api/pets"],
    ),
    "a method that is the default export, and a function whose optional settings nothing passes": (
        {
            "http.ts": "class Http { send = ({ path, ...rest }) => fetch(path, rest); }\n"
            "export default new Http().send;\n",
            "pets.ts": 'import ask from "./http";\n'
            'export const add = (more = {}) => ask({ path: "/pets", method: "POST", ...more });\n',
        },
        ["POST /pets"],
    ),
    "a component with ampersands in its text and its attributes": (
        {
            "Pets.tsx": """export function Pets({ all }: Own & Shared) {
              const load = () => all && fetch("/pets?a=1&b=2");
              return <a href="/?cats&dogs=1" onClick={() => fetch("/toys")}>Cats & Dogs &amp; R&D</a>;
            }"""
        },
        ["GET /pets", "GET /toys"],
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


@pytest.mark.parametrize("name", ["Page.vue", "Page.svelte"])
def test_a_call_in_a_component_has_its_own_line(tmp_path, name):
    page = (
        '<h1>Żółw</h1>\n<!-- <script>fetch("/old")</script> -->\n<script lang="ts">\n'
        '  fetch("/pets");\n</script>'
    )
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


def test_a_call_in_a_handler_of_errors_is_a_fallback(tmp_path):
    code = 'try { await fetch("/new"); } catch { await fetch("/old"); }'
    found = [(call.path, call.is_fallback) for call in calls_in(tmp_path, code)]
    assert found == [("/new", False), ("/old", True)]


def test_an_inherited_method_is_used_only_where_it_is_called(tmp_path):
    code = """abstract class Base { abstract path: string;
      wipe() { fetch(this.path, { method: "DELETE" }); } }
    class Pets extends Base { path = "/pets"; }
    class Toys extends Base { path = "/toys"; }
    new Pets().wipe();"""
    assert [(call.path, not call.is_only_inherited) for call in calls_in(tmp_path, code)] == [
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


def test_calls_that_multiply_at_each_level_are_not_all_followed(tmp_path):
    """There are 8 ** 10 ways down to the last function."""
    levels = "".join(
        f"function part{level}(key) {{ return {' + '.join([f'part{level + 1}(key)'] * 8)}; }}\n"
        for level in range(10)
    )
    calls = calls_in(tmp_path, levels + 'fetch("/pets?key=" + part0(1)); fetch("/owners");')
    assert list(map(route, calls)) == ["GET /pets", "GET /owners"]


def test_a_common_word_as_an_alias_does_not_open_the_files_that_use_it_for_something_else(tmp_path):
    files = {
        "http.ts": "// It counts a request as the\n// same.\nfunction request(url) { fetch(url); }\n"
        'const result = request;\nresult("/pets");\n',
        "sums.ts": "const total = result;\nconst count = the;\n",
        "other.ts": "total(1); count(2);\n",
    }
    project = Project(str(write_files(tmp_path, files)))
    assert list(map(route, find_calls(project, project.files))) == ["GET /pets"]
    assert "other.ts" not in project.sources
