"""A type that Go code states, on a variable, a result or a literal, as a declaration."""

from contractlint.evaluate.origins import values as origins
from contractlint.notations.go.shapes import GO, Shapes
from contractlint.notations.go.types import Bound, Type, Types
from contractlint.shapes.declarations import Declaration

_MAX_DEPTH = 16


def read_type(stated: origins.Type) -> Declaration:
    type_ = resolve(stated)
    views = stated.frame.tracer.project.service(Shapes).whole(type_)
    while type_.kind == "pointer":
        type_ = type_.arguments[0]
    name = type_.symbol.name if type_.symbol else "" if type_.body else stated.annotation.span.text
    return Declaration(name, type_.span, GO, views.reads, views.writes)


def resolve(stated: origins.Type, depth: int = 0) -> Type:
    """With the type arguments of the calls that lead to it filled in."""
    bound: Bound = {}
    for frame in stated.frame.outward() if depth < _MAX_DEPTH else ():
        for name, argument in frame.type_arguments.items():
            bound.setdefault(name, resolve(argument, depth + 1))
    return stated.frame.tracer.project.service(Types).of_annotation(stated.annotation, bound)
