"""The functions, methods and macros with which constant strings and collections are built."""

from contractlint.core.source import Span
from contractlint.documents.nodes import Node
from contractlint.languages.rust.standard import LISTS, MAPS, POINTERS
from contractlint.notations.constant_lists import MAX_LENGTH, Constant, Mapping, pairs_of

_CONVERSIONS = frozenset(
    [
        "into",
        "to_string",
        "to_owned",
        "to_vec",
        "clone",
        "as_ref",
        "as_slice",
        "as_str",
        "iter",
        "into_iter",
        "copied",
        "cloned",
        "collect",
        "to_path_buf",
        "into_boxed_slice",
        "into_boxed_str",
    ]
)
_CONVERTERS = ("to_string", "to_owned", "from", "into")
_HOLDERS = ("Lazy", "LazyLock", "LazyCell")
_TEXTS = ("std::String", "std::PathBuf", "std::Path", "smol_str::SmolStr")
_LIST_MACROS = ("vec", "smallvec", "hashset", "btreeset", "indexset", "phf_set", "phf_ordered_set")
_MAP_MACROS = ("hashmap", "btreemap", "indexmap", "phf_map", "phf_ordered_map")


def call_macro(name: str, arguments: list[Constant], span: Span) -> Constant | None:
    if name in _LIST_MACROS:
        return Constant(span, [*arguments])
    if name in _MAP_MACROS and len(arguments) % 2 == 0:
        return Mapping(span, list(zip(arguments[::2], arguments[1::2], strict=True)))
    if name == "concat" and all(type(each.content) in (str, int) for each in arguments):
        return Constant(span, "".join(str(each.content) for each in arguments))
    return None


def call_library(path: tuple[str, ...], arguments: list[Constant], span: Span) -> Constant | None:
    holder, function = path[-2:] if len(path) > 1 else ("", path[0])
    key = f"{path[0]}::{holder}"
    if function == "with_capacity" or (function == "new" and not arguments):
        if key in MAPS:
            return Mapping(span, [])
        return Constant(span, []) if key in LISTS else Constant(span, "") if key in _TEXTS else None
    if len(arguments) != 1:
        return None
    value = arguments[0]
    if function == "Some" or holder in _HOLDERS or key == "std::Cow":
        return value
    if function not in ("new", "from", "from_iter"):
        return None
    if key in MAPS:
        return value if (pairs := pairs_of(value)) is None else Mapping(span, pairs)
    return value if key in LISTS or key in POINTERS or key in _TEXTS else None


def call_method(receiver: Constant, name: str, arguments: list[Constant]) -> Constant | None:
    if name in _CONVERSIONS and not arguments:
        is_spelled = name == "to_string" and not isinstance(receiver.content, str)
        return None if is_spelled else receiver
    if name == "map" and len(arguments) == 1 and arguments[0].span.text.split("::")[-1] in _CONVERTERS:
        return receiver if all(isinstance(item.content, str) for item in receiver.items) else None
    if name in ("keys", "values") and isinstance(receiver, Mapping):
        return Constant(receiver.span, [pair[name == "values"] for pair in receiver.pairs])
    if name == "concat" and receiver.items and all(isinstance(i.content, list) for i in receiver.items):
        return _joined(receiver.span, *(item.items for item in receiver.items))
    return change(receiver, "extend", arguments) if name == "chain" else None


def change(collection: Constant, method: str, arguments: list[Constant]) -> Constant | None:
    """The collection after a method that adds to it."""
    is_extended = method in ("extend", "extend_from_slice") and len(arguments) == 1
    if isinstance(collection, Mapping):
        added: list[tuple[Node, Node]] | None = pairs_of(arguments[0]) if is_extended else None
        if method == "insert" and len(arguments) == 2:
            added = [(arguments[0], arguments[1])]
        if added is None or len(collection.pairs) > MAX_LENGTH:
            return None
        return Mapping(collection.span, collection.pairs + added)
    if not isinstance(collection.content, list):
        return None
    if is_extended and isinstance(arguments[0].content, list):
        return _joined(collection.span, collection.items, arguments[0].items)
    if method in ("push", "push_back", "insert") and arguments:
        return _joined(collection.span, collection.items, [arguments[-1]])
    return None


def _joined(span: Span, *lists: list[Node]) -> Constant | None:
    is_bounded = sum(map(len, lists)) <= MAX_LENGTH
    return Constant(span, [item for items in lists for item in items]) if is_bounded else None
