"""Where imports lead. Each layout lists, for one importer, every specifier and what it must resolve to."""

import json

import pytest

from contractlint.checking import check
from contractlint.imports.queries import graph_edges
from contractlint.languages.python.resolver import PythonResolver
from contractlint.languages.rust.cargo import CargoWorkspace
from contractlint.languages.typescript.resolver.resolving import TypeScriptResolver
from contractlint.project.checkout import Project
from tests.support import write_files


def paths(aliases, **options):
    return {"compilerOptions": {"paths": aliases, **options}}


def build(root, layout):
    """A key names one file or several empty ones; a map is written as JSON."""
    files = {name: text for names, text in layout.items() for name in names.split()}
    return write_files(root, {n: json.dumps(t) if isinstance(t, dict) else t for n, t in files.items()})


def leads_to(root, importer):
    edges = (edge for edge in graph_edges(Project(str(root))) if edge.file == importer)
    return [f"<{edge.to}>" if edge.external else edge.to for edge in edges]


WORKSPACE = {"package.json": {"workspaces": ["libs/*", "app"]}}
SCRIPTS = {
    "suffixes, index files and folders": (
        {"a.ts b.mts c.cts d.tsx e.js f/index.tsx f.css g.d.ts h.vue i.spec.ts j.ts j/index.ts j.js": ""},
        "main.ts",
        {"./a.js": "a.ts", "./b.mjs": "b.mts", "./c.cjs": "c.cts", "./d.jsx": "d.tsx", "./d.js": "d.tsx"}
        | {"./e": "e.js", "./f": "f/index.tsx", "./g": "g.d.ts", "./h.vue": "h.vue", "./i.spec": "i.spec.ts"}
        | {"./j": "j.ts", "./j/": "j/index.ts", "./j.js": "j.ts", "./A": None, "../a": None},
    ),
    "assets, queries and loaders": (
        {"logo.svg work.ts data.json": ""},
        "main.ts",
        {"./logo.svg?raw": "logo.svg", "./work?worker": "work.ts", "./data.json": "data.json"}
        | {"./logo.svg#icon": "logo.svg", "!!raw-loader!./logo.svg": "logo.svg", "lib/a.css?inline": "<lib>"},
    ),
    "libraries": (
        {"fs.ts": ""},
        "main.ts",
        {
            "fs": "<node:fs>",
            "node:fs/promises": "<node:fs>",
            "@co/kit/a": "<@co/kit>",
            "bun:test": "<bun:test>",
        }
        | {"npm:zod@4/mini": "<zod>", "jsr:@std/path": "<@std/path>", "./node_modules/x/y.js": "<x>"}
        | {"@/nothing": None, "#nothing": None, "buffer/": "<buffer>"},
    ),
    "each package has its own aliases": (
        {"tsconfig.json": {}, "shop/tsconfig.json admin/tsconfig.json": paths({"@/*": ["src/*"]})}
        | {"shop/src/cart.ts admin/src/cart.ts": ""},
        "shop/src/page.ts",
        {"@/cart": "shop/src/cart.ts", "@/gone": None},
    ),
    "aliases in a referenced project": (
        {
            "tsconfig.json": {
                "files": [],
                "references": [{"path": "./tsconfig.node.json"}, {"path": "./ts.app"}],
            }
        }
        | {"tsconfig.node.json": {"include": ["vite.ts"]} | paths({"@/*": ["./tools/*"]})}
        | {
            "ts.app.json": {"include": ["src"]} | paths({"@/*": ["./src/*"]}),
            "src/shell.tsx tools/shell.ts": "",
        },
        "src/boot.ts",
        {"@/shell": "src/shell.tsx"},
    ),
    "a file that no reference includes": (
        {"tsconfig.json": {"files": [], "references": [{"path": "./app"}]} | paths({"@/*": ["./lib/*"]})}
        | {"app/tsconfig.json": {"references": [{"path": ".."}]}, "lib/a.ts": ""},
        "scripts/run.ts",
        {"@/a": "lib/a.ts"},
    ),
    "inherited aliases are relative to the file that states them": (
        {"conf/base.json": '// shared\n{"compilerOptions": {"paths": {"~/*": ["./gone/*", "../lib/*"],},},}'}
        | {
            "app/tsconfig.json": {"extends": ["@tsconfig/node20", "../conf/base", "./tsconfig"]},
            "lib/a.ts": "",
        },
        "app/main.ts",
        {"~/a": "lib/a.ts"},
    ),
    "a config from a workspace package": (
        WORKSPACE
        | {
            "libs/conf/package.json": {"name": "conf"},
            "libs/conf/web.json": paths({"@/*": ["${configDir}/s/*"]}),
        }
        | {"app/tsconfig.json": {"extends": "conf/web.json"}, "app/s/a.ts": ""},
        "app/main.ts",
        {"@/a": "app/s/a.ts"},
    ),
    "baseUrl, the longest pattern and rootDirs": (
        {
            "tsconfig.json": paths(
                {"*": ["t/*"], "a/*": ["x/*"], "a/b/*": ["y/*"]}, baseUrl="src", rootDirs=["src", "gen"]
            )
        }
        | {"src/util/id.ts src/x/b/c.ts src/y/c.ts gen/api.ts src/prettier.json": ""},
        "src/main.ts",
        {"util/id": "src/util/id.ts", "a/b/c": "src/y/c.ts", "./api": "gen/api.ts", "react": "<react>"}
        | {"util/gone": None, "prettier": "<prettier>"},
    ),
    "exports with arrays, conditions, patterns and null": (
        {
            "kit/package.json": {
                "name": "@co/kit",
                "exports": {
                    "./money": {"types": "./gen/money.d.ts", "default": ["./src/money.ts"]},
                    "./env": {"require": "./src/a.cjs", "node": {"import": "./src/node.ts"}},
                    "./ui/*": "./src/ui/*.tsx",
                    "./ui/secret": None,
                },
            },
            "kit/src/money.ts kit/src/a.cjs kit/src/node.ts kit/src/ui/tab.tsx kit/src/ui/secret.tsx": "",
        },
        "app/pay.ts",
        {"@co/kit/money": "kit/src/money.ts", "@co/kit/env": "kit/src/node.ts", "@co/kit/ui/secret": None}
        | {"@co/kit/ui/tab": "kit/src/ui/tab.tsx", "@co/kit": None},
    ),
    "private imports and a package's own name": (
        {
            "package.json": {
                "name": "me",
                "exports": "./a.js",
                "imports": {"#u/*": "./u/*.js", "#z": {"default": "zod"}},
            }
        }
        | {"a.js u/id.ts": ""},
        "src/main.ts",
        {"#u/id": "u/id.ts", "#z": "<zod>", "me": "a.js"},
    ),
    "pnpm, and the protocols of a dependency": (
        {"pnpm-workspace.yaml": "packages: ['libs/**', '!**/old']", "libs/x/a/package.json": {"name": "a"}}
        | {"libs/old/package.json": {"name": "old"}, "libs/p/package.json": {"name": "p", "version": "2.0.0"}}
        | {"libs/x/a/index.js libs/old/index.js libs/p/index.js vendor/v/index.js": ""}
        | {
            "package.json": {
                "dependencies": {"b": "workspace:a@*", "old": "^1", "v": "file:vendor/v", "p": "1.0.0"}
                | {"z": "npm:zod@3", "gone": "workspace:*"}
            }
        },
        "main.ts",
        {"a": "libs/x/a/index.js", "b": "libs/x/a/index.js", "old": "<old>", "v": "vendor/v/index.js"}
        | {"z/v4": "<zod>", "gone": None, "p": "<p>"},
    ),
    "Deno workspaces and import maps": (
        {
            "deno.jsonc": {
                "workspace": {"members": ["./api", "./kit"]},
                "imports": {
                    "~util/": "./util/",
                    "log": "./util/log.ts",
                    "p": "npm:pino@8",
                    "s": "./util/id.ts",
                },
                "scopes": {"./api/": {"s": "./api/log.ts"}},
            },
            "api/deno.json": {"importMap": "./map/imports.json"},
            "api/map/imports.json": {"imports": {"log": "../log.ts"}},
            "kit/deno.json": {"name": "@co/kit", "exports": "./mod.ts"},
            "util/id.ts util/log.ts api/log.ts kit/mod.ts": "",
        },
        "api/main.ts",
        {"~util/id.ts": "util/id.ts", "log": "api/log.ts", "jsr:@std/path": "<@std/path>", "p/file": "<pino>"}
        | {"@co/kit": "kit/mod.ts", "jsr:@co/kit@1": "kit/mod.ts", "s": "api/log.ts"},
    ),
    "an alias that only declares a library's types": (
        {"package.json": {"dependencies": {"pay": "1"}}, "tsconfig.json": paths({"*": ["./types/*"]})}
        | {"types/pay.d.ts types/own.d.ts": ""},
        "main.ts",
        {"pay": "<pay>", "own": "types/own.d.ts"},
    ),
    "a bundler's aliases, as far as they are spelled out": (
        {
            "web/package.json": {"name": "web", "dependencies": {"kept": "1"}},
            "web/src/a.js web/src/ui/index.js web/lib/b.js": "",
            "web/vite.config.js": """export default { resolve: { alias: {
                "@": fileURLToPath(new URL("./src", import.meta.url)), // The app.
                ui: path.resolve(__dirname, "src", "ui"),
                kept: "./src/a.js", react: "preact/compat", made: resolve(base, "lib"),
            } } }""",
            "web/vitest.config.ts": "x = { alias: [{ find: '~lib', replacement: '/lib' }] }",
        },
        "web/src/main.js",
        {"@/a": "web/src/a.js", "ui": "web/src/ui/index.js", "~lib/b": "web/lib/b.js", "ui/gone": None}
        | {"kept": "<kept>", "react": None, "made/b": None},
    ),
    "an installed tsconfig may hold aliases, so a library must be declared or locked": (
        {"tsconfig.json": {"extends": "@co/config"}, "src/utils/id.ts": ""}
        | {"package.json": {"dependencies": {"pg": "8"}, "devDependencies": {"@types/estree": "1"}}}
        | {"yarn.lock": 'ms@^2:\n  version "2.1.0"\n"@a/b@^1":\n  version "1.0.0"\nutils@^1:\n'},
        "src/main.ts",
        {"pg/lib": "<pg>", "estree": "<estree>", "ms": "<ms>", "@a/b": "<@a/b>", "fs": "<node:fs>"}
        | {"virtual:icons": "<virtual:icons>", "@db/rows": None, "utils/id": None},
    ),
    "a plugin's virtual modules": (
        {
            "tsconfig.json": {"extends": "@co/config"},
            "package.json": {"devDependencies": {"unplugin-icons": "22"}},
        },
        "src/main.ts",
        {"~icons/mdi/map": "<~icons>", "~other/map": None},
    ),
    "a tsconfig's own paths replace those of an installed one": (
        {"tsconfig.json": {"extends": "@co/config"} | paths({"@/*": ["./*"]})},
        "main.ts",
        {"undeclared": "<undeclared>"},
    ),
    "Babel's aliases are not read": (
        {".babelrc": {"plugins": [["module-resolver", {"root": ["./src"]}]]}, "src/db/rows.js": ""}
        | {"app/package.json": {"dependencies": {"pg": "8"}}},
        "app/main.js",
        {"db/rows": None, "pg": "<pg>"},
    ),
    "aliases that are all spelled out leave no doubt": (
        {"vite.config.js": 'export default { alias: {\n  // Ours.\n  ui: "./ui",\n} }', "ui/index.js": ""},
        "main.js",
        {"ui": "ui/index.js", "undeclared": "<undeclared>"},
    ),
    "the aliases of the config": (
        {"contractlint.yaml": 'imports: {aliases: {"@db/*": [./gone/*, ./db/*], ui: ./web/ui}}'}
        | {"db/rows.ts web/ui/index.ts web/ui/menu.tsx": ""},
        "main.ts",
        {"@db/rows": "db/rows.ts", "ui": "web/ui/index.ts", "ui/menu": "web/ui/menu.tsx", "@db/gone": None},
    ),
    "Nuxt's aliases": (
        {"package.json": {"devDependencies": {"nuxt": "4"}}, "app/a.ts shared/types/index.ts config.ts": ""},
        "app/main.ts",
        {"~/a": "app/a.ts", "#shared/types": "shared/types/index.ts", "~~/config": "config.ts"}
        | {"#imports": "<#imports>", "#shared/gone": None, "~/gone": None},
    ),
    "a test that its config excludes": (
        {
            "tsconfig.json": {"files": [], "references": [{"path": "./app.json"}]},
            "app.json": paths({"@/*": ["./src/*"]}) | {"include": ["src"], "exclude": ["**/*.test.ts"]},
            "src/a.ts src/b.d.ts": "",
        },
        "src/a.test.ts",
        {"@/a": "src/a.ts", "./b.ts": "src/b.d.ts"},
    ),
    "an alias that reaches a member through node_modules": (
        WORKSPACE
        | {"libs/kit/package.json": {"name": "@co/kit"}, "libs/kit/src/inner.ts": ""}
        | {"app/tsconfig.json": paths({"@co/kit/*": ["./node_modules/@co/kit/src/*"]})},
        "app/main.ts",
        {"@co/kit/inner": "libs/kit/src/inner.ts"},
    ),
    "a generated config changes nothing": (
        {".gitignore": ".made", "tsconfig.json": {"extends": "./.made/tsconfig.json"}, "a.ts": ""}
        | {".made/tsconfig.json": paths({"alias": ["../a.ts"]})},
        "main.ts",
        {"alias": None},
    ),
    "an alias that gives a member only its types": (
        WORKSPACE
        | {
            "libs/kit/package.json": {"name": "kit", "main": "run.js"},
            "libs/kit/run.js libs/kit/all.d.ts": "",
        }
        | {"app/tsconfig.json": paths({"kit": ["../libs/kit/all"]})},
        "app/main.js",
        {"kit": "libs/kit/run.js"},
    ),
    "SvelteKit's alias": (
        {"web/package.json": {"name": "web"}, "web/src/lib/db.ts": ""},
        "web/src/routes/page.ts",
        {"$lib/db": "web/src/lib/db.ts", "$app/stores": "<$app>"},
    ),
}


