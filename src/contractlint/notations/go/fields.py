"""One field of a struct: its type's shape under the options of its `json` tag and its validation rules."""

from enum import Enum
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from contractlint.documents.nodes import Json
from contractlint.notations.go.library import BASIC, MARSHALED, OMITTED_WHEN_EMPTY, PLAIN
from contractlint.notations.go.rules import OMISSIONS, Rule
from contractlint.notations.go.structs import Layout, Member, Structs
from contractlint.notations.go.types import Type, Types
from contractlint.notations.go.validation import EMPTY, Outcome, Rules, Validation, foreign_rules, rules_of
from contractlint.notations.scalar_types import integer_text, limited, not_evaluated
from contractlint.notations.views import forced
from contractlint.project.checkout import Project
from contractlint.shapes.model import Coerced, Const, Default, Field, Object, Shape, String, Union, Unknown
from contractlint.shapes.scalars import value_key
from contractlint.shapes.verdicts import Probe

_OPTIONS_OF_V2 = ("inline", "embed", "unknown", "format:")


class View(Enum):
    WRITTEN = "written"
    """A value is taken to keep its own rules when it is written."""
    READ = "read"
    DECODED = "decoded"
    """Read but not validated, as the structs in a slice are unless its tag says `dive`."""

    @staticmethod
    def of(writing: bool) -> "View":
        return View.WRITTEN if writing else View.READ

    @property
    def is_writing(self) -> bool:
        return self is View.WRITTEN

    @property
    def unvalidated(self) -> "View":
        return self if self.is_writing else View.DECODED


class TypeShapes(Protocol):
    """What a field needs of `Shapes`, which is built on this module."""

    structs: Structs
    validation: Validation

    def not_nil(self, type_: Type, view: View) -> Shape: ...

    def with_zero(self, type_: Type, view: View, shape: Shape) -> Shape: ...

    def container(self, type_: Type, view: View, element: Shape) -> Shape: ...

    def is_bytes(self, type_: Type) -> bool: ...


