"""What may change an object between the place where it is made and the request that sends it.

The object is followed forwards, through variables, other objects, callbacks and the functions that are given
it. A literal says all that is sent only as far as nothing on that way edits it.
"""

import re
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct

from contractlint.endpoints.clients.ordering import has_run
from contractlint.endpoints.clients.parents import gives_value_of, parent_of, parents_in
from contractlint.evaluate.origins.branches import is_dead
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.queries import closures, is_from_under
from contractlint.evaluate.origins.records import key_name
from contractlint.evaluate.origins.search import callee_name, frames_mentioning, mentions, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame, Site
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.languages.suffixes import COMPONENT_SUFFIXES
from contractlint.languages.table import code_language_of
from contractlint.shapes.model import remembered

ADDING = ("append", "set", "appendAll")
"""The methods that put a key in a collection. Those of Angular's `HttpParams` give a new one."""
_EDITING = (*ADDING, "delete", "update", "setdefault", "pop", "clear")
_ONLY_LOOKING = re.compile(
    r"(?i)log|debug|info|warn(?:ing)?|error|p?print\w*|push|append|send|write|encode|dump|parse|validate|freeze"
)
_MAX_DEPTH = 3

_Path: TypeAlias = tuple[str | None, ...]
"""The keys that lead from a value to the object, where the value only holds it."""


class Edit(Struct, eq=False):
    node: Form
    """An assignment to a member, a `delete`, a call of a method, or whatever else is not understood."""
    frame: Frame
    key: Form | None = None
    """The member or the method. None if the object is in the hands of code that is not followed."""
    is_sure: bool = False
    """It has always run by the time of the request."""

    @property
    def name(self) -> str | None:
        return key_name(self.frame.trace(self.key)) if self.key else None


def edits_of(made: Form, frame: Frame, request: Site, callers: tuple[Site, ...] = ()) -> list[Edit]:
    """`made` makes the object in that frame. `callers` are further calls that lead to the request."""
    key = (made, frame, callers)
    return remembered(request, key, lambda: list(_Walk(request, callers).value(made, frame, ())))


