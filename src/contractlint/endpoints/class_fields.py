"""What the decorators of class-validator and class-transformer say of the fields of a class."""

from msgspec.structs import replace

from contractlint.evaluate.origins.classes import ancestors, find_member, own_classes
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import call_of, is_from, library_names, string
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Class,
    Origin,
    Record,
    Result,
    Site,
    Type,
    alternatives,
    items_of,
)
from contractlint.ir import form
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Anything, Array, Field, Object, Shape, union
from contractlint.shapes.normal import normalize

CONVERTERS = ("class-transformer.plainToClass", "class-transformer.plainToInstance")
_NOT_VALIDATORS = ("class-transformer.", "@nestjs/swagger.", "typeorm.")
_MAPPERS = [
    f"@nestjs/{package}.{name}Type"
    for package in ("swagger", "mapped-types")
    for name in ("Omit", "Pick", "Partial")
]
_MAX_DEPTH = 8
_EXPOSE = "class-transformer.Expose"


def validators_of(named: Class, name: str) -> set[str]:
    """The names of a field's decorators that may validate it. One that is not found may have any."""
    if find_member(named, name) is None:
        return {"?"}
    origins = [min(library_names(found), default="?") for found in _decorators(named, name)]
    checks = (origin for origin in origins if not origin.startswith(_NOT_VALIDATORS))
    return {origin.rpartition(".")[2].removesuffix("()") for origin in checks}


def converted(site: Site) -> Shape | None:
    """What `plainToInstance` makes, where it keeps only the fields that are exposed. A list gives a list."""
    match alternatives(site.argument(0)), alternatives(site.argument(2)):
        case [Class() as named], [Record() as options] if _keeps_only_exposed(options):
            pass
        case _:
            return None
    one = _exposed(named, 0)
    return union(site.span, one, Array(site.span, one))


def _exposed(named: Class, depth: int) -> Object:
    whole = Object(named.span)
    for owner in reversed(ancestors(named)):
        if not isinstance(owner, Class):
            whole = _mapped(owner, depth) or Object(named.span, whole.fields, Anything(named.span))
            continue
        for member in owner.form.definitions:
            for exposed in _exposing(named, member.name):
                for name in (member.name, _wire_name(exposed) or member.name):
                    whole.fields[name] = Field(name, member.span, _field_shape(owner, member))
    return Object(named.span, whole.fields, whole.extra)


def _mapped(base: Origin, depth: int) -> Object | None:
    """Of a base that Nest's `OmitType`, `PickType` or `PartialType` makes, which keeps the decorators."""
    site = call_of(base, *_MAPPERS) if depth < _MAX_DEPTH else None
    source = site.argument(0) if site else None
    if site is None or not isinstance(source, Class):
        return None
    listed = site.argument(1)
    keys = {string(item) for item in items_of(listed)} if listed else set()
    whole, is_pick = _exposed(source, depth + 1), callee_name(site.form) == "PickType"
    fields = {name: field for name, field in whole.fields.items() if (name in keys) == is_pick}
    return None if is_pick and None in keys else Object(whole.span, fields, whole.extra)


def _keeps_only_exposed(options: Record) -> bool:
    is_excluding = getattr(entry(options, "excludeExtraneousValues"), "value", None) is True
    return is_excluding or string(entry(options, "strategy")) == "excludeAll"


def _decorators(named: Class, name: str) -> list[Origin]:
    """Those on a base class still hold for a field that is declared again."""
    return [
        owner.frame.trace(decorator)
        for owner in own_classes(named)
        for member in owner.form.definitions
        if member.name == name
        for decorator in getattr(member.form, "decorators", ())
    ]


def _exposing(named: Class, name: str) -> list[Site]:
    sites = (found.site for found in _decorators(named, name) if isinstance(found, Result))
    return [site for site in sites if is_from(site.callee, _EXPOSE)]


def _wire_name(exposed: Site) -> str | None:
    options = exposed.argument(0)
    return string(entry(options, "name")) if isinstance(options, Record) else None


def _field_shape(owner: Class, member: form.Definition) -> Shape:
    """An object inside is copied whole unless it is converted too, so it may have more keys."""
    stated = member.form.annotation
    is_changed = any(
        is_from(found, "class-transformer.Transform()") for found in _decorators(owner, member.name)
    )
    declared = declaration_of(Type(stated, owner.frame)) if stated and not is_changed else None
    if declared is None:
        return Anything(member.span)
    normal = normalize(declared.writes)
    if normal.shapes(Array):
        return Array(member.span, Anything(member.span))
    records = [replace(record, extra=Anything(record.span)) for record in normal.shapes(Object)]
    return union(member.span, *records) if records else declared.writes
