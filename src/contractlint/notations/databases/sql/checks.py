"""What a `CHECK` constraint allows of one column, and the constants in SQL's expressions."""

from collections.abc import Iterator
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from contractlint.core.source import Span
from contractlint.notations.databases.sql.tokens import Cursor
from contractlint.shapes.model import Const, Number, Shape, String, Union

NOT_CONSTANT = object()
_FLIPPED: dict[type, type] = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE}


def parse_expression(written: Cursor) -> Any:
    """None if sqlglot cannot parse it."""
    try:
        # Within parentheses, no first word is taken for that of a statement.
        return Dialect.get_or_raise(written.dialect).parse_into(exp.Condition, f"({written.text})")[0]
    except (SqlglotError, RecursionError):
        return None


def bare(node: Any) -> Any:
    """Without the parentheses and casts that a dump puts around everything."""
    while isinstance(node, exp.Paren | exp.Cast | exp.Collate | exp.Introducer):
        node = node.expression if isinstance(node, exp.Introducer) else node.this
    return node


def constant(node: Any) -> Any:
    node = bare(node)
    if isinstance(node, exp.Null):
        return None
    if isinstance(node, exp.Boolean | exp.National | exp.RawString):
        return node.this
    if isinstance(node, exp.Neg) and type(value := constant(node.this)) in (int, float):
        return -value
    if isinstance(node, exp.Literal):
        return node.this if node.is_string else number_in(node.this)
    return NOT_CONSTANT


def number_in(text: str) -> Any:
    try:
        return int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        return NOT_CONSTANT


def conjuncts(node: Any) -> Iterator[Any]:
    node = bare(node)
    if isinstance(node, exp.And):
        yield from (part for side in node.flatten() for part in conjuncts(side))
    else:
        yield node


class Condition:
    """Reads the parts of one constraint for one column."""

    def __init__(self, written: Cursor, column: str) -> None:
        self._written, self._column = written, column
        self._span = written.span

    def is_about_column(self, node: Any) -> bool:
        return any(self._is_column(found) for found in node.find_all(exp.Column))

    def refuses_null(self, node: Any) -> bool:
        if isinstance(node, exp.Not):
            return self._is_null_test(bare(node.this))
        return isinstance(node, exp.Is) and self._is_null_test(node, is_negated=True)

    def allowed(self, node: Any) -> Shape | None:
        """The values other than null that pass; None if that is not understood."""
        node = bare(node)
        if isinstance(node, exp.Or):
            parts = [self.allowed(side) for side in node.flatten()]
            return None if None in parts else Union(self._span, tuple(part for part in parts if part))
        if self._is_null_test(node):
            return Union(self._span, ())
        if isinstance(node, exp.In) and self._is_column(node.this) and node.expressions:
            return self._one_of(node.expressions)
        if isinstance(node, exp.Between):
            return self._bounded(node.this, constant(node.args["low"]), constant(node.args["high"]))
        return self._compared(node) if isinstance(node, exp.Binary) else None

    def _compared(self, node: Any) -> Shape | None:
        kind, left, right = type(node), node.left, bare(node.right)
        if constant(left) is not NOT_CONSTANT:
            kind, left, right = _FLIPPED.get(kind, kind), right, left
        if kind is exp.EQ and self._is_column(left):
            listed = bare(right.this) if isinstance(right, exp.Any) else None
            return self._one_of(listed.expressions if isinstance(listed, exp.Array) else [right])
        value = constant(right)
        if kind is exp.NEQ:
            return String(self._span, min_length=1) if value == "" and self._is_column(left) else None
        if kind is exp.EQ:
            return self._bounded(left, value, value)
        if kind in (exp.GT, exp.GTE):
            return self._bounded(left, value, None, is_strict=kind is exp.GT)
        return self._bounded(left, None, value, is_strict=kind is exp.LT) if kind in _FLIPPED else None

    def _bounded(self, subject: Any, least: Any, most: Any, *, is_strict: bool = False) -> Shape | None:
        subject, bounds = bare(subject), {type(bound) for bound in (least, most) if bound is not None}
        if self._is_column(subject) and bounds <= {int, float}:
            is_open = (is_strict and least is not None, is_strict and most is not None)
            return Number(self._span, False, least, most, *is_open)
        if isinstance(subject, exp.Length) and self._is_column(subject.this) and bounds == {int}:
            shortest = 0 if least is None else max(least + is_strict, 0)
            return String(self._span, shortest, None if most is None else most - is_strict)
        return None

    def _one_of(self, listed: list[Any]) -> Shape | None:
        values = [self._quoted_text(node) or constant(node) for node in listed]
        # A list that holds null never makes the test false, so it refuses nothing.
        if any(value is NOT_CONSTANT or value is None for value in values):
            return None
        return Union(self._span, tuple(Const(self._place_of(value), value) for value in values))

    def _quoted_text(self, node: Any) -> str | None:
        """SQLite takes a name in double quotes for a string."""
        is_text = self._written.dialect == "sqlite" and isinstance(node, exp.Column) and node.this.quoted
        return node.name if is_text else None

    def _place_of(self, value: object) -> Span:
        written = self._written
        return next(
            (written.place(token) for token in written.tokens if token.text == str(value)), self._span
        )

    def _is_column(self, node: Any) -> bool:
        node = bare(node)
        return isinstance(node, exp.Column) and node.name.lower() == self._column

    def _is_null_test(self, node: Any, *, is_negated: bool = False) -> bool:
        if not isinstance(node, exp.Is) or bool(node.args.get("negate")) != is_negated:
            return False
        return self._is_column(node.this) and isinstance(node.expression, exp.Null)
