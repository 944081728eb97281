"""Each sample marks its calls with `fetch("/live…")` or `fetch("/dead…")`, by whether they can run."""

import pytest

from contractlint.audit.auditing import audit
from contractlint.checking import check
from contractlint.endpoints.clients.table import find_calls
from contractlint.endpoints.liveness.reachability import Reachability
from contractlint.project.checkout import Project
from tests.support import write_files

MAIN = "src/main.tsx"
PANEL = "src/components/Panel.tsx"
SHOW = 'import { Show } from "./components/Panel";\n'

SAMPLES = {
    "a function that is called, and one that is only exported": {
        MAIN: 'import { used } from "./api"; used();',
        "src/api.ts": 'export const used = () => fetch("/live"); export const idle = () => fetch("/dead");',
    },
    "a function that only a dead one calls": {
        MAIN: 'import { used } from "./api"; used();',
        "src/api.ts": 'const inner = () => fetch("/dead"); export const idle = () => inner();\n'
        'export const used = () => fetch("/live");',
    },
    "an entry point whose style sheet has its name and is not in the checkout": {
        MAIN: 'import "./theme";',
        "src/theme.ts": "document.title = 'Shop';",
        "assets/start.ts": 'import "../styles/start.css"; fetch("/live");',
    },
    "a component that is shown": {
        MAIN: SHOW + "render(<Show />);",
        PANEL: 'export function Show() { fetch("/live"); }',
    },
    "a component that is shown under another name": {
        MAIN: 'import { Show as Main } from "./components/Panel"; render(<Main />);',
        PANEL: 'export function Show() { fetch("/live"); }',
    },
    "a component that is imported and not shown": {
        MAIN: SHOW,
        PANEL: 'export function Show() { fetch("/dead"); }',
    },
    "a component that is switched off": {
        MAIN: SHOW + "render(<div>{false && <Show />}</div>);",
        PANEL: 'export function Show() { fetch("/dead"); }',
    },
    "a component that only a forgotten one shows": {
        MAIN: 'import { start } from "./start"; import "./theme"; start();',
        "src/start.ts": 'export const start = () => fetch("/live");',
        "src/theme.ts": "document.title = 'Shop';",
        "src/Old.tsx": SHOW + "export const Old = () => <Show />;",
        PANEL: 'export function Show() { fetch("/dead"); }',
    },
    "a method and its namesake in another group": {
        MAIN: 'import { api } from "./api"; api.pets.one(1);',
        "src/api.ts": 'export const api = { pets: { one: () => fetch("/live") },\n'
        '  toys: { async one() { return fetch("/dead"); } } };',
    },
    "a group that is picked at run time": {
        MAIN: 'import { api } from "./api"; api[kind].one(1);',
        "src/api.ts": 'export const api = { pets: { one: () => fetch("/live") } };',
    },
    "what a hook returns": {
        MAIN: 'import { usePets } from "./pets"; const { load } = usePets(); load();',
        "src/pets.ts": 'export function usePets() { const load = () => fetch("/live");\n'
        '  const wipe = () => fetch("/dead"); return { load, wipe }; }',
    },
    "the methods of an instance": {
        MAIN: 'import { Shop } from "./shop"; inject(Shop).open();',
        "src/shop.ts": 'export class Shop { open() { this.stock(); } stock() { fetch("/live"); }\n'
        '  shutForGood() { fetch("/dead"); } }',
    },
    "the methods of an instance that another keeps": {
        MAIN: 'import { Shop } from "./shop";\n'
        "class Mall { constructor() { this.shop = new Shop(); this.shop.open(); } }\nnew Mall();",
        "src/shop.ts": 'export class Shop { open() { fetch("/live"); } shutForGood() { fetch("/dead"); } }',
    },
    "a callback whose handle nothing uses": {
        MAIN: 'const timer = setTimeout(() => fetch("/live"));\n'
        'const save = useMutation({ mutationFn: () => fetch("/dead") });',
    },
    "a barrel file": {
        MAIN: 'import { list } from "./api"; list();',
        "src/api/index.ts": 'export * from "./pets";',
        "src/api/pets.ts": 'export const list = () => fetch("/live");\n'
        'export const drop = () => fetch("/dead");',
    },
    "a page that is loaded lazily": {
        MAIN: 'route("/pets", lazy(() => import("./Pets")));',
        "src/Pets.tsx": 'export default function Pets() { fetch("/live"); }',
    },
    "a page that is picked by its name": {
        MAIN: "open((name) => import(`./views/${name}.tsx`));",
        "src/views/Pets.tsx": 'export default function Pets() { fetch("/live"); }',
    },
    "a page of a file router": {
        "package.json": '{"dependencies": {"next": "15"}}',
        "app/pets/page.tsx": 'export default function Page() { fetch("/live"); }',
        "app/layout.tsx": "export default function Layout() {}",
        "app/pets/Unused.tsx": 'export default function Unused() { fetch("/dead"); }',
    },
    "an entry point from which others import": {
        MAIN: 'import Page from "./Page"; export const store = {}; render(<Page />);',
        "src/Page.tsx": 'import { store } from "./main"; export default function Page() { fetch("/live"); }',
    },
    "a routed page from which others import": {
        "package.json": '{"dependencies": {"next": "15"}}',
        "app/page.tsx": 'export const SIZE = 1; export default function Page() { fetch("/live"); }',
        "app/layout.tsx": 'import { SIZE } from "./page"; export default function Layout() { use(SIZE); }',
    },
    "a page that a table of routes names by its file": {
        MAIN: 'import "./routes"; import "charts/stock";',
        "src/routes.ts": 'route("/stock", "views/stock.tsx");',
        "src/views/stock.tsx": 'export default function Stock() { fetch("/live"); }',
    },
    "a handler in a template": {
        "src/main.ts": 'import App from "./App.vue"; createApp(App);',
        "src/App.vue": '<template><button @click="save" /></template>\n<script setup>\n'
        'const save = () => fetch("/live"); const wipe = () => fetch("/dead");\n</script>',
    },
    "a script that a page loads": {
        "index.html": '<script src="/js/shop.js"></script><button onclick="buy()"></button>',
        "js/shop.js": 'function buy() { fetch("/live"); }\nfunction refund() { fetch("/dead"); }',
    },
    "a script that a server's template loads": {
        "views/shop.ejs": '<script src="/js/shop.js"></script><button onclick="buy()"></button>',
        "js/shop.js": 'function buy() { fetch("/live"); }\nfunction refund() { fetch("/dead"); }',
    },
    "a component whose template is left out": {
        MAIN: 'import { Cart } from "./cart"; bootstrap(Cart);',
        "src/cart.ts": '@Component({ templateUrl: "./cart.html" })\n'
        'export class Cart { buy() { fetch("/live"); } }',
    },
    "a function that a hook only depends on": {
        MAIN: 'function App() { const save = () => fetch("/dead"); const load = () => fetch("/live");\n'
        "useEffect(() => { load(); }, [load, save]); }\nrender(<App />);",
    },
    "a lazy page whose route is gone": {
        MAIN: 'const Files = guarded(lazy(() => import("./Files")));\n'
        'const Home = guarded(lazy(() => import("./Home"))); render(<Home />);',
        "src/Files.tsx": 'export default function Files() { fetch("/dead"); }',
        "src/Home.tsx": 'export default function Home() { fetch("/live"); }',
    },
    "a method whose name is only read as data or spelled in a path": {
        MAIN: 'import { client } from "./client"; import "./card"; client.checks.group();',
        "src/client.ts": 'import { Checks } from "./checks";\nexport const client = wrap(new Checks());',
        "src/checks.ts": 'export class Checks { group() { fetch("/live"); } recipe() { fetch("/dead"); } }',
        "src/card.ts": 'show(meal.recipe.name, "/docs/recipe", "recipe.title", "recipe");',
    },
    "a module that imports its own folder": {
        MAIN: 'import { list } from "./api"; list();',
        "src/api/index.ts": 'export * from "./pets"; export const base = "";',
        "src/api/pets.ts": 'import { base } from ".";\n'
        'export const list = () => fetch("/live").then(show); export const drop = () => fetch("/dead");',
    },
    "the endpoints of RTK Query": {
        MAIN: 'import { useListQuery } from "./api"; useListQuery();',
        "src/api.ts": "const api = createApi({ endpoints: build => ({\n"
        '  list: build.query({ queryFn: () => fetch("/live") }),\n'
        '  drop: build.mutation({ queryFn: () => fetch("/dead") }) }) });\n'
        "export const { useListQuery, useDropMutation } = api;",
    },
    "a function of Vue's setup whose namesake another component shows": {
        "src/main.ts": 'import Keys from "./Keys.vue"; import Roles from "./Roles.vue"; mount(Keys, Roles);',
        "src/Keys.vue": '<template><!-- <a @click="saveNew" /> --></template><script>\n'
        'export default { setup() { const saveNew = () => fetch("/dead"); return { saveNew }; } };</script>',
        "src/Roles.vue": '<template><a @click="saveNew" /></template><script>\n'
        'export default { setup() { const saveNew = () => fetch("/live"); return { saveNew }; } };</script>',
    },
    "the members of a client that is handed on whole": {
        MAIN: 'import { api } from "./api"; const wrapped = traced(api); wrapped.listPets();',
        "src/api.ts": 'export const api = { listPets: () => fetch("/live"),\n'
        'dropPets: () => fetch("/dead") };',
    },
    "a module of CommonJS": {
        "src/main.js": 'const { list } = require("./api"); list();',
        "src/api.js": 'module.exports = { list: () => fetch("/live"), drop: () => fetch("/dead") };',
    },
    "Python functions": {
        "client.py": 'import requests\n\ndef sync():\n    requests.get("http://localhost/live")\n\n'
        'def purge():\n    requests.get("http://localhost/dead")\n\nsync()\n',
        "protocol.py": "class Store:\n    def purge(self): ...\n",
    },
}


