"""The four ways in which serde represents an enum, and the numbers of serde_repr."""

import re

from contractlint.core.errors import InputError
from contractlint.languages.rust.attributes import Direction
from contractlint.languages.rust.items import Item
from contractlint.notations.rust.adapters import adapter_of, custom
from contractlint.notations.rust.allowed import require_known_member
from contractlint.notations.rust.constants import Constants
from contractlint.notations.rust.fields import Container
from contractlint.notations.rust.flattening import flatten
from contractlint.notations.rust.naming import variant_name
from contractlint.notations.views import forced
from contractlint.shapes.model import (
    Const,
    Field,
    Number,
    Object,
    Shape,
    String,
    Synonym,
    Union,
    Unknown,
    union,
    unknown,
)


def enum_shape(container: Container) -> Shape:
    item = container.item
    variants = _variants(item, container.direction)
    forms = (form for variant in variants for form in _forms(container, variant, variants))
    return Union(item.span, tuple(forms))


def discriminant_shape(constants: Constants, item: Item, direction: Direction) -> Shape:
    members: list[Shape] = []
    for variant in _variants(item, direction):
        number = constants.discriminant(variant)
        if variant.attributes.option("other"):
            members.append(Number(variant.span, integer=True))
        elif number is None:
            members.append(Unknown(variant.span, f"the discriminant of `{variant.name}` is computed"))
        else:
            members.append(Const(variant.span, number))
    return Union(item.span, tuple(members))


def _variants(item: Item, direction: Direction) -> list[Item]:
    """`other` stands for what a newer writer sent, so it is not part of what this type writes."""
    kept = (variant for variant in item.members if not variant.attributes.skips(direction))
    return [
        variant for variant in kept if direction == "deserialize" or not variant.attributes.option("other")
    ]


def _names(container: Container, variant: Item) -> list[Const]:
    names = [Const(variant.span, variant_name(container.item, variant, container.direction))]
    if not container.is_writing:
        names += [Synonym(alias.span, alias.string) for alias in variant.attributes.aliases]
    return names


def _forms(container: Container, variant: Item, variants: list[Item]) -> list[Shape]:
    options, span = container.item.attributes, variant.span
    try:
        require_known_member(variant, container.item)
    except InputError as error:
        return [unknown(error, span)]
    adapter = adapter_of(variant, container.direction)
    body = custom(variant, adapter) if adapter else container.body(variant)
    is_unit = isinstance(body, Const) and body.value is None and (variant.style == "unit" or _skips(variant))
    if options.option("untagged") or variant.attributes.option("untagged"):
        return [body]
    names = _names(container, variant)
    tag, content = options.option("tag"), options.option("content")
    tag_shape = _other_tag(container, variant, variants) if variant.attributes.option("other") else None
    if tag is None:
        if is_unit:
            return [String(span)] if tag_shape else [*names]
        name, *aliases = (spelling.value for spelling in names)
        field = Field(name, span, body, doc=variant.doc, aliases=tuple(aliases))
        return [Object(span, {name: field}, strict=True)]
    tagged = {tag.string: Field(tag.string, span, tag_shape or union(span, *names), named_explicitly=True)}
    is_strict = bool(options.option("deny_unknown_fields"))
    if content is None:
        inner = forced(body)
        is_strict = isinstance(inner, Object) and inner.strict
        return [flatten(Object(span, tagged, strict=is_strict), body, span, container.is_writing)]
    if not is_unit:
        is_newtype = variant.style == "tuple" and len(variant.members) == 1
        optional = is_newtype and not container.is_writing and container.is_optional(variant.members[0])
        tagged[content.string] = Field(content.string, span, body, optional, named_explicitly=True)
    return [Object(span, tagged, strict=is_strict)]


def _skips(variant: Item) -> bool:
    return any(field.attributes.option("skip") for field in variant.members)


def _other_tag(container: Container, other: Item, variants: list[Item]) -> Shape:
    taken = [
        name.value for variant in variants if variant is not other for name in _names(container, variant)
    ]
    return String(other.span, patterns=(f"^(?!(?:{'|'.join(map(re.escape, taken))})$)",))
