"""Where the reply of an `XMLHttpRequest` arrives: on the object itself, and in its handlers."""

from collections.abc import Iterator

from contractlint.endpoints.clients.request import BODY, TEXT, Delivery, Position
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, string
from contractlint.evaluate.origins.values import Frame, Origin, Result, Site, Unknown, alternatives
from contractlint.ir import form

_EVENTS = ("load", "loadend", "readystatechange")


def frames_beside(opening: Site, request: Origin) -> list[Frame]:
    """The function that opens a request. At the top of a file, each statement has a frame of its own."""
    frame = opening.frame
    made = [] if isinstance(frame.code, form.Function) else _makers(request)
    others = (other for one in made if one.definition for other in frame.tracer.neighbours(one.definition))
    return list(dict.fromkeys([frame, *others]))


def deliveries_of(opening: Site, request: Origin) -> Iterator[Delivery]:
    makers = [frame for frame in _makers(request) if isinstance(frame.code, form.Function)]
    frames = _with_inner([*frames_beside(opening, request), *makers])
    settings = [setting for frame in frames for setting in _settings(frame, request)]
    if sum(name == "open" for name, _ in settings) > 1:
        yield Unknown(opening.span, "this object makes several requests"), BODY
        return
    is_parsed = any(name == "responseType" and string(value) == "json" for name, value in settings)
    holds = [("response",)] if is_parsed else [("response", TEXT), ("responseText", TEXT)]
    handlers = [value for name, value in settings if name.removeprefix("on") in _EVENTS]
    entered = [enter(closure) for handler in handlers for closure in closures(handler)]
    written = getattr(opening.form.callee, "target", opening.form.callee).span.text
    uses = [
        (node, frame)
        for frame in _with_inner([*frames, *entered])
        for node in (*flow_of(frame.code).names, *flow_of(frame.code).reads)
        if (node.span.text == written and _is_same(frame.trace(node), request))
        or (node.span.text == "this" and frame in entered and getattr(frame.code, "receiver", None))
    ]
    for position in map(Position, holds):
        yield from ((use, position) for use in uses)
        for key in ("target", "currentTarget"):
            yield from ((handler, position.under(key)) for handler in handlers)
    if not (handlers or makers) and isinstance(opening.frame.code, form.Function):
        yield Unknown(opening.span, "other code may give this object its handlers"), BODY


def _makers(request: Origin) -> list[Frame]:
    return [made.site.frame for made in alternatives(request) if isinstance(made, Result)]


def _is_same(value: Origin, request: Origin) -> bool:
    return not set(alternatives(value)).isdisjoint(alternatives(request))


def _with_inner(frames: list[Frame]) -> list[Frame]:
    """These, and the frames of all functions inside them."""
    found = list(dict.fromkeys(frames))
    for frame in found:
        inner = (one for function in flow_of(frame.code).functions for one in closures(frame.trace(function)))
        found += [entered for entered in map(enter, inner) if entered not in found]
    return found


def _settings(frame: Frame, request: Origin) -> Iterator[tuple[str, Origin]]:
    """What is assigned to each member of a request, what listens for each event, and each `open`."""
    flow = flow_of(frame.code)
    for write in flow.writes:
        match write.target:
            case form.Member(target=owner, key=form.Constant(value=str() as name)):
                if _is_same(frame.trace(owner), request):
                    yield name, frame.trace(write.value)
    for method, owner, call in flow.method_calls:
        if method in ("open", "addEventListener") and _is_same(frame.trace(owner), request):
            site = frame.site(call)
            if value := site.argument(1):
                yield method if method == "open" else string(site.argument(0)) or "", value