@pytest.mark.parametrize("files", SAMPLES.values(), ids=SAMPLES)
def test_only_what_an_entry_point_leads_to_is_live(tmp_path, files):
    project = Project(str(write_files(tmp_path, files)))
    reachability = Reachability(project)
    found = {call.path: reachability.is_live(call.span) for call in find_calls(project, project.files)}
    marked = [path for path in ("/live", "/dead") if any(f'{path}"' in text for text in files.values())]
    assert found == {path: path == "/live" for path in marked}


def test_where_most_calls_seem_dead_an_entry_point_was_missed(tmp_path):
    names = [f"thing{number}" for number in range(12)]
    routes = "".join(f'app.get("/{name}", (req, res) => res.end());\n' for name in names)
    calls = "".join(f'export const {name} = () => fetch("/{name}");\n' for name in (*names, "gone"))
    files = {
        "contractlint.yaml": "calls: {c: {}}",
        "server.ts": f'import express from "express";\nconst app = express();\n{routes}',
        "web/plugin.ts": calls,
    }
    findings = check(str(write_files(tmp_path, files))).findings
    assert [(finding.severity, finding.code) for finding in findings] == [("error", "missing-endpoint")]


def test_code_that_only_dead_code_uses_is_spared_by_an_audit_and_not_by_a_gate(tmp_path):
    files = {
        "contractlint.yaml": "calls: {c: {}}",
        "server.ts": 'import express from "express";\nexpress().get("/pets", (req, res) => res.end());',
        MAIN: 'import { list } from "./api"; list();',
        "src/api.ts": 'export const list = () => fetch("/pets");\nconst inner = () => fetch("/pets/old");\n'
        "export const idle = () => inner();",
    }
    root = str(write_files(tmp_path, files))
    assert [finding.severity for finding in check(root).findings] == ["error"]
    assert [finding.severity for finding in audit(Project(root)).findings] == ["warning"]
