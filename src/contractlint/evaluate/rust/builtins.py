"""The functions, methods and macros with which constant strings and collections are built.

Each gives None for arguments that it does not know what to do with.
"""

from functools import partial

from contractlint.evaluate.running import containers
from contractlint.evaluate.running.machine import Builtin, Machine
from contractlint.evaluate.rust.values import DefaultValue, Map, as_map, copied, is_pair, item_of
from contractlint.evaluate.values import Closure, External, Scalar, Sequence, Site, Value, string_of
from contractlint.languages.rust.standard import LISTS, MAPS, POINTERS, Outside

_CONVERSIONS = (
    *("into", "to_owned", "to_vec", "clone", "as_ref", "as_slice", "as_str", "copied", "cloned"),
    *("iter", "into_iter", "collect", "to_path_buf", "into_boxed_slice", "into_boxed_str"),
)
_CONVERTERS = ("to_string", "to_owned", "from", "into")
_LAZY_HOLDERS = ("Lazy", "LazyLock", "LazyCell")
_TEXTS = ("std::String", "std::PathBuf", "std::Path", "smol_str::SmolStr")
_MAP_MACROS = ("hashmap!", "btreemap!", "indexmap!", "phf_map!", "phf_ordered_map!")


def call_library(path: Outside, machine: Machine, site: Site) -> Value | None:
    holder, function = path[-2:] if len(path) > 1 else ("", path[0])
    key, arguments = f"{path[0]}::{holder}", site.arguments
    if function == "default":
        return DefaultValue(site.span)
    if function in _MAP_MACROS and len(arguments) % 2 == 0:
        pairs = zip(arguments[::2], arguments[1::2], strict=True)
        return Map(site.span, tuple(Sequence(pair[0].span, pair, "tuple") for pair in pairs))
    if function == "with_capacity" or (function == "new" and not arguments):
        return _empty(key, site)
    if len(arguments) != 1:
        return None
    if holder in _LAZY_HOLDERS:
        return machine.apply(site[0], site.span)
    is_conversion = key == "std::Cow" or function in ("new", "from", "from_iter")
    return _converted(key, site[0]) if is_conversion else None


def _empty(type_key: str, site: Site) -> Value | None:
    if type_key in MAPS:
        return Map(site.span, ())
    if type_key in LISTS:
        return Sequence(site.span, ())
    return Scalar(site.span, "") if type_key in _TEXTS else None


def _converted(type_key: str, value: Value) -> Value | None:
    if type_key in MAPS:
        return as_map(value)
    return value if any(type_key in table for table in (LISTS, POINTERS, _TEXTS)) else None


def _same(machine: Machine, site: Site) -> Value | None:
    """What a struct or a variant converts to is not known."""
    return None if site.arguments[1:] or item_of(site[0]) else copied(site[0])


def _to_string(machine: Machine, site: Site) -> Value | None:
    return None if string_of(site[0]) is None else site[0]


def _map(machine: Machine, site: Site) -> Value | None:
    listed, function = site[0], site[1]
    if not isinstance(listed, Sequence) or listed.gap:
        return None
    if isinstance(function, Closure):
        return Sequence(listed.span, tuple(machine.apply(function, item.span, item) for item in listed.items))
    is_converter = isinstance(function, External) and function.name.rpartition("::")[2] in _CONVERTERS
    return listed if is_converter and None not in map(string_of, listed.items) else None


def _column(place: int, machine: Machine, site: Site) -> Value | None:
    """The keys or the values of a map."""
    pairs = site[0]
    if not isinstance(pairs, Map):
        return None
    column = tuple(pair.items[place] if is_pair(pair) else pair for pair in pairs.items)
    return Sequence(pairs.span, column, gap=pairs.gap)


def _concat(machine: Machine, site: Site) -> Value | None:
    outer = site[0]
    if not isinstance(outer, Sequence) or outer.gap:
        return None
    lists = [item for item in outer.items if isinstance(item, Sequence)]
    return containers.collected(machine, outer.span, lists) if 0 < len(lists) == len(outer.items) else None


def _chain(machine: Machine, site: Site) -> Value | None:
    return _extend(machine, Site(site.span, (copied(site[0]), site[1])))


def _extend(machine: Machine, site: Site) -> Value | None:
    owner, more = site[0], site[1]
    if not isinstance(owner, Sequence) or not isinstance(more, Sequence):
        return None
    return containers.extend(machine, owner, more)


def _insert(machine: Machine, site: Site) -> Value | None:
    """The place in a list does not matter to a set of values. What the call gives is not known."""
    owner, *given = site.arguments
    if not isinstance(owner, Sequence) or not given or not site.discarded:
        return None
    added = Sequence(site.span, tuple(given), "tuple") if isinstance(owner, Map) else given[-1]
    containers.append(machine, owner, added)
    return machine.nothing(site.span)


METHODS: dict[str, Builtin] = {
    **dict.fromkeys(_CONVERSIONS, _same),
    **dict.fromkeys(("extend", "extend_from_slice"), _extend),
    **dict.fromkeys(("push", "push_back", "insert"), _insert),
    "clone": lambda machine, site: copied(site[0]),
    "to_string": _to_string,
    "map": _map,
    "keys": partial(_column, 0),
    "values": partial(_column, 1),
    "concat": _concat,
    "chain": _chain,
}
