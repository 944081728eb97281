"""What a handler answers on success: by its signature, or else by what it returns."""

import re
from collections.abc import Iterable
from http import HTTPStatus

from msgspec import Struct

from contractlint.endpoints.payloads import inferred, informative, sent
from contractlint.evaluate.origins.calling import result_of, returned
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.rust_summaries import before_methods, method_call
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instances_of, library_type, unaliased
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Computed,
    Frame,
    Given,
    Instance,
    Items,
    Library,
    OneOf,
    Origin,
    Record,
    Result,
    Site,
    Type,
    Typed,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.rust.lowering_patterns import ERROR
from contractlint.languages.rust.lowering_types import TUPLE
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import union

_JSON = ("axum.Json", "axum.extract.Json", "axum.response.Json", "axum_extra.response.ErasedJson.new")
_ERROR_NAME = re.compile(r"(?:Error|Err|Rejection|Problem)$")
_NOTHING = re.compile(r"\{\s*\}|(?:\w+::)*Value::(?:Null|Object\((?:\w+::)*Map::new\(\)\))")
"""How handlers spell the JSON of a reply that has nothing to say."""
_MAX_DEPTH = 24


class _Reply(Struct, eq=False):
    body: Declaration | None = None
    status: int | None = None
    is_empty: bool = False
    """It is known to have no body. With neither this nor a body, nothing is known."""


def read_response(frame: Frame) -> tuple[Declaration | None, int]:
    """The body and the status. If any way to succeed is not understood, the body is not known."""
    assert isinstance(frame.code, form.Function)
    reader, stated = _Replies(frame), frame.code.result
    inside = [reply for reply in reader.of_value(returned(frame), 0) if (reply.status or 200) < 300]
    status = next((reply.status for reply in inside if reply.status and not reply.is_empty), None)
    status = status or next((reply.status for reply in inside if reply.status), 200)
    replies = (stated and reader.of_type(Type(stated, frame), 0)) or inside
    bodies = [reply.body for reply in replies if reply.body]
    if not bodies or any(reply.body is None and not reply.is_empty for reply in replies):
        return None, status
    if len({body.span for body in bodies}) == 1 and len({body.name for body in bodies}) == 1:
        return bodies[0], status
    return inferred("", union(bodies[0].span, *(body.writes for body in bodies))), status


class _Replies:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame

    def of_type(self, stated: Type, depth: int) -> list[_Reply] | None:
        """None unless the type alone tells the body."""
        stated = unaliased(stated)
        library, arguments = library_type(stated) or "", stated.arguments
        if depth > _MAX_DEPTH or (library and not arguments):
            return None
        if library in _JSON:
            body = informative(arguments[0])
            return [_Reply(body)] if body else None
        if library.endswith("Result") or library in ("Option", TUPLE):
            return self.of_type(arguments[-1 if library == TUPLE else 0], depth + 1)
        converted = [reply for own in instances_of(stated) for reply in self._of_instance(own, depth + 1)]
        return converted if converted and all(reply.body for reply in converted) else None

    def of_value(self, value: Origin, depth: int) -> list[_Reply]:
        depth += 1
        match value:
            case _ if depth > _MAX_DEPTH:
                pass
            case OneOf():
                return self._of_all(value.options, depth)
            case Typed():
                return self._of_typed(value, depth)
            case Items(items=[*parts, last]):
                return self._of_tuple(parts, last, depth)
            case Result():
                return self._of_call(value.site, depth)
            case Record():
                return [_json_reply(value)]  # The `json!` of axum-extra is a response by itself.
            case Instance():
                return self._of_instance(value, depth)
            case Computed() if value.operator == ERROR:
                return []
            case Attribute() if _is_error(value.owner):
                return []
            case _ if is_absent(value) or _status_of(value):
                return [_Reply(None, _status_of(value), is_empty=True)]
        return [_Reply()]

    def _of_all(self, values: Iterable[Origin], depth: int) -> list[_Reply]:
        return [reply for value in values for reply in self.of_value(value, depth)]

    def _of_typed(self, value: Typed, depth: int) -> list[_Reply]:
        """The value may know its status, and the type may know more of its body."""
        own = instances_of(value.type)[:1]
        if any(map(_is_error, (*own, value.type.frame.receiver))):
            return []
        inside, stated = self.of_value(value.value, depth), self.of_type(value.type, depth)
        if stated is None or len(stated) > 1:
            return inside
        # Where a type sends itself, the call that made it may tell its type arguments.
        whole, body = informative(value.type) if own else None, stated[0].body
        body = whole if whole and body and whole.span == body.span else body
        return [_Reply(body, reply.status) for reply in inside]

    def _of_tuple(self, parts: list[Origin], last: Origin, depth: int) -> list[_Reply]:
        status = _status_of(parts[0]) if parts else None
        return [
            _Reply(reply.body, status or reply.status, reply.is_empty) for reply in self.of_value(last, depth)
        ]

    def _of_call(self, site: Site, depth: int) -> list[_Reply]:
        name, receiver = method_call(site)
        argument = site.argument(0)
        if receiver is None:
            if argument and is_from(site.callee, *_JSON):
                return [_json_reply(argument)]
            if is_from(site.callee, "Err"):
                return []
            return [_Reply(is_empty=callee_name(site.form) == "default")]
        if name == "into_response":
            return self.of_value(receiver, depth)
        if name == "map" and argument:
            if isinstance(argument, Library) and argument.name in _JSON:
                return [_json_reply(receiver)]
            results = [result_of(found, Given([receiver]), site.frame) for found in closures(argument)]
            return self._of_all(results, depth) if results else [_Reply()]
        if name == "body":
            return [_Reply(status=_status_given_to_builder(receiver))]
        return [] if _is_error(receiver) else [_Reply()]

    def _of_instance(self, instance: Instance, depth: int) -> list[_Reply]:
        """A type of the checkout is turned into a response by its own `into_response`."""
        fields = contents_of(instance.site.keywords).entries.values() if instance.site else ()
        status = next(filter(None, (_status_of(field.value) for field in fields)), None)
        if _is_error(instance) or (status and status >= 300):
            return []
        methods = closures(member_of(instance, "into_response", instance.span))
        replies = self._of_all((result_of(method, None, self._frame) for method in methods), depth)
        return [_Reply(reply.body, status or reply.status, reply.is_empty) for reply in replies] or [_Reply()]


def _json_reply(value: Origin) -> _Reply:
    is_empty = all(_NOTHING.fullmatch(option.span.text) for option in alternatives(value))
    return _Reply(is_empty=True) if is_empty else _Reply(sent(value))


def _status_given_to_builder(builder: Origin) -> int | None:
    """Of `Response::builder().status(…).header(…)`."""
    call = before_methods(builder, ("header",))
    status = (
        call.site.argument(0) if isinstance(call, Result) and method_call(call.site)[0] == "status" else None
    )
    return _status_of(status) if status else None


def _status_of(value: Origin) -> int | None:
    """Of a choice of statuses, the lowest."""
    names = [option.name.split(".")[-2:] for option in alternatives(value) if isinstance(option, Library)]
    known = [name[-1] for name in names if name[0] == "StatusCode" and name[-1] in HTTPStatus.__members__]
    return min((HTTPStatus[name].value for name in known), default=None)


def _is_error(value: Origin | None) -> bool:
    """An error's status is mostly chosen at run time, so its type has to tell that it is one."""
    if isinstance(value, Computed):
        return value.operator == ERROR
    named = value.of if isinstance(value, Instance) else value
    return isinstance(named, Class) and bool(_ERROR_NAME.search(named.form.name))
