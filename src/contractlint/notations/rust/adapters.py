"""Fields that hand their value to other code: `with` and its kin, and the attributes of serde_with."""

import re
from typing import TYPE_CHECKING

from contractlint.core.errors import InputError
from contractlint.languages.rust.attributes import Direction, Meta
from contractlint.languages.rust.items import Member
from contractlint.languages.rust.modules import Target
from contractlint.languages.rust.tokens import split_path
from contractlint.languages.syntax import text
from contractlint.notations.rust.allowed import skips_every_none
from contractlint.notations.rust.library import HELPERS, LISTS
from contractlint.notations.rust.types import OPTION
from contractlint.shapes.model import Array, Shape, String, Unknown, nullable

if TYPE_CHECKING:
    from contractlint.notations.rust.fields import Container

_AS_TEXT = re.compile(r"(?:(Option|Vec)<)?(?:\w+::)*(?:DisplayFromStr|Base64|Hex)>?")
_TESTS_FOR_NONE = re.compile(r"\{\s*(?:return\s+)?\w+\.is_none\(\)\s*;?\s*\}")
_TESTS_FOR_FALSE = re.compile(r"\{\s*(?:return\s+)?!\s*\(?\*?\w+\)?\s*;?\s*\}")


def adapter_of(member: Member, direction: Direction) -> Meta | None:
    attributes = member.attributes
    converted = (meta for meta in attributes.arguments("serde_as") if meta.name in ("as", f"{direction}_as"))
    return attributes.option("with", f"{direction}_with") or next(
        (meta for meta in converted if meta.string != "_"), None
    )


def omits_none(field: Member) -> bool:
    """Whether the field, if it is an `Option`, is left out when it is `None`."""
    if test := field.attributes.option("skip_serializing_if"):
        path = split_path(test.string)
        return path[-1].startswith(("is_none", "is_default")) or _has_body(field, path, _TESTS_FOR_NONE)
    item = field.parent.parent or field.parent if field.parent else field
    return skips_every_none(item) and not field.attributes.named("serialize_always")


def omits_false(field: Member) -> bool:
    """Whether the field, if it is a `bool`, is left out when it is false."""
    test = field.attributes.option("skip_serializing_if")
    path = split_path(test.string) if test else ("",)
    return path[-1] in ("not", "is_false", "is_default") or _has_body(field, path, _TESTS_FOR_FALSE)


def _has_body(field: Member, path: tuple[str, ...], body: re.Pattern[str]) -> bool:
    functions = field.module.index.items.get(("value", path[-1]), []) if len(path) == 1 else []
    return any(body.fullmatch(text(function.node.child_by_field_name("body"))) for function in functions)


def adapted(container: "Container", field: Member, adapter: Meta, never_none: bool) -> Shape:
    """The shape that a well-known adapter gives a field. Any other is custom code."""
    shapes, type_ = container.shapes, container.type_of(field)
    span = field.module.file.span(adapter.node)
    is_nullable = type_.head == OPTION and not never_none
    known: Shape | None = None
    if adapter.name.endswith("as"):
        if spelled := _AS_TEXT.fullmatch(adapter.string.replace(" ", "")):
            known = Array(span, String(span)) if spelled[1] and type_.head in LISTS else String(span)
            is_nullable = is_nullable and bool(spelled[1])
    else:
        path = split_path(adapter.string)
        is_function = adapter.name != "with" and path[-1] == container.direction
        target = _target(container, field, path[:-1] if is_function else path)
        name = "::".join(target) if isinstance(target, tuple) else ""
        if isinstance(target, Member) and target.attributes.option("remote"):
            return shapes.of(shapes.types.of_item(target), container.direction)
        if name in ("serde_with::rust::double_option", "std::Option") and type_.arguments:
            return shapes.of(type_.arguments[0] if never_none else type_, container.direction)
        if name in HELPERS:
            known = HELPERS[name](span)
    if known is None:
        return custom(field, adapter)
    return nullable(known) if is_nullable else known


def custom(member: Member, adapter: Meta) -> Unknown:
    """Where both directions are custom, one place stands for both, to make one finding."""
    adapter = adapter_of(member, "serialize") or adapter
    subject = f"`{member.name}`" if member.name else "this field"
    reason = f'{subject} goes through custom code: `{adapter.name} = "{adapter.string}"`'
    return Unknown(member.module.file.span(adapter.node), reason)


def _target(container: "Container", field: Member, path: tuple[str, ...]) -> Target:
    try:
        return container.shapes.types.resolver.resolve(field.module, path, "type", None)
    except InputError:
        return path
