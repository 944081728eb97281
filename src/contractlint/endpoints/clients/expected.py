"""The response that a client expects, from the types and schemas that its reply meets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.reply_notes import Notes
from contractlint.endpoints.clients.request import BODY, IN_ENVELOPE, JSON, TEXT, Position, Request
from contractlint.endpoints.model import Exchange
from contractlint.endpoints.payloads import inferred, informative, is_open
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.types import library_type, substituted, unaliased
from contractlint.evaluate.origins.values import Attribute, Frame, Site, Type
from contractlint.ir import form
from contractlint.languages.table import code_language_of
from contractlint.shapes.declarations import Declaration, shape_declaration
from contractlint.shapes.model import Anything, Array, Boolean, Field, Number, Object, Shape, String, union
from contractlint.shapes.normal import normalize

_PROMISES = ("Promise", "PromiseLike", "Awaited", "rxjs.Observable", "typing.Awaitable")
_RESPONSES = (
    *("axios.AxiosResponse", "axios.AxiosPromise", "swr.SWRResponse", "@angular/common/http.HttpResponse"),
    *("ky.KyResponse", "ky.ResponsePromise"),
)
_OWN_RESULT = frozenset({"success", "ok"})
_MAX_FUNCTIONS = 6
_ERROR_KEYS = frozenset({"error", "errors", "message", "detail", "msg"})
"""Code often looks for these in a reply before it knows whether the request failed."""


def expected(request: Request, callers_of: Callable[[Frame], list[Site]]) -> Exchange:
    """Only what it says of the response is filled in."""
    if request.read_response:
        return Exchange(response=request.read_response())
    reader = Reader()
    notes = reader.notes
    if request.reply:
        reader.follow_result(request.site, request.reply)
    for delivery in request.deliveries() if request.deliveries else ():
        reader.follow_delivery(delivery)
    if request.may_unwrap and request.reply:
        reader.follow_result(request.site, replace(request.reply, inside=IN_ENVELOPE.inside))
    is_unwrapped = (request.may_unwrap or bool(notes.undecided)) and not request.reply_types
    if is_unwrapped and ((either := next(_of_either(notes.types), None)) or notes.is_either):
        return either or Exchange()
    parsed = None if is_unwrapped else next(_parsed(notes.schemas), None)
    # The type of a state that holds a failure's message says nothing of a success.
    met = [(one, at) for one, at in notes.types if _ERROR_KEYS.isdisjoint(at.inside[:1])]
    types = _stated([] if is_unwrapped else [*request.reply_types, *met])
    stated, inside = (parsed, ()) if parsed else next(types, (None, ()))
    callers_of = partial(_callers_in, request, callers_of)
    if stated and _is_list_or_object(stated, reader, callers_of):
        return Exchange()
    if stated and not parsed and not inside:
        stated = _with_other_kind(stated, types)
    ignored = _ERROR_KEYS
    if stated is None and reader.escaped:
        # A function may also return a result of its own when the request fails.
        read_here, own = {path[0] for path in notes.keys}, set(_OWN_RESULT)
        # The list grows, since a hook may hand on what a service gives it.
        for frame, position in islice(reader.escaped, _MAX_FUNCTIONS):
            own.update(_keys_returned(frame))
            for site in callers_of(frame):
                reader.follow_result(site, position)
        ignored |= own - read_here
        # A type that a caller gives the result is the reply's, if nothing else is mixed into that result.
        if own == _OWN_RESULT and not (notes.written or notes.undecided or is_unwrapped or notes.other_kinds):
            stated, inside = next(_stated(notes.types), (None, ()))
    if stated is None or inside:
        reader.follow_further(inside if stated else None)
    keys = {
        path: span
        for path, span in notes.keys.items()
        if path[0] not in ignored and not any(path[: len(added)] == added for added in notes.written)
    }
    if is_unwrapped:
        keys = _twins(keys, notes)
    if keys and (stated is None or inside):
        read = _read(keys, notes, (), request.site.span)
        whole = _beside(stated.reads, read, inside) if stated else read
        stated = replace(stated, reads=whole, writes=whole) if stated else inferred("", whole)
    return Exchange(
        response=stated,
        is_reply_lost=bool(request.deliveries and reader.is_body_used and not (stated or notes.keys)),
        replies_read=keys,
        replies_needed=frozenset(notes.needed),
        replies_probed=frozenset(notes.probed),
        replies_added=frozenset((notes.written | notes.added) - notes.keys.keys()),
    )


def _with_other_kind(
    stated: Declaration, later: Iterator[tuple[Declaration, tuple[str, ...]]]
) -> Declaration:
    """A wrapper may promise an envelope where its caller promises a list. Either may be the true one."""
    other, inside = next(later, (None, ()))
    if other is None or inside or not normalize(stated.reads).kinds.isdisjoint(normalize(other.reads).kinds):
        return stated
    either = union(stated.reads.span, stated.reads, other.reads)
    return replace(stated, reads=either, writes=either)


def _twins(keys: dict[tuple[str, ...], Span], notes: Notes) -> dict[tuple[str, ...], Span]:
    """What is read of a value that is the body or else its `data`, at both depths. The endpoint picks one."""
    pairs = ((path, (*IN_ENVELOPE.inside, *path)) for path in keys if path[:1] != IN_ENVELOPE.inside)
    return {
        path: keys[top]
        for top, inner in pairs
        if keys.get(inner) == keys[top] and not notes.is_in_unwrapper(keys[top])
        for path in (top, inner)
    }


def _beside(envelope: Shape, read: Shape, path: tuple[str, ...]) -> Shape:
    """The type of one part of a reply says nothing of the keys that are read around that part."""
    match envelope, read:
        case Object(), Object() if path and path[0] in read.fields:
            own = envelope.fields[path[0]]
            inner = _beside(own.shape, read.fields[path[0]].shape, path[1:])
            return Object(envelope.span, read.fields | {own.name: Field(own.name, own.span, inner)})
        case Array(), Array() if path:
            return Array(envelope.span, _beside(envelope.items, read.items, path[1:]))
    return envelope


def _callers_in(request: Request, callers_of: Callable[[Frame], list[Site]], frame: Frame) -> list[Site]:
    """A wrapper that the request went through hands the reply to that one caller, and not to all."""
    for outer in (outer for caller in request.site.frame.callers() for outer in caller.outward()):
        if outer.code is frame.code and isinstance(outer.arguments, Site):
            return [outer.arguments]
    return callers_of(frame)


def _is_list_or_object(
    stated: Declaration, reader: Reader, callers_of: Callable[[Frame], list[Site]]
) -> bool:
    """The type says a list, but all who get it ask `Array.isArray` and else read a key of it."""
    if "array" not in normalize(stated.reads).kinds:
        return False
    readers = [reader] if reader.notes.other_kinds or not reader.escaped else []
    for frame, position in [] if readers else reader.escaped[:_MAX_FUNCTIONS]:
        for site in callers_of(frame):
            readers.append(Reader())
            readers[-1].follow_result(site, position)
    readers = [
        one for one in readers if one.notes.keys or one.notes.other_kinds or one.notes.types or one.escaped
    ]
    return bool(readers) and all(
        "array" in one.notes.other_kinds.get((), ()) and one.notes.is_read_by_key for one in readers
    )


def _of_either(types: list[tuple[Type, Position]]) -> Iterator[Exchange]:
    """A type that is given to `body.data` or else to `body`. The endpoint shows which of them it is."""
    for stated, position in types:
        places = {
            other for known, other in types if known.annotation is stated.annotation and not other.holds
        }
        is_either = len(position.inside) == 1 and position.inside != ("[]",) and places == {position, BODY}
        if is_either and not position.holds and (found := _of_body(stated, ())):
            yield Exchange(response=found, optional_envelope=position.inside[0])


def _keys_returned(frame: Frame) -> Iterator[str]:
    """Of the objects that a function makes up and returns in place of a reply."""
    for leave in flow_of(frame.code).returns:
        for part in leave.value.parts if isinstance(leave.value, form.RecordOf) else ():
            if isinstance(part, form.Property) and isinstance(part.value, form.Constant):
                yield str(getattr(part.key, "value", ""))


def _parsed(schemas: list[tuple[Site, Position]]) -> Iterator[Declaration]:
    for site, position in schemas:
        language = code_language_of(site.span.source.path)
        read = _SCHEMA_READERS.get(language.name) if language and not position.holds else None
        if read and (found := read(site)):
            yield enveloped(found, position.inside)


def _script_schema(site: Site) -> Declaration | None:
    from contractlint.notations.typescript.schema_values import parsed_by

    found = parsed_by(site)
    return found[0] if found else None


def _python_model(site: Site) -> Declaration | None:
    from contractlint.endpoints.python_values import model_of

    callee = site.callee
    return model_of(callee.owner if isinstance(callee, Attribute) else callee)


_SCHEMA_READERS = {"typescript": _script_schema, "python": _python_model}


def _stated(types: list[tuple[Type, Position]]) -> Iterator[tuple[Declaration, tuple[str, ...]]]:
    """Each with the keys that lead to it, so that those of the whole body come first.

    One that is met at two depths, by `a.data ?? a`, is no guide.
    """
    for stated, position in sorted(types, key=lambda pair: len(pair[1].inside)):
        depths = {
            other.inside
            for known, other in types
            if substituted(known).annotation is substituted(stated).annotation
        }
        if len(depths) == 1 and (found := _of_body(stated, position.holds)):
            yield enveloped(found, position.inside), position.inside


def _of_body(stated: Type, steps: tuple[str, ...]) -> Declaration | None:
    for _ in range(8):
        name, inner = library_type(substituted(stated)) or _library_alias(stated), unaliased(stated).arguments
        if not inner or not (name in _PROMISES or (name in _RESPONSES and steps)):
            break
        stated, steps = inner[0], steps[name in _RESPONSES :]
    declared = (
        None
        if JSON in steps or TEXT in steps or substituted(stated).annotation.span.text in _VOID
        else informative(stated)
    )
    if declared is None or not steps:
        return declared
    shape = declared.reads
    for step in steps:
        records = normalize(shape).shapes(Object)
        found = [record.fields[step].shape for record in records if step in record.fields]
        if not found:
            return None
        shape = union(shape.span, *found)
    return None if _says_nothing(shape) else shape_declaration("", shape, declared.notation)


_VOID = ("void", "undefined", "never", "null", "None")


def _says_nothing(shape: Shape) -> bool:
    return is_open(shape) or all(
        getattr(known.shape, "value", 0) is None for known in normalize(shape).options
    )


def _library_alias(stated: Type) -> str | None:
    return library_type(unaliased(stated))


def enveloped(part: Declaration, path: tuple[str, ...]) -> Declaration:
    if not path:
        return part
    shape, span = part.reads, part.span
    for key in reversed(path):
        shape = Array(span, shape) if key == "[]" else Object(span, {key: Field(key, span, shape)})
    return Declaration(part.name, span, part.notation, shape, shape)


def _is_list_in_envelope(keys: dict[tuple[str, ...], Span]) -> bool:
    """In `reply.results || reply`, one place reads the items of either."""
    return any(path[1:2] == ("[]",) and keys.get(path[1:]) == span for path, span in keys.items())


def _read(keys: dict[tuple[str, ...], Span], notes: Notes, at: tuple[str, ...], span: Span) -> Shape:
    """An object of the fields that are read, each of which may hold anything."""
    if not keys:
        return Anything(span)
    heads = {path[0]: place for path, place in reversed(keys.items())}
    below = {
        head: _read(
            {path[1:]: at for path, at in keys.items() if path[0] == head and path[1:]},
            notes,
            (*at, head),
            place,
        )
        for head, place in heads.items()
    }
    asked = {head for head in heads if (*at, head) not in notes.probed}
    items = below.pop("[]", None)
    if items and asked == {"[]"}:
        may_be_map = "object" in notes.other_kinds.get(at, ())
        return union(span, Array(span, items), Object(span, {})) if may_be_map else Array(span, items)
    if items and not _is_list_in_envelope(keys):
        return Anything(span)
    used = {path[len(at)] for path in notes.relied_on if path[: len(at)] == at and path != at}
    fields = {name: Field(name, heads[name], shape, name not in used) for name, shape in below.items()}
    record = Object(span, fields)
    if items:
        return union(span, record, Array(span, items))
    others: dict[str, Shape] = {
        "array": Array(span, Anything(span)),
        "string": String(span),
        "number": Number(span),
        "boolean": Boolean(span),
    }
    kinds = sorted(others.keys() & notes.other_kinds.get(at, ()) if asked else others)
    return union(span, record, *(others[kind] for kind in kinds)) if kinds else record