@pytest.mark.parametrize(("layout", "importer", "expected"), SCRIPTS.values(), ids=SCRIPTS)
def test_script_imports(tmp_path, layout, importer, expected):
    build(tmp_path, layout | {importer: "".join(f'import "{specifier}";\n' for specifier in expected)})
    assert dict(zip(expected, leads_to(tmp_path, importer), strict=True)) == expected


@pytest.mark.parametrize(
    ("manifest", "layout", "expected"),
    [
        ({"exports": {".": "./dist/index.js"}}, {"src/index.ts": ""}, "src/index.ts"),
        ({"module": "dist/esm/a.mjs", "types": "dist/index.d.ts"}, {"src/a.mts": ""}, "src/a.mts"),
        ({"main": "dist/kit.umd.js"}, {"src/index.tsx": ""}, "src/index.tsx"),
        (
            {"main": "made/a.js"},
            {
                "code/a.ts": "",
                "tsconfig.build.json": {"compilerOptions": {"outDir": "made", "rootDir": "code"}},
            },
            "code/a.ts",
        ),
        ({"main": "dist/index.js"}, {"anything.ts": ""}, "package.json"),
    ],
)
def test_a_build_and_an_install_change_nothing(tmp_path, manifest, layout, expected):
    kit = {
        f"libs/kit/{name}": text
        for name, text in (layout | {"package.json": {"name": "kit"} | manifest}).items()
    }
    build(tmp_path, WORKSPACE | kit | {"app/main.ts": 'import "kit";', ".gitignore": "dist\nmade/"})
    assert leads_to(tmp_path, "app/main.ts") == [f"libs/kit/{expected}"]
    built = ["dist/index.js", "dist/index.d.ts", "dist/esm/a.mjs", "dist/kit.umd.js", "made/a.js"]
    build(tmp_path, {f"libs/kit/{name}": "" for name in built} | {"node_modules/kit/index.js": ""})
    assert leads_to(tmp_path, "app/main.ts") == [f"libs/kit/{expected}"]


