"""`urlpatterns`, and the lists, modules and routers that they include."""

import re
from collections.abc import Iterator, Sequence

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.django.ninja import Ninja
from contractlint.endpoints.servers.django.regexes import paths_of
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.django.views import routes_of_view
from contractlint.endpoints.servers.django.viewsets import RestRouters
from contractlint.endpoints.servers.python_handlers.decorators import DecoratorRouting
from contractlint.endpoints.servers.python_handlers.paths import (
    from_converters,
    path_texts,
    unknown_path,
    unknown_router,
    unreadable_statements,
)
from contractlint.endpoints.servers.routers import Flattening, Mount, Part, Router
from contractlint.endpoints.servers.routing import Routing
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import is_from, library_names, string
from contractlint.evaluate.origins.search import call_sites, callee_name, paths_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import (
    Attribute,
    Computed,
    Element,
    Frame,
    Imported,
    Items,
    Origin,
    Result,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.ir.form import Definition
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project

_NAME = "urlpatterns"
_PASS_THROUGH = ("format_suffix_patterns", "i18n_patterns")
_STATIC_FILES = ("static", "staticfiles_urlpatterns", "debug_toolbar_urls")


class UrlReader:
    def __init__(self, project: Project, paths: Sequence[str]) -> None:
        self._project = project
        self._tracer = project.service(Tracer)
        self._settings = Settings(self._tracer, paths)
        self._routing = Routing(project, RestRouters(self._settings), paths)
        self._ninja = DecoratorRouting(project, Ninja(self._settings), paths)
        self._modules: dict[str, Router] = {}
        self._open: set[Origin] = set()
        """The lists that are being read, since one may include itself."""
        self._included: set[Router] = set()
        self._imported: set[str] = set()
        """The files of which another file lists a pattern among its own."""

    def endpoints(self, starts: Sequence[str]) -> Iterator[Endpoint | Gap]:
        self._routing.follow(paths_mentioning(self._project, starts, "Router"))
        self._ninja.follow(paths_mentioning(self._project, starts, "ninja"))
        for path in paths_mentioning(self._project, starts, _NAME):
            try:
                self._of_file(path)
            except InputError as error:
                yield Gap(error.span or Span(self._project.source(path), 0, 0), error.message)
        self._routing.follow(())
        self._ninja.follow(())
        named = {self._root_named(value) for value in self._settings.everywhere("ROOT_URLCONF")} - {None}
        flattening = Flattening(
            "Django", lambda frame: self._routing.is_live(frame) and self._ninja.is_live(frame)
        )
        for router in self._modules.values():
            if router in named or not self._is_included(router):
                router.is_application = router in named or not named
                yield from flattening.of(router)

    def _is_included(self, router: Router) -> bool:
        """By its module's name, or by an import of its list."""
        return router in self._included or router.span.source.path in self._imported

    def _root_named(self, value: Origin) -> Router | None:
        return self._of_module(self._settings.imported(string(value) or "", value.span))

    def _of_module(self, module: Origin | None) -> Router | None:
        try:
            target = module.namespace.member(_NAME) if isinstance(module, Imported) else None
        except InputError as error:
            # The name is bound again under a condition, and all of its values count.
            return self._of_file(error.span.source.path) if error.span else None
        return self._of_file(target.span.source.path) if isinstance(target, Definition) else None

    def _of_file(self, path: str) -> Router | None:
        if path not in self._modules:
            outline = open_module(self._project, path).outline()
            definitions = [found for found in outline if found.name == _NAME and found.kind == "variable"]
            if not definitions:
                return None
            frame = self._tracer.frame_of(definitions[0])
            router = self._modules[path] = Router(frame, definitions[0].span)
            statements = (found for found in outline if found.kind == "statement")
            router.parts += ((frame, gap) for gap in unreadable_statements(statements, re.compile(_NAME)))
            seen: set[Origin] = set()
            for value in self._values(definitions, outline):
                router.parts += ((frame, part) for part in self._parts(value, frame, seen))
        return self._modules[path]

    def _values(self, definitions: list[Definition], outline: Sequence[Definition]) -> Iterator[Origin]:
        """All that `urlpatterns` is ever given. A list that wraps an earlier one takes its place."""
        wrapping = [
            found for found in definitions if re.search(rf"include\(\s*\(?{_NAME}", found.extent.text)
        ]
        for definition in definitions:
            if not wrapping or definition.extent.start >= wrapping[-1].extent.start:
                yield self._tracer.origin_of(definition, definition.span)
        for statement in outline if not wrapping else ():
            if statement.kind == "statement" and f"{_NAME}." in statement.extent.text:
                for site in call_sites(self._tracer.frame_of(statement), _adds_patterns):
                    yield from site.positional[-1:]

    def _parts(self, origin: Origin | None, frame: Frame, seen: set[Origin]) -> Iterator[Part]:
        """Of a pattern, or of any list of them."""
        for option in alternatives(origin):
            if option in seen or option in self._open or is_absent(option):
                continue
            seen.add(option)
            if isinstance(option, Result) and option.span.source is not frame.code.span.source:
                self._imported.add(option.span.source.path)
            self._open.add(option)
            yield from self._parts_of_one(option, frame, seen)
            self._open.discard(option)

    def _parts_of_one(self, option: Origin, frame: Frame, seen: set[Origin]) -> Iterator[Part]:
        name = _called(option)
        inner: Sequence[Origin] = ()
        match option:
            case Items(items=inner) | Computed(operator="+", operands=inner):
                pass
            case Element(collection=collection):
                inner = [part for part in alternatives(collection) if not isinstance(part, Items)]
            case Result(site=site) if name in ("path", "re_path", "url"):
                yield from self._pattern(site, is_regex=name != "path")
            case Result(site=site) if name in _PASS_THROUGH:
                inner = site.positional
            case Attribute(name="urls", owner=owner) if routers := self._routers_of(owner):
                site = frame.site(form.Call(option.span, form.Name(option.span, "include")))
                yield from (Mount(router, "", site) for router in routers)
            case _ if name not in _STATIC_FILES:
                yield unknown_router(option, option.span, "")
        for item in inner:
            yield from self._parts(item, frame, seen)

    def _routers_of(self, value: Origin) -> list[Router]:
        return self._routing.routers_of(value) or self._ninja.routers_of(value)

    def _pattern(self, site: Site, *, is_regex: bool) -> Iterator[Part]:
        route, view = site.argument(0, "route"), site.argument(1, "view")
        if is_from(view, "django.views.static.serve"):
            return
        if isinstance(route, Result) and _called(route) in ("gettext", "gettext_lazy"):
            route = route.site.argument(0)
        texts = path_texts(route, self._settings.value_of) if route else None
        if texts is None:
            yield unknown_path(site.span, "path", route)
        spelled = (paths_of(text) if is_regex else [from_converters(text)] for text in texts or ())
        for path in dict.fromkeys(path.rstrip("/") for paths in spelled for path in paths):
            for option in alternatives(view):
                if _called(option) == "include" or any(
                    name.endswith(".urls") for name in library_names(option)
                ):
                    given = option.site.argument(0, "arg") if isinstance(option, Result) else option
                    yield self._inclusion(given, path, site)
                elif isinstance(option, Items) or getattr(option, "name", "") == "urls":
                    yield self._inclusion(option, path, site)
                else:
                    yield from routes_of_view(option, path, site.span, self._settings)

    def _inclusion(self, given: Origin | None, prefix: str, site: Site) -> Part:
        if isinstance(given, Items) and len(given.items) > 1 and string(given.items[1]) is not None:
            given = given.items[0]
        if given and (dotted := string(given)):
            given = self._settings.imported(dotted, site.span)
        if router := self._of_module(given):
            self._included.add(router)
            return Mount(router, prefix, site)
        if given is None or isinstance(given, Imported):
            return unknown_router(None, site.span, prefix)
        router = Router(site.frame, site.span)
        router.parts += ((site.frame, part) for part in self._parts(given, site.frame, set()))
        return Mount(router, prefix, site)


def _called(origin: Origin) -> str:
    """The last word of the library's function that gave a value."""
    names = library_names(origin.site.callee) if isinstance(origin, Result) else ()
    return min((name.rpartition(".")[2] for name in names), default="")


def _adds_patterns(call: form.Call) -> bool:
    return callee_name(call) in ("append", "extend", "insert") and call.callee.span.text.startswith(
        f"{_NAME}."
    )
