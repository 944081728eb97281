"""What calls the function that a call stands in."""

from itertools import chain, islice

from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.mutations import hook_call, mutating
from contractlint.endpoints.clients.page_globals import through_globals
from contractlint.endpoints.clients.plugins import through_plugins
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.clients.stores import actions_behind
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Closure, Frame, Instance, Site
from contractlint.ir import form

MAX_CALLERS = 8


class Callers:
    def __init__(self, libraries: Libraries, sites: Sites) -> None:
        self._libraries = libraries
        self._sites = sites
        self._named: dict[str, list[Site]] = {}
        self._giving: dict[tuple[form.Form, form.Form | None], list[Site]] = {}

    def of(self, frame: Frame) -> list[Site]:
        """The first few calls that give a function its arguments."""
        key = frame.code, getattr(hook_call(frame), "form", None)
        if key not in self._giving:
            sites = chain(self.by_name(frame), mutating(frame, self._libraries.texts, self.by_name))
            self._giving[key] = list(islice(sites, MAX_CALLERS))
        return self._giving[key]

    def by_name(self, frame: Frame) -> list[Site]:
        """The first few calls of a function, which get its result."""
        names = sorted(naming.names_of(frame))
        sites = (
            site
            for name in names
            for site in self._sites_named(name)
            if any(callee.form is frame.code for callee in self._callees(site))
        )
        return list(islice(sites, MAX_CALLERS))

    def _callees(self, site: Site) -> list[Closure]:
        callee = site.callee
        return (
            closures(callee)
            or actions_behind(callee)
            or closures(through_plugins(callee, self._libraries) or through_globals(site, self._libraries))
        )

    def is_called_on(self, frame: Frame, receiver: Instance) -> bool:
        """Whether a method that several objects share is seen to be called on this one."""
        functions = [outer for outer in frame.outward() if isinstance(outer.code, form.Function)]
        names = naming.names_of(functions[-1]) if functions else set()
        return not names or any(_identity(receiver) in self._receivers_of(name) for name in names)

    def _receivers_of(self, name: str) -> set[object]:
        return {
            identity
            for site in self._sites_named(name)
            for method in closures(site.callee)
            if isinstance(method.receiver, Instance)
            for identity in (_identity(method.receiver), getattr(method.receiver.of, "form", None))
        }

    def _sites_named(self, name: str) -> list[Site]:
        if name not in self._named:
            self._named[name] = list(self._sites.named({name}, set()))
        return self._named[name]


def _identity(instance: Instance) -> object:
    return instance.site.form if instance.site else getattr(instance.of, "form", None)
