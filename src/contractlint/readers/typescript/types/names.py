"""What the name of a type stands for, and the instances of generic declarations."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace
from tree_sitter import Node

from contractlint.errors import InputError, Unreadable, Unresolved, suggestion
from contractlint.readers.syntax import children, text
from contractlint.readers.typescript.modules import Binding, Declared, External, Scope, Space, descend, module
from contractlint.readers.typescript.statements import split_dotted
from contractlint.readers.typescript.types import members
from contractlint.readers.typescript.types.algebra import union_of
from contractlint.readers.typescript.types.foreign import enum_members, third_party_type
from contractlint.readers.typescript.types.library import global_type
from contractlint.readers.typescript.types.model import Deferred, Expansion, Members, head, quoted, settled
from contractlint.readers.typescript.types.operators import indexed
from contractlint.shapes.model import Const, Shape
from contractlint.source import Span

if TYPE_CHECKING:
    from contractlint.readers.typescript.types.context import Context

_MAX_DEPTH = 64
_MAX_INSTANCES = 5_000
_AMBIENT_FOLDERS = ("types", "@types", "typings")


def named_type(
    context: "Context", name: Node, type_arguments: Node | None, span: Span | None = None
) -> Shape:
    span = span or context.span(name)
    arguments = [context.type(argument) for argument in children(type_arguments)]
    found, rest = find(context, name, "type")
    if found is None:
        if builtin := global_type(text(name).removeprefix("globalThis."), span, arguments):
            return builtin
        found, rest = _find_ambient(context.scope, text(name).split("."))
    if isinstance(found, External):
        return third_party_type(found, span, arguments)
    if isinstance(found, Declared) and found.kind == "enum" and len(rest) == 1:
        return indexed(span, enum_members(context, found), Const(span, rest[0]))
    if isinstance(found, Declared) and not rest and not found.keys:
        return instance(context, found, arguments, span)
    if damage := context.scope.damage_near(text(name)):
        raise Unreadable(f"a syntax error hides `{text(name)}`", damage)
    hint = suggestion(text(name), (other for other in context.scope.names() if other != text(name)), 0.8)
    raise Unresolved(
        f"the type `{text(name)}` is neither declared nor imported here{hint}", context.span(name)
    )


def find(context: "Context", name: Node, space: Space) -> tuple[Binding | None, tuple[str, ...]]:
    """Follows `A.B.C` or `import("x").A`."""
    start, names = split_dotted(name)
    if start is None or not text(start).startswith("import("):
        return context.scope.follow((text(start), *names), space)
    specifier = text(start).removeprefix("import(").removesuffix(")").partition(",")[0].strip()[1:-1]
    return descend(context.scope.open(specifier, start, space), names, space)


def instance(context: "Context", declared: Declared, arguments: Sequence[Shape], span: Span) -> Shape:
    """A declared type with its arguments. `context` is where it is used."""
    given = tuple(map(settled, arguments))

    def make() -> Shape:
        inner = type(context)(declared.scope)
        if given:
            expansion = context.expansion or Expansion()
            expansion.instances += 1
            if context.depth >= _MAX_DEPTH or expansion.instances > _MAX_INSTANCES:
                raise Unreadable(f"the generic type {quoted(span)} keeps expanding", span)
            inner = replace(inner, expansion=expansion, depth=context.depth + 1)
        made: Shape = Deferred(declared.span, lambda: _build(inner, declared, given, made), declared.name)
        return made

    return context.remember((declared, given), make)


def _build(context: "Context", declared: Declared, arguments: tuple[Shape, ...], itself: Shape) -> Shape:
    for node in declared.merged:
        _require_intact(context, node)
    if declared.kind == "enum":
        return union_of(
            declared.span, (case.type for case in enum_members(context, declared).properties.values())
        )
    if declared.kind == "alias":
        value = declared.node.child_by_field_name("value")
        built = context.with_parameters(declared.node, arguments).part(declared.node, "value")
        if value is None or value.type != "object_type":
            return built
    else:
        parts = [
            (context.with_parameters(node, arguments).bind({"this": itself}), node)
            for node in declared.merged
        ]
        built = members.inherited_type(parts, declared.span)
    top = head(built)
    return replace(top, origin=(declared, arguments)) if arguments and type(top) is Members else top


def _require_intact(context: "Context", declaration: Node) -> None:
    file = context.scope.file
    body = declaration.child_by_field_name("body")
    if body is not None and body.type == "class_body":
        # The code of a method is no part of the type.
        for part in (*declaration.children, *body.children):
            if part != body and part.type != "method_definition":
                file.require_intact(part)
        return
    statement = declaration.parent
    file.require_intact(statement if statement and statement.type == "export_statement" else declaration)


def _find_ambient(scope: Scope, names: Sequence[str]) -> tuple[Binding | None, tuple[str, ...]]:
    for path in _declaration_files(scope):
        with suppress(InputError):
            if names[0] in scope.project.source(path).text:
                found, rest = module(scope.project, path).globals().follow(names, "type")
                if found:
                    return found, rest
    return None, ()


def _declaration_files(scope: Scope) -> Iterator[str]:
    """Those in or above the file's folder. A search of all folders would make a contract pay for them."""
    folder = scope.file.path
    while folder:
        folder = posixpath.dirname(folder)
        for place in (folder, *(posixpath.join(folder, inner) for inner in _AMBIENT_FOLDERS)):
            names = scope.project.list_dir(place)
            yield from (posixpath.join(place, name) for name in names if name.endswith(".d.ts"))
