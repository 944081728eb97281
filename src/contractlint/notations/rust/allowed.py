"""Which attributes a type may carry and still be read. Any other may rewrite it, unseen."""

from collections.abc import Iterator

from contractlint.core.errors import Unreadable, suggestion
from contractlint.languages.rust.attributes import Meta
from contractlint.languages.rust.items import Item


def _words(spelled: str) -> frozenset[str]:
    return frozenset(spelled.split())


_ON_MEMBERS = "rename alias skip skip_serializing skip_deserializing with serialize_with deserialize_with"
_SERDE_OPTIONS = {
    "type": _words(
        "rename rename_all rename_all_fields deny_unknown_fields tag content untagged bound default remote "
        "transparent from try_from into crate expecting variant_identifier"
    ),
    "variant": _words(f"{_ON_MEMBERS} bound borrow rename_all other untagged"),
    "field": _words(f"{_ON_MEMBERS} bound borrow default flatten skip_serializing_if getter"),
}
_OF_THE_COMPILER = _words(
    "derive cfg doc allow expect warn deny forbid deprecated must_use non_exhaustive repr default "
    "rustfmt clippy diagnostic"
)
_READ = _words("serde serde_as skip_serializing_none serialize_always validate garde")
_HARMLESS = _words(
    "typeshare wasm_bindgen tsify pyclass gen_stub_pyclass napi frb uniffi pin_project enum_dispatch "
    "derive_where ts specta schemars schema strum sqlx diesel sea_orm graphql error allocative"
)
"""Macros that leave the fields and their serde attributes as they are, and common helpers of derives."""
_PLAIN_DERIVES = _words("Debug Clone Copy Default PartialEq Eq PartialOrd Ord Hash Serialize Deserialize")


def require_known_attributes(item: Item) -> None:
    """A macro on the type may rewrite all of it, and so may an option that changes the type's form."""
    _require_known_options(item, "type")
    has_helpers = False
    for meta in item.attributes.all:
        if meta.name == "derive":
            has_helpers |= any(derive.name not in _PLAIN_DERIVES for derive in meta.arguments)
        # A derive cannot change its type, and its helpers are the bare names that follow it.
        elif not _is_known(meta) and (meta.root or not has_helpers):
            reason = f"the macro `{meta.name}` may rewrite the fields of `{item.name}`, and is not expanded"
            raise Unreadable(reason, meta.span)


def require_known_member(member: Item, item: Item) -> None:
    """A field or variant cannot carry a macro, only the helpers of those on its type."""
    _require_known_options(member, "variant" if member.kind == "variant" else "field")
    require_one_definition(member)
    unknown = [meta for meta in member.attributes.all if not _is_known(meta)]
    if unknown and not any(_owners_of_helpers(item)):
        reason = f"`{unknown[0].name}` belongs to no macro on `{item.name}`, so what it does is not known"
        raise Unreadable(reason, unknown[0].span)


def require_one_definition(member: Item) -> None:
    """Conditions such as `unix` and `windows` are all taken to hold, though only one of them can."""
    if not member.name or not member.attributes.named("cfg"):
        return
    items = member.module.index.items
    named = (*items.get(("type", member.name), ()), *items.get(("value", member.name), ()))
    for twin in member.parent.members if member.parent else named:
        is_rival = (twin.name, twin.kind) == (member.name, member.kind)
        if is_rival and twin.attributes.is_compiled and _spelling(twin) != _spelling(member):
            raise Unreadable(f"`{member.name}` is declared in several ways, and the build decides", twin.span)


def skips_every_none(item: Item) -> bool:
    """`skip_serializing_none` has no effect below the derive, which has by then seen the fields."""
    for meta in item.attributes.all:
        if meta.name == "skip_serializing_none":
            return True
        if meta.name == "derive" and any(derive.name == "Serialize" for derive in meta.arguments):
            break
    return False


def _spelling(member: Item) -> object:
    return member.text.split(), [(option.name, option.string) for option in member.attributes.serde]


def _owners_of_helpers(item: Item) -> Iterator[bool]:
    yield from (meta.name in _HARMLESS for meta in item.attributes.all)
    yield from (meta.name not in _PLAIN_DERIVES for meta in item.attributes.arguments("derive"))


def _is_known(meta: Meta) -> bool:
    return meta.name in _READ or any(
        {meta.name, meta.root} & names for names in (_OF_THE_COMPILER, _HARMLESS)
    )


def _require_known_options(member: Item, place: str) -> None:
    known = _SERDE_OPTIONS[place]
    for option in member.attributes.serde:
        if option.name not in known:
            hint = suggestion(option.name, known)
            reason = f"the serde option `{option.span.text}` is not understood on a {place}{hint}"
            raise Unreadable(reason, option.span)
