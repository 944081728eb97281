"""Applies to a variable what the rest of its module does to it while the module loads.

The text says which statements may change the variable, themselves or through the module's functions.
Those are run. If one cannot be followed, or the variable is changed only later, it is unknown.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from contractlint.core.source import Span, excerpt
from contractlint.evaluate.changes import ALIAS, ARGUMENT, change_places, covers, mentions, occurrences
from contractlint.evaluate.dialects import dialect_at
from contractlint.evaluate.running.calling import settled
from contractlint.evaluate.running.effects import is_inert
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.machine import NoPathLeft, OutOfSteps
from contractlint.evaluate.taint import as_constant, reachable
from contractlint.evaluate.values import (
    Closure,
    External,
    Globals,
    Record,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
)
from contractlint.ir.form import SET, Assign, Form, Function, Name, Unsupported, walk


class Statement(Struct, eq=False):
    """One statement at the top level of a module."""

    span: Span
    names: tuple[str, ...]
    """The names that it declares."""
    lower: Callable[[], Form]
    is_deferred: bool = False
    """It is the body of a function or a class, which does not run while the module loads."""
    is_started: bool = False
    failure: Unknown | None = None


class Loader:
    """Runs the top level of one module. Each statement runs once, however many variables it changes."""

    def __init__(self, module: Globals, statements: Iterable[Statement]) -> None:
        self._module = module
        self._statements = list(statements)
        self._entered: set[Span] = set()

    def loaded(self, name: str, value: Value, declared: Span) -> Value:
        """The value of a variable once its module has loaded, given the value that it starts with."""
        others = [other for other in self._statements if not covers(other.span, declared)]
        # For each statement that changes the variable: those of its changes that lie in functions.
        changes = {other: _places_in_functions(name, other) for other in others if _changes(name, other)}
        changers = _reaching([statement for statement in changes if changes[statement]], others)
        scope = Scope(self._module, names={name: value}, is_function=True)
        for statement in _run_after(declared, name, others):
            is_changer = statement in changes or any(mentions(own, statement.span) for own in changers)
            if is_changer or self._shares(name, value, statement):
                machine = _Loading(statement.span, name, scope.names[name], changers, self._entered)
                if failure := _run(machine, statement, scope, is_changer=is_changer):
                    return failure
        return self._change_left_out(name, others, changes) or as_constant(settled(scope.names[name]))

    def _change_left_out(
        self, name: str, statements: list[Statement], changes: dict[Statement, list[tuple[Span, Function]]]
    ) -> Unknown | None:
        """Stands for a change to the variable that running the top level has not accounted for."""
        for statement in statements:
            if hidden := _hidden_change(name, statement):
                return Unknown(hidden, f"`{name}` is changed in the body of a class")
        for places in changes.values():
            for place, function in places:
                if function.span not in self._entered or _rebinds(name, function):
                    return Unknown(place, f"`{name}` is changed while the program runs")
        return None

    def _shares(self, name: str, value: Value, statement: Statement) -> bool:
        """Whether a statement hands the value to a call, or gives it another name that is then changed."""
        if not isinstance(value, Sequence | Record):
            return False
        text = statement.span.source.text
        for _, end in occurrences(name, statement.span):
            if not statement.names and ARGUMENT.match(text, end):
                return True
            if len(statement.names) == 1 and ALIAS.match(text, end, statement.span.end):
                self._module.lookup(statement.names[0], _end_of(statement.span))
        return False


def _run_after(declared: Span, name: str, statements: list[Statement]) -> Iterator[Statement]:
    """The statements that run after a declaration, until its name is declared again."""
    for statement in statements:
        if not statement.is_deferred and statement.span.start >= declared.start:
            if name in statement.names:
                return
            yield statement


def _run(machine: "_Loading", statement: Statement, scope: Scope, *, is_changer: bool) -> Unknown | None:
    form = statement.lower()
    if statement.is_started and SET + machine.variable not in form.mentions:
        return statement.failure
    statement.is_started = True
    try:
        machine.run(form, scope)
    except (NoPathLeft, OutOfSteps, RecursionError):
        machine.journal.restore(machine.journal.start)
        machine.is_lost |= is_changer
    if machine.is_lost or (is_changer and any(isinstance(part, Unsupported) for part in walk(form))):
        reason = f"what {excerpt(statement.span)} does to `{machine.variable}` cannot be followed"
        statement.failure = Unknown(statement.span, reason)
    return statement.failure


class _Loading(Interpreter):
    """Notices when the variable, or a function that changes it, goes where it cannot be followed."""

    def __init__(self, span: Span, name: str, value: Value, changers: set[str], entered: set[Span]) -> None:
        super().__init__(dialect_at(span))
        self.variable, self._value, self._changers, self._entered = name, value, changers, entered
        self.is_lost = False

    def call(self, callee: Value, site: Site) -> Value:
        is_unknown = isinstance(callee, External) and callee.name not in self.dialect.functions
        if is_unknown and site.discarded and site[0] is self._value and not is_inert(site):
            self.is_lost |= bool(site.arguments[1:])
        return super().call(callee, site)

    def enter(self, closure: Closure, site: Site) -> Value:
        self._entered.add(closure.function.span)
        return super().enter(closure, site)

    def note_unfollowed_call(self, site: Site) -> None:
        for value in reachable(site.everything):
            if isinstance(value, Closure):
                is_changer = not self._changers.isdisjoint(value.function.mentions)
                self.is_lost |= is_changer or bool(change_places(self.variable, value.span))


def _places_in_functions(name: str, statement: Statement) -> list[tuple[Span, Function]]:
    """Each change that happens only when a function is called, with the innermost such function."""
    functions = [part for part in walk(statement.lower()) if isinstance(part, Function)]
    found = []
    for place in change_places(name, statement.span):
        around = [function for function in functions if covers(function.span, place)]
        if around and not any(declares(name, function) for function in around):
            found.append((place, around[-1]))
    return found


def _hidden_change(name: str, statement: Statement) -> Span | None:
    """A change in a class that is in none of its methods, as in a static block or a setter."""
    text = statement.span.source.text
    found = change_places(name, statement.span) if statement.is_deferred else []
    places = [place for place in found if text[place.end : place.end + 1] in (".", "[")]
    if not places:
        return None
    functions = [part.span for part in walk(statement.lower()) if isinstance(part, Function)]
    return next((place for place in places if not any(covers(body, place) for body in functions)), None)


def _changes(name: str, statement: Statement) -> bool:
    """Whether a statement changes a variable. A match in the text may be a comment or another local."""
    if not change_places(name, statement.span):
        return False
    form = statement.lower()
    if any(isinstance(part, Unsupported) for part in walk(form)):
        return True
    return (name in form.mentions or SET + name in form.mentions) and not (
        statement.is_deferred and declares(name, form)
    )


def declares(name: str, form: Form) -> bool:
    """Whether some code has a parameter or a local of this name."""
    return any(
        any(parameter.name == name for parameter in part.parameters)
        if isinstance(part, Function)
        else _binding_of(name, part) in ("block", "function")
        for part in walk(form)
    )


def _rebinds(name: str, form: Form) -> bool:
    return any(_binding_of(name, part) == "existing" for part in walk(form))


def _binding_of(name: str, form: Form) -> str | None:
    if isinstance(form, Assign) and isinstance(form.target, Name) and form.target.name == name:
        return form.binding
    return None


def _reaching(start: list[Statement], statements: list[Statement]) -> set[str]:
    """The names that these statements declare, and those of all declarations that lead to them."""
    found: set[str] = set()
    pending = [name for statement in start for name in statement.names]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += (own for other in statements if mentions(name, other.span) for own in other.names)
    return found


def _end_of(span: Span) -> Span:
    return span.source.span(span.end, span.end)
