"""What the name of a type stands for, and the instances of generic declarations."""

from collections.abc import Sequence

from msgspec.structs import replace

from contractlint.core.errors import Unreadable, Unresolved, suggestion
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, children, text
from contractlint.languages.typescript.modules import Binding, Declared, External, Space, descend
from contractlint.languages.typescript.statements import split_dotted
from contractlint.languages.typescript.type_syntax import (
    mentions_this,
    require_intact_type,
)
from contractlint.notations.typescript.types import members
from contractlint.notations.typescript.types.algebra import union_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.foreign import enum_members, generated_type, third_party_type
from contractlint.notations.typescript.types.library import global_type
from contractlint.notations.typescript.types.model import Deferred, ObjectType, head, quoted, settled
from contractlint.notations.typescript.types.operators import indexed
from contractlint.notations.typescript.types.program import Programs
from contractlint.shapes.model import Const, Shape

_MAX_DEPTH = 64


def named_type(
    context: Context, name: SyntaxNode, type_arguments: SyntaxNode | None, span: Span | None = None
) -> Shape:
    span = span or context.span(name)
    arguments = [context.type(argument) for argument in children(type_arguments)]
    found, rest = find(context, name, "type")
    if found is None:
        if builtin := global_type(text(name).removeprefix("globalThis."), span, arguments):
            return builtin
        found, rest = context.scope.project.service(Programs).find_global(
            context.scope, text(name).split(".")
        )
    if isinstance(found, External):
        return generated_type(context, found) or third_party_type(found, span, arguments)
    if isinstance(found, Declared) and found.kind == "enum" and len(rest) == 1:
        return indexed(span, enum_members(context, found), Const(span, rest[0]))
    if isinstance(found, Declared) and not rest and not found.keys:
        return instance(context, found, arguments, span)
    if hidden := context.scope.why_hidden(text(name)):
        raise hidden
    hint = suggestion(text(name), (other for other in context.scope.names() if other != text(name)), 0.8)
    raise Unresolved(
        f"the type `{text(name)}` is neither declared nor imported here{hint}", context.span(name)
    )


def find(context: Context, name: SyntaxNode, space: Space) -> tuple[Binding | None, tuple[str, ...]]:
    """Follows `A.B.C` or `import("x").A`."""
    start, names = split_dotted(name)
    first = text(start)
    if start is None or not first.startswith("import("):
        return context.scope.follow((first, *names), space)
    specifier = first.removeprefix("import(").removesuffix(")").partition(",")[0].strip()[1:-1]
    return descend(context.scope.open(specifier, start, space), names, space)


def instance(context: Context, declared: Declared, arguments: Sequence[Shape], span: Span) -> Shape:
    """A declared type with its arguments. `context` is where it is used."""
    given = tuple(map(settled, arguments))

    def make() -> Shape:
        if given and context.depth >= _MAX_DEPTH:
            raise Unreadable(f"the generic type {quoted(span)} keeps expanding", span)
        inner = context.at(declared.scope, context.depth + 1 if given else 0)
        made: Shape = Deferred(declared.span, lambda: _build(inner, declared, given, made), declared.name)
        return made

    return context.remember((declared, given), make)


def _build(context: Context, declared: Declared, arguments: tuple[Shape, ...], itself: Shape) -> Shape:
    parts = [declared] if declared.kind in ("alias", "enum") else context.program.merged_with(declared)
    nodes = [(context.at(part.scope, context.depth), node) for part in parts for node in part.merged]
    for inner, node in nodes:
        require_intact_type(inner.scope.file, node)
    if declared.kind == "enum":
        return union_of(
            declared.span, (case.type for case in enum_members(context, declared).properties.values())
        )
    if declared.kind == "alias":
        value = child_in(declared.node, "value")
        built = context.with_parameters(declared.node, arguments).part(declared.node, "value")
        if value is None or value.type != "object_type":
            return built
    else:
        built = _interface_or_class(nodes, arguments, itself, declared.span)
    top = head(built)
    return replace(top, origin=(declared, arguments)) if arguments and type(top) is ObjectType else top


def _interface_or_class(
    declarations: Sequence[tuple[Context, SyntaxNode]],
    arguments: tuple[Shape, ...],
    itself: Shape,
    span: Span,
) -> Shape:
    # Syntax is evaluated faster where nothing is bound.
    this = {"this": itself} if any(mentions_this(node) for _, node in declarations) else {}
    bound = [(context.with_parameters(node, arguments).bind(this), node) for context, node in declarations]
    return members.inherited_type(bound, span)
