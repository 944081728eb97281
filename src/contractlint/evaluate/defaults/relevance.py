"""Which calls `as: default` can pass over, so that the files they lead to need not be read."""

from collections.abc import Hashable, Iterator

from contractlint.core.source import Span
from contractlint.evaluate.paths import Choice, alternatives
from contractlint.evaluate.probing.inputs import PROBE
from contractlint.evaluate.probing.runs import is_within
from contractlint.evaluate.taint import local, mentioned, parts_of
from contractlint.evaluate.values import Closure, Record, Scope, Sequence, Text, Unknown, Value
from contractlint.ir.form import SET, Call, Form, Member, Name

_PASSED_OVER = "this has nothing to do with the field"


class Relevance:
    """Says which calls matter. The runs for all values of a field share it, so they follow the same calls."""

    def __init__(self, *needed: Span) -> None:
        self._needed = set(needed)
        """Calls that are not given the field, but whose result has met it."""
        self._seeing: set[Form] = set()
        self.reading: set[Hashable] = set()
        """Expressions that have read the field in some run."""
        self.idle: set[Hashable] = set()
        """Long calls in which an earlier run never came to the field."""

    @property
    def learnt(self) -> int:
        return len(self._needed) + len(self.idle)

    def need(self, *values: Value) -> None:
        """Asks for the calls that these values come from, and those that decide between their options."""
        for value in values:
            causes = alternatives(value)
            if isinstance(value, Choice):
                facts = [option.path.facts for option in value.options]
                causes += (
                    unknown
                    for own in facts
                    for unknown in own
                    if any(own[unknown] != other.get(unknown) for other in facts)
                )
            self._needed.update(filter(None, map(call_behind, causes)))

    def is_needed(self, calls: list[Span]) -> bool:
        return any(is_within(enclosing, call) for call in self._needed for enclosing in calls)

    def can_see(self, code: Form, scope: Scope) -> bool:
        if code not in self._seeing and can_see_probe(*_mentioned(code, scope)):
            self._seeing.add(code)
        return code in self._seeing


def passed_over(span: Span) -> Unknown:
    return Unknown(span, _PASSED_OVER)


def call_behind(value: Value | None) -> Span | None:
    """The call that was passed over, if that is why a value is not known."""
    if isinstance(value, Record | Sequence | Text):
        value = value.unknown if isinstance(value, Text) else value.gap
    return value.span if isinstance(value, Unknown) and value.reason == _PASSED_OVER else None


def leads_elsewhere(call: Call, scope: Scope) -> bool:
    """Whether a call is of something that is declared at the top of a file."""
    root: Form = call
    while isinstance(root, Call | Member):
        root = root.callee if isinstance(root, Call) else root.target
    return isinstance(root, Name) and local(scope, root.name) is None


def may_fill(call: Call, scope: Scope) -> bool:
    """Whether a call may be there to fill a local object, as `addDefaults(options)` is."""
    given = (local(scope, argument.name) for argument in call.arguments if isinstance(argument, Name))
    return call.discarded and any(isinstance(value, Record | Sequence) for value in given)


def changed_by(code: Form, scope: Scope) -> Iterator[str]:
    """The names that it binds, and those of the lists and objects that it may change."""
    for name, keys in code.mentions.items():
        if name.startswith(SET):
            yield name.removeprefix(SET)
        elif keys is None and isinstance(local(scope, name), Record | Sequence):
            yield name


def can_see_probe(*values: Value) -> bool:
    pending, seen = list(values), set()
    while pending:
        value = pending.pop()
        if value.mark is PROBE:
            return True
        if value not in seen and not value.is_constant:
            seen.add(value)
            if isinstance(value, Closure) and value.scope.parent:
                pending += _mentioned(value.function, value.scope)
                pending += filter(None, (value.receiver, *value.bound, *value.keywords.values()))
            else:
                pending += filter(None, parts_of(value))
    return False


def _mentioned(code: Form, scope: Scope) -> Iterator[Value]:
    for value, keys in mentioned(code, scope):
        if isinstance(value, Record) and keys and not value.of:
            yield from (value.entries[key].value for key in keys if key in value.entries)
        else:
            yield value