MODULES = {
    "a program that starts beside its requirements": (
        {"api/requirements-dev.txt": "PyJWT\nredis", "api/app/db/rows.py api/conf.py api/redis/x.py": ""},
        "api/app/web/views.py",
        {"from app.db import rows": ["api/app/db/rows.py"], "import conf": ["api/conf.py"]}
        | {"from app import db": ["api/app/db"], "import app.gone": [None], "import redis": ["<redis>"]},
    ),
    "roots that nothing states": (
        {"libs/tax/__init__.py libs/units.py more/geo/maps.py a/twin/__init__.py b/twin/__init__.py": ""},
        "apps/shop/cart.py",
        {"import tax, units": ["libs/tax/__init__.py", "libs/units.py"], "import tax.gone": [None]}
        | {"from geo import maps": ["more/geo/maps.py"], "import twin": [None]},
    ),
    "files that only share a library's name": (
        {"requirements.txt": "PyYAML\npython-jose", "formats/yaml.py auth/jose/__init__.py": ""}
        | {"tests/stubs/boto3/__init__.py app/clients/http/httpx.py deploy/redis/start.py": ""},
        "app/main.py",
        {"import yaml, jose, boto3, httpx": ["<yaml>", "<jose>", "<boto3>", "<httpx>"]}
        | {"import redis": ["<redis>"], "from redis import Redis": ["<redis>"]},
    ),
    "roots in setup.py, setup.cfg and the config": (
        {"setup.py": "setup(package_dir={'': 'a/b'})", "contractlint.yaml": "imports: {roots: ./e/f}"}
        | {
            "setup.cfg": "[options]\r\npackage_dir =\r\n  = c/d\r\n",
            "a/b/one.py c/d/two.py e/f/three.py": "",
        },
        "main.py",
        {"import one, two, three": ["a/b/one.py", "c/d/two.py", "e/f/three.py"]},
    ),
    "submodule or attribute": (
        {"app/__init__.py app/store/__init__.py app/store/keys.py app/store/fast.pyi": ""},
        "app/web.py",
        {"from app.store import keys, open, close": ["app/store/keys.py", "app/store/__init__.py"]}
        | {"import app.store.keys as k, os.path": ["app/store/keys.py", "<os>"], "import app.gone": [None]}
        | {
            "from app.store import *": ["app/store/__init__.py"],
            "from .store import fast": ["app/store/fast.pyi"],
        },
    ),
    "a manifest's src folder, and a second project": (
        {"server/pyproject.toml server/src/auth/keys.py kit/setup.cfg kit/tools/__init__.py": ""},
        "server/src/blog/a.py",
        {"import auth.keys": ["server/src/auth/keys.py"], "import tools": ["kit/tools/__init__.py"]},
    ),
    "a root that the manifest states": (
        {"pyproject.toml": "[tool.setuptools.packages.find]\nwhere = ['lib']", "lib/core/__init__.py": ""},
        "tests/test_a.py",
        {"import core": ["lib/core/__init__.py"]},
    ),
    "the importer's own root comes first": (
        {"a/setup.py b/setup.py a/util.py b/util.py util.py": ""},
        "b/main.py",
        {"import util": ["b/util.py"]},
    ),
    "a sibling is not the standard library's module": (
        {"lib/__init__.py lib/io.py lib/json.py lib/requests.py lib/pyproject.toml": ""},
        "lib/dump.py",
        {"from io import BytesIO": ["<io>"], "import json": ["<json>"], "from .io import x": ["lib/io.py"]}
        | {"import lib.io": ["lib/io.py"]},
    ),
    "a submodule that the standard library's namesake cannot have": (
        {"app/__init__.py app/main.py app/profile/__init__.py app/profile/api.py app/logging/config.py": ""},
        "app/core/routes.py",
        {"import profile.api": ["app/profile/api.py"], "import logging.config": ["<logging>"]},
    ),
    "a module beside a script that never goes through its package": (
        {"api/app/__init__.py api/app/main.py api/app/routes.py api/app/shop/cart.py": ""},
        "api/app/shop/cart.py",
        {"from routes import router": ["api/app/routes.py"]},
    ),
    "a library's namesake beside a script that goes through its package": (
        {
            "api/app/__init__.py api/app/redis.py api/app/cart.py": "",
            "api/app/main.py": "from app import cart",
        },
        "api/app/cart.py",
        {"import redis": ["<redis>"]},
    ),
    "relative imports": (
        {"ns/app/__init__.py ns/app/sub/leaf.py ns/app/conf.py": ""},
        "ns/app/sub/__init__.py",
        {"from . import leaf": ["ns/app/sub/leaf.py"], "from ..conf import X": ["ns/app/conf.py"]}
        | {
            "from .gone import y": [None],
            "from .. import conf": ["ns/app/conf.py"],
            "from ...... import a": [None],
        },
    ),
    "namespace packages, in parts": (
        {"a/setup.py a/co/one/__init__.py b/setup.py b/co/two.py": ""},
        "a/co/one/main.py",
        {"from co import one, two": ["a/co/one/__init__.py", "b/co/two.py"], "import co.one.gone": [None]},
    ),
    "a folder that only shares a library's name": (
        {"redis/redis.conf openai/demo.py google/mine.py": ""},
        "main.py",
        {
            "import redis": ["<redis>"],
            "from openai import OpenAI": ["<openai>"],
            "import google.auth": ["<google>"],
        },
    ),
    "a script's neighbour": (
        {"tools/helper.py tools/redis.py": "", "requirements.txt": "redis>=5"},
        "tools/run.py",
        {"import helper": ["tools/helper.py"], "import redis": ["<redis>"], "import run": ["<run>"]},
    ),
    "an application with only its requirements": (
        {"server/requirements.txt server/auth.py server/routes/all/__init__.py": ""},
        "server/routes/all/keys.py",
        {"import auth": ["server/auth.py"]},
    ),
    "a folder with no __init__ inside an application's package": (
        {"server/app/__init__.py server/app/models.py": ""},
        "server/app/search/routes.py",
        {"import app.models": ["server/app/models.py"]},
    ),
    "a package that only a tool's settings name": (
        {
            "server/app/__init__.py server/shared/__init__.py server/redis/__init__.py": "",
            "pyproject.toml": '[tool.ruff.lint.isort]\nknown-first-party = ["app", "shared"]\n'
            '[dependency-groups]\nrun = ["redis"]',
        },
        "server/app/routes.py",
        {"import shared": ["server/shared/__init__.py"], "import redis": ["<redis>"]},
    ),
    "import_module": (
        {"app/__init__.py app/a.py": ""},
        "app/b.py",
        {"from importlib import import_module as load": ["<importlib>"], "load('app.a')": ["app/a.py"]}
        | {"load('.a', __package__)": ["app/a.py"], "load('.a', package='app')": ["app/a.py"], "load(x)": []},
    ),
}


