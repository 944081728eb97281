"""A type that Go code states, on a variable, a result or a literal, as a declaration."""

from collections.abc import Iterator

from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.types import stated_types, substituted, unaliased
from contractlint.ir import form
from contractlint.languages.go.lowering_types import syntax_of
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
        for name, argument in (*frame.type_arguments.items(), *_inferred(frame)):
            bound.setdefault(name, resolve(argument, depth + 1))
    return stated.frame.tracer.project.service(Types).of_annotation(stated.annotation, bound)


def _inferred(frame: origins.Frame) -> Iterator[tuple[str, origins.Type]]:
    """The type arguments that a call leaves out, from the types of its arguments."""
    function, site = frame.code, frame.arguments
    if not isinstance(function, form.Function) or not isinstance(site, origins.Site):
        return
    wanted = {parameter.name for parameter in function.type_parameters} - frame.type_arguments.keys()
    for parameter, argument in zip(function.parameters, site.positional if wanted else (), strict=False):
        if parameter.annotation is None:
            continue
        pattern = origins.Type(parameter.annotation, frame)
        expected = pattern if parameter.annotation.span.text in wanted else unaliased(pattern)
        if syntax_of(expected.annotation).kind != "code":
            given = next(stated_types(argument), None)
            yield from _matched(pattern, given, wanted) if given else ()
            continue
        for closure in closures(argument)[:1]:
            for part, given in zip(expected.arguments, _signature(closure), strict=False):
                yield from _matched(part, given, wanted)


def _signature(closure: origins.Closure) -> list[origins.Type]:
    """The types of its parameters and of its first result."""
    parameters = closure.form.parameters[bool(closure.form.receiver) :]
    stated = (*(parameter.annotation for parameter in parameters), closure.form.result)
    return [origins.Type(annotation, enter(closure)) for annotation in stated if annotation]


def _matched(
    pattern: origins.Type, given: origins.Type, wanted: set[str]
) -> Iterator[tuple[str, origins.Type]]:
    """A pointer is passed over, since `&x` has the type of `x` in the common form."""
    pattern = substituted(pattern)
    if pattern.annotation.span.text in wanted:
        yield pattern.annotation.span.text, given
    elif pattern.annotation.kind == "pointer" and given.annotation.kind != "pointer":
        yield from _matched(pattern.arguments[0], given, wanted)
    elif pattern.annotation.kind == given.annotation.kind:
        for part, given_part in zip(pattern.arguments, given.arguments, strict=False):
            yield from _matched(part, given_part, wanted)
