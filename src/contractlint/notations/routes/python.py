"""Hands Python files to the walker, for FastAPI and Flask. Of a handler only the decorators are parsed."""

import re
from collections.abc import Iterator
from functools import partial

import libcst as cst
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import values
from contractlint.evaluate.python.constants import value_of
from contractlint.ir import form
from contractlint.ir.form import Assign, Block, Form, Name
from contractlint.languages.python.lowering import Lowering
from contractlint.languages.python.modules import Definition, External, Modules, Package, Scope, Target
from contractlint.languages.python.modules import Module as PythonModule
from contractlint.languages.python.modules import member as member_of
from contractlint.languages.python.statements import Statement
from contractlint.notations.references import Reference
from contractlint.notations.routes.frameworks import MAY_HAVE_ROUTES
from contractlint.notations.routes.model import Entry
from contractlint.notations.routes.things import Damaged, File, Foreign, Given, Module, Thing
from contractlint.notations.routes.walker import Walker
from contractlint.project.checkout import Project

_IMPORT = re.compile(r"(?:import|from)\s")
_DEFINED_NAME = re.compile(r"(?:def|class)\s+(\w+)")
_CALLS_OR_BINDS = re.compile(r"[(=]|^return\b")
_MAY_BUILD_ROUTES = re.compile(
    r"@\s*[\w.]+\(|\b(?:include_router|register_blueprint|add_\w*(?:route|rule)|mount|APIRouter|FastAPI|Flask"
    r"|Blueprint|prefix)\b|\w*(?:app|router|bp)\b(?:\s*[,)=\n]|\.\w+\()"
)


def routes(project: Project, reference: Reference) -> list[Entry]:
    return Walker(partial(_open, project)).routes(reference)


def _open(project: Project, walker: Walker, path: str) -> File:
    module = project.service(Modules).get(path)
    return File(
        module.source.span(),
        _Statements(walker, module).block(module.body),
        lambda name: _thing(walker, module.lookup(name)),
        lambda name, span: value_of(
            module.lookup(name, span if span.source is module.source else None), span
        ),
        lambda: list(_plugins(module)),
    )


def _plugins(module: PythonModule) -> Iterator[str]:
    """A Flask package makes its blueprint and then imports the views, which import the blueprint."""
    for name, bindings in module.bindings.by_name.items():
        for imported in filter(None, (binding.imported for binding in bindings)):
            dotted = ".".join(filter(None, (imported.module, imported.member)))
            for each in {imported.module, dotted} if name != "*" else {imported.module}:
                try:
                    target = module.package(each, imported.level, None)
                except InputError:
                    continue
                if isinstance(target, Package) and target.module and _adds_routes(target.module, module):
                    yield target.module.path


def _adds_routes(views: PythonModule, owner: PythonModule) -> bool:
    receivers = set(re.findall(r"^\s*@(\w+)\.\w+\(", views.source.text, re.MULTILINE))
    bindings = (binding for name in receivers for binding in views.bindings.by_name.get(name, ()))
    return any(each.imported and each.imported.member in owner.bindings.by_name for each in bindings)


def _thing(walker: Walker, target: Target | None) -> Thing:
    if isinstance(target, External):
        return Foreign(target.name.rpartition(".")[2])
    if isinstance(target, Package):
        return Module(lambda name: _thing(walker, member_of(target, name)))
    item = (
        walker.module(target.module.path).items.get(target.name) if isinstance(target, Definition) else None
    )
    return item.thing if item else None


