"""The scripts of a page share their top level, so one calls the functions and objects of another."""

import re
from collections.abc import Callable
from functools import cache, partial

from contractlint.endpoints.clients.instances import package_of
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.scans import scan
from contractlint.endpoints.clients.texts import Texts
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.queries import only
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Library, Origin, Site
from contractlint.ir import form

_MODULE = re.compile(r"(?m)^(?:import|export)\b|\bmodule\.exports\b|\brequire\(")


def through_globals(site: Site, libraries: Libraries) -> Origin | None:
    """The callee, if it starts with a name that its own file neither declares nor imports."""
    callee = only(site.callee)
    if not isinstance(callee, Library) or callee.name != site.form.callee.span.text:
        return None
    name, *keys = callee.name.split(".")
    value = libraries.once(_finder)(package_of(site.frame), name)
    for key in keys:
        value = value and libraries.texts.project.service(Tracer).member(value, key)
    return value


def _finder(libraries: Libraries) -> Callable[[str, str], Origin | None]:
    return cache(partial(_declared, libraries.texts))


def _declared(texts: Texts, package: str, name: str) -> Origin | None:
    """Of several namesakes, none is known to be loaded."""
    project = texts.project
    scripts = (path for path in texts.naming(name) if path.endswith(".js"))
    own = (path for path in scripts if project.service(Scope).package_of(path) == package)
    paths = [path for path in own if _shares(project, path, name)]
    if len(paths) != 1:
        return None
    tracer, span = project.service(Tracer), project.source(paths[0]).span()
    target = tracer.target_of(form.Name(span, name))
    return tracer.origin_of(target, span) if isinstance(target, form.Definition) else None


@scan
def _shares(text: str, name: str) -> bool:
    declaration = rf"(?m)^[ \t]*(?:(?:async )?function|var|let|const|class) {re.escape(name)}(?![\w$])"
    return re.search(declaration, text) is not None and not _MODULE.search(text)
