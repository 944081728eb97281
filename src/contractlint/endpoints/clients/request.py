"""One call of a library's request function, in terms that every library shares."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from msgspec import Struct

from contractlint.endpoints.clients.edited import unread_edits
from contractlint.evaluate.origins.members import is_absent, member
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.records import contents_of, key_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Computed,
    Frame,
    Literal,
    Origin,
    Record,
    Site,
    Type,
    Unknown,
    alternatives,
    is_falsy,
    one_of,
)
from contractlint.ir.form import Assign, Form
from contractlint.shapes.declarations import Declaration

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_MAX_DEPTH = 10
_PARTS_OF_A_REQUEST = ("url", "method", "body", "data", "json", "params")
JSON = "json()"
"""The step from a response to its parsed body."""
TEXT = "JSON.parse()"
"""The step from the text of a response to its parsed body."""


class Position(Struct, frozen=True):
    """How a value stands to the body of the reply: it holds the body, it is the body, or it is a part."""

    holds: tuple[str, ...] = ()
    """The steps from the value to the body."""
    inside: tuple[str, ...] = ()
    """The steps from the body to the value. `[]` is a step into a list."""

    def step(self, key: str) -> "Position | None":
        """None if the key leads away from the body, as `status` does."""
        if self.holds:
            return Position(self.holds[1:], self.inside) if self.holds[0] == key else None
        return Position((), (*self.inside, key))

    def under(self, key: str) -> "Position":
        return Position((key, *self.holds), self.inside)


BODY = Position()
IN_ENVELOPE = Position((), ("data",))
Delivery: TypeAlias = tuple[Origin | tuple[Form, Frame], Position]
"""A callback that is given a reply, or an expression that holds one."""


class Request(Struct, eq=False, dict=True, kw_only=True):
    site: Site
    library: str
    method: str | Origin
    url: Origin
    base: Origin | None = None
    """What the library puts before a URL that is not absolute, with a slash between them."""
    may_be_rewritten: bool = False
    """Its path may be changed on its way, so a route that is not found proves nothing."""
    query: Sequence[Origin] = ()
    """What is added to the query that the URL holds."""
    body: Origin | None = None
    """None if none is sent. A call of `JSON.stringify` or its kin around it is seen through."""
    is_form: bool = False
    """The library encodes a plain object as a form."""
    reply: Position | None = None
    """Of what the call gives. None if that is not followed, or is not JSON."""
    deliveries: Callable[[], Iterable[Delivery]] | None = None
    """For a library that hands the reply over in other ways than as the result of the call."""
    may_unwrap: bool = False
    """In place of the body, the reply holds its `data` if it has that."""
    reply_types: Sequence[tuple[Type, Position]] = ()
    """What the call itself states, as by a type argument."""
    read_response: Callable[[], Declaration | None] | None = None
    """For a library whose replies are not read off what the call gives."""


def option(options: Origin | None, name: str, site: Site) -> Origin | None:
    """One setting in an object of options. None only if it is known not to be there."""
    values = list(_settings(options, name, site, 0))
    return None if all(map(is_absent, values)) else one_of(site.span, values)


def described(
    site: Site,
    library: str,
    description: Origin,
    *,
    base: Origin | None,
    reply_types: Sequence[tuple[Type, Position]],
) -> Request:
    """Of a library that is given either a URL, or an object of `url`, `method`, `params` and `body`."""
    is_object = any(isinstance(choice, Record) for choice in alternatives(description))
    options = description if is_object else None
    return Request(
        site=site,
        library=library,
        method=option(options, "method", site) or "GET",
        url=option(options, "url", site) or description,
        base=base,
        query=present(option(options, "params", site)),
        body=option(options, "body", site) or option(options, "data", site),
        reply_types=reply_types,
    )


def _settings(options: Origin | None, name: str, site: Site, depth: int) -> Iterable[Origin]:
    choices = [
        choice for choice in alternatives(options) if not (_is_blank(choice) or _is_not_passed(choice, site))
    ]
    records = [choice for choice in choices if isinstance(choice, Record)]
    for record in records:
        contents = contents_of(record)
        entry = contents.entries.get(name)
        edits = unread_edits(record, site) if name in _PARTS_OF_A_REQUEST else []
        writes = [edit for edit in edits if edit.name == name and isinstance(edit.node, Assign)]
        # A URL that a wrapper makes anew is often not known, and then mostly ends in the one it was given.
        if entry and (name == "url" or not any(write.is_sure for write in writes)):
            yield entry.value
        yield from (write.frame.trace(write.node) for write in writes)
        calls = (edit.node.span for edit in edits if edit.name in ("update", "setdefault"))
        yield from (Unknown(call, "a wrapper may set this") for call in calls if name in call.text)
        for other in contents.others if depth < _MAX_DEPTH else ():
            # A spread that comes after a default replaces it.
            is_later = entry is None or _is_spread_after(other, entry.span.start, records)
            yield from _settings(other, name, site, depth + 1) if is_later else ()
    rests = [choice for choice in choices if isinstance(choice, Computed) and choice.operator == "omit"]
    for whole, *left_out in (rest.operands for rest in rests):
        if name not in map(key_name, left_out) and depth < _MAX_DEPTH:
            yield from _settings(whole, name, site, depth + 1)
    if options and len(records) + len(rests) < len(choices):
        yield member(site.frame.tracer, options, name, options.span)


def _is_spread_after(other: Origin, start: int, records: list[Record]) -> bool:
    return any(
        part.span.start > start and record.frame.trace(value) is other
        for record in records
        for part in record.form.parts
        if (value := getattr(part, "value", None)) and not hasattr(part, "key")
    )


def _is_blank(choice: Origin) -> bool:
    return isinstance(choice, Literal) or is_falsy(choice)


def _is_not_passed(choice: Origin, site: Site) -> bool:
    """A wrapper takes it from an object that is written in the call, and that has no such key."""
    if not (isinstance(choice, Attribute) and isinstance(record := choice.owner, Record)):
        return False
    calls = (frame.arguments for inner in site.frame.callers() for frame in inner.outward())
    return any(isinstance(call, Site) and record.form in call.form.arguments for call in calls)


def given(value: Origin | None) -> Origin | None:
    """None for an argument that is left out, null or undefined."""
    return None if value is None or is_absent(value) else value


def present(*values: Origin | None) -> list[Origin]:
    return [value for value in map(given, values) if value]


def named_after(callee: Origin, *prefixes: str) -> str | None:
    """What follows one of the prefixes in a library name of the callee: `.get` in `axios.get`."""
    for name in sorted(library_names(callee), key=len):
        for prefix in prefixes:
            if name.startswith(prefix) and name[len(prefix) : len(prefix) + 1] in ("", ".", "("):
                return name[len(prefix) :]
    return None


def expects_json(options: Origin | None, site: Site) -> bool:
    return string(option(options, "responseType", site)) in (None, "json")


def first_type(site: Site, position: Position = BODY) -> list[tuple[Type, Position]]:
    return [(stated, position) for stated in site.type_arguments[:1]]
