"""Runs a handler on stand-ins for its arguments, and follows them into the functions that it calls.

A stand-in is a member of a library whose name no package can have, so `request_names` can say how any value
is reached from it: `%request.body`, `%response.status().json`.
"""

import re
from collections.abc import Iterator
from functools import cached_property, partial

from msgspec import Struct

from contractlint.core.recursion import compute_once_on
from contractlint.core.source import Span
from contractlint.endpoints.servers.scripts.methods import may_run
from contractlint.endpoints.usage import Reach
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Computed,
    Element,
    Frame,
    Given,
    Library,
    Origin,
    Result,
    Site,
    alternatives,
)
from contractlint.ir import form
from contractlint.shapes.model import remembered

_MAX_FRAMES = 30
_ALIASES = [
    (re.compile(r"^%(?:context\.req(?:\.raw)?|event\.request)\b"), "%request"),
    (re.compile(r"^%event\.url\b"), "%request.nextUrl"),
    (re.compile(r"\.clone\(\)|\.catch\(\)(?=$|\.)"), ""),
]
_WHOLE = re.compile(r"%(?:request|context|event)")
_BODY = re.compile(r"%request\.(?:body|(?:json|formData|parseBody)\(\))")
_QUERY = re.compile(r"%request\.(?:query|nextUrl\.searchParams)")
_CARRIED = re.compile(r"%response(?:\.\w+\(\))*|%request\.(?:nextUrl|url|text\(\))")


class Visit(Struct, eq=False, dict=True):
    frame: Frame
    reach: Reach
    is_cut_short: bool
    method: str = ""
    """The request's, where the handler answers several."""

    def runs(self, node: form.Form, frame: Frame) -> bool:
        return not self.method or may_run(node, frame, self.method)

    @cached_property
    def sites(self) -> list[Site]:
        """The calls that mention what the handler was given."""
        return [
            frame.site(call)
            for frame, held in self.reach.items()
            for call in flow_of(frame.code).calls
            if not held.isdisjoint(call.mentions) and self.runs(call, frame)
        ]

    @cached_property
    def names_read(self) -> set[str]:
        """The members of the request that are read, such as `body` and `url`."""
        return {
            read.key.value
            for frame, held in self.reach.items()
            for read in flow_of(frame.code).reads
            if isinstance(read.key, form.Constant)
            and not held.isdisjoint(read.target.mentions)
            and is_request(frame.trace(read.target))
        }


def visit(closure: Closure, parameters: tuple[str, ...], method: str = "") -> Visit:
    """Middleware serves many routes, so each function is visited once. `parameters` name the stand-ins."""
    known: dict[object, Visit] = closure.__dict__.setdefault("visits", {})
    if (parameters, method) not in known:
        frame = enter(closure, Given([_stand_in(closure.span, name) for name in parameters]))
        names = {parameter.name for parameter in closure.form.parameters}
        known[parameters, method] = _follow(frame, names, method)
    return known[parameters, method]


def first_alike(middleware: Closure) -> Closure:
    """One function stands for all that a factory makes of the same constants, as in `needs("admin")`."""
    frame = middleware.frame
    factory, site = frame.closure, frame.arguments
    if not (factory and isinstance(site, Site)) or site.form.type_arguments or frame.turn or frame.answers:
        return middleware
    parts = (part for argument in site.form.arguments for part in form.walk(argument))
    if not all(isinstance(part, form.Constant | form.RecordOf | form.Property) for part in parts):
        return middleware
    made: dict[object, Closure] = factory.__dict__.setdefault("middleware", {})
    given = (argument.span.text for argument in site.form.arguments)
    return made.setdefault((middleware.form, *given), middleware)


def handler_functions(function: Origin | None, depth: int = 0) -> list[Closure]:
    """A library's wrapper, such as `asyncHandler`, is taken to call the function that it was given."""
    found: list[Closure] = []
    for option in alternatives(function) if depth < 6 else ():
        if isinstance(option, Closure):
            found.append(option)
        elif isinstance(option, Result):
            wrapped = (handler_functions(given, depth + 1) for given in reversed(option.site.positional))
            found += next(filter(None, wrapped), [])
    return found


def request_names(origin: Origin | None) -> set[str]:
    """How a value is reached from a stand-in, in the same words for every framework."""
    names = {f"%{name[2:]}" for name in library_names(origin) if name.startswith("%.")}
    for pattern, replacement in _ALIASES if names else ():
        names = {pattern.sub(replacement, name) for name in names}
    return names


def is_request(origin: Origin) -> bool:
    return any(map(_WHOLE.fullmatch, request_names(origin)))


def is_body(origin: Origin) -> bool:
    """In `body = JSON.parse(body)` a value may be made from itself."""
    return compute_once_on(origin, "is_body", lambda: any(map(_is_body, alternatives(origin))), bool)


def is_query(origin: Origin) -> bool:
    return compute_once_on(origin, "is_query", lambda: any(map(_is_query, alternatives(origin))), bool)


def _is_body(option: Origin) -> bool:
    if isinstance(option, Computed) and option.operator == "omit":
        return is_body(option.operands[0])
    if isinstance(option, Result) and (given := _converted(option, "JSON.parse()", "Object.fromEntries()")):
        return is_body(given) or "%request.text()" in request_names(given)
    return any(map(_BODY.fullmatch, request_names(option)))


