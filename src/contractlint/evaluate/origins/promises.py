"""What a promise that is made by hand gives."""

from collections.abc import Iterator

from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import Frame, Origin, Record, Site, alternatives, one_of
from contractlint.ir import form


def resolved(site: Site) -> Origin | None:
    """The objects that `new Promise((resolve) => …)` spells out. None if it may give anything else."""
    match site.form.arguments:
        case [form.Function(parameters=[resolve, *_])] if not site.form.type_arguments:
            frames = (enter(executor) for executor in closures(site.argument(0)))
            given = [value for frame in frames for value in _given_to(resolve.name, frame)]
            objects = [
                value
                for value in given
                if value and all(isinstance(one, Record) for one in alternatives(value))
            ]
            return one_of(site.span, objects) if given and len(objects) == len(given) else None
    return None


def _given_to(name: str, frame: Frame) -> Iterator[Origin | None]:
    """None for each use of the name that is no call with a value."""
    flow = flow_of(frame.code)
    calls = {call.callee: call for call in flow.calls}
    for use in (use for use in flow.names if use.name == name):
        yield frame.site(calls[use]).argument(0) if use in calls else None
    for function in (function for function in flow.functions if name in function.mentions):
        for closure in closures(frame.trace(function)):
            yield from _given_to(name, enter(closure))
