"""Calls of the checkout's own functions: their frames, their parameters and their results."""

from functools import partial

from contractlint.evaluate.origins.branches import (
    RESPONSE_CLASSES,
    hands_back_blank,
    is_dead,
    is_response,
    is_tested_for,
)
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.types import bind_types
from contractlint.evaluate.origins.values import (
    Argument,
    Arguments,
    Closure,
    Element,
    Frame,
    Items,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Type,
    Typed,
    Unknown,
    alternatives,
    one_of,
)
from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form

MAX_CALL_DEPTH = 12


def enter(closure: Closure, arguments: Arguments | None = None, caller: Frame | None = None) -> Frame:
    """The frame of one call, the same object each time. With no arguments the function is read on its own."""
    frames: dict[Arguments | None, Frame] = closure.__dict__.setdefault("frames", {})
    if arguments not in frames:
        site = arguments if isinstance(arguments, Site) else None
        frame = frames[arguments] = Frame(
            tracer=closure.frame.tracer,
            code=closure.form,
            parent=closure.frame,
            definition=closure.frame.definition,
            closure=closure,
            arguments=arguments,
            receiver=closure.receiver if closure.form.receiver else None,
            caller=site.frame if site else caller,
        )
        frame.type_arguments = bind_types(
            closure.form.type_parameters, site.type_arguments if site else (), frame
        )
    return frames[arguments]


def can_enter(closure: Closure, caller: Frame) -> bool:
    """Recursion and very deep calls are not followed."""
    running = [frame.code for frame in caller.callers()]
    return closure.form not in running and len(running) <= MAX_CALL_DEPTH


def result_of(closure: Closure, arguments: Arguments | None, caller: Frame) -> Origin:
    if not can_enter(closure, caller):
        return Unknown(
            closure.span, f"`{closure.form.name or 'this function'}` calls itself, or is called too deeply"
        )
    if closure.form.decorators and closure.span.source.path.endswith(".py") and _is_result_converted(closure):
        return Unknown(closure.span, "a decorator makes something else of this result")
    frame = enter(closure, arguments, caller)
    if closure.form.result:
        return Typed(closure.span, Type(closure.form.result, frame), partial(returned, frame))
    return returned(frame)


def _is_result_converted(closure: Closure) -> bool:
    decorators = (option for decorator in closure.decorators for option in alternatives(decorator))
    return any(
        _converts_result(wrapper, parameter.name)
        for decorator in decorators
        if isinstance(decorator, Closure)
        for parameter in decorator.form.parameters[:1]
        for wrapper in flow_of(decorator.form).functions
    )


def _converts_result(wrapper: form.Function, wrapped: str) -> bool:
    """Each `return` of it gives the result of the wrapped function to another, as in `convert(result)`."""
    flow = flow_of(wrapper)
    holders = {wrapped} | {
        name
        for name, binders in flow.binders.items()
        if any(isinstance(binder, form.Assign) and wrapped in binder.value.mentions for binder in binders)
    }
    return bool(flow.returns) and all(
        isinstance(leave.value, form.Call)
        and any(
            not holders.isdisjoint(given.mentions) and given.span.text != wrapped
            for given in leave.value.arguments
        )
        for leave in flow.returns
    )


def returned(frame: Frame) -> Origin:
    span = frame.code.span
    leaves = flow_of(frame.code).returns
    live = [leave for leave in leaves if not is_dead(leave, frame)] if len(leaves) > 1 else leaves
    live = [leave for leave in live if not hands_back_blank(leave, frame)] or live
    values = [value for leave in live for value in _values_of(leave, frame, is_last=leave is live[-1])]
    if not values and _is_abstract(frame):
        return Unknown(span, "a subclass says what this gives")
    return one_of(span, values) if values else Literal(span, UNDEFINED)


