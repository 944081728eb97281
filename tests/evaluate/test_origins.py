"""Each sample passes values to `probe`, and the test says where those come from."""

import pytest

from contractlint.evaluate.origins.queries import library_names, spellings
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    frames_mentioning,
    through_callers,
    words,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import alternatives
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project
from tests.support import write_files


def probed(root, files):
    """The arguments of `probe` in the first file, and the tracer."""
    project = Project(str(write_files(root, files)))
    tracer = project.service(Tracer)
    frames = frames_mentioning(tracer, open_module(project, next(iter(files))), words(["probe"]))
    sites = [
        site for frame in frames for site in call_sites(frame, lambda call: callee_name(call) == "probe")
    ]
    return [site.argument(0) for site in sites], tracer


def spelled(origin):
    return sorted(
        "".join(part if isinstance(part, str) else "{}" for part in way) for way in spellings(origin)
    )


LIBRARY_SAMPLES = {
    "an import under another name, through a barrel": (
        {
            "a.ts": 'import { client as c } from "./b"; probe(c.get)',
            "b.ts": 'export * from "./c"',
            "c.ts": 'import lib from "axios"; export const client = lib.create({})',
        },
        "axios.create().get",
    ),
    "require": (
        {"a.js": 'const { Router } = require("express"); probe(Router().use)'},
        "express.Router().use",
    ),
    "require inside an expression": ({"a.js": 'const app = require("express")(); probe(app)'}, "express()"),
    "a parameter's type": (
        {
            "a.ts": 'import type { Hono } from "hono"; type App = Hono | null;\n'
            "function f(app: App) { probe(app.get) }"
        },
        "hono.Hono().get",
    ),
    "a field that the constructor fills": (
        {
            "a.ts": 'import { HttpClient } from "@angular/common/http";\n'
            "class Base { constructor(protected wire: HttpClient) {} }\n"
            "class A extends Base { run() { return [1].map(() => probe(this.wire.post)) } }"
        },
        "@angular/common/http.HttpClient().post",
    ),
    "a wrapper and a destructured result": (
        {
            "a.ts": 'import ky from "ky"; const make = (k) => ({ inner: k.extend({}) });\n'
            "export function f() { const { inner } = make(ky); probe(inner) }"
        },
        "ky.extend()",
    ),
    "a variable that a function fills": (
        {"a.ts": 'import a from "axios"; let api; export function init() { api = a.create() }\nprobe(api)'},
        "axios.create()",
    ),
    "a Python subclass": (
        {
            "a.py": "from base import Secure\nrouter = Secure()\nprobe(router.get)\n",
            "base.py": "import fastapi as f\nclass Secure(f.APIRouter):\n    pass\n",
        },
        "fastapi.APIRouter().get",
    ),
    "a Python attribute and a local import": (
        {
            "a.py": "class A:\n    def __init__(self):\n        import httpx\n"
            "        self.c = httpx.Client()\n"
            "    def run(self):\n        probe(self.c.get)\n"
        },
        "httpx.Client().get",
    ),
    "a Python alias in quotes": (
        {
            "a.py": "from typing import Annotated\nfrom flask import Flask\nApp = Annotated[Flask, 1]\n"
            'def f(app: "App | None"):\n    probe(app.route)\n'
        },
        "flask.Flask().route",
    ),
}


@pytest.mark.parametrize("name", LIBRARY_SAMPLES)
def test_a_library_is_known_by_origin(tmp_path, name):
    files, expected = LIBRARY_SAMPLES[name]
    [origin], _ = probed(tmp_path, files)
    assert expected in library_names(origin)


def test_a_local_name_hides_the_library(tmp_path):
    code = 'import axios from "axios"; function f() { const axios = { get() {} }; probe(axios.get) }'
    [origin], _ = probed(tmp_path, {"a.ts": code})
    assert not library_names(origin)


STRING_SAMPLES = {
    "a table of routes": (
        "a.ts",
        'const base = "/api"; const routes = { one: (id) => `${base}/things/${id}` };\n'
        "(x) => probe(routes.one(x))",
        [["/api/things/{}"]],
    ),
    "branches": (
        "a.ts",
        'function f(x) { let url = "/a"; if (x) url += "/b"; else if (x.y) return; probe(url) }',
        [["/a", "/a/b"]],
    ),
    "blocks with one name": (
        "a.ts",
        'function f(x) { const u = "/out"; if (x) { const u = "/in"; probe(u) } probe(u) }',
        [["/in"], ["/out"]],
    ),
    "a default, and a test of a known argument": (
        "a.ts",
        'function u(p, v = "v1") { return p === "x" ? "/x" : `/${v}/${p}` };\n'
        'probe(u("x")); probe(u("y", "v2"))',
        [["/x"], ["/v2/y"]],
    ),
    "a loop keeps its pairs together": (
        "a.py",
        'for a, b in [("/x", "1"), ("/y", "2")]:\n    probe(a + "/" + b)\n',
        [["/x/1"], ["/y/2"]],
    ),
    "a field of a subclass": (
        "a.ts",
        'class B { root = "/b"; url(id) { return this.root + "/" + id } } class C extends B { root = "/c" }\n'
        "probe(new C().url(7))",
        [["/c/7"]],
    ),
    "settings and formats": (
        "a.py",
        'class S:\n    root: str = "/v1/"\ns = S()\n'
        'probe("{}/{name}".format(s.root.rstrip("/"), name="n"))\n',
        [["/v1/n"]],
    ),
    "JSX": ("a.tsx", 'const A = () => <b onClick={() => probe("/" + "z")} />', [["/z"]]),
    "recursion ends": (
        "a.ts",
        "const a = b, b = a; function f(x) { return f(x) + a }; probe(f(1))",
        [["{}"]],
    ),
}


