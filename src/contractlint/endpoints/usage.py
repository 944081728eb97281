"""What code does with a value that has no type: a request's body or query, or the reply to a call."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.payloads import inferred
from contractlint.endpoints.triggers import triggers, turns, untidied
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import Flow, flow_of
from contractlint.evaluate.origins.operators import truth_of
from contractlint.evaluate.origins.queries import closures, string
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Element,
    Frame,
    Items,
    Library,
    Literal,
    Origin,
    Record,
    Result,
    Site,
    Type,
    Typed,
    alternatives,
    is_falsy,
    one_of,
)
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field, Object

KeyPath: TypeAlias = tuple[str, ...]
Reach: TypeAlias = dict[Frame, set[str]]
"""The frames that a value may get into, each with the names that may hold it or a part of it."""

_MAX_FRAMES = 40
_GETTERS = frozenset({"get", "getAll", "getlist", "has", "pop", "Get", "Has"})


class Usage(Struct, eq=False):
    keys: dict[KeyPath, Span] = {}
    """What is read of it. `[]` is a step into a list."""
    required: set[KeyPath] = set()
    """The keys without which the code fails."""
    types: list[Type] = []
    """What it is cast to, or what a variable or a parameter that holds it is annotated with."""
    passed_to: list[tuple[Site, int]] = []
    """The calls of other people's code that get it whole, each with its place among the arguments."""
    escapes: bool = False
    """It goes somewhere whole that was not followed, so more keys may be read."""

    def keys_read(self, name: str, span: Span) -> Declaration:
        """An object of the keys at the top, which may hold anything."""
        fields = {
            path[0]: Field(path[0], place, Anything(place), optional=path not in self.required)
            for path, place in self.keys.items()
            if len(path) == 1
        }
        return inferred(name, Object(span, fields, Anything(span) if self.escapes else None))


def reach_of(frame: Frame, names: Iterable[str], matters: Callable[[Site], bool] = lambda _: True) -> Reach:
    """Follows some names of a frame into its inner functions, and into the calls that get them and matter."""
    reach: Reach = {}
    pending = [(frame, set(names))]
    while pending and len(reach) < _MAX_FRAMES:
        current, held = pending.pop(0)
        if current not in reach:
            reach[current] = held = _with_derived(flow_of(current.code), held)
            pending += _entered(current, held, matters)
    return reach


def sites_in(reach: Reach) -> Iterator[Site]:
    """The calls that mention the value."""
    for frame, held in reach.items():
        yield from (
            frame.site(call) for call in flow_of(frame.code).calls if not held.isdisjoint(call.mentions)
        )


def _with_derived(flow: Flow, held: set[str]) -> set[str]:
    for name, binders in flow.binders.items():
        sources = (getattr(binder, "value", None) or getattr(binder, "source", None) for binder in binders)
        if any(source and not held.isdisjoint(source.mentions) for source in sources):
            held = held | {name}
    return held


def _entered(
    frame: Frame, held: set[str], matters: Callable[[Site], bool]
) -> Iterator[tuple[Frame, set[str]]]:
    flow = flow_of(frame.code)
    for function in flow.functions:
        if not held.isdisjoint(function.mentions):
            yield from ((enter(closure), held) for closure in closures(frame.trace(function)))
    for call in flow.calls:
        given = (*call.arguments, *(call.keywords.parts if call.keywords else ()))
        if any(
            _root_name(
                getattr(argument, "value", argument) if isinstance(argument, form.Property) else argument
            )
            in held
            for argument in given
        ) and matters(frame.site(call)):
            for closure in closures(frame.trace(call.callee)):
                if can_enter(closure, frame):
                    yield (
                        enter(closure, frame.site(call)),
                        {parameter.name for parameter in closure.form.parameters},
                    )