class Fields:
    def __init__(self, project: Project, shapes: TypeShapes) -> None:
        self._shapes = shapes
        self._types = project.service(Types)
        self._structs = shapes.structs
        self._validation = shapes.validation

    def field(self, member: Member, is_behind_pointer: bool, view: View) -> Field:
        is_omitted = view.is_writing and self._is_omitted(member)
        is_quoted = "string" in member.tag.options and self._is_quoted(member.target, view)
        every = [] if view is View.DECODED else rules_of(member)
        values = [self.value(member.type, rules, view, is_omitted, is_quoted) for rules in every or [Rules()]]
        shape = limited(values[0][0], [shape for shape, _ in values[1:]])
        takes_zero = all(takes_zero for _, takes_zero in values)
        unknown = list(foreign_rules(member))
        if not takes_zero and not view.is_writing and (is_behind_pointer or "default" in member.tag.entries):
            # Whether it may be absent depends on its neighbours, or on code that fills it in.
            takes_zero = True
            unknown += (rule for rules in every for rule in rules.own[:1])
        if option := _option_of_v2(member):
            shape = Unknown(member.span, f"what `{option}` does depends on the version of encoding/json")
        optional = takes_zero and (is_omitted or not view.is_writing)
        is_false_omitted = optional and is_omitted and self._types.underlying(member.type).name == "bool"
        return Field(
            member.wire_name,
            member.span,
            _with_unknown(shape, unknown, view),
            optional or is_behind_pointer,
            Default(False, member.span, implied=True) if is_false_omitted else None,
            member.declared.read_doc(),
            named_explicitly=bool(member.tag.name),
        )

    def value(
        self, type_: Type, rules: Rules, view: View, is_omitted: bool = False, is_quoted: bool = False
    ) -> tuple[Shape, bool]:
        """Its shape, and whether its zero value passes the rules."""
        outcome = Outcome() if view is View.DECODED else self._validation.outcome(type_, rules)
        if is_quoted:
            is_integer = self._validation.subject(type_) == "integer"
            shape = integer_text(type_.span) if is_integer else String(type_.span)
        elif rules == Rules():
            shape = self._shapes.not_nil(type_, view)
        else:
            shape = self._unlimited(self._validation.target(type_), rules, view)
        if is_quoted or self._is_encoded(self._validation.target(type_), view):
            # The limits are on the value in Go, which is not the one on the wire.
            stated = (rule for rule in rules.own if rule.text not in (*OMISSIONS, "required", "-"))
            outcome = Outcome(unknown=list(stated), takes_zero=outcome.takes_zero)
        if is_omitted:
            shape = self._less_zero(type_, shape)
        shape = _with_unknown(limited(shape, outcome.limits), outcome.unknown, view)
        if outcome.spares_empty and not is_omitted:
            empty = Const(shape.span, EMPTY[self._validation.subject(type_)])
            shape = (
                Union(shape.span, (shape, empty)) if view.is_writing else _also_reading(shape, empty.value)
            )
        if outcome.takes_zero and not is_omitted:
            shape = self._shapes.with_zero(type_, view, shape)
        return shape, outcome.takes_zero

    def with_struct_rules(self, shape: Object, struct: Type, layout: Layout, view: View) -> Shape:
        """Those that reach many fields at once: on an embedded struct, or registered for the type."""
        stated = (rule for member in layout.embedded for rules in rules_of(member) for rule in rules.own)
        unknown = [rule for rule in stated if rule.text != "required"]
        unknown += self._validation.registered(struct)
        return shape if view is View.DECODED else _with_unknown(shape, unknown, view)

    def _unlimited(self, type_: Type, rules: Rules, view: View) -> Shape:
        inner = self._types.underlying(type_)
        if self._is_encoded(type_, view):
            return self._shapes.not_nil(type_, view)
        if inner.kind == "basic" and any(rule.name == "oneof" for rule in rules.own):
            return BASIC[inner.name](type_.span)  # The rule decides, whichever constants the type has.
        if rules.elements is None or inner.kind not in ("slice", "array", "map"):
            return self._shapes.not_nil(type_, view.unvalidated if rules.skips_fields else view)
        element, _ = self.value(inner.arguments[-1], rules.elements, view)
        shape = self._shapes.container(inner, view, element)
        if rules.keys and isinstance(shape, Object):
            if self._validation.subject(inner.arguments[0]) != "string":
                return _with_unknown(shape, list(rules.keys.own), view)
            return replace(shape, keys=self.value(inner.arguments[0], rules.keys, View.WRITTEN)[0])
        return shape

    def _less_zero(self, type_: Type, shape: Shape) -> Shape:
        if self._types.underlying(type_).kind == "basic" and isinstance(enum := forced(shape), Union):
            kept = tuple(member for member in enum.members if not isinstance(member, Const) or member.value)
            return shape if len(kept) == len(enum.members) else replace(enum, members=kept)
        return shape

    def _is_omitted(self, member: Member) -> bool:
        options = member.tag.options
        if "omitzero" in options or "omitempty" not in options:
            return "omitzero" in options
        inner = self._types.underlying(member.type)
        if inner.name in MARSHALED:
            return inner.name in OMITTED_WHEN_EMPTY
        return inner.kind != "struct" and (inner.kind != "array" or inner.length == 0)

    def _is_quoted(self, type_: Type, view: View) -> bool:
        inner = self._types.underlying(type_)
        is_scalar = inner.kind == "basic" or inner.name in PLAIN
        return is_scalar and not self._structs.marshaler(type_, view.is_writing)

    def _is_encoded(self, type_: Type, view: View) -> bool:
        is_bytes = self._shapes.is_bytes(self._types.underlying(type_))
        return is_bytes or bool(self._structs.marshaler(type_, view.is_writing))


def _with_unknown(shape: Shape, rules: list[Rule], view: View) -> Shape:
    """A rule runs when a value is read, so that is where it may refuse what another side sends."""
    if not rules or view.is_writing:
        return shape
    return not_evaluated(rules[0].span, shape, f"the rule `{','.join(rule.text for rule in rules)}`")


def _also_reading(shape: Shape, value: Json) -> Shape:
    return Coerced(shape.span, shape, partial(_is, value))


def _is(value: Json, probe: Probe) -> bool:
    return value_key(probe) == value_key(value)


def _option_of_v2(member: Member) -> str | None:
    """The first version of encoding/json disregards these, and the second changes the wire form by them."""
    return next((option for option in member.tag.options if option.startswith(_OPTIONS_OF_V2)), None)
