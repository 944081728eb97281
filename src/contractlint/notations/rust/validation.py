"""The rules of the crates validator, garde and serde_valid, as limits on a field."""

import re

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.languages.rust.attributes import Meta
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.lowering import lower_option
from contractlint.languages.rust.standard import LISTS, TEXTS
from contractlint.notations.rust.constants import Constants
from contractlint.notations.rust.library import NUMBERS
from contractlint.notations.rust.types import ARRAY, OPTION, Type
from contractlint.notations.scalar_types import Maker, formatted, limited, matching, not_evaluated, sized
from contractlint.shapes.model import Anything, Array, Const, Number, Shape, String, nullable

_ATTRIBUTES = ("validate", "garde")
_NO_TESTS = ("skip", "rename", "message", "code", "context", "allow_unvalidated", "transparent", "mutable")
_NESTING = ("nested", "dive")
_FORMS: dict[str, Maker] = {
    **{name: formatted(name) for name in ("email", "ipv4", "ipv6")},
    "url": formatted("uri"),
    "ip": formatted("ipv4", "ipv6"),
    "ascii": matching(r"^[\x00-\x7f]*$"),
    "alphanumeric": matching(r"^[\p{Alphabetic}\p{N}]*$"),
    "non_control_character": matching(r"^\P{Cc}*$"),
}
_SUBSTRINGS = {"contains": "{}", "does_not_contain": r"^(?![\s\S]*{})", "prefix": "^{}", "suffix": "{}$"}
_BOUNDS = ("min", "max", "equal", "exclusive_min", "exclusive_max")
_SINGLE_BOUNDS = {
    **{f"{end}_{unit}": ("length", end) for end in ("min", "max") for unit in ("length", "items")},
    **{f"{how}{end}imum": ("range", how + end) for end in ("min", "max") for how in ("", "exclusive_")},
}
"""serde_valid states one bound at a time."""


class Rules(Struct):
    limits: list[Shape] = []
    unknown: list[Meta] = []
    is_required: bool = False
    """An `Option` must be `Some`."""
    is_nested: bool = False
    """The rules inside the field's own type are run too."""


def has_rules(item: Item) -> bool:
    spelled = item.whole_span.text
    if not any(name in spelled for name in _ATTRIBUTES):
        return False
    members = (item, *item.members, *(field for variant in item.members for field in variant.members))
    return any(member.attributes.named(name) for member in members for name in _ATTRIBUTES)


def with_own_rules(item: Item, shape: Shape) -> Shape:
    """A rule on the type itself is a function that sees the whole value."""
    return with_unknown(item, shape, _stated(item))


def with_unknown(member: Item, shape: Shape, rules: list[Meta]) -> Shape:
    if not rules:
        return shape
    names = ", ".join(rule.name for rule in rules)
    return not_evaluated(rules[0].span, shape, f"the rule `{names}`")


def narrowed(shape: Shape, rules: Rules, is_nullable: bool) -> Shape:
    """`None` passes every rule but `required`."""
    return limited(shape, [nullable(limit) if is_nullable else limit for limit in rules.limits])


class FieldRules:
    def __init__(self, constants: Constants, field: Item, item: Item) -> None:
        self._constants = constants
        self._field = field
        self._item = item

    def read(self, type_: Type, is_adapted: bool) -> Rules:
        """An adapter stands between the wire and the value that the rules see."""
        rules = Rules()
        is_bare = any(meta.name == "validate" and not meta.arguments for meta in self._field.attributes.all)
        rules.is_nested = is_bare or any(meta.name == "nest_all_fields" for meta in _arguments(self._item))
        for rule in _stated(self._field):
            if rule.name in (*_NESTING, "required", "required_nested"):
                rules.is_required |= rule.name.startswith("required")
                rules.is_nested |= rule.name != "required"
            elif not is_adapted and (limit := self._limit(rule, type_)):
                rules.limits.append(limit)
            else:
                rules.unknown.append(rule)
        return rules

    def _limit(self, rule: Meta, type_: Type) -> Shape | None:
        span = rule.span
        arguments = [meta for meta in rule.arguments if meta.name not in _NO_TESTS]
        if rule.name == "inner":
            return self._inner(arguments, type_, span)
        while type_.head == OPTION and type_.arguments:
            type_ = type_.arguments[0]
        if rule.name in _SINGLE_BOUNDS:
            kind, bound = _SINGLE_BOUNDS[rule.name]
            return _bounded(kind, {bound: self._number(rule)}, type_, span)
        if rule.name in ("length", "range"):
            bounds = {
                meta.name: self._number(meta) for meta in arguments if meta.name not in ("chars", "simple")
            }
            return _bounded(rule.name, bounds, type_, span)
        if rule.name == "unique_items" and _is_list(type_):
            return Array(span, Anything(span), unique=True)
        return _text_limit(rule, arguments, span) if type_.head in TEXTS else None

    def _inner(self, rules: list[Meta], type_: Type, span: Span) -> Shape | None:
        if not type_.arguments or not (type_.head == OPTION or _is_list(type_)):
            return None
        element = type_.arguments[0]
        limits = [limit for rule in rules if (limit := self._limit(rule, element))]
        if len(limits) < len(rules):
            return None
        items = narrowed(Anything(span), Rules(limits), element.head == OPTION)
        return items if type_.head == OPTION else Array(span, items)

    def _number(self, meta: Meta) -> float | None:
        expression = lower_option(meta)
        value = self._constants.of_expression(expression).content if expression else None
        return value if isinstance(value, int | float) else None


def _arguments(member: Item) -> list[Meta]:
    return [meta for name in _ATTRIBUTES for meta in member.attributes.arguments(name)]


def _stated(member: Item) -> list[Meta]:
    return [meta for meta in _arguments(member) if meta.name not in (*_NO_TESTS, "nest_all_fields", "crate")]


def _is_list(type_: Type) -> bool:
    return type_.head == ARRAY or type_.head in LISTS


def _bounded(kind: str, bounds: dict[str, float | None], type_: Type, span: Span) -> Shape | None:
    if any(name not in _BOUNDS or bound is None for name, bound in bounds.items()):
        return None
    least, most = (
        bounds.get("equal", bounds.get(end, bounds.get(f"exclusive_{end}"))) for end in ("min", "max")
    )
    if kind == "range" and type_.head in NUMBERS:
        if "equal" in bounds:
            return Const(span, least)
        return Number(span, False, least, most, "exclusive_min" in bounds, "exclusive_max" in bounds)
    if kind == "length" and (type_.head in TEXTS or _is_list(type_)):
        return sized(span, type_.head in TEXTS, int(least or 0), None if most is None else int(most))
    return None


def _text_limit(rule: Meta, arguments: list[Meta], span: Span) -> Shape | None:
    if rule.name in _FORMS and not arguments:
        return _FORMS[rule.name](span)
    holder = arguments[0] if len(arguments) == 1 else rule
    literal = holder.literal
    if literal is None:
        return None
    if rule.name in _SUBSTRINGS:
        return String(span, patterns=(_SUBSTRINGS[rule.name].format(re.escape(literal)),))
    return String(span, patterns=(literal,)) if rule.name == "pattern" else None
