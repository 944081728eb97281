"""SvelteKit: each `+server` file under src/routes exports a function for each method.

The form actions of a page answer a POST to its path.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from contractlint.endpoints.model import ANY_METHOD, METHODS, Endpoint, Gap
from contractlint.endpoints.servers.routers import join
from contractlint.endpoints.servers.scripts.files import (
    configured,
    exported,
    package_using,
    registration,
    unreadable,
)
from contractlint.endpoints.servers.scripts.handlers import EVENT, Handlers, read_handlers
from contractlint.endpoints.servers.scripts.options import option
from contractlint.endpoints.servers.scripts.paths import patterns_of
from contractlint.endpoints.servers.scripts.stated import Stated
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.project.checkout import Project
from contractlint.project.paths import child

_EXPORTS = {method: method for method in METHODS} | {"fallback": ANY_METHOD}
_ROUTE_FILE = re.compile(r"/\+(?:page\.)?server\.\w+$")


def find(project: Project, starts: Sequence[str], paths: Sequence[str]) -> Iterator[Endpoint | Gap]:
    for path in paths:
        root = package_using(project, path, "@sveltejs/kit") if _ROUTE_FILE.search(path) else None
        if root is not None and path.startswith(folder := child(root, "src/routes/")):
            yield from _endpoints(
                project.service(Tracer), root, path, path.removeprefix(folder).split("/")[:-1]
            )


def _endpoints(tracer: Tracer, root: str, file: str, segments: Sequence[str]) -> Iterator[Endpoint | Gap]:
    base = patterns_of(option(configured(tracer, root, "svelte.config"), "kit", "paths", "base"))
    for path in (join(min(base.known, key=len, default=""), route) for route in _spelled(segments)):
        if "/+page." in file:
            if exported(tracer, file, "actions"):
                yield Endpoint("POST", path, registration(tracer.project, file, "actions"), "SvelteKit")
            continue
        yield from unreadable(tracer.project, file, path)
        for name, method in _EXPORTS.items():
            if handler := exported(tracer, file, name):
                told_apart = "" if method == ANY_METHOD else method
                read = partial(read_handlers, Handlers(EVENT, path, [handler], (), Stated(), told_apart))
                span = registration(tracer.project, file, name)
                yield Endpoint(method, path, span, "SvelteKit", read_exchange=read)


def _spelled(segments: Sequence[str]) -> list[str]:
    """A group adds nothing to the path, and `[[name]]` may be left out."""
    paths = [""]
    for segment in segments:
        if not re.fullmatch(r"\(.*\)", segment):
            text = re.sub(r"\[x\+([0-9a-f]{2})\]", lambda code: chr(int(code[1], 16)), segment)
            text = re.sub(
                r"\[+(\.\.\.)?(\w+)(?:=\w+)?\]+", lambda name: f"{{{'*' * bool(name[1])}{name[2]}}}", text
            )
            longer = [f"{path}/{text}" for path in paths]
            paths = paths + longer if re.fullmatch(r"\[\[.*\]\]|\[\.\.\.\w+\]", segment) else longer
    return paths