def _values_of(leave: form.Leave, frame: Frame, *, is_last: bool) -> list[Origin]:
    """`if (user instanceof Response) return user` passes a refusal on, and never the user."""
    if leave.value is None:
        return []
    value = _given_back(leave.value, leave, frame)
    if is_last or not isinstance(leave.value, form.Name) or not is_response(leave.value.name, leave, frame):
        return [value]
    calls = (option for option in alternatives(value) if isinstance(option, Result))
    return [call for call in calls if not RESPONSE_CLASSES.isdisjoint(call.site.form.callee.mentions)]


def _is_abstract(frame: Frame) -> bool:
    """It is marked so, or all that it does is to throw."""
    flow, decorators = flow_of(frame.code), getattr(frame.code, "decorators", ())
    return any(decorator.span.text.endswith("abstractmethod") for decorator in decorators) or (
        frame.receiver is not None
        and not flow.returns
        and any(not flow.guards[leave] for leave in flow.throws)
    )


def _given_back(value: form.Form, leave: form.Leave, frame: Frame) -> Origin:
    """`if (setting) return setting` never gives the empty text that the setting has by default."""
    origin = frame.trace(value)
    if isinstance(value, form.Name) and is_tested_for(value.name, leave, frame):
        options = alternatives(origin)
        kept = [option for option in options if not (isinstance(option, Literal) and option.value == "")]
        if 0 < len(kept) < len(options):
            return one_of(value.span, kept)
    return origin


def parameter_value(parameter: form.Parameter, frame: Frame) -> Origin:
    """The same object each time, so that a handler's request can be recognised wherever it is passed."""
    if parameter not in frame.traced:
        value = partial(_passed, parameter, frame)
        stated = parameter.annotation
        frame.traced[parameter] = Typed(parameter.span, Type(stated, frame), value) if stated else value()
    origin: Origin = frame.traced[parameter]
    return origin


def _passed(parameter: form.Parameter, frame: Frame) -> Origin:
    function, arguments = frame.code, frame.arguments
    assert isinstance(function, form.Function)
    position = function.parameters.index(parameter)
    if function.receiver in ("self", "cls") and frame.receiver:
        if position == 0:
            return frame.receiver
        position -= 1
    if arguments is None:
        return Argument(parameter.span, parameter, position, frame)
    if parameter.kind == "rest":
        return Items(parameter.span, lambda: arguments.positional[position:])
    if parameter.kind == "keywords":
        return _other_keywords(parameter, function, frame)
    return _given(parameter, position, arguments) or _default(parameter, position, frame)


def _given(parameter: form.Parameter, position: int, arguments: Arguments) -> Origin | None:
    if parameter.kind == "keyword":
        return arguments.keyword(parameter.name)
    if isinstance(arguments, Site):
        return arguments.argument(position, parameter.name)
    return arguments.positional[position] if position < len(arguments.positional) else None


def _default(parameter: form.Parameter, position: int, frame: Frame) -> Origin:
    site = frame.arguments
    if not isinstance(site, Site) or _passes_unknown_arguments(site):
        return Argument(parameter.span, parameter, position, frame)
    if parameter.default and frame.parent:
        return frame.parent.trace(parameter.default)
    return Literal(parameter.span, UNDEFINED)


def _passes_unknown_arguments(site: Site) -> bool:
    if any(isinstance(argument, form.Spread) for argument in site.form.arguments):
        return any(isinstance(item, Element) for item in site.positional)
    spreads = (part.value for part in site.keywords.form.parts if isinstance(part, form.Spread))
    return any(
        not isinstance(option, Record) for node in spreads for option in alternatives(site.frame.trace(node))
    )


def _other_keywords(parameter: form.Parameter, function: form.Function, frame: Frame) -> Origin:
    site = frame.arguments
    if not isinstance(site, Site):
        return Record(parameter.span, form.RecordOf(parameter.span, ()), frame)
    named = {other.name for other in function.parameters}
    parts = tuple(
        part
        for part in site.keywords.form.parts
        if not (isinstance(part, form.Property) and getattr(part.key, "value", None) in named)
    )
    return Record(site.span, form.RecordOf(site.span, parts), site.frame)
