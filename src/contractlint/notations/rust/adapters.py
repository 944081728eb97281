"""Fields that hand their value to other code: `with` and its kin, and the attributes of serde_with."""

import re

from contractlint.core.errors import InputError
from contractlint.languages.rust.attributes import Direction, Meta
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.resolver import Target
from contractlint.languages.rust.standard import LISTS
from contractlint.languages.rust.tokens import split_path
from contractlint.notations.rust.allowed import skips_every_none
from contractlint.notations.rust.library import HELPERS
from contractlint.notations.rust.types import OPTION, Type, TypeShapes
from contractlint.shapes.model import Array, Shape, String, Unknown, nullable

_AS_TEXT = re.compile(r"(?:(Option|Vec)<)?(?:\w+::)*(?:DisplayFromStr|Base64|Hex)>?")
_TESTS_FOR_NONE = re.compile(r"\{\s*(?:return\s+)?\w+\.is_none\(\)\s*;?\s*\}")
_TESTS_FOR_FALSE = re.compile(r"\{\s*(?:return\s+)?!\s*\(?\*?\w+\)?\s*;?\s*\}")


def adapter_of(member: Item, direction: Direction) -> Meta | None:
    attributes = member.attributes
    converted = (meta for meta in attributes.arguments("serde_as") if meta.name in ("as", f"{direction}_as"))
    return attributes.option("with", f"{direction}_with") or next(
        (meta for meta in converted if meta.string != "_"), None
    )


def omits_none(field: Item) -> bool:
    """Whether the field, if it is an `Option`, is left out when it is `None`."""
    if test := field.attributes.option("skip_serializing_if"):
        path = split_path(test.string)
        return path[-1].startswith(("is_none", "is_default")) or _has_body(field, path, _TESTS_FOR_NONE)
    item = field.parent.parent or field.parent if field.parent else field
    return skips_every_none(item) and not field.attributes.named("serialize_always")


def omits_false(field: Item) -> bool:
    """Whether the field, if it is a `bool`, is left out when it is false."""
    test = field.attributes.option("skip_serializing_if")
    path = split_path(test.string) if test else ("",)
    return path[-1] in ("not", "is_false", "is_default") or _has_body(field, path, _TESTS_FOR_FALSE)


def _has_body(field: Item, path: tuple[str, ...], body: re.Pattern[str]) -> bool:
    functions = field.module.index.items.get(("value", path[-1]), []) if len(path) == 1 else []
    return any(body.fullmatch(function.body_text) for function in functions)


def adapted(
    shapes: TypeShapes, field: Item, type_: Type, adapter: Meta, direction: Direction, never_none: bool
) -> Shape:
    """The shape that a well-known adapter gives a field. Any other is custom code."""
    is_nullable = type_.head == OPTION and not never_none
    if adapter.name.endswith("as"):
        return _as_text(adapter, type_, is_nullable) or custom(field, adapter)
    path = split_path(adapter.string)
    is_function = adapter.name != "with" and path[-1] == direction
    target = _target(shapes, field, path[:-1] if is_function else path)
    name = "::".join(target) if isinstance(target, tuple) else ""
    if isinstance(target, Item) and target.attributes.option("remote"):
        return shapes.of(shapes.types.of_item(target), direction)
    if name in ("serde_with::rust::double_option", "std::Option") and type_.arguments:
        return shapes.of(type_.arguments[0] if never_none else type_, direction)
    if name not in HELPERS:
        return custom(field, adapter)
    known = HELPERS[name](adapter.span)
    return nullable(known) if is_nullable else known


def _as_text(adapter: Meta, type_: Type, is_nullable: bool) -> Shape | None:
    """Of the adapters of `serde_as` that write a value as a string."""
    spelled = _AS_TEXT.fullmatch(adapter.string.replace(" ", ""))
    if spelled is None:
        return None
    text = String(adapter.span)
    known = Array(adapter.span, text) if spelled[1] and type_.head in LISTS else text
    return nullable(known) if is_nullable and spelled[1] else known


def custom(member: Item, adapter: Meta) -> Unknown:
    """Where both directions are custom, one place stands for both, to make one finding."""
    adapter = adapter_of(member, "serialize") or adapter
    subject = f"`{member.name}`" if member.name else "this field"
    reason = f'{subject} goes through custom code: `{adapter.name} = "{adapter.string}"`'
    return Unknown(adapter.span, reason)


def _target(shapes: TypeShapes, field: Item, path: tuple[str, ...]) -> Target:
    try:
        return shapes.types.resolver.resolve(field.module, path, "type", None)
    except InputError:
        return path
