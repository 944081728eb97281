"""The values of an enum's members, by the rules of the standard library's `enum`."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.ir.form import Call, ClassOf, Constant, Function
from contractlint.languages.python.idioms import is_lambda, parameter_names
from contractlint.languages.python.libraries import ENUM_BASES, LABELLED_ENUM_BASES
from contractlint.languages.python.modules import Definition, unsubscripted
from contractlint.languages.python.scoped import ScopedForm
from contractlint.languages.python.straight_line import returned_by
from contractlint.shapes.model import Const, Shape, Unknown, unknown

_NOT_A_MEMBER = re.compile(r"__.*|_[^_].*_|_[^_]_")
_DESCRIPTORS = ("enum.nonmember", "builtins.property", "builtins.staticmethod", "builtins.classmethod")
_MAX_WRAPPERS_OF_AUTO = 3
WrittenMember: TypeAlias = tuple[str, Span, ScopedForm | None]
"""Its name, its place, and its value unless that is automatic."""


class Evaluation(Struct, frozen=True):
    """Enums and the evaluator need each other, so the caller hands the evaluator in."""

    constant: Callable[[ScopedForm], Json]
    result: Callable[..., Json]
    """What a function's definition gives for some arguments."""


class EnumClass:
    """A class, read as an enum. Get one from `enum_class`."""

    def __init__(self, definition: Definition, evaluation: Evaluation) -> None:
        self._definition = definition
        self._evaluation = evaluation
        self._members: dict[str, Shape] | None = None
        self._ancestors: list[Definition] = []
        self._library_bases: set[str] = set()
        self._add_ancestor(definition)

    @property
    def is_enum(self) -> bool:
        return self._derives_from(*ENUM_BASES)

    def members(
        self, written: Callable[[], Iterable[WrittenMember]] | None = None, start: Json = 1
    ) -> dict[str, Shape]:
        """By name, each a `Const` or an `Unknown`. `written` lists those that a call declares."""
        if self._members is None:
            # A member may be defined by an earlier one, so those found so far are visible.
            members = self._members = {}
            try:
                for name, span, value in (written or self._assigned)():
                    try:
                        members[name] = Const(span, self._value(name, value, members, start))
                    except InputError as error:
                        members[name] = unknown(error, span)
            except InputError as error:
                members[""] = unknown(error, self._definition.span)
        return self._members

    def _add_ancestor(self, definition: Definition) -> None:
        if definition in self._ancestors:
            return
        self._ancestors.append(definition)
        bases = definition.form.bases if isinstance(definition.form, ClassOf) else (definition.value,)
        for written in filter(None, bases):
            with suppress(InputError):
                base = ScopedForm(definition.scope, unsubscripted(written)).followed()
                base = base.part(unsubscripted(base.node)).callee()
                if isinstance(parent := base.target(), Definition):
                    self._add_ancestor(parent)
                self._library_bases.add(base.library_name())

    def _derives_from(self, *names: str) -> bool:
        return not self._library_bases.isdisjoint(names)

    def _method(self, name: str) -> Definition | None:
        found = (ancestor.members.own(name) for ancestor in self._ancestors)
        return next((method for method in found if isinstance(method, Definition)), None)

    def _constant(self, value: ScopedForm) -> Json:
        return value.node.value if isinstance(value.node, Constant) else self._evaluation.constant(value)

    def _ignored_names(self) -> list[str]:
        ignored = self._definition.members.own("_ignore_")
        if not isinstance(ignored, Definition) or ignored.value is None:
            return []
        listed = self._constant(ScopedForm(ignored.scope, ignored.value))
        return listed.replace(",", " ").split() if isinstance(listed, str) else listed

    def _assigned(self) -> list[WrittenMember]:
        scope = self._definition.members
        scope.require_understood()
        ignored = self._ignored_names()
        found: list[WrittenMember] = []
        for member in scope.definitions():
            if member.kind != "assignment" or _NOT_A_MEMBER.fullmatch(member.name) or member.name in ignored:
                continue
            if member.value is None:
                if member.annotation is None:
                    raise Unreadable(f"the value of `{member.name}` is not spelled out", member.span)
                continue
            value = ScopedForm(scope, member.value)
            if not is_lambda(value.node) and value.called_name() not in _DESCRIPTORS:
                found.append((member.name, member.span, value))
        return found

    def _value(self, name: str, value: ScopedForm | None, earlier: dict[str, Shape], start: Json) -> Json:
        if self._derives_from("enum.Flag", "enum.IntFlag"):
            raise Unreadable("the members of a flag combine into further values", self._definition.span)
        if value and value.called_name() == "enum.member":
            value = next(iter(value.positional()), value)
        if value is None or _is_auto(value):
            found = self._automatic(name, earlier, start)
        elif value.is_tuple and self._value_index is not None and (items := value.elements()):
            return self._constant(items[min(self._value_index, len(items) - 1)])
        else:
            found = self._constant(value)
        return str(found) if self._derives_from("builtins.str") and isinstance(found, int | float) else found

    @cached_property
    def _value_index(self) -> int | None:
        """Which item of a member's tuple becomes its value, where that is not the whole tuple."""
        if self._derives_from(*LABELLED_ENUM_BASES):
            return 0
        maker = self._method("__new__") or self._method("__init__")
        if maker is None or not isinstance(maker.form, Function) or "_value_" not in maker.whole_span.text:
            return None
        parameters = parameter_names(maker.form, "plain")[1:]
        assigned = re.findall(r"\._value_ *= *(.*)", maker.whole_span.text)
        if len(assigned) != 1 or assigned[0].strip() not in parameters:
            raise Unreadable("the value of a member is computed here", maker.span)
        return parameters.index(assigned[0].strip())

    def _automatic(self, name: str, earlier: dict[str, Shape], start: Json) -> Json:
        values = [shape.value for shape in earlier.values() if isinstance(shape, Const)]
        if generator := self._method("_generate_next_value_"):
            return self._evaluation.result(generator, name, start, len(earlier), values)
        if self._derives_from("enum.StrEnum"):
            return name.lower()
        if self._derives_from("django.TextChoices"):
            return name
        if len(values) < len(earlier):
            raise Unreadable(f"`{name}` follows a member whose value is not known")
        if self._derives_from("builtins.str"):
            values = [
                int(text) for text in values if isinstance(text, str) and re.fullmatch("[0-9]{1,18}", text)
            ]
        return max((value + 1 for value in values if isinstance(value, int)), default=start)


def enum_class(definition: Definition, evaluation: Evaluation) -> EnumClass:
    known: dict[str, EnumClass] = definition.__dict__
    if "enum" not in known:
        known["enum"] = EnumClass(definition, evaluation)
    return known["enum"]


def member_value(definition: Definition, evaluation: Evaluation) -> Const | None:
    """None unless the definition is a member of an enum."""
    owner = definition.scope.owner
    if owner is None or not (enum := enum_class(owner, evaluation)).is_enum:
        return None
    found = enum.members().get(definition.name)
    if isinstance(found, Unknown):
        raise Unreadable(found.reason, found.span)
    return found if isinstance(found, Const) else None


def _is_auto(value: ScopedForm, depth: int = 0) -> bool:
    """Whether it calls `auto`, or a function that only returns `auto()`."""
    if not isinstance(value.node, Call) or depth > _MAX_WRAPPERS_OF_AUTO:
        return False
    if value.called_name() == "enum.auto":
        return True
    function = value.callee().target()
    returned = returned_by(function, ScopedForm) if isinstance(function, Definition) else None
    return returned is not None and _is_auto(returned, depth + 1)
