"""The serializer that a value is, or that a generic view makes."""

from msgspec.structs import replace

from contractlint.evaluate.origins.assumptions import unreached
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import (
    Attribute,
    Class,
    Instance,
    Origin,
    Result,
    alternatives,
    one_of,
)
from contractlint.notations.django.serializers import configured, is_serializer, read_serializer
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import union


def serializer_made(origin: Origin | None) -> Declaration | None:
    return _any_of([found for option in alternatives(origin) for found in _made(option)])


def serializer_of_view(view: Instance, *, is_partial: bool) -> Declaration | None:
    classes = _serializer_classes(_class_chosen_by(view))
    return _any_of([read_serializer(named, is_partial=is_partial) if named else None for named in classes])


def _any_of(found: list[Declaration | None]) -> Declaration | None:
    known = [declaration for declaration in found if declaration]
    if not known or len(known) < len(found):
        return None
    reads, writes = dict.fromkeys(one.reads for one in known), dict.fromkeys(one.writes for one in known)
    return replace(known[0], reads=union(known[0].span, *reads), writes=union(known[0].span, *writes))


def _serializer_classes(origin: Origin | None) -> list[Class | None]:
    """None stands for each choice that is not known to be one."""
    options = alternatives(origin)
    return [named if isinstance(named, Class) and is_serializer(named) else None for named in options] or [
        None
    ]


def _class_chosen_by(view: Instance) -> Origin | None:
    """What `get_serializer_class` of a generic view gives."""
    stated = member_of(view, "serializer_class", view.span)
    methods = closures(member_of(view, "get_serializer_class", view.span))
    if not methods:
        return stated
    frame = enter(methods[0])
    dead = unreached(frame)
    leaves = (leave for leave in flow_of(frame.code).returns if leave not in dead)
    returned = [
        option for leave in leaves if leave.value for option in alternatives(frame.trace(leave.value))
    ]
    return one_of(
        view.span,
        (
            stated or option if _method_called(option, "get_serializer_class") else option
            for option in returned
        ),
    )


def _method_called(origin: Origin, name: str) -> Instance | None:
    """The object on which a library's method of this name was called to give a value."""
    match alternatives(origin.site.callee) if isinstance(origin, Result) else []:
        case [Attribute(owner=owner, name=called)] if called == name:
            return next((option for option in alternatives(owner) if isinstance(option, Instance)), None)
    return None


def _made(origin: Origin) -> list[Declaration | None]:
    if not isinstance(origin, Instance | Result) or origin.site is None:
        return [None]
    made_by = origin.of if isinstance(origin, Instance) else _class_called(origin)
    return [configured(named, origin.site) if named else None for named in _serializer_classes(made_by)]


def _class_called(made: Result) -> Origin | None:
    """For `view.get_serializer(…)` and `view.get_serializer_class()(…)`."""
    callees = alternatives(made.site.callee)
    view = _method_called(made, "get_serializer") or _method_called(callees[0], "get_serializer_class")
    return _class_chosen_by(view) if view else None
