"""Clients that code is given: as an argument, in props, or through a React context or a store."""

import re
from collections.abc import Callable, Iterator

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.naming import names_a_client
from contractlint.endpoints.clients.parents import parents_in
from contractlint.endpoints.clients.request import VERBS, option, present
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.queries import call_of, closures, library_names, spellings, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import through_callers
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.types import stated_types, unaliased
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Instance,
    Origin,
    Record,
    Result,
    Site,
    Type,
    Typed,
    alternatives,
    one_of,
)
from contractlint.ir import form

_HANDING_ON = ("react.", "preact.", "preact/")


def context_of(value: Origin) -> Site | None:
    """The call that made the context which a value is read from."""
    used = call_of(value, "react.useContext", "react.use")
    return used and call_of(used.argument(0), "react.createContext")


class Injection:
    def __init__(self, tracer: Tracer, sites: Sites, libraries: Libraries) -> None:
        self._libraries = libraries
        self._shared: dict[tuple[str, str], list[Origin]] = {}
        self._tracer = tracer
        self._sites = sites
        self._provided: dict[form.Call, list[Origin]] = {}

    def callee_of(self, site: Site) -> Origin:
        """Finding callers is slow, so it is done only where an unknown callee is given a path."""
        if "injected" not in site.__dict__:
            is_wanted = not is_known(site.callee) and _takes_a_path(site)
            site.__dict__["injected"] = self._found(site.callee) if is_wanted else site.callee
        found: Origin = site.__dict__["injected"]
        return found

    def _found(self, callee: Origin) -> Origin:
        """The value knows its base, so it goes before its type, and a key in a store is the last resort.

        Once a key has needed that, its many other uses are spared the search for callers.
        """
        if is_known(shared := self._with_root(callee, lambda value: self._shared.get(self._key(value), []))):
            return shared
        passed = self._with_root(through_callers(self._tracer, callee), self._provided_for)
        if is_known(passed):
            return passed
        stated = self._with_root(callee, _as_stated)
        if is_known(stated):
            return stated
        shared = self._with_root(callee, self._shared_as)
        return shared if is_known(shared) else passed

    def _shared_as(self, value: Origin) -> list[Origin]:
        """A store or a container hands a client out under the key that it was put in with."""
        key = _, name = self._key(value)
        if name in VERBS or not (name and names_a_client(name)):
            return []
        if key not in self._shared:
            made = list(dict.fromkeys(self._made_under(*key)))
            self._shared[key] = made if len(made) == 1 else []
        return self._shared[key]

    def _key(self, value: Origin) -> tuple[str, str]:
        package = self._tracer.project.service(Scope).package_of(value.span.source.path)
        return package, value.name if isinstance(value, Attribute) else ""

    def _made_under(self, package: str, name: str) -> Iterator[Origin]:
        """What the objects of a package hold under a key, where the code that fills them makes it."""
        package_of = self._tracer.project.service(Scope).package_of
        making = re.compile(rf"{re.escape(name)}\s*[=:][^;]{{0,120}}?(?:\bnew |\.create\()")
        for frame in self._libraries.frames_matching(making, f"{name} =", f"{name}:"):
            for node in parents_in(frame.code) if package_of(frame.code.span.source.path) == package else ():
                if isinstance(node, form.Property) and getattr(node.key, "value", None) == name:
                    value = frame.trace(node.value)
                    if all(isinstance(one, Instance | Result) for one in alternatives(value)):
                        yield value

    def _with_root(self, origin: Origin, replacements: Callable[[Origin], list[Origin]]) -> Origin:
        """Replaces the start of `a.b.c`, wherever something better is known for it."""
        options: list[Origin] = []
        for choice in alternatives(origin):
            if isinstance(choice, Attribute):
                owner = self._with_root(choice.owner, replacements)
                if owner is not choice.owner:
                    choice = self._tracer.member(owner, choice.name)
            options += replacements(choice) or [choice]
        return origin if options == alternatives(origin) else one_of(origin.span, options)

    def _provided_for(self, value: Origin) -> list[Origin]:
        """What a context holds is the `value` of each element that provides it."""
        made = context_of(value)
        if made is None:
            return []
        if made.form not in self._provided:
            names = {made.frame.definition.name} if made.frame.definition else set()
            providers = (site for site in self._sites.rendering(names) if _provides(site, made))
            self._provided[made.form] = present(
                *(option(site.argument(0), "value", site) for site in providers)
            )
        return self._provided[made.form]


def _provides(element: Site, made: Site) -> bool:
    """Since React 19, the context is its own provider."""
    tags = (tag.owner if isinstance(tag, Attribute) else tag for tag in alternatives(element.callee))
    return any((site := call_of(tag, "react.createContext")) and site.form is made.form for tag in tags)


def _as_stated(value: Origin) -> list[Origin]:
    """With the type that its context states, or that an object type written in place gives it."""
    made = context_of(value)
    types = made.type_arguments[:1] if made else []
    if isinstance(value, Attribute):
        for owner in map(unaliased, stated_types(value.owner)):
            if owner.annotation.field_type and (field := owner.annotation.field_type(value.name)):
                types.append(Type(field, owner.frame))
    return [Typed(value.span, stated, lambda: value) for stated in types]


def is_known(callee: Origin) -> bool:
    """React only hands on what a context or a state holds."""
    return bool(closures(callee)) or any(not name.startswith(_HANDING_ON) for name in library_names(callee))


def _takes_a_path(site: Site) -> bool:
    first = site.argument(0) if len(site.form.arguments) < 5 else None
    if first is None or any(isinstance(argument, form.Function) for argument in site.form.arguments):
        return False
    # A wrapper may hand on the settings that it is given, with its own under them.
    if isinstance(first, Record) and isinstance(site.callee, Argument):
        return bool(contents_of(first).others) or "url" in contents_of(first).entries
    # Some clients take the method before the path.
    path = (site.argument(1) if (string(first) or "").lower() in VERBS else None) or first
    return any(isinstance(part, str) and "/" in part for way in spellings(path) for part in way)