@pytest.mark.parametrize(("layout", "importer", "expected"), MODULES.values(), ids=MODULES)
def test_python_imports(tmp_path, layout, importer, expected):
    build(tmp_path, layout | {importer: "\n".join(expected)})
    assert leads_to(tmp_path, importer) == [target for targets in expected.values() for target in targets]


def test_the_imports_section_of_a_named_config_is_the_one_that_counts(tmp_path):
    rule = "boundaries: {rule: {from: a.ts, deny: ./db}}\n"
    build(tmp_path, {"a.ts": 'import "rows";', "db/rows.ts": "", "contractlint.yaml": rule})
    build(tmp_path, {"other.yaml": rule + "imports: {aliases: {rows: ./db/rows.ts}}"})
    for config, count in (("contractlint.yaml", 0), ("other.yaml", 1), ("contractlint.yaml", 0)):
        assert len(check(str(tmp_path), str(tmp_path / config)).findings) == count


def test_a_linked_package_is_one_node_under_its_real_path(tmp_path):
    imports = "import robot.engine\nimport robot.loop.loop.x\nimport robot.dangling\n"
    build(tmp_path, {"engine/__init__.py robot/__init__.py": "", "robot/ui.py": imports})
    (tmp_path / "robot/engine").symlink_to("../engine")
    (tmp_path / "robot/loop").symlink_to(".")
    (tmp_path / "robot/dangling").symlink_to("nothing")
    assert leads_to(tmp_path, "robot/ui.py") == ["engine/__init__.py", None, None]
    assert Project(str(tmp_path)).files == ["engine/__init__.py", "robot/__init__.py", "robot/ui.py"]


