"""Wire names. serde takes a field to be in snake case and a variant in Pascal case, and never checks."""

import re
from collections.abc import Callable

from contractlint.core.errors import Unreadable, suggestion
from contractlint.languages.rust.attributes import Direction, Meta
from contractlint.languages.rust.items import Item


def _upper(name: str) -> str:
    return name.encode().upper().decode()


def _lower(name: str) -> str:
    return name.encode().lower().decode()


def _pascal(name: str) -> str:
    return "".join(_upper(word[:1]) + word[1:] for word in name.split("_"))


def _camel(pascal: str) -> str:
    return _lower(pascal[:1]) + pascal[1:]


def _snake(pascal: str) -> str:
    return _lower(re.sub(r"(?<!^)\w", lambda letter: "_" * letter[0].isupper() + letter[0], pascal))


_RULES: dict[str, tuple[Callable[[str], str], Callable[[str], str]]] = {
    "lowercase": (str, _lower),
    "UPPERCASE": (_upper, _upper),
    "PascalCase": (_pascal, str),
    "camelCase": (lambda name: _camel(_pascal(name)), _camel),
    "snake_case": (str, _snake),
    "SCREAMING_SNAKE_CASE": (_upper, lambda name: _upper(_snake(name))),
    "kebab-case": (lambda name: name.replace("_", "-"), lambda name: _snake(name).replace("_", "-")),
    "SCREAMING-KEBAB-CASE": (
        lambda name: _upper(name).replace("_", "-"),
        lambda name: _upper(_snake(name)).replace("_", "-"),
    ),
}
"""Each rule for a field, and for a variant."""


def wire_name(member: Item, direction: Direction, rule: Meta | None) -> str:
    """`rule` is the `rename_all` that reaches this field or variant."""
    if renamed := member.attributes.directed("rename", direction):
        if not renamed.is_string:
            raise Unreadable("`rename` takes a string", renamed.span)
        return renamed.string
    if rule is None:
        return member.name
    if rule.string not in _RULES:
        hint = suggestion(rule.string, _RULES)
        raise Unreadable(f"serde has no case `{rule.string}`{hint}", rule.span)
    return _RULES[rule.string][member.kind == "variant"](member.name)


def variant_name(enum: Item, variant: Item, direction: Direction) -> str:
    return wire_name(variant, direction, enum.attributes.directed("rename_all", direction))


def field_rule(item: Item, owner: Item, direction: Direction) -> Meta | None:
    """For the fields of `owner`, which is the struct `item` itself or a variant of the enum `item`."""
    own = owner.attributes.directed("rename_all", direction)
    return own or item.attributes.directed("rename_all_fields", direction)
