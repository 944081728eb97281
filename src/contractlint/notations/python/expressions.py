"""An expression in a declaration, which can be asked for its arguments, its entries and its value."""

from collections.abc import Callable
from typing import Any, TypeAlias

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.ir.form import Call, Constant, Form, Member, Name, Operation, Property, RecordOf, Spread
from contractlint.languages.python.idioms import named_arguments
from contractlint.languages.python.modules import Definition, Scope
from contractlint.languages.python.scoped import ScopedForm
from contractlint.notations.python.evaluation import compiled_pattern, constant_of, result_of

_MAPPINGS = ("builtins.dict", "pydantic.ConfigDict")
KeyedEntries: TypeAlias = "dict[str, tuple[Span, Expression]]"
KnownDict: TypeAlias = "Callable[[Expression], dict[str, Expression] | None]"
"""Gives the entries of a dict that a library makes, such as `Model.model_config`; None for any other."""


class Expression(ScopedForm, frozen=True):
    """Its methods raise `Unreadable` if it is not what they ask for."""

    def keywords(self, *positions: str, known: "KnownDict | None" = None) -> "dict[str, Expression]":
        """The arguments of a call by name. `positions` names the first positional ones."""
        found = dict(zip(positions, self.positional(), strict=False)) if positions else {}
        return found | keywords_of(
            self.scope, self.node.keywords if isinstance(self.node, Call) else None, known
        )

    def entries(self, known: "KnownDict | None" = None) -> "dict[str, Expression]":
        return {name: value for name, (_, value) in self.keyed_entries(known).items()}

    def keyed_entries(self, known: "KnownDict | None" = None) -> KeyedEntries:
        """The entries of a dict that is spelled out, with the place of each key."""
        last = self.followed()
        if known and (entries := known(last)) is not None:
            return _placed(entries)
        match last.node:
            case RecordOf(parts=parts):
                return last._merged(parts, known)
            case Operation(operator="|", operands=sides):
                return last._merged(sides, known)
            case Call(arguments=bases) if last.called_name() in _MAPPINGS:
                return last._merged(bases, known) | _placed(last.keywords(known=known))
            case Call(callee=Member(target=original, key=Constant(value="copy"))):
                return last.part(original).keyed_entries(known)
        target = last.target()
        if not isinstance(target, Definition) or not target.scope.owner or target.value is None:
            raise self.unreadable("is not a dict that is spelled out")
        return Expression(target.scope, target.value).keyed_entries(known)

    def _merged(self, parts: tuple[Form, ...], known: "KnownDict | None") -> KeyedEntries:
        """Each part is one entry or a whole dict."""
        found: KeyedEntries = {}
        for part in parts:
            if isinstance(part, Property):
                found[self.part(part.key).text()] = (part.key.span, self.part(part.value))
            else:
                found |= self.part(part.value if isinstance(part, Spread) else part).keyed_entries(known)
        return found

    def constant(self) -> Json:
        """Its value as JSON."""
        return self.node.value if isinstance(self.node, Constant) else constant_of(self)

    def result(self, *arguments: Json) -> Json:
        """What the function that this names gives."""
        return result_of(self, *arguments)

    def pattern(self) -> str:
        compiled = None if isinstance(self.node, Constant) else compiled_pattern(self)
        return self.text() if compiled is None else compiled

    def text(self) -> str:
        return str(self._typed(str, "a string"))

    def number(self) -> float:
        last = self.followed()
        if last.called_name() == "decimal.Decimal" and last.positional():
            try:
                return float(last.positional()[0].constant())
            except (TypeError, ValueError):
                raise self.unreadable("is not a number") from None
        value: float = self._typed(int | float, "a number")
        return value

    def _typed(self, kind: Any, name: str) -> Json:
        value = self.constant()
        if not isinstance(value, kind):
            raise self.unreadable(f"is not {name}")
        return value


def _placed(entries: dict[str, Expression]) -> KeyedEntries:
    return {name: (value.span, value) for name, value in entries.items()}


def keywords_of(
    scope: Scope, keywords: RecordOf | None, known: "KnownDict | None" = None
) -> dict[str, Expression]:
    """The named arguments of a call or a class."""
    found: dict[str, Expression] = {}
    for argument in named_arguments(keywords):
        value = Expression(scope, argument.value)
        found |= value.entries(known) if argument.star else {argument.keyword: value}
    return found


def decorators_of(definition: Definition) -> list[Expression]:
    return [Expression(definition.scope, decorator) for decorator in definition.decorators]


def reference_to(definition: Definition, after: Span) -> Expression:
    """A name that the file does not spell, looked up as if it stood at the end of a span."""
    return Expression(definition.scope, Name(Span(after.source, after.end, after.end), definition.name))
