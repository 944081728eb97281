"""Spells out a pattern as a test of its subject and as assignments of the subject's parts.

`Some(x)` and `Ok(x)` are `x` itself throughout the common form, so their patterns take nothing apart.
"""

from collections.abc import Callable
from functools import reduce

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Assign, Constant, Form, Logical, Member, Name, Operation
from contractlint.languages.rust.lowering_types import TypeLowering
from contractlint.languages.rust.tokens import name_of, path_of
from contractlint.languages.syntax import children

MATCHES = "matches"
"""Whether its first operand is the variant or the constant that is its second."""
ERROR = "error"
"""What the pattern `Err(error)` takes from its operand."""
_MODIFIERS = ("mut_pattern", "ref_pattern", "reference_pattern")
_GAPS = ("_", "remaining_field_pattern")
_PUNCTUATION = ("(", ")", "[", "]", ",", "|", "line_comment", "block_comment")


class Destructuring:
    """What one pattern asks of a subject, and what it binds."""

    def __init__(self, types: TypeLowering, literal: Callable[[Node], Form]) -> None:
        self._types = types
        self._literal = literal
        self.tests: list[Form] = []
        self.bindings: list[Assign] = []

    def test(self, span: Span) -> Form:
        return _joined(self.tests, span, is_any=False)

    def add(self, pattern: Node, subject: Form) -> None:
        span, kind = self._types.span(pattern), pattern.type
        if kind in _GAPS:
            return
        if kind in _MODIFIERS and children(pattern):
            self.add(pattern.children[-1], subject)
        elif kind in ("identifier", "scoped_identifier", "self"):
            self._name(pattern, subject)
        elif kind in ("tuple_pattern", "tuple_struct_pattern"):
            self._tuple(pattern, subject)
        elif kind == "struct_pattern":
            self._struct(pattern, subject)
        elif kind == "or_pattern":
            self._alternatives(pattern, subject)
        elif kind == "captured_pattern":
            self.add(pattern.children[0], subject)
            self.add(pattern.children[-1], subject)
        elif kind.endswith("_literal"):
            self.tests.append(Operation(span, "==", (subject, self._literal(pattern))))
        else:
            self._undecided(pattern, subject)

    def _name(self, pattern: Node, subject: Form) -> None:
        """By convention, only variants and constants start with a capital."""
        name = self._types.path(pattern)
        if name.name == "None":
            self.tests.append(Operation(name.span, "nullish", (subject,)))
        elif "::" in name.name or name.name[:1].isupper():
            self.tests.append(Operation(name.span, MATCHES, (subject, name)))
        else:
            self.bindings.append(Assign(name.span, name, subject, "block"))

    def _tuple(self, pattern: Node, subject: Form) -> None:
        span, head = self._types.span(pattern), pattern.child_by_field_name("type")
        parts = [part for part in pattern.children if part != head and part.type not in _PUNCTUATION]
        name = "::".join(path_of(head))
        if name in ("Some", "Ok", "Err") and parts:
            test = Operation(span, "nullish" if name == "Some" else f"is {name}", (subject,))
            self.tests.append(Operation(span, "not", (test,)) if name == "Some" else test)
            self.add(parts[0], Operation(span, ERROR, (subject,)) if name == "Err" else subject)
            return
        if head:
            self.tests.append(Operation(span, MATCHES, (subject, self._types.path(head))))
        is_counted = True
        for place, part in enumerate(parts):
            is_counted = is_counted and part.type != "remaining_field_pattern"
            field = Member(span, subject, Constant(span, str(place)))
            self.add(part, field if is_counted else Operation(span, "part", (subject,)))

    def _struct(self, pattern: Node, subject: Form) -> None:
        if head := pattern.child_by_field_name("type"):
            self.tests.append(Operation(self._types.span(head), MATCHES, (subject, self._types.path(head))))
        for field in children(pattern):
            if field.type == "field_pattern":
                span, name = self._types.span(field), name_of(field.child_by_field_name("name"))
                value = Member(span, subject, Constant(span, name))
                if inner := field.child_by_field_name("pattern"):
                    self.add(inner, value)
                else:
                    self.bindings.append(Assign(span, Name(span, name), value, "block"))

    def _alternatives(self, pattern: Node, subject: Form) -> None:
        span, tests = self._types.span(pattern), []
        for part in pattern.children:
            if part.type not in _PUNCTUATION:
                option = Destructuring(self._types, self._literal)
                option.add(part, subject)
                tests.append(option.test(span))
                self.bindings += option.bindings
        self.tests.append(_joined(tests, span, is_any=True))

    def _undecided(self, pattern: Node, subject: Form) -> None:
        """A range or a slice. The names in it still hide those of the scopes around."""
        part = Operation(self._types.span(pattern), "part", (subject,))
        self.tests.append(part)
        for inner in children(pattern) if pattern.type == "slice_pattern" else ():
            self.add(inner, part)


def _joined(tests: list[Form], span: Span, *, is_any: bool) -> Form:
    if not tests:
        return Constant(span, not is_any)
    return reduce(lambda left, right: Logical(span, "or" if is_any else "and", left, right), tests)
