"""A function that makes the handlers of several routes, and is told by a constant which one is wanted."""

from contractlint.endpoints.servers.go.reach import argument_for
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import Frame, Literal, Site, alternatives
from contractlint.ir import form
from contractlint.ir.form import Definition, Form


def is_made_with(subject: Form, constant: Form, frame: Frame) -> bool | None:
    """Whether a parameter of the handler's maker equals a constant. None if that is not known."""
    given = _given(subject, frame)
    wanted = None if given is None else _constant(constant, frame)
    return None if wanted is None else given == wanted


def _given(node: Form, frame: Frame) -> str | int | None:
    maker = frame.parent
    if not (isinstance(node, form.Name) and maker and isinstance(site := maker.arguments, Site)):
        return None
    match flow_of(frame.code).binders.get(node.name), flow_of(maker.code).binders.get(node.name):
        case [form.Assign(value=held)], _ if node.name.startswith("%"):
            return _given(held, frame)  # As a `switch` holds it.
        case None, [form.Parameter() as parameter] if given := argument_for(parameter, maker, site):
            return _constant(given, site.frame)
    return None


def _constant(node: Form, frame: Frame) -> str | int | None:
    """A variable does not count, since a flag or a setting may change it before the server starts."""
    if not isinstance(node, form.Constant):
        target = frame.tracer.target_of(node)
        declared = target.form if isinstance(target, Definition) else None
        if not (isinstance(declared, form.Variable) and declared.is_constant):
            return None
    match alternatives(frame.trace(node)):
        case [Literal(value=str() | int() as value)]:
            return value
    return None