def _root_name(node: Form) -> str | None:
    """The name that `a.b().c` starts with."""
    while isinstance(node, form.Member | form.Call | form.Logical):
        node = (
            node.target
            if isinstance(node, form.Member)
            else node.callee
            if isinstance(node, form.Call)
            else node.left
        )
    return node.name if isinstance(node, form.Name) else None


def usage_of(
    reach: Reach,
    is_value: Callable[[Origin], bool],
    *,
    is_understood: Callable[[Site], bool] = lambda _: False,
    is_refusal: Callable[[Origin], bool] = lambda _: False,
    runs: Callable[[Form, Frame], bool] = lambda *_: True,
) -> Usage:
    """`is_value` recognises it among plain origins: `req.body`, say, or what `response.json()` gives.

    It does not escape into a call that `is_understood`. Returning what `is_refusal` is as good as throwing.
    Only what `runs` is read, for a handler that has a branch for each method.
    """
    reader = _UsageReader(reach, is_value, is_understood, is_refusal)
    for frame, held in reach.items():
        reader.read(frame, held, runs)
    reader.usage.escapes |= len(reach) >= _MAX_FRAMES
    return reader.usage


class _UsageReader:
    def __init__(
        self,
        reach: Reach,
        is_value: Callable[[Origin], bool],
        is_understood: Callable[[Site], bool],
        is_refusal: Callable[[Origin], bool],
    ) -> None:
        self._is_understood = is_understood
        self._is_refusal = is_refusal
        self._reach = reach
        self._is_value = is_value
        self.usage = Usage()

    def read(self, frame: Frame, held: set[str], runs: Callable[[Form, Frame], bool]) -> None:
        flow = flow_of(frame.code)
        callees = {call.callee for call in flow.calls}
        candidates = [
            node
            for node in (*flow.names, *flow.reads, *flow.calls)
            if not held.isdisjoint(node.mentions) and runs(node, frame)
        ]
        whole: set[Form] = set()
        for node in candidates:
            path = None if node in callees else self._path(frame.trace(node))
            if path == ():
                whole.add(node)
                self._note_types(frame.trace(node))
            elif path:
                self.usage.keys.setdefault(path, node.span)
                if (
                    self._is_subscript(node, frame, path)
                    and self._always_runs(node, frame)
                    and not _is_forgiven(node, frame)
                ):
                    self.usage.required.add(path)
        for test in flow.operations:
            if not held.isdisjoint(test.mentions) and (path := self._tested(test, frame)):
                self.usage.keys.setdefault(path, test.span)
        self._note_tests(frame, flow)
        self.usage.escapes |= bool(whole - set(self._understood(frame, flow, whole)))

    def _is_subscript(self, node: Form, frame: Frame, path: KeyPath) -> bool:
        """Taking a key's value back out of a tuple does not look the key up."""
        return (
            isinstance(node, form.Member)
            and node.subscript
            and self._path(frame.trace(node.target)) == path[:-1]
        )

    def _always_runs(self, node: Form, frame: Frame) -> bool:
        flow = flow_of(frame.code)
        earlier = (leave for leave in flow.returns if leave.span.end <= node.span.start)
        if node in flow.guards or frame.parent in self._reach:
            return False
        if not all(self._refuses(leave, frame) for leave in earlier):
            return False
        site = frame.arguments
        return not (isinstance(site, Site) and site.frame in self._reach) or self._always_runs(
            site.form, site.frame
        )

    def _tested(self, node: Form, frame: Frame) -> KeyPath | None:
        """The key that `"name" in body` asks for."""
        match node:
            case form.Operation(operator="in", operands=[key, owner]):
                above, name = self._path(frame.trace(owner)), string(frame.trace(key))
                return (*above, name) if above is not None and name else None
        return None

    def _path(self, origin: Origin, depth: int = 0) -> KeyPath | None:
        for option in alternatives(origin) if depth < 8 else ():
            if self._is_value(option):
                return ()
            owner, key = _step(option)
            above = self._path(owner, depth + 1) if owner and key else None
            if above is not None and key:
                return (*above, key)
        return None

    def _note_types(self, origin: Origin) -> None:
        while isinstance(origin, Typed):
            if origin.type not in self.usage.types:
                self.usage.types.append(origin.type)
            origin = origin.value

    def _note_tests(self, frame: Frame, flow: Flow) -> None:
        """`if (!body.name) throw …` makes a key required."""
        for leave in (*flow.throws, *flow.returns, *(call for call in flow.calls if call.discarded)):
            match flow.guards.get(leave):
                case [form.If() as branch] if self._always_runs(branch.test, frame):
                    frames = [frame]
                case [form.ForEach() as loop, form.If() as branch] if self._always_runs(loop.source, frame):
                    frames = turns(loop, frame)
                case _:
                    continue
            tests = (trigger for turn in frames for trigger in triggers(branch.test, turn))
            missing = {path: test.span for test, turn in tests if (path := self._missed(test, turn))}
            if missing and branch.then and leave in form.walk(branch.then) and self._refuses(leave, frame):
                self.usage.required.update(missing)
                for path, span in missing.items():
                    self.usage.keys.setdefault(path, span)

    def _missed(self, test: Form, frame: Frame) -> KeyPath | None:
        """The key whose absence makes a simple test true."""
        for node, is_missing in _missing_in(test):
            value = frame.trace(node)
            if is_missing is _is_blank:
                value = one_of(node.span, untidied(value))
            return self._tested(node, frame) or self._only_path(value, is_missing)
        return None

    def _only_path(self, origin: Origin, is_missing: Callable[[Origin], bool]) -> KeyPath | None:
        """None if another key, or a default that the test does not take for missing, stands in for it."""
        options = alternatives(origin)
        defaults = [option.site.argument(1, "default") for option in options if isinstance(option, Result)]
        paths = {self._path(option) for option in options} - {None}
        others = [option for option in options if self._path(option) is None]
        has_default = not all(
            is_missing(given) for other in (*others, *defaults) for given in alternatives(other)
        )
        return paths.pop() if len(paths) == 1 and not has_default else None

    def _refuses(self, leave: Form, frame: Frame) -> bool:
        """Of a `return`, a `throw`, or a call such as `abort(400)`."""
        if not isinstance(leave, form.Leave):
            return self._is_refusal(frame.trace(leave))
        return leave.label == "throw" or bool(leave.value and self._is_refusal(frame.trace(leave.value)))

    def _understood(self, frame: Frame, flow: Flow, whole: set[Form]) -> Iterator[Form]:
        """The uses of the whole value after which it is still followed."""
        callees = {call.callee: call for call in flow.calls}
        for read in flow.reads:
            if read.target in whole and isinstance(read.key, form.Constant):
                call = callees.get(read)
                if (
                    call is None
                    or call in whole
                    or (read.key.value in _GETTERS and string(frame.site(call).argument(0)))
                ):
                    yield read.target
        for binders in flow.binders.values():
            yield from (
                part
                for binder in binders
                if isinstance(binder, form.Assign)
                for part in _choices(binder.value)
            )
        for guard in {
            guard for guards in flow.guards.values() for guard in guards if isinstance(guard, form.If)
        }:
            yield from (guard.test, *(value for value, _ in _missing_in(guard.test)))
        yield from (write.target.target for write in flow.writes if isinstance(write.target, form.Member))
        for test in flow.operations:
            if test.operator in ("not", "is", "typeof") or (
                test.operator == "in" and self._tested(test, frame)
            ):
                yield from test.operands
        if frame.caller in self._reach:
            yield from (part for leave in flow.returns if leave.value for part in _choices(leave.value))
        for call in flow.calls:
            yield from self._passed(frame.site(call), whole)

    def _passed(self, site: Site, whole: set[Form]) -> Iterator[Form]:
        keywords = [
            part.value for part in site.keywords.form.parts if isinstance(part, form.Property | form.Spread)
        ]
        for position, argument in enumerate((*site.form.arguments, *keywords)):
            if given := whole.intersection(_choices(argument)):
                callees = alternatives(site.callee)
                if all(
                    isinstance(callee, Closure)
                    and enter(callee, site) in self._reach
                    and _has_own_parameter(argument, site, callee)
                    for callee in callees
                ):
                    yield from given
                else:
                    self.usage.passed_to.append((site, position))
                    if self._is_understood(site):
                        yield from given


