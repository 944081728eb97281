"""Go's net/http. The body is what was marshalled into the request, and the response what is decoded."""

import re
from collections.abc import Iterator
from functools import partial

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.go_values import DECODERS, ENCODERS, MARSHALERS, UNMARSHALERS, decoded_type
from contractlint.evaluate.origins.branches import is_dead
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import call_of, closures, is_from, match_name
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Frame,
    Origin,
    Record,
    Result,
    Site,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.ir import form
from contractlint.notations.stated import declaration_of
from contractlint.shapes.declarations import Declaration

_CALL = re.compile(r"net/http\.(?:(?:Client\(\)|DefaultClient)\.)?(Get|Head|Post|PostForm|NewRequest\w*)")
_READERS = ("bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader")
_FAILED = re.compile(r"StatusCode *(?:!=|>|== *(?:[45]|http\.Status(?!OK|Created)))")
_MAX_DEPTH = 8


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    found = match_name(callee, _CALL)
    if found is None:
        return None
    name, arguments = found[1], list(site.positional)
    method: str | Origin = name.removesuffix("Form")
    if name.startswith("NewRequest") and len(arguments) >= 3:
        method, *arguments = arguments[-3:]
    if not arguments:
        return None
    readers = [*arguments[1:][-1:], *_bodies_set_later(site)]
    sets_query = any("RawQuery" in frame.code.span.text for frame in site.frame.callers())
    return Request(
        site=site,
        library="net/http",
        method=method,
        url=arguments[0],
        query=[Unknown(site.span, "the query is set later")] if sets_query else (),
        body=_encoded(one_of(site.span, readers), site.frame) if readers else None,
        is_form=name == "PostForm",
        read_response=partial(_response, site),
    )


def _bodies_set_later(request: Site) -> Iterator[Origin]:
    """What `req.Body = io.NopCloser(reader)` puts in a request that is already made."""
    for frame in request.frame.callers():
        for write in flow_of(frame.code).writes:
            match write.target:
                case form.Member(target=owner, key=form.Constant(value="Body")) if not is_dead(write, frame):
                    if any(getattr(one, "site", None) is request for one in alternatives(frame.trace(owner))):
                        body = frame.trace(write.value)
                        closer = call_of(body, "io.NopCloser", "io/ioutil.NopCloser")
                        yield from closer.positional[:1] if closer else [body]


def _encoded(reader: Origin, frame: Frame) -> Origin | None:
    """The value whose JSON a reader holds. None if no body is sent."""
    choices = [choice for choice in alternatives(reader) if not is_absent(choice)]
    if not choices or is_from(reader, "net/http.NoBody"):
        return None
    values = list(_marshalled(choices, frame))
    if not values:
        return Unknown(reader.span, "what this reader holds is not known")
    if all(is_absent(choice) for value in values for choice in alternatives(value)):
        return None
    # A map's keys are in its literal, and a struct's in its type.
    maps = [choice for choice in alternatives(values[0]) if isinstance(choice, Record)]
    is_map = (
        len(values) == len(maps) == 1
        and maps[0].form.annotation
        and not maps[0].form.annotation.span.text.startswith("struct")
    )
    return maps[0] if is_map else one_of(reader.span, values)


def _marshalled(readers: list[Origin], frame: Frame) -> Iterator[Origin]:
    for reader in readers:
        made = call_of(reader, *_READERS)
        marshaling = call_of(made.argument(0), *MARSHALERS) if made else None
        yield from marshaling.positional[:1] if marshaling else ()
    for outer in frame.callers():
        for site in call_sites(outer, lambda call: callee_name(call) == "Encode"):
            encoder = call_of(site.callee.owner, *ENCODERS) if isinstance(site.callee, Attribute) else None
            if encoder and not set(alternatives(encoder.argument(0))).isdisjoint(readers):
                yield from site.positional[:1]


def _response(request: Site) -> Declaration | None:
    targets = {target: None for frame in request.frame.callers() for target in _decoded(frame, request, 0)}
    types = [decoded_type(target) for target in targets]
    return declaration_of(types[0]) if len(types) == 1 and types[0] else None


def _decoded(frame: Frame, request: Site, depth: int) -> Iterator[Origin]:
    """What the reply to a request is decoded into, here or in a helper, unless its status is a failure."""
    guards = flow_of(frame.code).guards
    for site in call_sites(frame, lambda call: not _is_on_failure(call, guards.get(call, ()))):
        name = callee_name(site.form)
        if name in ("Decode", "Unmarshal") and is_from(site.callee, *DECODERS, *UNMARSHALERS):
            source = site.callee if name == "Decode" else site.positional[0]
            yield from site.positional[-1:] if _comes_from(source, request, 0) else ()
        elif depth < 2 and any(isinstance(node, form.Name | form.Member) for node in site.form.arguments):
            helpers = [helper for helper in closures(site.callee) if can_enter(helper, frame)]
            if helpers and any(_comes_from(argument, request, 0) for argument in site.positional):
                for helper in helpers:
                    yield from _decoded(enter(helper, site), request, depth + 1)


def _is_on_failure(call: form.Call, guards: tuple[form.Form, ...]) -> bool:
    return any(
        isinstance(guard, form.If)
        and guard.then is not None
        and guard.then.span.holds(call.span)
        and _FAILED.search(guard.test.span.text)
        for guard in guards
    )


def _comes_from(value: Origin, request: Site, depth: int) -> bool:
    for choice in alternatives(value) if depth < _MAX_DEPTH else ():
        sources: list[Origin] = [choice.owner] if isinstance(choice, Attribute) else []
        if isinstance(choice, Result):
            if choice.site is request:
                return True
            sources = [choice.site.callee, *choice.site.positional[:1]]
        if any(_comes_from(source, request, depth + 1) for source in sources):
            return True
    return False