class _Statements:
    def __init__(self, walker: Walker, module: PythonModule) -> None:
        self._walker = walker
        self._module = module
        self._lowering = Lowering(module.forms.parser.span)

    def block(self, body: list[Statement]) -> list[Form]:
        forms: list[Form] = []
        for statement in body:
            span = self._module.source.span(statement.whole_start, statement.whole_end)
            try:
                forms += self._statement(statement, span)
            except InputError as error:
                forms += [Damaged(error.span or span)] if MAY_HAVE_ROUTES.search(span.text) else []
        return forms

    def _statement(self, statement: Statement, span: Span) -> Iterator[Form]:
        if statement.keyword in ("def", "class"):
            yield from self._definition(statement)
        elif statement.keyword == "for" and _MAY_BUILD_ROUTES.search(span.text):
            yield self._loop(statement, span)
        elif statement.body:
            inner = Block(span, tuple(self.block(statement.body)))
            yield inner if statement.keyword == "with" else form.If(span, form.Constant(span, True), inner)
        elif not statement.keyword and _CALLS_OR_BINDS.search(span.text) and not _IMPORT.match(span.text):
            yield self._lowering.statement(self._module.forms.parser.statement(statement))

    def _loop(self, statement: Statement, span: Span) -> Form:
        """The common form drops decorators, so the loop's own body gives way to one that has them."""
        node = self._module.forms.parser.statement(statement)
        assert isinstance(node, cst.For)
        item = Name(span, "%item")
        steps = (self._lowering.bind(node.target, item), *self.block(statement.body))
        return form.ForEach(span, item.name, self._lowering.expression(node.iter), Block(span, steps))

    def _definition(self, statement: Statement) -> Iterator[Form]:
        source = self._module.source
        span = source.span(statement.start, statement.whole_end)
        named = _DEFINED_NAME.search(source.text, statement.start, statement.end)
        name = Name(span, named[1] if named else "")
        define = self._class if statement.keyword == "class" else self._function
        yield Assign(span, name, define(statement, name), "function")
        if statement.keyword == "class" and any(each.decorators for each in statement.body):
            yield from self._class_body(statement)
        for decorator in statement.decorators:
            start = re.compile(r"@\s*").match(source.text, decorator.start)
            if start and MAY_HAVE_ROUTES.search(source.text, decorator.start, decorator.end):
                node = self._module.forms.parser.statement(replace(decorator, start=start.end()))
                if isinstance(node, cst.Expr):
                    place = source.span(decorator.start, decorator.end)
                    yield form.Call(place, self._lowering.expression(node.value), (name,))

    def _class_body(self, statement: Statement) -> Iterator[Form]:
        """It runs once, in a scope of its own, and the decorators of its methods may add routes."""
        span = self._module.source.span(statement.end, statement.whole_end)
        if MAY_HAVE_ROUTES.search(span.text):
            forms = self.block(statement.body)
            steps = (each for each in forms if not isinstance(getattr(each, "value", None), form.Function))
            body = Block(span, tuple(steps))
            yield form.Call(span, form.Function(span, "", (), lambda: body))

    def _function(self, statement: Statement, name: Name) -> Form:
        parameters: tuple[form.Parameter, ...] = ()
        if not _MAY_BUILD_ROUTES.search(name.span.text):
            return form.Function(name.span, name.name, (), lambda: Block(name.span, ()))
        try:
            node = self._module.forms.parser.statement(statement)
            assert isinstance(node, cst.FunctionDef)
            parameters = self._lowering.function(node).parameters
        except InputError:
            pass  # The body is split by statement, and reports a damaged one if it matters.
        return form.Function(name.span, name.name, parameters, partial(self._body, statement, name.span))

    def _body(self, statement: Statement, span: Span) -> Form:
        scope = Scope(self._module, statement.body, None)
        imports = [
            Assign(span, Name(span, name), self._given(scope, name, span), "block")
            for name, bindings in scope.bindings.by_name.items()
            if bindings[-1].imported and name != "*"
        ]
        return Block(span, (*imports, *self.block(statement.body)))

    def _given(self, scope: Scope, name: str, span: Span) -> Form:
        def value() -> values.Value:
            return value_of(scope.lookup(name), span)

        return Given(span, value, lambda: _thing(self._walker, scope.lookup(name)))

    def _class(self, statement: Statement, name: Name) -> Form:
        inside = [each for each in statement.body if each.keyword or _MAY_BUILD_ROUTES.search(name.span.text)]
        assignments = (each for each in self.block(inside) if isinstance(each, Assign))
        members = {each.target.name: each.value for each in assignments if isinstance(each.target, Name)}
        node = self._module.forms.parser.statement(statement) if "Router" in name.span.text[:200] else None
        bases = node.bases if isinstance(node, cst.ClassDef) else ()
        return form.ClassOf(
            name.span, name.name, tuple(self._lowering.expression(b.value) for b in bases), members
        )
