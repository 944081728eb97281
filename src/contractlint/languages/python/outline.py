"""A Python file as a `Module`. Listing it parses nothing."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.ir import form
from contractlint.ir.form import Definition, DefinitionKind, Form
from contractlint.ir.modules import External, Module, Namespace, Target
from contractlint.languages.python import modules
from contractlint.languages.python.statements import Statement
from contractlint.languages.python.validity import require_valid_python
from contractlint.languages.table import open_module
from contractlint.project.checkout import Project

_KINDS: dict[str, DefinitionKind] = {
    "class": "class",
    "def": "function",
    "type": "type",
    "assignment": "variable",
}
_BASE = re.compile(r"[(,]\s*(?:#.*\s*)*([\w.]+)\b(?!\s*=)(?:\[(?:[^][]|\[[^][]*\])*\])?")
_CALLED = re.compile(r"[^=]*=\s*([\w.]+)[(\[]")
_UNPACKS = re.compile(r"[\w\s(\[*]+,[\w\s,()\]*]*=")
_BRANCHES = ("if", "elif", "else", "try", "except", "finally", "with")


class PythonModule(Module):
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._module = project.service(modules.Modules).get(path)
        self.source = self._module.source
        self._definitions: dict[modules.Definition, Definition] = {}

    def outline(self) -> Sequence[Definition]:
        return self._outline

    def require_valid_syntax(self) -> None:
        require_valid_python(self.source)

    def stray_code(self, is_wanted: Callable[[Span], bool]) -> Iterator[Form]:
        """The tests of conditions, and assignments that unpack a value."""
        pending = list(self._module.body)
        for statement in pending:
            span = self.source.span(statement.start, statement.end)
            pending += statement.body if statement.keyword in _BRANCHES else ()
            if statement.keyword in ("if", "elif") and is_wanted(span):
                test = self.source.span(statement.start + len(statement.keyword), statement.end - len(":"))
                yield _guarded(test, partial(self._module.forms.expression, test))
            elif not statement.keyword and _UNPACKS.match(span.text) and is_wanted(span):
                yield form.Block(span, (_guarded(span, partial(self._statement, statement)),))

    def lookup(self, name: str, at: Span, *, is_type: bool = False) -> Target | None:
        if name.startswith("%import "):
            return to_target(self._project, self._module.imported(name, at))
        scope = self._module.scope_at(at)
        # A function's body runs after the whole module has, so there the last binding counts.
        found = scope.lookup(name, at) if scope else self._module.lookup(name)
        return to_target(self._project, found)

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        found = self._module.own(name)
        return to_target(self._project, found) if found else None

    def load(self, name: str, at: Span) -> Namespace | None:
        dotted = name.lstrip(".")
        found = self._module.package(dotted, len(name) - len(dotted), at)
        return _Package(self._project, found) if isinstance(found, modules.Package) else None

    def define(self, found: modules.Definition) -> Definition:
        if found not in self._definitions:
            self._definitions[found] = Definition(
                found.name,
                _KINDS[found.kind],
                found.span,
                found.whole_span,
                partial(_guarded, found.span, partial(self._lower, found)),
                not found.name.startswith("_"),
                self._derives_from(found),
            )
        return self._definitions[found]

    @cached_property
    def _outline(self) -> list[Definition]:
        found = self._declared(self._module) + self._statements(self._module)
        return sorted(found, key=lambda definition: definition.extent.start)

    def _statements(self, scope: modules.Scope) -> list[Definition]:
        """Those that bind no name."""
        found = []
        starts = {definition.extent.start for definition in self._declared(scope)}
        starts.update(binding.statement.start for binding in scope.bindings.in_order if binding.imported)
        for statement in _flattened(scope.body):
            if statement.whole_start not in starts:
                span = self.source.span(statement.whole_start, statement.whole_end)
                lower = partial(_guarded, span, partial(self._statement, statement))
                found.append(Definition("", "statement", span, span, lower, is_exported=False))
        return found

    def _declared(self, scope: modules.Scope) -> list[Definition]:
        """Every binding counts, since handlers that share a name are all registered."""
        return [
            self.define(scope.define(binding)) for binding in scope.bindings.in_order if not binding.imported
        ]

    def _statement(self, statement: Statement) -> Form:
        return self._module.forms.statement(statement)

    def _derives_from(self, found: modules.Definition) -> tuple[str, ...]:
        text, statement = self.source.text, found.statement
        if found.kind == "class":
            return tuple(_BASE.findall(text, found.span.end, statement.end))
        called = _CALLED.match(text, statement.start, statement.end) if found.kind == "assignment" else None
        return (called[1],) if called else ()

    def _lower(self, found: modules.Definition) -> Form:
        if not isinstance(found.form, form.ClassOf):
            return found.form
        return replace(
            found.form,
            decorators=found.decorators,
            list_definitions=partial(self._declared, found.members),
            list_statements=cache(partial(self._statements, found.members)),
        )


class _Package(Namespace):
    def __init__(self, project: Project, package: modules.Package) -> None:
        self._project = project
        self._package = package

    def member(self, name: str, *, is_type: bool = False) -> Target | None:
        return to_target(self._project, modules.member(self._package, name))


def to_target(project: Project, found: modules.Target) -> Target:
    if isinstance(found, modules.External):
        return External(found.name.replace("typing_extensions.", "typing."))
    if isinstance(found, modules.Package):
        return _Package(project, found)
    owner = open_module(project, found.module.path)
    assert isinstance(owner, PythonModule)
    return owner.define(found)


def _guarded(span: Span, lower: Callable[[], Form]) -> Form:
    try:
        return lower()
    except InputError as error:
        return form.Unsupported(error.span or span, error.message)


def _flattened(body: list[Statement]) -> Iterator[Statement]:
    """What runs under a condition counts as running, as what is bound there counts as bound."""
    for statement in body:
        if statement.keyword in _BRANCHES:
            yield from _flattened(statement.body)
        else:
            yield statement
