"""Where a type's `Serialize` and `Deserialize` come from."""

from typing import Literal

from contractlint.languages.rust.attributes import Direction, Meta
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.resolver import Resolver
from contractlint.shapes.model import Unknown

_OTHER_SERIALIZERS = ("rkyv", "miniserde", "microserde", "deser", "merde")
_THROUGH_TEXT = {"serialize": "SerializeDisplay", "deserialize": "DeserializeFromStr"}


def derived(item: Item, direction: Direction) -> Literal["fields", "discriminant"] | None:
    """What the derived implementation goes by; None if there is none."""
    trait = direction.title()
    names = {meta.name for meta in item.attributes.arguments("derive") if not _is_namesake(item, meta)}
    if f"{trait}_repr" in names:
        return "discriminant"
    # Importing the macro under a prefix, as in `Serialize as SerdeSerialize`, is common beside other formats.
    is_derived = trait in names or any(_imported_as(item, name) == ("serde", trait) for name in names)
    return "fields" if is_derived else None


def conversion(item: Item, direction: Direction) -> Meta | None:
    """The `from`, `try_from` or `into` that hands the work to another type."""
    return item.attributes.option(*(("into",) if direction == "serialize" else ("from", "try_from")))


def hand_written(resolver: Resolver, item: Item, direction: Direction) -> Unknown | None:
    trait = direction.title()
    for meta in item.attributes.arguments("derive"):
        if meta.name == _THROUGH_TEXT[direction]:
            reason = f"`{item.name}` is {direction}d through its text form, which is custom code"
            return Unknown(meta.span, reason)
    if block := resolver.implementation(item, trait):
        return Unknown(block.span, f"`{item.name}` has a hand-written `{trait}`")
    return None


def _is_namesake(item: Item, derive: Meta) -> bool:
    """Other serializers give their derives the same names as serde does."""
    imported = None if derive.root else _imported_as(item, derive.name)
    return (imported[0] if imported else derive.root) in _OTHER_SERIALIZERS


def _imported_as(item: Item, name: str) -> tuple[str, str] | None:
    uses = item.module.index.uses.get(name)
    return (uses[0].path[0].removesuffix("_derive"), uses[0].path[-1]) if uses else None
