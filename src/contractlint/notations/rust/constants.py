"""Evaluated constants and default values, as the data that serde would write for them."""

from contractlint.core.source import Span
from contractlint.documents.nodes import Node
from contractlint.evaluate.running.calling import settled
from contractlint.evaluate.rust.constants import Evaluator
from contractlint.evaluate.rust.values import REST, DefaultValue, Map, item_of
from contractlint.evaluate.values import Record, Scalar, Sequence, Text, Unknown, Value
from contractlint.ir import form
from contractlint.languages.rust.items import Item
from contractlint.notations.constant_lists import Constant, Mapping, Row, not_evaluated, opaque
from contractlint.notations.rust.values import Instance, TypeDefault
from contractlint.project.checkout import Project


class Constants:
    def __init__(self, project: Project) -> None:
        self._evaluator = project.service(Evaluator)
        self.discriminant = self._evaluator.discriminant
        self._converted: dict[Value, Constant] = {}

    def of_item(self, item: Item) -> Constant:
        """Of a `const` or a `static`, or what a function without parameters returns."""
        return self._data(self._evaluator.value_of(item))

    def of_function(self, path: tuple[str, ...], span: Span) -> Constant:
        """What the function returns that an attribute names at `span`."""
        return self.of_expression(form.Call(span, form.Name(span, "::".join(path))))

    def of_expression(self, expression: form.Form) -> Constant:
        return self._data(self._evaluator.evaluate(expression))

    def instance(self, span: Span, owner: Item, rest: Constant | None = None) -> Instance:
        return Instance(span, owner, {}, self.discriminant, rest)

    def _data(self, value: Value) -> Constant:
        """Constants may hold each other many times over, so each value is converted once."""
        if value not in self._converted:
            self._converted[value] = self._convert(settled(value))
        return self._converted[value]

    def _convert(self, value: Value) -> Constant:
        match value:
            case Scalar():
                return Constant(value.span, value.value)
            case Sequence():
                return self._collection(value)
            case Record() if owner := item_of(value):
                fields = {name: self._data(entry.value) for name, entry in value.entries.items()}
                rest = fields.pop(REST, None)
                return Instance(value.span, owner, fields, self.discriminant, rest)
            case DefaultValue():
                return TypeDefault(value.span)
            case Unknown():
                return opaque(value.span, value.reason)
            case Text():
                return self._data(value.unknown)
        return not_evaluated(value.span)

    def _collection(self, value: Sequence) -> Constant:
        if value.gap:
            return self._data(value.gap)
        items: list[Node] = [self._data(item) for item in value.items]
        if isinstance(value, Map):
            pairs = [(pair.items[0], pair.items[-1]) if pair.items else (pair, pair) for pair in items]
            return Mapping(value.span, pairs)
        return Row(value.span, items) if value.kind == "tuple" else Constant(value.span, items)
