"""The settings of a Django project, and what they and `include` name by a dotted path."""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath

from contractlint.core.source import Span
from contractlint.evaluate.origins.queries import is_from, string
from contractlint.evaluate.origins.search import modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class, Library, Origin, Record, alternatives
from contractlint.ir import form


class Settings:
    def __init__(self, tracer: Tracer, paths: Sequence[str]) -> None:
        self._tracer = tracer
        self._paths = paths
        self._found: dict[str, list[Origin]] = {}

    def everywhere(self, name: str) -> list[Origin]:
        """The value in each file that sets it."""
        if name not in self._found:
            self._found[name] = [
                self._tracer.origin_of(definition, definition.span)
                for module in modules_mentioning(self._tracer, self._paths, f"{name} =", f"{name}:")
                for definition in self._definitions(module.outline())
                if definition.name == name and definition.kind == "variable"
            ]
        return self._found[name]

    def _definitions(self, outline: Sequence[form.Definition]) -> Iterator[form.Definition]:
        """With django-configurations, the settings are the attributes of a class."""
        yield from outline
        for definition in outline:
            if definition.kind == "class" and "configurations" in definition.span.source.text:
                named = self._tracer.origin_of(definition, definition.span)
                if isinstance(named, Class) and is_from(named, "configurations.Configuration"):
                    yield from named.form.definitions

    def value_of(self, origin: Origin) -> Origin | None:
        """What `django.conf.settings.NAME` holds."""
        name = origin.name.removeprefix("django.conf.settings.") if isinstance(origin, Library) else ""
        return next(iter(self.everywhere(name)), None) if name.isidentifier() else None

    def of_rest_framework(self, key: str, near: Span) -> Origin | None:
        """From the settings file that is nearest to a view, since a checkout may hold several projects."""
        tables = [
            table
            for found in self.everywhere("REST_FRAMEWORK")
            for table in alternatives(found)
            if isinstance(table, Record)
        ]
        tables.sort(key=lambda table: -len(commonpath([table.span.source.path, near.source.path])))
        return next(filter(None, (self._tracer.entry(table, key) for table in tables)), None)

    def imported(self, dotted: str, at: Span) -> Origin | None:
        """A module, as the file of `at` would import it."""
        if not re.fullmatch(r"\w+(?:\.\w+)*", dotted):
            return None
        target = self._tracer.target_of(form.Name(at, f"%import {dotted}"))
        return self._tracer.origin_of(target, at) if target else None

    def named_class(self, origin: Origin | None) -> Origin | None:
        """A class that a setting names by its dotted path, or else the value itself."""
        dotted = string(origin)
        if origin is None or dotted is None:
            return origin
        module, _, name = dotted.rpartition(".")
        owner = self.imported(module, origin.span)
        return self._tracer.member(owner, name) if owner else origin
