"""Builds random Express and Hono applications, and holds our endpoints to the requests that they answer.

Every handler answers with the number of its line. Each endpoint that we list must reach the handler on its
line, each handler must be listed, and a method that we do not list for a path must not be answered.
"""

import random
import re

import pytest

from contractlint.endpoints.model import Gap
from tests.differential.node import needs_node, run_node
from tests.endpoints.script_servers import found_in

pytestmark = needs_node
VERBS = ("get", "post", "put", "patch", "delete")
ENDINGS = {
    "express4": ("", "/", "/:id", "/:id?", "/:id(\\\\d+)/x", "/v:n", "/:a.:b", "/*"),
    "express5": ("", "/", "/:id", "{/:id}", "/:file{.:ext}", "/@:name", "/*rest"),
    "hono": ("", "/:id", "/:id?", "/:id{[0-9]+}/x", "/:rest{.+}", "/*"),
}
ASKING = """
const { execFileSync } = require("child_process");
return JSON.parse(execFileSync(process.execPath, ["-e", input.program], { encoding: "utf8" }));
"""
DRIVER = """
const ask = (app, method, url) => app.fetch
  ? Promise.resolve(app.request(url, { method })).then((reply) => reply.ok ? reply.text() : 0).then(Number)
  : new Promise((done) => app.handle({ method, url, headers: {} }, { setHeader() {}, done }, () => done(0)));
Promise.all(REQUESTS.map(([method, url]) => ask(app, method, url)))
  .then((lines) => process.stdout.write(JSON.stringify(lines)));
"""


class Application:
    def __init__(self, library, seed):
        self.library, self.random = library, random.Random(seed)
        self.is_hono = library == "hono"
        first = 'const { Hono } = require("hono");' if self.is_hono else 'const express = require("express");'
        self.lines = [first, f"const app = {'new Hono()' if self.is_hono else 'express()'};"]
        self.handlers = set()
        self.fill("app", 0)

    def fill(self, router, depth):
        for _ in range(self.random.randint(1, 4)):
            if depth < 3 and self.random.random() < 0.4:
                self.mount(router, depth)
            else:
                self.route(router)

    def route(self, router):
        line = len(self.lines) + 1
        self.handlers.add(line)
        handler = f'(c) => c.text("{line}")' if self.is_hono else f"(q, s) => s.done({line})"
        path = f'"/r{line}{self.random.choice(ENDINGS[self.library])}"'
        one, other = self.random.sample(VERBS, 2)
        ways = [
            f"{router}.{one}({path}, {handler});",
            f'for (const verb of ["{one}", "{other}"]) {router}[verb]({path}, {handler});',
            f'[{path}, "/s{line}"].forEach((path) => {router}.{one}(path, {handler}));',
            f"((given) => given.{one}({path}, {handler}))({router});",
        ]
        if self.is_hono:
            ways.append(f'{router}.on(["{one.upper()}", "{other.upper()}"], {path}, {handler});')
            ways.append(f'{router}.basePath("/b").{one}({path}, {handler}).{other}({handler});')
        else:
            ways.append(f'{router}.{one}([{path}, "/s{line}"], (q, s, next) => next(), {handler});')
            ways.append(f"{router}.route({path}).{one}({handler}).{other}({handler});")
        self.lines.append(self.random.choice(ways))

    def mount(self, router, depth):
        inner = f"router{len(self.lines)}"
        made = ("new Hono()", 'new Hono().basePath("/base")') if self.is_hono else ("express.Router()",)
        self.lines.append(f"const {inner} = {self.random.choice(made)};")
        self.fill(inner, depth + 1)
        for prefix in self.random.sample(
            ['"/"', '"/m"', f'"/t/:t{depth}"', '`/v${1}` + "/w"'], 1 + depth % 2
        ):
            self.lines.append(f"{router}.{'route' if self.is_hono else 'use'}({prefix}, {inner});")


def example_of(path):
    return re.sub(r"\{(\*?)[^}]*\}", lambda hole: "7/8" if hole[1] else "7", path)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("library", ENDINGS)
def test_our_endpoints_are_those_that_answer(tmp_path, library, seed):
    application = Application(library, seed)
    text = "\n".join(application.lines)
    endpoints = found_in(tmp_path, {"app.js": text})
    assert not any(isinstance(found, Gap) or not found.is_mounted for found in endpoints)
    ours = {
        (found.method, example_of(found.path)): text.count("\n", 0, found.span.start) + 1
        for found in endpoints
    }
    assert set(ours.values()) == application.handlers

    requests = [[verb.upper(), url] for url in {url for _, url in ours} for verb in VERBS]
    program = text.replace('"express"', f'"{library}"') + DRIVER.replace("REQUESTS", repr(requests))
    answers = zip(requests, run_node(ASKING, {"program": program}), strict=True)
    assert {tuple(request): line for request, line in answers if line} == ours
