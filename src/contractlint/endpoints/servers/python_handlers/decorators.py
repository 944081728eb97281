"""Follows routes through the checkout's own decorators, such as `@protected(router.get, "/me")`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.endpoints.servers.python_handlers.paths import unknown_path, unreadable_statements
from contractlint.endpoints.servers.python_handlers.routers import VERBS
from contractlint.endpoints.servers.routers import Part, Route, Router
from contractlint.endpoints.servers.routing import RouterCall, Routing
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.search import call_sites, mentions
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Closure,
    Frame,
    Given,
    Origin,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.table import open_module

_MAX_WRAPPERS = 3


class WrappedCall(RouterCall, eq=False, kw_only=True):
    outermost: Span
    """The decorator that stands above the handler."""


def registered_at(call: RouterCall) -> Span:
    return call.outermost if isinstance(call, WrappedCall) else call.site.span


class RouteAfterSetting(Route, eq=False, kw_only=True):
    setting: Origin
    """What comes before its path, and is known only at run time."""


class DecoratorRouting(Routing):
    def add(self, call: RouterCall, part: Part) -> None:
        """The routes that start with one setting make a router of their own, whose prefix is not known."""
        if not isinstance(part, RouteAfterSetting):
            super().add(call, part)
            return
        span = part.setting.span
        key = (call.router, span)
        if key not in self._after_settings:
            self._after_settings[key] = Router(call.router.made_in, span)
            self.adopt(self._after_settings[key])
            super().add(call, replace(unknown_path(part.span), unplaced=(span,)))
        self._after_settings[key].parts.append((call.site.frame, part))

    @cached_property
    def _after_settings(self) -> dict[tuple[Router, Span], Router]:
        return {}

    def _register(self, site: Site, decorated: Closure | None = None, owner: Class | None = None) -> bool:
        if super()._register(site, decorated, owner):
            return True
        for inner, method in self._wrapped(site, decorated, 0) if decorated else ():
            for router in self.routers_of(method.owner):
                call = WrappedCall(router, method.name, inner, decorated, outermost=site.span)
                self._framework.register(call, self)
        return False

    def _read_file(self, path: str) -> None:
        super()._read_file(path)
        adders, verbs = "|".join(self._framework.methods - set(VERBS)), "|".join(VERBS)
        calls = re.compile(rf"\.(?:{adders})\(|@[\w.]+\.(?:{verbs})\(")
        with suppress(InputError):  # It has been reported.
            self._unreadable += unreadable_statements(open_module(self.tracer.project, path).outline(), calls)

    def _read_decorated(self, origin: Origin) -> None:
        """A function in a loop at the top level is read with its loop, which gives its names their values."""
        definition = origin.frame.definition if isinstance(origin, Closure) else None
        if (
            definition
            and definition.kind == "function"
            and isinstance(origin, Closure)
            and not origin.frame.parent
        ):
            start = definition.extent.start
            is_indented = start > 0 and definition.extent.source.text[start - 1] in " \t"
            outline = self.tracer.module_at(definition.span).outline() if is_indented else ()
            if any(
                other.kind == "statement" and other.extent.start < start < other.extent.end
                for other in outline
            ):
                return
        super()._read_decorated(origin)

    def _wrapped(self, site: Site, handler: Closure, depth: int) -> Iterator[tuple[Site, Attribute]]:
        for wrapper in closures(site.callee) if depth < _MAX_WRAPPERS else ():
            if not (can_enter(wrapper, site.frame) and self._may_register(wrapper, site)):
                continue
            # Read on its own, the wrapper would only give a route whose path is not known.
            self._called.add(wrapper.form)
            returned = closures(site.frame.trace(site.form))
            for frame in (enter(wrapper, site), *(enter(inner, Given([handler])) for inner in returned)):
                for inner in _sites_in(frame):
                    methods = [callee for callee in alternatives(inner.callee) if self._is_method(callee)]
                    yield from ((inner, method) for method in methods if isinstance(method, Attribute))
                    yield from () if methods else self._wrapped(inner, handler, depth + 1)

    def _may_register(self, wrapper: Closure, site: Site) -> bool:
        names = "|".join(self._framework.methods)
        return mentions(wrapper.span, re.compile(rf"\.(?:{names})\(")) or any(
            self._is_method(given) or self.routers_of(given) for given in site.positional
        )

    def _is_method(self, origin: Origin) -> bool:
        return (
            isinstance(origin, Attribute)
            and origin.name in self._framework.methods
            and bool(self.routers_of(origin.owner))
        )


def _sites_in(frame: Frame) -> Iterator[Site]:
    yield from call_sites(frame)
    for function in flow_of(frame.code).functions:
        yield from (
            frame.site(decorator) for decorator in function.decorators if isinstance(decorator, form.Call)
        )
