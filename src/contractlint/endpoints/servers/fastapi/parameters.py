"""The parameters of a handler and of its dependencies, each with the place that FastAPI fills it from."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.classes import bound, find_member, member_of, own_classes
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import call_of, closures, is_from_under, library_names, string
from contractlint.evaluate.origins.types import instance_of, instances_of, library_type, unaliased
from contractlint.evaluate.origins.values import (
    Class,
    Closure,
    Frame,
    Instance,
    Origin,
    Record,
    Result,
    Site,
    Type,
    alternatives,
    items_of,
)
from contractlint.ir import form
from contractlint.notations.python.stated import read_parsed
from contractlint.shapes.model import (
    Anything,
    Array,
    Default,
    Field,
    Object,
    Shape,
    Tuple,
    Unknown,
    nullable,
    union,
)
from contractlint.shapes.normal import normalize

Place: TypeAlias = Literal["query", "body", "form", "request", "elsewhere", "unknown"]

_PLACES: dict[str, Place] = {
    "Query": "query",
    "Body": "body",
    "Form": "form",
    "File": "form",
    **dict.fromkeys(("Path", "Header", "Cookie"), "elsewhere"),
}
_DEPENDS = ("Depends", "Security")
_MARKER_MODULES = ("fastapi", "fastapi.params", "fastapi.param_functions", "ninja")
_OWN_TYPES: dict[str, Place] = {
    **dict.fromkeys(("Request()", "HTTPConnection()"), "request"),
    **dict.fromkeys(("Response()", "BackgroundTasks()", "SecurityScopes()", "WebSocket()"), "elsewhere"),
    "UploadFile()": "form",
}
_PASSWORD_FORM = ("username", "password", "grant_type", "scope", "client_id", "client_secret")


class Parameter(Struct, eq=False, dict=True):
    name: str
    span: Span
    stated: Type | None = None
    default: Origin | None = None
    marker: Site | None = None
    """The call of `Query`, `Body` or their kin."""
    owner: Closure | None = None

    @cached_property
    def place(self) -> Place:
        if self.marker:
            return _PLACES[_marker_name(self.marker)]
        if self.stated is None:
            return "query"
        if own := _own_place(self.stated):
            return own
        normal = normalize(self.shape)
        if normal.shapes(Unknown) or any(foreign.wire is None for foreign in normal.foreign):
            return "unknown"
        if not is_structured(self.shape):
            return "query"
        # A library's call in place of a default may be a dependency under another name.
        return "unknown" if isinstance(self.default, Result) else "body"

    @cached_property
    def shape(self) -> Shape:
        if self.stated is None or _own_place(self.stated):
            return Anything(self.span)
        shape = read_parsed(self.stated, self.marker.span if self.marker else None).reads
        return _unvalidated(shape) if _holds_table(self.stated) else shape

    @cached_property
    def field(self) -> Field:
        marker, default = self.marker, self.default
        alias = marker.keyword("validation_alias") or marker.keyword("alias") if marker else None
        if marker and default is None:
            default = marker.argument(0, "default") or marker.keyword("default_factory")
        if default and default.span.text == "...":
            default = None
        shape = Anything(self.span) if normalize(self.shape).shapes(Unknown) else self.shape
        name = string(alias) or self.name
        return Field(
            name, self.span, shape, default is not None, _default(default), named_explicitly=bool(alias)
        )


class Inputs(Struct, eq=False):
    parameters: list[Parameter] = []
    models: list[Class] = []
    """Dependencies whose fields are each a parameter."""
    form_fields: list[Field] = []
    has_unknown: bool = False
    """A dependency that is not in the checkout may read more."""
    _seen: set[object] = set()

    def add_listed(self, site: Site | None) -> None:
        """The `dependencies` of a route, a router or an inclusion."""
        listed = site.keyword("dependencies") if site else None
        for item in items_of(listed) if listed and not _is_none(listed) else ():
            marker = _marker(item)
            self.add_callable(marker.argument(0, "dependency") if marker else item)

    def add_callable(self, origin: Origin | None) -> None:
        for option in alternatives(origin):
            called = (
                closures(member_of(option, "__call__", option.span)) if isinstance(option, Instance) else []
            )
            if isinstance(option, Closure) or called:
                self._add_function(option if isinstance(option, Closure) else called[0])
            elif isinstance(option, Class) and not _is_security(option):
                self._add_class(option)
            elif not _is_none(option):
                self._add_library(option)

    def add_controller(self, named: Class) -> None:
        """The class of a handler, whose marked attributes are injected."""
        for parameter in _attributes(named):
            if _markers(parameter):
                self._add(parameter)

    def _add_function(self, function: Closure) -> None:
        if function.form in self._seen:
            return
        self._seen.add(function.form)
        for node in function.form.parameters[1 if function.form.receiver else 0 :]:
            if node.kind in ("rest", "keywords"):
                self.has_unknown = True
            else:
                self._add(_parameter(node.name, node, node.default, function.frame, function))

    def _add_class(self, named: Class) -> None:
        if constructor := find_member(named, "__init__"):
            self.add_callable(bound(*constructor, instance_of(named)))
        elif any(map(_markers, parameters := _attributes(named))):
            for parameter in parameters:
                self._add(parameter)
        else:
            self.models.append(named)

    def _add_library(self, origin: Origin) -> None:
        span, names = origin.span, library_names(origin)
        if any("OAuth2PasswordRequestForm" in name for name in names):
            required = _PASSWORD_FORM[:2]
            self.form_fields += (
                Field(name, span, Anything(span), name not in required) for name in _PASSWORD_FORM
            )
        elif not _is_security(origin) or any("APIKeyQuery" in name for name in names):
            self.has_unknown = True

    def _add(self, parameter: Parameter) -> None:
        marker = next(reversed(_markers(parameter)), None)
        if marker is None or _marker_name(marker) not in _DEPENDS:
            parameter.marker = marker
            parameter.default = None if _marker(parameter.default) else parameter.default
            self.parameters.append(parameter)
        elif dependency := marker.argument(0, "dependency"):
            self.add_callable(dependency)
        else:
            for instance in instances_of(parameter.stated) if parameter.stated else ():
                self.add_callable(instance.of)


def is_structured(shape: Shape) -> bool:
    return any(isinstance(option.shape, Object | Array | Tuple) for option in normalize(shape).options)


def _holds_table(stated: Type, depth: int = 0) -> bool:
    """Whether it is a SQLModel with `table=True`, or a list of them."""
    for instance in instances_of(stated):
        if isinstance(named := instance.of, Class) and named.form.keywords:
            table = entry(Record(named.span, named.form.keywords, named.frame), "table")
            return table is not None and truth_of(table) is True
    return depth < 4 and any(_holds_table(inner, depth + 1) for inner in unaliased(stated).arguments)


def _unvalidated(shape: Shape) -> Shape:
    """A table is made from whatever it is given, so any of its fields may be absent or null."""
    options: list[Shape] = []
    for option in normalize(shape).options:
        match option.shape:
            case Object() as record:
                fields = {
                    name: replace(field, shape=nullable(field.shape), optional=True)
                    for name, field in record.fields.items()
                }
                options.append(replace(record, fields=fields))
            case Array() as array:
                options.append(replace(array, items=_unvalidated(array.items)))
            case other:
                options.append(other)
    return union(shape.span, *options)


def _parameter(
    name: str, node: form.Form, default: form.Form | None, frame: Frame, owner: Closure | None
) -> Parameter:
    stated = Type(node.annotation, frame) if node.annotation else None
    return Parameter(name, node.span, stated, frame.trace(default) if default else None, owner=owner)


def _attributes(named: Class) -> list[Parameter]:
    found = {
        definition.name: _parameter(
            definition.name, definition.form, definition.form.value, owner.frame, None
        )
        for owner in reversed(own_classes(named))
        for definition in owner.form.definitions
        if definition.kind == "variable"
        and isinstance(definition.form, form.Variable)
        and definition.form.annotation
    }
    return list(found.values())


def _markers(parameter: Parameter) -> list[Site]:
    given = [*(_metadata(parameter.stated) if parameter.stated else ()), parameter.default]
    return [marker for marker in map(_marker, given) if marker]


def _metadata(stated: Type, depth: int = 0) -> Iterator[Origin]:
    if depth < 8 and library_type(stated) == "typing.Annotated":
        stated = unaliased(stated)
        yield from (item for inner in stated.arguments[:1] for item in _metadata(inner, depth + 1))
        yield from (
            stated.frame.trace(item) for item in stated.annotation.arguments if isinstance(item, form.Form)
        )


def _marker(origin: Origin | None) -> Site | None:
    if inner := call_of(origin, "pydantic.Field"):
        origin = inner.argument(0, "default")
    sites = (option.site for option in alternatives(origin) if isinstance(option, Result))
    return next((site for site in sites if _marker_name(site)), None)


def _marker_name(site: Site) -> str:
    names = (name.rpartition(".") for name in library_names(site.callee))
    return next(
        (name for module, _, name in names if module in _MARKER_MODULES and name in (*_PLACES, *_DEPENDS)), ""
    )


def _own_place(stated: Type, depth: int = 0) -> Place | None:
    """For the types that the framework fills itself."""
    for instance in instances_of(stated):
        for name in library_names(instance):
            if name.startswith(("fastapi.", "starlette.")):
                return _OWN_TYPES.get(name.rpartition(".")[2], "elsewhere")
    inner = unaliased(stated).arguments if depth < 4 else []
    return "form" if any(_own_place(argument, depth + 1) == "form" for argument in inner) else None


def _is_security(origin: Origin) -> bool:
    return is_from_under(origin, "fastapi.security.")


def _is_none(origin: Origin) -> bool:
    return all(isinstance(option, origins.Literal) for option in alternatives(origin))


def _default(origin: Origin | None) -> Default | None:
    match alternatives(origin):
        case [] | [origins.Literal(value=None)]:
            return None
        case [origins.Literal(value=str() | int() | float() as value) as literal]:
            return Default(value, literal.span)
        case options:
            return Default(None, options[0].span, known=False)
