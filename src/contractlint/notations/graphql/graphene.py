"""A custom scalar that a Python server derives from one of Graphene's."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.evaluate.origins.classes import ancestors
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.search import callee_name, modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Class
from contractlint.ir import form
from contractlint.notations.scalar_types import Maker, implied, integer, not_evaluated
from contractlint.project.checkout import Project
from contractlint.shapes.model import Anything, Boolean, Number, Shape, String

_BASES: dict[str, Maker] = {
    **dict.fromkeys(("String", "ID", "Time", "JSONString", "Base64"), String),
    "Int": integer(32),
    "Float": Number,
    "Boolean": Boolean,
    "Date": implied("date"),
    "GenericScalar": Anything,
}
_BASE = re.compile(rf"graphene\.(?:types\.(?:\w+\.)?)?({'|'.join(_BASES)})")


def derived_scalar(project: Project, name: str, at: Span, *, is_input: bool) -> Shape | None:
    """None where the class has a method of its own that decides the JSON."""
    found = [(named, base) for named in _classes(project, name) if (base := match_name(named, _BASE))]
    if len(found) != 1:
        return None
    named, base = found[0]
    shape = _BASES[base[1]](at)
    members = [
        member for owner in ancestors(named) if isinstance(owner, Class) for member in owner.form.definitions
    ]
    for method in (
        member for member in members if member.name == ("parse_value" if is_input else "serialize")
    ):
        if not is_input or not _only_refuses_more(method.form):
            return None
        shape = not_evaluated(method.span, shape, f"what else the scalar `{name}` refuses")
    return shape


def _classes(project: Project, name: str) -> Iterator[Class]:
    tracer = project.service(Tracer)
    paths = (path for path in project.files if path.endswith(".py"))
    for module in modules_mentioning(tracer, paths, f"class {name}("):
        for definition in module.outline():
            if definition.name == name and isinstance(
                named := tracer.origin_of(definition, definition.span), Class
            ):
                yield named


def _only_refuses_more(parser: form.Form) -> bool:
    """It returns None, or what a parser of Graphene or of its base makes of the very value."""
    if not isinstance(parser, form.Function) or not parser.parameters:
        return False
    flow = flow_of(parser)

    def is_delegated(node: form.Form | None) -> bool:
        match node:
            case None | form.Constant(value=None):
                return True
            case form.Name() if binders := flow.read_by(node):
                values = [binder.value for binder in binders if isinstance(binder, form.Assign)]
                return len(values) == len(binders) and all(map(is_delegated, values))
            case form.Call(arguments=[form.Name() as given]) if callee_name(node) == "parse_value":
                is_base = node.callee.span.text.startswith(("graphene.", "super("))
                return is_base and flow.read_by(given) == parser.parameters[-1:]
        return False

    return all(is_delegated(leave.value) for leave in flow.returns)
