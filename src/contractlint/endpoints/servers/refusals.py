"""The words and the values that a handler in Python or Rust insists on, by refusing what lacks them."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.servers.limits import Limit, limited, limits_past, one_of
from contractlint.endpoints.triggers import triggers
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import records
from contractlint.evaluate.origins.values import Frame, Literal, Origin, Site
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Const, Object
from contractlint.shapes.normal import normalize

T = TypeVar("T")


class Refusals(Struct, eq=False):
    frames: Collection[Frame]
    """Those of the handler and of the helpers that it gives its data to."""
    is_refusal: Callable[[Origin], bool]
    unreached: Collection[Form] = ()

    def limits(self) -> Iterator[Limit]:
        return self._found(_limits_before)

    def needs(self) -> Iterator[Form]:
        """The values whose absence is refused."""
        return self._found(_needs_before)

    def _found(self, find: Callable[[Form, list[Form], Frame], Iterator[T]]) -> Iterator[T]:
        for frame in self.frames:
            flow = flow_of(frame.code)
            for leave in (*flow.throws, *flow.returns, *(call for call in flow.calls if call.discarded)):
                guards = _guards(leave, frame)
                found = [] if leave in self.unreached else list(find(leave, guards, frame))
                if found and self._refuses(leave, frame) and self._always_runs(guards[0], frame):
                    yield from found

    def _always_runs(self, node: Form, frame: Frame) -> bool:
        """Whether each request that succeeds comes by here."""
        for leave in flow_of(frame.code).returns:
            is_earlier = leave.span.end <= node.span.start and leave not in self.unreached
            if is_earlier and _guards(leave, frame) and not self._refuses(leave, frame):
                return False
        site = frame.arguments
        if isinstance(site, Site) and site.frame in self.frames:
            return not _guards(site.form, site.frame) and self._always_runs(site.form, site.frame)
        return frame.parent not in self.frames

    def _refuses(self, leave: Form, frame: Frame) -> bool:
        if not isinstance(leave, form.Leave):
            return self.is_refusal(frame.trace(leave))
        if leave.label == "throw" or leave.value is None:
            return leave.label == "throw"
        value = frame.trace(leave.value)
        return _tells_of_failure(value) or self.is_refusal(value)


def narrowed(declared: Declaration | None, words: dict[str, list[Const]]) -> Declaration | None:
    """With only these words for the keys that would take any text."""
    options = normalize(declared.reads).options if declared and words else []
    if declared is None or len(options) != 1 or not isinstance(record := options[0].shape, Object):
        return declared
    if normalize(declared.reads).unchecked:
        return declared  # A validator may change the value before the handler sees it.
    fields = {name: limited(field, words.get(name, ())) for name, field in record.fields.items()}
    return replace(declared, reads=replace(record, fields=fields))


def requiring(declared: Declaration | None, key: str) -> Declaration | None:
    """With the key required, if nothing but None stands in for it."""
    normal = normalize(declared.reads) if declared else None
    if not (declared and normal and len(normal.options) == 1) or normal.unchecked or normal.coercions:
        return declared
    record = normal.options[0].shape
    if not isinstance(record, Object) or key not in record.fields:
        return declared
    field = record.fields[key]
    if field.default and not (field.default.known and field.default.value is None):
        return declared
    fields = record.fields | {key: replace(field, optional=False)}
    return replace(declared, reads=replace(record, fields=fields))


def _tells_of_failure(value: Origin) -> bool:
    flags = [entry(record, "success") for record in records(value)]
    return bool(flags) and all(isinstance(flag, Literal) and flag.value is False for flag in flags)


def _guards(node: Form, frame: Frame) -> list[Form]:
    """Without the tests of the method, which each request that matters here passes."""
    guards = flow_of(frame.code).guards.get(node, ())
    return [
        one for one in guards if not (isinstance(one, form.If) and "request.method" in one.test.span.text)
    ]


def _limits_before(leave: Form, guards: list[Form], frame: Frame) -> Iterator[Limit]:
    """What a request must meet to get past the branch that holds `leave`."""
    branches = [guard for guard in guards if isinstance(guard, form.If)]
    if not branches or len(branches) != len(guards):
        return
    if not any(one.then and leave in form.walk(one.then) for one in reversed(branches)):
        yield from filter(None, [one_of([branch.test for branch in branches], frame)])
    elif len(branches) == 1:
        yield from limits_past(branches[0].test, frame)


def _needs_before(leave: Form, guards: list[Form], frame: Frame) -> Iterator[Form]:
    match guards:
        case [form.If(test=test, then=Form() as then)] if then.span.holds(leave.span):
            for simple, _ in triggers(test, frame):
                match simple:
                    case (
                        form.Operation(operator="not", operands=[value])
                        | form.Operation(operator="is", operands=[value, form.Constant(value=None)])
                    ):
                        yield value