class _Walk:
    def __init__(self, request: Site, callers: tuple[Site, ...]) -> None:
        self._request = request
        entered = [(frame.arguments, frame) for frame in request.frame.callers()]
        self._entered = {site.form: frame for site, frame in entered if isinstance(site, Site)}
        self._steps: dict[Form, list[form.Call]] = {}
        """For each function on the way to the request, its calls that lead there."""
        for site in (request, *callers, *(site for site, _ in entered if isinstance(site, Site))):
            self._steps.setdefault(site.frame.code, []).append(site.form)
        self._seen: set[tuple[Form, Form, _Path]] = set()

    def value(self, node: Form, frame: Frame, path: _Path) -> Iterator[Edit]:
        if (node, frame.code, path) in self._seen or len(path) > _MAX_DEPTH:
            return
        self._seen.add((node, frame.code, path))
        holder = frame.definition if frame.parent is None else None
        if holder and getattr(holder.form, "value", None) is node:
            yield from [Edit(node, frame)] if _is_shared(holder) and not path else ()
            yield from self._global(holder.name, frame, path)
        for parent in parents_in(frame.code).get(node, ()):
            yield from self._use(node, parent, frame, path)

    def _use(self, node: Form, parent: Form, frame: Frame, path: _Path) -> Iterator[Edit]:
        match parent:
            case form.Assign(target=form.Name(name=name)) if parent.value is node:
                yield from self._variable(name, parent, frame, path)
            case form.Assign(target=form.Member() as target) if parent.value is node:
                yield from self._stored(target, frame, path)
            case form.Member() if parent.target is node:
                yield from self._member(parent, frame, path)
            case form.Operation(operator="delete", operands=[owner, key]) if owner is node and not path:
                yield from self._if_earlier(Edit(parent, frame, key))
            case form.Property() | form.Spread() if isinstance(
                record := parent_of(parent, frame.code), form.RecordOf
            ):
                if isinstance(parent, form.Property):
                    yield from self.value(record, frame, (_name_of(parent.key), *path))
                elif path:  # A copy still holds the same inner objects.
                    yield from self.value(record, frame, path)
            case form.Call() if node is not parent.callee:
                yield from self._passed(node, frame.site(parent), path)
            case form.Leave(label="return") if isinstance(site := frame.arguments, Site):
                yield from self.value(site.form, site.frame, path)
            case _ if gives_value_of(parent, node):
                yield from self.value(parent, frame, path)

    def _variable(self, name: str, binder: Binder, frame: Frame, path: _Path) -> Iterator[Edit]:
        flow = flow_of(frame.code)
        for use in [use for use in flow.names if use.name == name and binder in flow.read_by(use)]:
            yield from self.value(use, frame, path)
        for function in flow.functions:
            if binder in flow.captured_by(function, name):
                yield from self._callback(function, name, frame, path)

    def _callback(self, function: form.Function, name: str, outer: Frame, path: _Path) -> Iterator[Edit]:
        """One with a name may be called before the place where it is written."""
        if name in function.span.text and (function.name or self._may_run_earlier(function, outer)):
            for closure in closures(outer.trace(function)) if mentions(function.span, words([name])) else ():
                yield from self._captured(name, enter(closure), path)
                for inner in flow_of(function).functions if name not in flow_of(function).binders else ():
                    yield from self._callback(inner, name, enter(closure), path)

    def _captured(self, name: str, frame: Frame, path: _Path) -> Iterator[Edit]:
        flow = flow_of(frame.code)
        for use in [use for use in flow.names if use.name == name and not flow.read_by(use)]:
            yield from self.value(use, frame, path)

    def _global(self, name: str, home: Frame, path: _Path) -> Iterator[Edit]:
        if code_language_of(home.code.span.source.path) is None:
            return  # It is imported from a JSON file, which has no code.
        tracer = home.tracer.project.service(Tracer)
        for frame in frames_mentioning(tracer, tracer.module_at(home.code.span), words([name])):
            if not any(name in flow_of(outer.code).binders for outer in frame.outward()):
                yield from self._captured(name, frame, path)

    def _stored(self, target: form.Member, frame: Frame, path: _Path) -> Iterator[Edit]:
        """Any method may edit what is kept in a field."""
        owner = target.target
        if isinstance(owner, form.Name) and owner.name not in ("this", "self"):
            for binder in flow_of(frame.code).read_by(owner):
                yield from self._variable(owner.name, binder, frame, (_name_of(target.key), *path))
        elif frame.code not in self._steps:
            yield Edit(target, frame)

    def _member(self, member: form.Member, frame: Frame, path: _Path) -> Iterator[Edit]:
        name, parent = _name_of(member.key), parent_of(member, frame.code)
        is_written = isinstance(parent, form.Assign) and parent.target is member
        if path:
            if not is_written and name == path[0]:
                yield from self.value(member, frame, path[1:])
        elif parent and is_written:
            yield from self._if_earlier(Edit(parent, frame, member.key))
        elif isinstance(parent, form.Call) and parent.callee is member and name in _EDITING:
            yield from self._if_earlier(Edit(parent, frame, member.key))
            yield from self.value(parent, frame, ()) if name in ADDING else ()
        elif name == "searchParams":
            yield from self.value(member, frame, ())

    def _passed(self, node: Form, site: Site, path: _Path) -> Iterator[Edit]:
        if site.form is self._request.form:
            return
        is_step = site.form in self._steps.get(site.frame.code, ())
        if site.form in self._entered:
            frames = [self._entered[site.form]]
        elif is_step or self._may_run_earlier(site.form, site.frame):
            helpers = closures(site.callee)
            frames = [enter(helper, site) for helper in helpers if can_enter(helper, site.frame)]
            if not (helpers or path or is_step) and _may_edit(site, node):
                yield Edit(site.form, site.frame)
        else:
            return
        for frame in frames:
            for parameter, inner in _receiving(node, site.form, frame, path):
                yield from self._variable(parameter.name, parameter, frame, inner)

    def _if_earlier(self, edit: Edit) -> Iterator[Edit]:
        if self._may_run_earlier(edit.node, edit.frame) and not is_dead(edit.node, edit.frame):
            steps = self._steps.get(edit.frame.code, ())
            edit.is_sure = any(has_run(edit.node, step, edit.frame.code) for step in steps)
            yield edit

    def _may_run_earlier(self, node: Form, frame: Frame) -> bool:
        steps = self._steps.get(frame.code)
        return not steps or any(has_run(node, step, frame.code) is not False for step in steps)


def _is_shared(variable: form.Definition) -> bool:
    """Other files or the markup may edit it, unless its name marks it as a constant."""
    is_in_reach = variable.is_exported or variable.span.source.path.endswith(COMPONENT_SUFFIXES)
    return is_in_reach and not variable.name.isupper()


def _name_of(key: Form) -> str | None:
    return str(key.value) if isinstance(key, form.Constant) else None


def _receiving(
    node: Form, call: form.Call, frame: Frame, path: _Path
) -> Iterator[tuple[form.Parameter, _Path]]:
    """The parameter that takes an argument, and the way from there to the object."""
    function = frame.code
    assert isinstance(function, form.Function)
    parameters = function.parameters[bool(function.receiver in ("self", "cls") and frame.receiver) :]
    if node is not call.keywords:
        place = call.arguments.index(node)
        yield from ((one, path) for one in parameters[place : place + 1] if one.kind == "plain")
    elif named := [one for one in parameters if (one.name,) == path[:1]]:
        yield named[0], path[1:]
    else:
        yield from ((one, path) for one in parameters if one.kind == "keywords")


def _may_edit(site: Site, argument: Form) -> bool:
    """A call that is there for its effect works on its first argument, as `Object.assign` does."""
    call, name = site.form, callee_name(site.form)
    is_kept = isinstance(argument, form.Name | form.Member) and call.arguments[:1] == (argument,)
    if not is_kept or not (call.discarded or name == "assign"):
        return False
    return not _ONLY_LOOKING.fullmatch(name) and not is_from_under(site.callee, "console.", "react.")
