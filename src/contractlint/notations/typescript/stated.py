"""Reads a TypeScript type where it is used, with the type arguments of the calls that lead there."""

from msgspec.structs import replace

from contractlint.evaluate.origins.types import library_type, substituted, unaliased
from contractlint.evaluate.origins.values import Class, Type
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript.modules import Declared, module
from contractlint.notations.typescript.declarations import decorated_declaration, type_declaration
from contractlint.notations.typescript.types.checker import checker_for
from contractlint.notations.typescript.types.model import AnyType, ObjectType, head
from contractlint.notations.typescript.types.names import instance
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Shape

_DELIVERED_LATER = ("Promise", "PromiseLike", "rxjs.Observable")
"""What travels is the value inside, since the tracer does not tell an awaited value from its promise."""

_MAX_DEPTH = 16
"""How many generic functions a type argument is followed through."""


def read_type(stated: Type) -> Declaration:
    if library_type(stated) in _DELIVERED_LATER and unaliased(stated).arguments:
        stated = substituted(unaliased(stated).arguments[0])
    span = stated.annotation.span
    type_ = _evaluated(stated, 0)
    if stated.annotation.kind == "named" and (decorated := decorated_declaration(span.text, span, type_)):
        return decorated
    return type_declaration(span.text if stated.annotation.name else "", span, type_)


def read_class(named: Class, *, with_decorators: bool = True) -> Declaration | None:
    """The type of its instances; None for a class that is made inside a function."""
    scope, name = module(named.frame.tracer.project, named.span.source.path), named.form.name
    declared = scope.lookup(name, "type")
    if not isinstance(declared, Declared):
        return None
    type_ = instance(checker_for(scope), declared, (), declared.span)
    if not with_decorators and isinstance(top := head(type_), ObjectType):
        type_ = replace(top, decorated=None)
    return decorated_declaration(name, declared.span, type_) or type_declaration(name, declared.span, type_)


def _evaluated(stated: Type, depth: int) -> Shape:
    span, node = stated.annotation.span, stated.annotation.syntax
    assert isinstance(node, SyntaxNode)
    project = stated.frame.tracer.project
    scope = module(project, span.source.path)
    variables: dict[str, Shape] = {}
    for frame in stated.frame.outward():
        for parameter in getattr(frame.code, "type_parameters", ()):
            if parameter.name in span.text and parameter.name not in variables:
                given = frame.type_arguments.get(parameter.name)
                variables[parameter.name] = (
                    _evaluated(given, depth + 1) if given and depth < _MAX_DEPTH else AnyType(span)
                )
    return checker_for(scope).bind(variables).type(node)
