"""What differs between the languages once they are in the common form."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.evaluate.facts import Fact
from contractlint.evaluate.values import UNDEFINED, Scalar, Unknown, Value

if TYPE_CHECKING:
    from contractlint.evaluate.running.machine import Machine


class Site(Struct, frozen=True):
    """A call or an operation. A method's receiver is its first argument."""

    span: Span
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = {}
    discarded: bool = False
    others: Unknown | None = None
    """The rest of the input, where `**payload` gives it as further keywords."""

    def __getitem__(self, index: int) -> Value:
        return self.arguments[index] if index < len(self.arguments) else Scalar(self.span, UNDEFINED)

    @property
    def everything(self) -> tuple[Value, ...]:
        return (*self.arguments, *self.keywords.values())


Builtin: TypeAlias = Callable[["Machine", Site], Value | None]
"""Gets no `Choice`. Gives None for arguments that it does not know what to do with."""


class Dialect(Struct, frozen=True):
    truthy: Fact
    nothing: Any
    """What a function returns that does not say."""
    same: Callable[[Any, Any], bool]
    """Equality of two scalars."""
    text: Callable[[Value], str | None]
    """A value inside a template, if it is known."""
    member: Callable[["Machine", Value, Value, Span, bool], Value]
    """Takes the target, the key, and whether it is a subscript."""
    method: Callable[[Value, str], Builtin | None]
    functions: dict[str, Builtin]
    operators: dict[str, Builtin]

    @property
    def is_python(self) -> bool:
        return self.nothing is None


def dialect_at(span: Span) -> Dialect:
    if span.source.path.endswith((".py", ".pyi")):
        from contractlint.evaluate.python.dialect import PYTHON

        return PYTHON
    from contractlint.evaluate.javascript.dialect import JAVASCRIPT

    return JAVASCRIPT
