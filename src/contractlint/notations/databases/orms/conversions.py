"""What a custom column type makes of the value that it reads from the database."""

import sys

from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.classes import member_of, outside_bases
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, library_names, only
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Instance,
    Origin,
    Result,
    Type,
    alternatives,
)
from contractlint.notations.databases.rows import Maker, formatted, without_null
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Anything, Shape, String, Unknown
from contractlint.shapes.normal import normalize

_MADE_BY: dict[str, Maker] = {"uuid.UUID()": formatted("uuid"), "json.loads()": Anything}
_KEEP_THE_TYPE = ("replace", "astimezone", "strip", "lower", "upper")


def converted_shape(named: Class, method_name: str, stored: Shape | None) -> Shape | None:
    """The method's stated result tells it, or else what the method returns. None if neither does."""
    method = next(iter(closures(member_of(instance_of(named), method_name, named.span))), None)
    if method is None:
        return None
    frame = enter(method)
    stated = declaration_of(Type(method.form.result, frame)) if method.form.result else None
    if stated and not normalize(stated.writes).shapes(Unknown):
        return without_null(stated.writes)
    made = [option for option in alternatives(returned(frame)) if not is_absent(option)]
    names = {name for option in made for name in library_names(option)}
    if maker := next((maker for name, maker in _MADE_BY.items() if name in names), None):
        return maker(named.span)
    changed = [option for option in made if not _is_given(option)]
    if changed and all(_method_of(option) == "decode" for option in changed):
        return String(named.span)
    return stored if made and not changed else None


def gives_objects(named: Class, method_name: str) -> bool:
    """Whether the method wraps each value in a class that is no kind of number, list or dictionary."""
    method = next(iter(closures(member_of(instance_of(named), method_name, named.span))), None)
    made = alternatives(returned(enter(method))) if method else []
    changed = [option for option in made if not is_absent(option) and not _is_given(option)]
    return bool(changed) and all(map(_is_object, changed))


def _is_object(origin: Origin) -> bool:
    if isinstance(origin, Instance) and isinstance(origin.of, Class):
        return not outside_bases(origin.of)
    # Of another package, only the name tells that it is a class.
    names = [name.split(".") for name in library_names(origin)] if isinstance(origin, Result) else []
    return bool(names) and all(
        name[-1][0].isupper() and name[0] not in sys.stdlib_module_names for name in names
    )


def _method_of(origin: Origin) -> str:
    callee = only(origin.site.callee) if isinstance(origin, Result) else None
    return callee.name if isinstance(callee, Attribute) else ""


def _is_given(origin: Origin) -> bool:
    """It is the stored value, or one of the same type that is made from it."""
    if isinstance(origin, Result) and _method_of(origin) in _KEEP_THE_TYPE:
        owner = getattr(only(origin.site.callee), "owner", None)
        return all(map(_is_given, alternatives(owner)))
    return isinstance(origin, Argument) and origin.position == 0
