"""Hands decorated classes, and base classes that a call makes, to the library that they come from."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, children
from contractlint.languages.table import load
from contractlint.languages.typescript.classes import decorator_names, has_decorators
from contractlint.languages.typescript.modules import External
from contractlint.languages.typescript.statements import dotted_names
from contractlint.notations.typescript.libraries import CLASS_VALIDATOR, Library, library_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.model import DecoratedType, Deferred, ObjectType, quoted
from contractlint.shapes.model import Shape, Unknown


def lazy_class(
    context: Context, node: SyntaxNode, base: ObjectType | None, whole: ObjectType
) -> Callable[[], DecoratedType] | None:
    """None for a class that neither has nor inherits a decorator. No library is loaded until it is called."""
    if not ((base and base.decorated) or has_decorators(node)):
        return None
    return cache(lambda: load(_library_for(context, node).classes)(context, node, base, whole))


def base_class(context: Context, node: SyntaxNode, type_arguments: SyntaxNode | None, span: Span) -> Shape:
    """The instances of the class that an expression after `extends` gives."""
    if node.type in ("identifier", "member_expression"):
        return Deferred(span, lambda: context.named(node, type_arguments))
    reason = f"the base class {quoted(context.span(node))} is computed"
    return Deferred(span, lambda: _made_by_library(context, node) or Unknown(span, reason))


def _library_for(context: Context, declaration: SyntaxNode) -> Library:
    for names in decorator_names(declaration):
        # The library that reads the class reports a broken import where the decorator stands.
        with suppress(InputError):
            found = context.scope.follow(names, "value")[0]
            library = library_of(found.package) if isinstance(found, External) else None
            if library and library.classes:
                return library
    return CLASS_VALIDATOR


def _made_by_library(context: Context, call: SyntaxNode) -> Shape | None:
    names = dotted_names(child_in(call, "function")) if call.type == "call_expression" else ()
    found = context.scope.follow(names, "value")[0] if names else None
    if not isinstance(found, External) or not found.names:
        return None
    library = library_of(found.package)
    if library is None or not library.base_classes:
        return None
    arguments = children(child_in(call, "arguments"))
    made: Shape | None = load(library.base_classes)(context, found.names[-1], context.span(call), arguments)
    return made
