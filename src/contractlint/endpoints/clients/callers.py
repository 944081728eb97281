"""What uses the function that a call stands in."""

from itertools import islice

from contractlint.endpoints.clients import naming
from contractlint.endpoints.clients.sites import Sites
from contractlint.endpoints.clients.texts import Texts
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Frame, Instance, Site
from contractlint.ir import form
from contractlint.project.search import files_holding

_MAX_CALLERS = 8
_CALLED_BY_FRAMEWORKS = frozenset({"default", "load", "main", "GET", "POST", "PUT", "PATCH", "DELETE"})


class Callers:
    def __init__(self, texts: Texts, sites: Sites) -> None:
        self._texts = texts
        self._sites = sites
        self._named: dict[str, list[Site]] = {}

    def of(self, frame: Frame) -> list[Site]:
        """The first few calls of a function."""
        names = sorted(naming.names_of(frame))
        sites = (
            site
            for name in names
            for site in self._sites_named(name)
            if any(callee.form is frame.code for callee in closures(site.callee))
        )
        return list(islice(sites, _MAX_CALLERS))

    def is_used(self, frame: Frame, receiver: Instance | None) -> bool:
        """A method that several objects share is used on `receiver` only if it is seen to be called on it."""
        functions = [outer for outer in frame.outward() if isinstance(outer.code, form.Function)]
        if not functions or getattr(functions[-1].code, "decorators", None):
            return True
        names, span = naming.names_of(functions[-1]), functions[-1].code.span
        is_default = span.source.text.endswith("default ", 0, span.start)
        if not names or is_default or not names.isdisjoint(_CALLED_BY_FRAMEWORKS):
            return True
        if receiver:
            return any(_identity(receiver) in self._receivers_of(name) for name in names)
        return any(map(self._is_named_twice, names))

    def _is_named_twice(self, name: str) -> bool:
        project = self._texts.project
        places = (start for _, text in self._texts.naming(name) for start in naming.offsets(text, name))
        # The methods of a component are called from its template.
        return len(list(islice(places, 2))) > 1 or bool(
            files_holding(project, project.files_matching("**/*.html"), name)
        )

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
