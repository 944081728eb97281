"""Reads a TypeScript type where it is used, with the type arguments of the calls that lead there."""

from tree_sitter import Node

from contractlint.evaluate.origins.types import library_type, substituted, unaliased
from contractlint.evaluate.origins.values import Type
from contractlint.languages.typescript.modules import module
from contractlint.notations.typescript.reader import TYPESCRIPT, _decorated_class
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.model import AnyType, head
from contractlint.notations.typescript.types.program import Programs
from contractlint.notations.typescript.types.wire import wire_shape
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Shape

_DELIVERED_LATER = ("Promise", "PromiseLike", "rxjs.Observable")
"""What travels is the value inside, since the tracer does not tell an awaited value from its promise."""


def read_type(stated: Type) -> Declaration:
    if library_type(stated) in _DELIVERED_LATER and unaliased(stated).arguments:
        stated = substituted(unaliased(stated).arguments[0])
    span = stated.annotation.span
    type_ = _evaluated(stated, 0)
    if stated.annotation.kind == "named" and (decorated := _decorated_class(span.text, span, head(type_))):
        return decorated
    shape = wire_shape(type_)
    return Declaration(span.text if stated.annotation.name else "", span, TYPESCRIPT, shape, shape)


def _evaluated(stated: Type, depth: int) -> Shape:
    span, node = stated.annotation.span, stated.annotation.syntax
    assert isinstance(node, Node)
    project = stated.frame.tracer.project
    scope = module(project, span.source.path)
    variables: dict[str, Shape] = {}
    for frame in stated.frame.outward():
        for parameter in getattr(frame.code, "type_parameters", ()):
            if parameter.name in span.text and parameter.name not in variables:
                given = frame.type_arguments.get(parameter.name)
                variables[parameter.name] = (
                    _evaluated(given, depth + 1) if given and depth < 16 else AnyType(span)
                )
    return Context(scope, project.service(Programs).of(scope)).bind(variables).type(node)