def _is_blank(value: Origin) -> bool:
    """It is false or empty, or is a part of something that is."""
    if isinstance(value, Items):
        return not value.items
    if isinstance(value, Record):
        return not value.form.parts
    if owner := _step(value)[0]:
        return all(map(_is_blank, alternatives(owner)))
    return is_falsy(value) or truth_of(value) is False


def _is_none(value: Origin) -> bool:
    if isinstance(value, Literal):
        return value.value is None
    return _is_blank(value) and not isinstance(value, Items | Record)


def _is_forgiven(node: Form, frame: Frame) -> bool:
    """It stands in a `try` whose handler goes on without it."""
    if "try" not in frame.code.span.text:
        return False
    attempts = (part for part in form.walk(frame.code) if isinstance(part, form.Try))
    return any(
        not any(isinstance(part, form.Leave | form.Call) for part in form.walk(handler.body))
        for attempt in attempts
        if attempt.body.span.holds(node.span)
        for handler in attempt.handlers
        if handler.catches is None
        or re.search(r"KeyError|LookupError|\bException", handler.catches.span.text)
    )


def _has_own_parameter(argument: Form, site: Site, callee: Closure) -> bool:
    """A value that is spread, or that `*args` or `**kwargs` takes, is no longer seen whole."""
    parameters = callee.form.parameters[callee.form.receiver in ("self", "cls") :]
    if argument in site.form.arguments:
        return all(
            parameter.kind != "rest" for parameter in parameters[: site.form.arguments.index(argument) + 1]
        )
    return any(
        isinstance(part, form.Property) and part.value is argument and part.key.span.text == parameter.name
        for part in site.keywords.form.parts
        for parameter in parameters
    )


