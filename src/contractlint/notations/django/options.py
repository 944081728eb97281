"""The call that declares one field of a model, a serializer or a schema: its class and its arguments."""

from typing import Any

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import constructor_frames, library_construction
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import library_names, records, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Class,
    Frame,
    Instance,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
    one_of,
)
from contractlint.ir import form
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
            for frame in constructor_frames(instance):
                _apply_changes(inner.given, frame)
            return FieldCall(site, library_names(named), named, inner)
    return None


def _apply_changes(given: dict[str, Origin], constructor: Frame) -> None:
    """What a constructor puts into its `**kwargs` before it passes them on."""
    parameters = getattr(constructor.code, "parameters", ())
    rest = [parameter.name for parameter in parameters if parameter.kind == "keywords"]
    flow = flow_of(constructor.code)
    for write in flow.writes:
        match write.target:
            case form.Member(target=form.Name(name=name), key=form.Constant(value=str(key))) if name in rest:
                value = constructor.trace(write.value)
                if flow.guards[write]:
                    value = one_of(value.span, (value, given.get(key, Literal(value.span, None))))
                given[key] = value
    for method, target, call in flow.method_calls:
        if isinstance(target, form.Name) and target.name in rest:
            site = constructor.site(call)
            if method == "setdefault" and (option := string(site.argument(0))) and site.argument(1):
                given.setdefault(option, site.positional[1])
            elif method == "update":
                for record in (*records(site.argument(0)), site.keywords):
                    given |= options_in(record, site.span).given


def options_of(site: Site) -> Options:
    return options_in(site.keywords, site.span)


def options_in(record: Record, span: Span) -> Options:
    contents = contents_of(record)
    return Options(span, {name: entry.value for name, entry in contents.entries.items()}, not contents.others)