def test_one_import_is_resolved_without_listing_the_project(tmp_path):
    layout = {"libs/kit/package.json": {"name": "kit"}, "app/package.json": {"dependencies": {"zod": "4"}}}
    project = Project(
        str(build(tmp_path, WORKSPACE | layout | {"libs/kit/index.ts app/b.py far/a/b.ts": ""}))
    )
    assert project.service(TypeScriptResolver).resolve("app/a.ts", "kit").file == "libs/kit/index.ts"
    assert project.service(TypeScriptResolver).resolve("app/a.ts", "zod").package == "zod"
    assert project.service(PythonResolver).resolve("app/a.py", "app.b").file == "app/b.py"
    assert "far" not in project.seen.folders


def test_crates_by_the_names_that_code_uses(tmp_path):
    layout = {
        "Cargo.toml": "[workspace.dependencies]\nkit = { path = 'kit', package = 'co-kit' }\n"
        "[patch.crates-io]\nfork = { path = 'fork' }",
        "kit/Cargo.toml": "[package]\nname = 'co-kit'",
        "fork/Cargo.toml": "[package]\nname = 'fork'",
        "certs/Cargo.toml": "[package]\nname = 'co-certs'\n[lib]\nname = 'certs'\npath = 'lib.rs'",
        "net/Cargo.toml": "[package]\nname = 'net'\n[dependencies]\nco-certs = { path = '../certs' }\n"
        "kit.workspace = true\nfork = '1'\nserde-json = '1'",
        "certs/lib.rs kit/src/lib.rs fork/src/lib.rs": "",
    }
    cargo = Project(str(build(tmp_path, layout))).service(CargoWorkspace)
    roots = [cargo.resolve("net/src/a.rs", name).root for name in ("certs", "kit", "fork")]
    assert roots == ["certs/lib.rs", "kit/src/lib.rs", "fork/src/lib.rs"]
    assert [cargo.resolve("net/src/a.rs", name) for name in ("serde_json", "co_certs")] == [
        "serde-json",
        None,
    ]
