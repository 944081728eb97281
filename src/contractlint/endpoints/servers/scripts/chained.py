"""The keys that Joi, Yup and express-validator ask for, which are required, and the values that are listed.

All three chain their rules as method calls. Types and limits are left open, since each of them converts.
"""

from collections.abc import Iterator, Sequence

from contractlint.core.source import Span
from contractlint.endpoints.servers.scripts.frameworks import chain_before, link_of
from contractlint.endpoints.servers.scripts.options import flattened, is_true, option
from contractlint.endpoints.servers.scripts.stated import Part
from contractlint.evaluate.origins.queries import is_from_under, records, string
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Literal, Origin, Result, Site, alternatives
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Anything, Const, Field, Object, Shape, union

VALIDATING_NAMES = frozenset({"validate", "validateAsync", "validateSync"})
CHAINED = Notation("validator", "schema", has_integers=False)

_JOI, _YUP, _EXPRESS = ("joi.", "@hapi/joi.", "celebrate.Joi."), "yup.", "express-validator."
_ADDS_KEYS = ("object", "keys", "append", "shape")
_KEEPS_KEYS = ("required", "min", "max", "or", "xor", "and", "with", "messages", "unknown", "noUnknown")
_REQUIRES = ("required", "exist", "defined")
_LOOSENS = ("optional", "notRequired", "when", "if", "default")
_LISTS = ("valid", "oneOf", "isIn")
_WIDENS = (
    "allow",
    "when",
    "if",
    "not",
    "insensitive",
    "lowercase",
    "uppercase",
    "toLowerCase",
    "toUpperCase",
)
_REFUSES_ABSENCE = (
    "exists",
    "notEmpty",
    "isEmail",
    "isIn",
    "isInt",
    "isUUID",
    "isBoolean",
    "isArray",
    "isString",
)


def validated_by(site: Site) -> tuple[Declaration, Origin] | None:
    """The schema and the value of `schema.validate(value, options)`."""
    link, given = link_of(site), site.argument(0)
    chain = _chain(link.owner, *_JOI, _YUP) if link and link.name in VALIDATING_NAMES else []
    names = {callee_name(step.form) for step in chain}
    if not chain or given is None or not names <= {*_ADDS_KEYS, *_KEEPS_KEYS}:
        return None
    lists = [
        step.argument(0) for step in chain if callee_name(step.form) in _ADDS_KEYS and step.form.arguments
    ]
    contents = [contents_of(record) for listed in lists for record in records(listed)]
    if not contents or len(contents) != len(lists) or any(known.others for known in contents):
        return None
    fields = {
        name: _field(name, entry.span, _chain(entry.value, *_JOI, _YUP), _REQUIRES)
        for known in contents
        for name, entry in known.entries.items()
    }
    options, span = site.argument(1), chain[0].span
    is_joi = is_from_under(site.callee, *_JOI)
    lets_through = not is_joi or "unknown" in names or is_true(option(options, "allowUnknown"))
    whole = Object(span, fields, Anything(span) if lets_through else None)
    return Declaration("", span, CHAINED, whole, whole), given


def is_check(function: Origin) -> bool:
    """Whether it is middleware of express-validator, which reads only the keys that it names."""
    chain = _chain(function, _EXPRESS)
    return bool(chain) and callee_name(chain[0].form) in ("body", "query", "param", "header", "check")


def checked_fields(functions: Sequence[Origin], part: Part) -> Iterator[Field]:
    """`check` looks in every part of the request, so it requires the key of none."""
    for chain in (_chain(function, _EXPRESS) for function in functions if is_check(function)):
        place = callee_name(chain[0].form)
        for key in flattened(chain[0].argument(0)) if place in (part, "check") else ():
            name, is_nested, _ = (string(key) or "").replace("[", ".").partition(".")
            if name:
                yield _field(
                    name, key.span, chain if place == part and not is_nested else [], _REFUSES_ABSENCE
                )


def _chain(value: Origin, *packages: str) -> list[Site]:
    """The calls that make a value of one of these packages, from the first on."""
    match alternatives(value):
        case [Result(site=site)] if is_from_under(site.callee, *packages):
            return [site, *chain_before(site)][::-1]
    return []


def _field(name: str, span: Span, chain: Sequence[Site], requiring: Sequence[str]) -> Field:
    steps = {callee_name(site.form): site for site in chain}
    is_required = not steps.keys().isdisjoint(requiring) and steps.keys().isdisjoint((*_LOOSENS, "not"))
    lists = [steps[step] for step in _LISTS if step in steps and steps.keys().isdisjoint(_WIDENS)]
    return Field(name, span, _listed(lists[0]) if lists else Anything(span), optional=not is_required)


def _listed(site: Site) -> Shape:
    given = site.positional if callee_name(site.form) == "valid" else site.positional[:1]
    values = [(item.span, string(item)) for item in flattened(*given)]
    is_text = all(
        isinstance(found, Literal) and isinstance(found.value, str)
        for item in flattened(*given)
        for found in alternatives(item)
    )
    if not values or not is_text or any(value is None for _, value in values):
        return Anything(site.span)
    return union(site.span, Const(site.span, None), *(Const(span, value) for span, value in values))