@pytest.mark.parametrize("name", STRING_SAMPLES)
def test_strings_are_spelled_out(tmp_path, name):
    path, code, expected = STRING_SAMPLES[name]
    origins, _ = probed(tmp_path, {path: code})
    assert [spelled(origin) for origin in origins] == expected


def test_a_record_holds_its_spreads_and_later_writes(tmp_path):
    code = """
        function f(flag, rest) {
          const common = { a: 1 };
          const body = { ...common, ...(flag && { b: 2 }) };
          if (flag) body.c = 3;
          probe(body);
          probe({ ...rest });
        }"""
    [closed, spread], _ = probed(tmp_path, {"a.ts": code})
    contents = contents_of(alternatives(closed)[0])
    assert {name: entry.is_optional for name, entry in contents.entries.items()} == {
        "a": False,
        "b": True,
        "c": True,
    }
    assert not contents.others
    assert contents_of(alternatives(spread)[0]).others


def test_one_value_is_one_object_in_every_file(tmp_path):
    files = {
        "a.py": "from b import router\nimport b\nprobe(router)\nprobe(b.router)\n"
        "probe(b.make())\nprobe(b.make())\n",
        "b.py": "from fastapi import APIRouter\ndef make():\n    return APIRouter()\nrouter = make()\n",
    }
    [imported, dotted, first, second], _ = probed(tmp_path, files)
    assert imported is dotted
    assert len({imported, first, second}) == 3


def test_a_parameter_is_found_at_its_callers(tmp_path):
    files = {
        "a.ts": "export class A { constructor(private wire: any) {} run() { probe(this.wire.get) } }",
        "b.ts": 'import ky from "ky"; import { A } from "./a"; class B extends A {}\n'
        "const make = (w) => new B(w); make(ky);",
    }
    [origin], tracer = probed(tmp_path, files)
    assert "ky.get" not in library_names(origin)
    assert "ky.get" in library_names(through_callers(tracer, origin))


@pytest.mark.parametrize(
    "call",
    [
        "send (ky)",
        "send<T>(ky)",
        "all.send?.(ky)",
        "send!(ky)",
        "(send)(ky)",
        "(send as any)(ky)",
        'all["send"](ky)',
        "send /* now */ (ky)",
        "send\n(ky)",
    ],
)
def test_a_caller_is_found_however_its_call_is_spelled(tmp_path, call):
    files = {
        "a.ts": "export function send(wire) { probe(wire.get) }",
        "b.ts": 'import ky from "ky"; import { send } from "./a"; import * as all from "./a";\n'
        f"function start() {{ {call} }}",
    }
    [origin], tracer = probed(tmp_path, files)
    assert "ky.get" in library_names(through_callers(tracer, origin))


@pytest.mark.parametrize(
    "step", ["const NEXT = LAST;", "const NEXT = {a: LAST}.a;", "const NEXT = (() => { return LAST })();"]
)
@pytest.mark.parametrize(("length", "expected"), [(25, "x"), (300, "{}")])
def test_a_long_chain_ends_at_the_stated_limit_and_not_in_an_overflow(tmp_path, step, length, expected):
    steps = (step.replace("NEXT", f"v{n + 1}").replace("LAST", f"v{n}") for n in range(length))
    (origin,), _ = probed(tmp_path, {"a.ts": "\n".join(['const v0 = "x";', *steps, f"probe(v{length})"])})
    assert spelled(origin) == [expected]


def test_a_bundle_is_no_caller(tmp_path):
    files = {
        "a.js": "export function send(wire) { probe(wire.get) }",
        "b.js": 'import ky from "ky"; import { send } from "./a"; send(ky);',
        "c.js": 'import got from "got"; import { send } from "./a"; send(got);' + "function f(){};" * 500,
    }
    [origin], tracer = probed(tmp_path, files)
    assert library_names(through_callers(tracer, origin)) == {"ky.get"}
