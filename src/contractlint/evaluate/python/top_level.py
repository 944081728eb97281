"""The statements of a module or a class body, for the loader. Each is parsed only if it is needed."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.evaluate.loading import Statement
from contractlint.ir.form import Block, Call, Form, Function, Name, Unsupported
from contractlint.languages.python import statements
from contractlint.languages.python.bindings import holds
from contractlint.languages.python.modules import Scope

_CONTINUATIONS = ("elif", "else", "except", "finally")


def top_level_statements(scope: Scope) -> Iterator[Statement]:
    names: dict[statements.Statement, list[str]] = {}
    for binding in scope.bindings.in_order:
        names.setdefault(binding.statement, []).append(binding.name)
    return _statements(scope, scope.body, names)


def _statements(
    scope: Scope, body: list[statements.Statement], names: dict[statements.Statement, list[str]]
) -> Iterator[Statement]:
    source = scope.module.source
    for line in _with_continuations(body):
        span, own = source.span(line.start, line.whole_end), tuple(names.get(line, ()))
        test = (
            holds(source.text[line.start + len("if") : line.end - 1].strip())
            if line.keyword == "if"
            else None
        )
        if line.keyword in ("def", "class"):
            yield from _at_definition(scope, line, own)
            start = line.end if line.keyword == "class" else line.start
            yield Statement(source.span(start, span.end), own, partial(_definition, scope, line), True)
        elif test is not False or line in names or _has_continuation(line):
            yield Statement(span, own, partial(_lowered, scope, line))


def _with_continuations(body: list[statements.Statement]) -> Iterator[statements.Statement]:
    """An `else` and its kin become part of the statement that they continue."""
    held: statements.Statement | None = None
    for line in body:
        if held and line.keyword in _CONTINUATIONS:
            held = replace(held, body=[*held.body, line])
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _has_continuation(line: statements.Statement) -> bool:
    return bool(line.body) and line.body[-1].indent == line.indent


def _at_definition(scope: Scope, line: statements.Statement, own: tuple[str, ...]) -> Iterator[Statement]:
    """Decorators run when the module loads, and so may a base's hook for subclasses."""
    source = scope.module.source
    for decorator in line.decorators:
        span = source.span(decorator.start, decorator.end)
        yield Statement(span, (), partial(_decoration, scope, decorator, line, own[0] if own else ""))
    if line.keyword == "class" and "(" in (head := source.span(line.start, line.end)).text:
        bases = source.span(head.start + head.text.index("("), head.end)
        yield Statement(bases, (), partial(Unsupported, head, "what a base does is not followed"))


def _decoration(scope: Scope, decorator: statements.Statement, line: statements.Statement, name: str) -> Form:
    function = scope.module.forms.decorator(decorator)
    span = function.span
    if line.keyword == "class":
        return Call(span, function, (Name(scope.module.source.span(line.whole_end, line.whole_end), name),))
    bare = _definition(scope, line)
    return Call(span, function, (replace(bare, decorators=()) if isinstance(bare, Function) else bare,))


def _definition(scope: Scope, line: statements.Statement) -> Form:
    span: Span = scope.module.source.span(line.start, line.whole_end)
    if line.keyword == "class":
        return Block(span, tuple(_definition(scope, member) for member in line.body))
    return scope.module.forms.function(line, False) if line.keyword == "def" else _lowered(scope, line)


def _lowered(scope: Scope, line: statements.Statement) -> Form:
    return scope.module.forms.statement(line)
