"""What the one handler of a low-level server does with the arguments of each tool."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from contractlint.endpoints.payloads import informative
from contractlint.endpoints.servers.mcp.requests import Request
from contractlint.endpoints.servers.mcp.schemas import schema_in, signature
from contractlint.evaluate.origins.calling import can_enter, enter, parameter_value
from contractlint.evaluate.origins.queries import closures, only
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Attribute,
    Closure,
    Frame,
    Literal,
    Record,
    Site,
    Type,
    alternatives,
)
from contractlint.ir import form
from contractlint.languages.table import load
from contractlint.notations.origin_nodes import text_of
from contractlint.shapes.declarations import Declaration

Names: TypeAlias = frozenset[str]
"""The tools for which some code runs."""
_MODEL_PARSERS = ("model_validate", "parse_obj")
_MAX_DEPTH = 5


class Handling(Struct):
    schemas: list[Declaration] = []
    """They parse the arguments at run time."""
    types: list[Declaration] = []
    """The arguments are cast to these, or passed as these."""
    read: dict[str, form.Form] = {}
    """The keys that are read one by one."""
    own: set[str] = set()
    """Those among them that are read by code which runs for no other tool."""
    with_fallback: set[str] = set()
    """The keys for whose absence the code has a value."""
    defaults: dict[str, Literal] = {}
    """That value, where it is a constant in code which runs for no other tool."""


class Dispatch:
    """`owners` tells which tool a function belongs to, where the tool's own object holds it."""

    def __init__(self, request: Request, names: Iterable[str], owners: Mapping[form.Form, str]) -> None:
        self.handling: dict[str, Handling] = defaultdict(Handling)
        self._request, self._owners = request, dict(owners)
        self._walk(request.frame, frozenset(names), 0)

    def _walk(self, frame: Frame, names: Names, depth: int) -> None:
        pending = [(node, names) for node in form.children(frame.code)]
        while pending:
            node, names = pending.pop()
            if (
                isinstance(node, form.If)
                and (chosen := self._request.chosen_by(node.test, frame)) is not None
            ):
                arms = ((node.otherwise, names - chosen), (node.then, names & chosen))
                pending += [(arm, runs_for) for arm, runs_for in arms if arm and runs_for]
            elif not isinstance(node, form.Function | form.ClassOf):
                self._note(node, frame, names, depth)
                pending += [(child, names) for child in reversed(form.children(node))]

    def _note(self, node: form.Form, frame: Frame, names: Names, depth: int) -> None:
        handlings = [self.handling[name] for name in names]
        if node.annotation and len(names) == 1 and self._request.may_be(frame.trace(node), "arguments"):
            handlings[0].types += filter(None, [informative(Type(node.annotation, frame))])
        if isinstance(node, form.Call):
            self._note_table(node.callee, frame)
            self._follow(frame.site(node), names, depth)
        self._note_table(node, frame)
        if key := self._key_read(node, frame):
            for handling in handlings:
                handling.read.setdefault(key, node)
                handling.own.update([key] if len(names) == 1 else ())
        has_default = isinstance(node, form.Call) and len(node.arguments) > 1
        fallible = node.left if isinstance(node, form.Logical) and node.operator != "and" else None
        if (fallible or has_default) and (key := self._key_read(fallible or node, frame)):
            for handling in handlings:
                handling.with_fallback.add(key)
            given = node.right if isinstance(node, form.Logical) else form.children(node)[-1]
            if len(names) == 1 and isinstance(default := only(frame.trace(given)), Literal):
                handlings[0].defaults[key] = default

    def _note_table(self, lookup: form.Form, frame: Frame) -> None:
        """A map from the names of tools to their handlers."""
        if not isinstance(lookup, form.Member) or not self._request.may_be(frame.trace(lookup.key), "name"):
            return
        for record in (
            option for option in alternatives(frame.trace(lookup.target)) if isinstance(option, Record)
        ):
            for name, entry in contents_of(record).entries.items():
                self._owners.update((closure.form, name) for closure in closures(entry.value))

    def _key_read(self, node: form.Form, frame: Frame) -> str | None:
        match node:
            case form.Call(
                callee=form.Member(key=form.Constant(value="get" | "pop")) as get, arguments=[key, *_]
            ):
                owner = get.target
            case form.Member(target=owner, key=key) if self._request.is_script or node.subscript:
                pass
            case form.Operation(operator="in", operands=[key, owner]):
                pass
            case _:
                return None
        return text_of(frame.trace(key)) if self._request.may_be(frame.trace(owner), "arguments") else None

    def _follow(self, site: Site, names: Names, depth: int) -> None:
        given = [*site.form.arguments, *site.keywords.form.parts]
        values = [
            site.frame.trace(getattr(node, "value", node) if _is_wrapped(node) else node) for node in given
        ]
        if not any(
            self._request.may_be(value, part)
            for value in values
            for part in ("arguments", "params", "request")
        ):
            return
        is_spread = any(isinstance(node, form.Spread) for node in site.keywords.form.parts)
        if len(names) == 1 and (schema := self._parser(site, is_spread)):
            self.handling[min(names)].schemas.append(schema)
            return
        callees = closures(site.callee)
        for callee in callees if depth < _MAX_DEPTH else ():
            owner = self._owners.get(callee.form)
            runs_for = names & {owner} if owner and len(names) > 1 else names if len(callees) == 1 else None
            if runs_for and can_enter(callee, site.frame):
                self._enter(callee, site, frozenset(runs_for), is_spread, depth)

    def _enter(self, callee: Closure, site: Site, names: Names, is_spread: bool, depth: int) -> None:
        frame = enter(callee, site)
        if len(names) == 1:
            handling = self.handling[min(names)]
            if is_spread and len(site.keywords.form.parts) == 1:
                handling.schemas.append(signature(callee, len(site.form.arguments)))
            for parameter in callee.form.parameters:
                if parameter.annotation and self._request.may_be(
                    parameter_value(parameter, frame), "arguments"
                ):
                    handling.types += filter(None, [informative(Type(parameter.annotation, frame))])
        self._walk(frame, names, depth + 1)

    def _parser(self, site: Site, is_spread: bool) -> Declaration | None:
        if self._request.is_script:
            parsed = load("contractlint.notations.typescript.schema_values:parsed_by")(site)
            return parsed[0] if parsed and self._request.may_be(parsed[1], "arguments") else None
        if isinstance(method := site.callee, Attribute) and method.name in _MODEL_PARSERS:
            return schema_in(method.owner)
        return schema_in(site.callee) if is_spread and len(site.keywords.form.parts) == 1 else None


def _is_wrapped(node: form.Form) -> bool:
    return isinstance(node, form.Spread | form.Property)
