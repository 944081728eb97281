"""The call that declares one field of a model, a serializer or a schema: its class and its arguments."""

from typing import Any

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import library_construction
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Class,
    Instance,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)
from contractlint.shapes.model import Default


class Options(Struct, eq=False):
    span: Span
    given: dict[str, Origin] = {}
    is_complete: bool = True
    """False if more arguments may be spread into the call."""

    def flag(self, name: str, default: bool = False) -> bool | None:
        """None if it may be either."""
        if name in self.given:
            return truth_of(self.given[name])
        return default if self.is_complete else None

    def constant(self, name: str) -> Any:
        match alternatives(self.given.get(name)):
            case [Literal(value=str() | int() | float() as value)]:
                return value
        return None

    def number(self, name: str) -> Any:
        value = self.constant(name)
        return None if isinstance(value, str) else value

    def default(self) -> Default | None:
        match alternatives(self.given.get("default")):
            case [] | [Literal(value=None)]:
                return None
        value = self.constant("default")
        return Default(value, self.given["default"].span, known=value is not None)


class FieldCall(Struct, eq=False):
    site: Site
    classes: frozenset[str]
    """The library classes that it is an instance of, by their full names."""
    own_class: Class | None
    """If the checkout derives it."""
    options: Options

    @property
    def kinds(self) -> list[str]:
        return sorted(name.rpartition(".")[2] for name in self.classes)

    def is_from(self, *packages: str) -> bool:
        return any(name.startswith(packages) for name in self.classes)


def field_call(origin: Origin | None) -> FieldCall | None:
    match alternatives(origin):
        case [Result(site=site)]:
            return FieldCall(site, library_names(site.callee), None, options_of(site))
        case [Instance(of=Class() as named, site=Site() as site) as instance]:
            inner = options_of(library_construction(instance) or site)
            inner.given = options_of(site).given | inner.given
            return FieldCall(site, library_names(named), named, inner)
    return None


def options_of(site: Site) -> Options:
    return options_in(site.keywords, site.span)


def options_in(record: Record, span: Span) -> Options:
    contents = contents_of(record)
    return Options(span, {name: entry.value for name, entry in contents.entries.items()}, not contents.others)
