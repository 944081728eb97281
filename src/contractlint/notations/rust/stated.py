"""A type that Rust code states on a parameter, a variable or a result, as serde reads and writes it."""

from collections.abc import Iterator

from contractlint.evaluate.origins import values as origins
from contractlint.evaluate.origins.calling import parameter_value
from contractlint.evaluate.origins.types import stated_types, substituted
from contractlint.ir.form import Annotation, Function
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.lowering_types import path_in, types_in
from contractlint.languages.rust.places import Places
from contractlint.notations.rust.reader import SERDE
from contractlint.notations.rust.shapes import Shapes
from contractlint.notations.rust.types import OPTION, Bound, Type
from contractlint.shapes.declarations import Declaration

_MAX_DEPTH = 6


def read_type(stated: origins.Type) -> Declaration:
    """A `Result` stands for its success, since the common form does not tell `x?` from `x`."""
    shapes = stated.frame.tracer.project.service(Shapes)
    type_ = _value_type(stated, 0)
    views = shapes.views(type_)
    item, span = type_.head, stated.annotation.span
    name, span = (item.name, item.span) if isinstance(item, Item) else (" ".join(span.text.split()), span)
    return Declaration(name, span, SERDE, views.reads, views.writes)


def _value_type(stated: origins.Type, depth: int) -> Type:
    """What a call gives has mostly been taken out of its `Option` too by the time that it is sent."""
    type_, frame = _resolved(stated, depth), stated.frame
    is_result_of_call = (
        frame.arguments is not None and getattr(frame.code, "result", None) is stated.annotation
    )
    while type_.arguments and (_is_result(type_) or (is_result_of_call and type_.head == OPTION)):
        type_ = type_.arguments[0]
    return type_


def _is_result(type_: Type) -> bool:
    return isinstance(type_.head, str) and type_.head.endswith("Result")


def _resolved(stated: origins.Type, depth: int) -> Type:
    project, annotation = stated.frame.tracer.project, stated.annotation
    types, place = project.service(Shapes).types, project.service(Places).at(annotation.span)
    bound: Bound = {
        parameter.name: _type_argument(parameter.name, stated, depth + 1)
        for item in place.items
        for parameter in item.type_parameters
    }
    if place.holder and place.holder.kind == "impl":
        bound["Self"] = types.of_annotation(place.holder.annotation, place.module, bound)
    elif place.holder and place.holder.kind != "trait":
        bound["Self"] = types.of_item(place.holder)
    return types.of_annotation(annotation, place.module, bound)


def _type_argument(name: str, stated: origins.Type, depth: int) -> Type:
    """What a type parameter stands for here. One that is not known may be any JSON."""
    if depth <= _MAX_DEPTH:
        for frame in stated.frame.outward():
            if name in frame.type_arguments:
                return _resolved(substituted(frame.type_arguments[name]), depth)
            if inferred := next(_inferred(name, frame, depth), None):
                return inferred
    types = stated.frame.tracer.project.service(Shapes).types
    return types.make("serde_json::Value", (), stated.annotation.span)


def _inferred(name: str, frame: origins.Frame, depth: int) -> Iterator[Type]:
    """From the stated types of a call's arguments, as `T` is in `Page::new(users)`."""
    function = frame.code
    for parameter in function.parameters if isinstance(function, Function) and frame.arguments else ():
        given = parameter_value(parameter, frame)
        if isinstance(given, origins.Typed) and name in given.type.annotation.span.text:
            passed = list(stated_types(given.value))[:1]
            if passed and not isinstance(given.value, origins.OneOf):
                yield from _matched(name, given.type.annotation, _value_type(passed[0], depth))


def _matched(name: str, pattern: Annotation, actual: Type) -> Iterator[Type]:
    inner, path = types_in(pattern), path_in(pattern)
    head = actual.head.name if isinstance(actual.head, Item) else str(actual.head).rpartition("::")[2]
    if path == (name,):
        yield actual
    elif pattern.kind == "pointer" and inner:
        yield from _matched(name, inner[0], actual)
    elif path[-1:] == (head,) or (pattern.kind == "list" and head == "Vec"):
        for part, argument in zip(inner, actual.arguments, strict=False):
            yield from _matched(name, part, argument)
