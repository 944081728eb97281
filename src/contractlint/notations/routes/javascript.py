"""Hands TypeScript and JavaScript files to the walker, for Hono and Express."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate import values
from contractlint.evaluate.javascript.constants import value_of
from contractlint.ir.form import Form
from contractlint.languages.syntax import child_of_type, children, first_error, text
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.modules import Binding, External, Scope, module
from contractlint.languages.typescript.statements import ASSIGNED
from contractlint.languages.typescript.tokens import string_value
from contractlint.notations.references import Reference
from contractlint.notations.routes.frameworks import MAY_HAVE_ROUTES
from contractlint.notations.routes.model import Entry
from contractlint.notations.routes.things import Damaged, File, Foreign, Module, Thing, member
from contractlint.notations.routes.walker import Walker
from contractlint.project.checkout import Project


def routes(project: Project, reference: Reference) -> list[Entry]:
    return Walker(partial(_open, project)).routes(reference)


def _open(project: Project, walker: Walker, path: str) -> File:
    scope = module(project, path)

    def imported(name: str) -> Thing:
        return _thing(walker, scope.lookup(name, "value") or scope.member(name, "value"))

    def required(specifier: str) -> Thing:
        target = scope.open(specifier, scope.file.root)
        return _thing(walker, (isinstance(target, Scope) and target.member(ASSIGNED, "value")) or target)

    def constant(name: str, span: Span) -> values.Value:
        binding = scope.lookup(name, "value")
        return value_of(project, binding, span) if binding else values.external(name, span)

    nodes = sorted(children(scope.file.root), key=lambda node: not _is_function(node))
    statements = [each for node in nodes for each in _statement(scope, node)]
    return File(scope.span, statements, imported, constant, lambda: list(_plugins(scope)), required)


def _is_function(node: Node) -> bool:
    return (node.child_by_field_name("declaration") or node).type == "function_declaration"


def _statement(scope: Scope, node: Node) -> Iterator[Form]:
    if (damage := first_error(node)) and MAY_HAVE_ROUTES.search(text(node)):
        yield Damaged(scope.file.span(damage))
    elif node.type != "export_statement":
        yield Lowering(scope.file).statement(node)
    elif inner := node.child_by_field_name("declaration") or node.child_by_field_name("value"):
        yield Lowering(scope.file).statement(inner)


def _plugins(scope: Scope) -> Iterator[str]:
    """Those imported only for their effects."""
    for node in children(scope.file.root):
        source = node.child_by_field_name("source") if node.type == "import_statement" else None
        if source and not child_of_type(node, "import_clause"):
            try:
                target = scope.open(string_value(source), source)
            except InputError:
                continue
            if isinstance(target, Scope):
                yield target.file.path


def _thing(walker: Walker, binding: "Binding | None") -> Thing:
    if binding is None:
        return None
    if isinstance(binding, External):
        return Foreign([binding.package, *(name for name in binding.names if name != "default")][-1])
    if isinstance(binding, Scope):
        return Module(lambda name: _thing(walker, binding.member(name, "value")))
    file = binding.scope.file
    if binding.kind == "expression" or not binding.node.child_by_field_name("name"):
        thing = walker.exported(file.path, Lowering(file).expression(binding.node))
    else:
        item = walker.module(file.path).items.get(binding.name)
        thing = item.thing if item else None
    for key in binding.keys:
        thing = member(thing, key)
    return thing
