"""Tells which expressions of a handler stand for a part of its request.

Tracing any expression may lead through the whole service layer, so it is first checked, from the names
alone, that the expression starts at a parameter that holds the request.
"""

import re
from functools import partial

from contractlint.core.recursion import compute_once
from contractlint.endpoints.servers.go.requests import PASSING, Role, role_named, role_of
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.queries import closures, library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.types import instances_of, library_type, stated_types
from contractlint.evaluate.origins.values import Class, Closure, Frame, Site, Type
from contractlint.ir import form
from contractlint.ir.form import Form

_CONTEXT_TYPE = re.compile(r"\.(?:Context|Ctx|Request|ResponseWriter)\b")
"""It spares the look-up of every other field's type."""


class Reach:
    def __init__(self) -> None:
        self._known: dict[tuple[Binder, Frame], bool] = {}

    def role(self, node: Form, frame: Frame) -> Role | None:
        return role_of(frame.trace(node)) if self._starts_at_request(node, frame) else None

    def holds_request(self, node: Form, frame: Frame) -> bool:
        """A part of the request, or a struct of the project that was made around one."""
        if not self._starts_at_request(node, frame):
            return False
        origin = frame.trace(node)
        if role_of(origin) or not library_names(origin):
            return True
        # A struct that comes from a pool is known only by its type.
        made = (instance.of for stated in stated_types(origin) for instance in instances_of(stated))
        return isinstance(next(made, None), Class)

    def is_method(self, node: Form, frame: Frame) -> bool:
        names = library_names(frame.trace(node)) if self._starts_at_request(node, frame) else ()
        owners = (name.removesuffix(".Method") for name in names if name.endswith(".Method"))
        return "request" in map(role_named, owners)

    def is_given_request(self, helper: Closure, site: Site) -> bool:
        frame = enter(helper, site)
        return any(self._holds(parameter, frame) for parameter in helper.form.parameters)

    def _starts_at_request(self, node: Form, frame: Frame) -> bool:
        match node:
            case form.Name():
                return any(self._holds(binder, home) for binder, home in _binders(node, frame))
            case form.Member(target=inner) | form.Block(steps=[inner]):
                return self._starts_at_request(inner, frame)
            case form.Call(keywords=form.RecordOf(parts=fields)):
                values = (field.value for field in fields if isinstance(field, form.Property))
                return any(self.role(value, frame) for value in values)
            case form.Call():
                if isinstance(node.callee, form.Member) and self._starts_at_request(node.callee, frame):
                    return True
                is_given = any(self.role(argument, frame) for argument in node.arguments)
                return is_given and (callee_name(node) in PASSING or _makes_context(frame.site(node)))
        return False

    def _holds(self, binder: Binder, frame: Frame) -> bool:
        return compute_once(self._known, (binder, frame), partial(self._is_bound, binder, frame), bool)

    def _is_bound(self, binder: Binder, frame: Frame) -> bool:
        if isinstance(binder, form.Assign):
            return self._starts_at_request(binder.value, frame)
        if not isinstance(binder, form.Parameter) or binder.annotation is None:
            return False
        stated = Type(binder.annotation, frame)
        if library_type(stated) == "context.Context":
            return False  # gin's context is one, and is passed to every service as such.
        if isinstance(frame.arguments, Site) and (given := argument_for(binder, frame, frame.arguments)):
            return self.holds_request(given, frame.arguments.frame)
        roles = set(map(role_of, instances_of(stated)))
        return "beego" in roles if _is_receiver(binder, frame) else any(roles)


def _makes_context(site: Site) -> bool:
    """Whether a call gives a struct of the project that has a part of a request among its fields."""
    results = (Type(maker.form.result, maker.frame) for maker in closures(site.callee) if maker.form.result)
    classes = (made.of for result in results for made in instances_of(result) if isinstance(made.of, Class))
    return any(
        role_of(instance)
        for named in classes
        for field in named.form.definitions
        if field.kind == "variable" and field.form.annotation and _CONTEXT_TYPE.search(field.extent.text)
        for instance in instances_of(Type(field.form.annotation, named.frame))
    )


def _binders(name: form.Name, frame: Frame) -> list[tuple[Binder, Frame]]:
    for outer in frame.outward():
        flow = flow_of(outer.code)
        if binders := flow.read_by(name) if outer is frame else flow.binders.get(name.name):
            return [(binder, outer) for binder in binders]
    return []


def _is_receiver(parameter: form.Parameter, frame: Frame) -> bool:
    function = frame.code
    return (
        isinstance(function, form.Function)
        and bool(function.receiver)
        and function.parameters[0] is parameter
    )


def argument_for(parameter: form.Parameter, frame: Frame, site: Site) -> Form | None:
    assert isinstance(frame.code, form.Function)
    if _is_receiver(parameter, frame):
        return site.form.callee.target if isinstance(site.form.callee, form.Member) else None
    place = frame.code.parameters.index(parameter) - bool(frame.code.receiver)
    return next(iter(site.form.arguments[place:]), None)
