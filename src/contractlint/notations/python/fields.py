"""One member of a class as a field on the wire: its names, its default and its documentation."""

from contextlib import suppress

from msgspec import Struct

from contractlint.core.errors import InputError
from contractlint.documents.nodes import Json
from contractlint.languages.python.idioms import (
    is_ellipsis,
)
from contractlint.notations.python.annotations import may_be_none
from contractlint.notations.python.context import Config, Context
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.members import Member
from contractlint.notations.python.metadata import settings_in
from contractlint.notations.python.settings import LIMITS, Settings, field_settings, from_keywords
from contractlint.notations.python.terms import Alias, Declared, Variable, walk
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Const, Default, Shape, Union
from contractlint.shapes.normal import normalize

_NO_DEFAULT = frozenset(
    {"pydantic.PydanticUndefined", "pydantic.Undefined", "pydantic.Required", "builtins.Ellipsis"}
    | {"dataclasses.MISSING", "msgspec.NODEFAULT", "attrs.NOTHING"}
)
_INSISTS = "..."
"""Among the options of a field that says in so many words that it has no default."""
LEFT_OUT = ("msgspec.UNSET", "msgspec.UnsetType", "pydantic.MISSING")
_EMPTY: dict[str, Json] = {
    "builtins.list": [],
    "builtins.tuple": [],
    "builtins.set": [],
    "builtins.dict": {},
    "builtins.str": "",
    "builtins.int": 0,
    "builtins.float": 0.0,
    "builtins.bool": False,
}


class Absence(Struct, frozen=True):
    """What a field holds when its key is missing."""

    default: Default | None = None
    is_none: bool = False
    is_left_out: bool = False
    """A sentinel that is not written either."""


def settings_for(member: Member, context: Context) -> Settings:
    assigned = Settings()
    if member.value:
        assigned = field_settings(member.value) or Settings({"default": member.value})
    annotated = settings_in(member.metadata, context)
    if _is_required(assigned.options.get("default")):
        assigned = assigned.then(Settings({_INSISTS: assigned.options["default"]})).without(["default"])
    # For limits `Annotated` beats the assigned `Field`; for all else it is the other way round.
    limits = {name: value for name, value in annotated.options.items() if name in LIMITS}
    settings = _configured(member.name, context.config).then(annotated).then(assigned).then(Settings(limits))
    return settings.without(context.config.dialect.ignored_options)


def _configured(name: str, config: Config) -> Settings:
    """What `Config.fields` says of a field. There a string is short for an alias."""
    entry = config.field_options.entries().get(name) if config.field_options else None
    if entry is None:
        return Settings()
    is_dict = entry.followed().span.text.startswith(("{", "dict"))
    return from_keywords(entry.entries() if is_dict else {"alias": entry})


def _is_required(default: Expression | None) -> bool:
    return default is not None and (is_ellipsis(default.node) or default.library_name() in _NO_DEFAULT)


def absence_of(member: Member, settings: Settings, config: Config) -> Absence | None:
    """None if the field is required."""
    value, factory = settings.options.get("default"), settings.options.get("default_factory")
    if value and value.called_name() == "attrs.Factory":
        factory = value.keywords("factory").get("factory")
    if factory:
        return _absence(factory, is_factory=True)
    if value and not _is_required(value):
        return (
            Absence(is_left_out=True)
            if value.library_name() in LEFT_OUT
            else _absence(value, is_factory=False)
        )
    if "typing.NotRequired" in member.qualifiers:
        return Absence(is_left_out=True)
    stated = settings.options.get(_INSISTS)
    insists = stated is not None and not stated.library_name().endswith("Undefined")
    is_implied = config.dialect.has_implicit_none and not insists and may_be_none(member.term)
    return Absence(is_none=True) if is_implied else None


def value_when_absent(absence: Absence | None) -> tuple[Json, ...]:
    """Empty if that is computed."""
    if absence and absence.is_none:
        return (None,)
    return (absence.default.value,) if absence and absence.default and absence.default.known else ()


def _absence(source: Expression, *, is_factory: bool) -> Absence:
    try:
        if not is_factory:
            value = source.constant()
        elif source.library_name() in _EMPTY:
            value = _EMPTY[source.library_name()]
        else:
            value = source.result()
    except InputError:
        return Absence(Default(None, source.span, known=False))
    return Absence(is_none=True) if value is None else Absence(Default(value, source.span))


def description_of(member: Member, settings: Settings) -> str:
    described = ""
    if "description" in settings.options:
        with suppress(InputError):
            described = settings.options["description"].text()
    return "\n".join(filter(None, (described, member.doc)))


def refuses_its_default(member: Member, absence: Absence, shape: Shape) -> bool:
    """A default that is validated and refused makes the field required. Other classes are left unbuilt."""
    if any(isinstance(inner, Declared | Alias | Variable) for inner in walk(member.term)):
        return False
    is_known = absence.is_none or (absence.default is not None and absence.default.known)
    value = absence.default and absence.default.value
    return is_known and not normalize(shape).unchecked and judge(shape, value).refused


def without_null(shape: Shape) -> Shape:
    if not isinstance(shape, Union):
        return Union(shape.span, ()) if isinstance(shape, Const) and shape.value is None else shape
    return Union(shape.span, tuple(map(without_null, shape.members)))