def _is_query(option: Origin) -> bool:
    names = request_names(option)
    if isinstance(option, Result) and "%request.query()" in names:
        return not option.site.form.arguments
    if isinstance(option, Result) and (given := _converted(option, "Object.fromEntries()")):
        return is_query(given)
    if isinstance(option, Attribute) and option.name == "searchParams":
        return is_own_url(option.owner)
    return any(map(_QUERY.fullmatch, names))


def is_own_url(origin: Origin) -> bool:
    """Whether it is the address of the request, as in `new URL(request.url)`."""
    made = (option for option in alternatives(origin) if isinstance(option, Result))
    given = [origin, *(_converted(option, "URL()", "url.URL()") for option in made)]
    return any(request_names(found) & {"%request.url", "%request.nextUrl"} for found in given)


def _stand_in(span: Span, name: str) -> Origin:
    origin: Origin = Library(span, "%")
    for step in name.removeprefix("%").split("."):
        origin = Attribute(span, origin, step)
    return origin


def _converted(result: Result, *names: str) -> Origin | None:
    if library_names(result).isdisjoint(names):
        return None
    given = result.site.argument(0)
    if isinstance(given, Result) and callee_name(given.site.form) == "entries":
        return getattr(given.site.callee, "owner", given)
    return given


def _follow(start: Frame, names: set[str], method: str) -> Visit:
    reach: Reach = {}
    pending = [(start, names)]
    while pending and len(reach) < _MAX_FRAMES:
        frame, held = pending.pop(0)
        if frame not in reach:
            reach[frame] = held = _with_derived(frame, held, method)
            pending += _entered(frame, held, method)
    is_cut_short = bool(pending) or any(_loses_track(frame, held) for frame, held in reach.items())
    return Visit(start, reach, is_cut_short, method)


def _loses_track(frame: Frame, held: set[str]) -> bool:
    """Whether the request gets into code that is damaged, or is read by a key that is not known."""
    flow = flow_of(frame.code)
    if any(isinstance(leave.value, form.Unsupported) and leave.value.names for leave in flow.returns):
        return True
    computed = (read for read in flow.reads if not isinstance(read.key, form.Constant))
    return any(
        not held.isdisjoint(read.target.mentions)
        and is_request(frame.trace(read.target))
        and isinstance(frame.trace(read), Element)
        for read in computed
    )


def _with_derived(frame: Frame, held: set[str], method: str) -> set[str]:
    """With the locals that may hold a part of those."""
    for name, binders in flow_of(frame.code).binders.items():
        for binder in binders:
            source = getattr(binder, "value", None) or getattr(binder, "source", None)
            if source and (not method or may_run(binder, frame, method)) and _is_derived(source, frame, held):
                held = held | {name}
    return held


def _is_derived(node: form.Form, frame: Frame, held: set[str]) -> bool:
    """What a query of the database makes of one key is not, and so it is never traced."""
    if held.isdisjoint(node.mentions):
        return False
    if isinstance(node, form.Call):
        is_given = any(_carries(argument, frame, held) for argument in node.arguments)
        return is_given or _is_derived(node.callee, frame, held)
    return _is_derived(node.target, frame, held) if isinstance(node, form.Member) else True


def _entered(frame: Frame, held: set[str], method: str) -> Iterator[tuple[Frame, set[str]]]:
    flow = flow_of(frame.code)
    for function in flow.functions:
        if not held.isdisjoint(function.mentions) and (not method or may_run(function, frame, method)):
            given = _promised(function, frame)
            yield from ((enter(closure, given), held) for closure in closures(frame.trace(function)))
    for call in flow.calls:
        runs = not method or may_run(call, frame, method)
        if runs and any(_carries(argument, frame, held) for argument in call.arguments):
            for closure in closures(frame.trace(call.callee)):
                if can_enter(closure, frame):
                    names = {parameter.name for parameter in closure.form.parameters}
                    yield (
                        enter(closure, frame.site(call)),
                        names | (held if closure.frame is frame else set()),
                    )


def _promised(callback: form.Function, frame: Frame) -> Given | None:
    """What `then` passes to its callback, unless the callback may add to that."""
    for name, promise, call in flow_of(frame.code).method_calls if callback.parameters else ():
        if name == "then" and call.arguments[:1] == (callback,):
            value = re.escape(callback.parameters[0].name)
            if not re.search(rf"\b{value}[.\[][^\s;]* *=[^=>]|assign\({value}\b", callback.span.text):
                return remembered(frame, callback, partial(_settled, promise, frame))
    return None


def _settled(promise: form.Form, frame: Frame) -> Given:
    return Given([frame.trace(promise)])


def _carries(node: form.Form, frame: Frame, held: set[str]) -> bool:
    """Whether an argument holds the request, the response, the body or the query whole."""
    if isinstance(node, form.Function) or held.isdisjoint(node.mentions):
        return False
    if isinstance(node, form.RecordOf):
        return any(_carries(getattr(part, "value", part), frame, held) for part in node.parts)
    if isinstance(node, form.Spread):
        return True
    if not _is_derived(node, frame, held):
        return False
    origin = frame.trace(node)
    is_carried = any(map(_CARRIED.fullmatch, request_names(origin)))
    return is_carried or is_request(origin) or is_body(origin) or is_query(origin)