def key_read(value: Origin, is_whole: Callable[[Origin], bool]) -> str | None:
    """The key at the top whose value this is."""
    steps = map(_step, alternatives(value))
    keys = {key for owner, key in steps if owner and any(map(is_whole, alternatives(owner)))}
    return keys.pop() if len(keys) == 1 else None


def _step(option: Origin) -> tuple[Origin | None, str | None]:
    """What a part was read from, and by which key."""
    if isinstance(option, Attribute):
        return option.owner, option.name
    if isinstance(option, Library) and "." in option.name:
        owner, _, name = option.name.rpartition(".")
        return Library(option.span, owner), name
    if isinstance(option, Element):
        return option.collection, "[]"
    if isinstance(option, Result):
        for callee in alternatives(option.site.callee):
            holder, method = _step(callee) if isinstance(callee, Attribute | Library) else (None, None)
            if method in _GETTERS:
                return holder, string(option.site.argument(0))
    return None, None


def _choices(node: Form) -> Iterator[Form]:
    """The value itself, and each side of `a ?? b` or of `test ? a : b`."""
    yield node
    if isinstance(node, form.If) and node.is_expression:
        yield from (part for arm in (node.then, node.otherwise) if arm for part in _choices(arm))
    if isinstance(node, form.Logical):
        yield from (*_choices(node.left), *_choices(node.right))


def _missing_in(test: Form) -> Iterator[tuple[Form, Callable[[Origin], bool]]]:
    """The values of which any one, if it is missing, makes a test true. Each with what counts as missing."""
    match test:
        case form.Logical(operator="or"):
            yield from (*_missing_in(test.left), *_missing_in(test.right))
        case form.Operation(operator="not", operands=[value]):
            yield value, _is_blank
        case form.Operation(operator="is", operands=[value, form.Constant(value=None)]):
            yield value, _is_none
