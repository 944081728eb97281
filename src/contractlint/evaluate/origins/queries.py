"""What the readers of libraries ask about an origin."""

import re
from itertools import product
from math import prod
from typing import TypeAlias

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.classes import outside_bases
from contractlint.evaluate.origins.types import instances_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Closure,
    Computed,
    Element,
    Entries,
    Instance,
    Items,
    Library,
    Literal,
    OneOf,
    Origin,
    Record,
    Result,
    Site,
    Text,
    Typed,
    Unknown,
    alternatives,
    items_of,
    layers,
)

Spelling: TypeAlias = tuple[str | Origin, ...]
"""One way a string can come out: its known stretches, with the origin of each hole between them."""

MAX_SPELLINGS = 32
_NAMELESS = frozenset({Argument, Closure, Computed, Element, Entries, Items, Literal, Record, Text, Unknown})
_NO_NAMES = frozenset[str]()


def library_names(origin: Origin | None) -> frozenset[str]:
    """How a value is reached from outside the checkout, with `()` for a call or an instance.

    `express.Router().get` is the `get` of what `express.Router` returned. A parameter whose type is
    `fastapi.APIRouter`, and an instance of a subclass of it, are both `fastapi.APIRouter()`.
    """
    if origin is None or type(origin) in _NAMELESS:
        return _NO_NAMES
    if type(known := origin.__dict__.get("library_names")) is frozenset:
        return known
    return compute_once_on(origin, "library_names", lambda: _library_names(origin), frozenset)


def _library_names(origin: Origin) -> frozenset[str]:
    if type(origin) is Typed or type(origin) is OneOf:
        return frozenset(name for layer in layers(origin) for name in _names(layer)) or _NO_NAMES
    return frozenset(_names(origin)) or _NO_NAMES


def _names(origin: Origin) -> list[str]:
    match origin:
        case Attribute():
            return [f"{name}.{origin.name}" for name in library_names(origin.owner)]
        case Result():
            return [f"{name}()" for name in library_names(origin.site.callee)]
        case Library():
            return [origin.name]
        case Typed():
            return [name for instance in instances_of(origin.type) for name in library_names(instance)]
        case Instance():
            return [f"{name}()" for name in library_names(origin.of)]
        case Class():
            return [name for base in outside_bases(origin) for name in library_names(base)]
    return []


def is_from(origin: Origin | None, *names: str) -> bool:
    return not library_names(origin).isdisjoint(names)


def is_from_under(origin: Origin | None, *prefixes: str) -> bool:
    """Whether one of its library names starts with one of these, such as `"logging."`."""
    return any(name.startswith(prefixes) for name in library_names(origin))


def call_of(origin: Origin | None, *names: str) -> Site | None:
    """The call that made a value, if its callee has one of these library names."""
    sites = (option.site for option in alternatives(origin) if isinstance(option, Result))
    return next((site for site in sites if is_from(site.callee, *names)), None)


def closures(origin: Origin | None) -> list[Closure]:
    return [option for option in alternatives(origin) if isinstance(option, Closure)]


def spellings(origin: Origin) -> list[Spelling]:
    return compute_once_on(origin, "spellings", lambda: _spellings(origin), lambda: [(origin,)])


def _spellings(origin: Origin) -> list[Spelling]:
    options = alternatives(origin)
    if len(options) == 1 and not isinstance(options[0], Text | Literal):
        return [(origin,)]
    # Where the options have too many ways together, each gets a share.
    for most in (MAX_SPELLINGS, MAX_SPELLINGS // max(len(options), 1)):
        distinct = list(dict.fromkeys(way for option in options for way in _spell(option, most)))
        if len(distinct) <= MAX_SPELLINGS:
            return distinct
    return [(origin,)]


def _spell(origin: Origin, most: int) -> list[Spelling]:
    if isinstance(origin, Literal) and type(origin.value) in (str, int):
        return [(str(origin.value),) if origin.value != "" else ()]
    if not isinstance(origin, Text):
        return [(origin,)]
    choices = [spellings(part) for part in origin.parts]
    # Where the ways multiply, the last choices become holes: the start of a string says most.
    for index in reversed(range(len(choices))):
        if len(choices[index]) > 1 and prod(map(len, choices)) > most:
            choices[index] = [(origin.parts[index],)]
    return [_joined(ways) for ways in product(*choices)]


def _joined(ways: tuple[Spelling, ...]) -> Spelling:
    parts: list[str | Origin] = []
    for part in (part for way in ways for part in way):
        if isinstance(part, str) and parts and isinstance(last := parts[-1], str):
            parts[-1] = last + part
        else:
            parts.append(part)
    return tuple(parts)


def strings(origin: Origin | None) -> list[str] | None:
    """Each string that it may be; None unless all are known in full."""
    ways = spellings(origin) if origin else []
    if not ways or any(not isinstance(part, str) for way in ways for part in way):
        return None
    return ["".join(map(str, way)) for way in ways]


def string(origin: Origin | None) -> str | None:
    found = strings(origin)
    return found[0] if found and len(found) == 1 else None


def only(origin: Origin | None) -> Origin | None:
    """The one value that it is; None if it may be several."""
    options = alternatives(origin)
    return options[0] if len(options) == 1 else None


def class_of(origin: Origin | None) -> Class | None:
    found = only(origin)
    return found if isinstance(found, Class) else None


def constant_strings(listed: Origin) -> list[str] | None:
    """None unless it is a list whose items are all known."""
    found = [string(item) for item in items_of(listed)]
    return None if None in found else [name for name in found if name is not None]


def records(origin: Origin | None) -> list[Record]:
    return [found for found in alternatives(origin) if isinstance(found, Record)]


def match_name(origin: Origin | None, pattern: re.Pattern[str]) -> re.Match[str] | None:
    """The first library name of a value that the pattern matches in full."""
    return next(filter(None, map(pattern.fullmatch, sorted(library_names(origin)))), None)


def holes(way: Spelling) -> list[Origin]:
    """The parts of a string that are not known."""
    return [part for part in way if not isinstance(part, str)]
