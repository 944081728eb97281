"""The parts of a function's body, each with what stands around it."""

from collections.abc import Iterator

from msgspec import Struct

from contractlint.ir import form
from contractlint.ir.form import Assign, Call, Form, If, Leave, Logical, Operation, Property, RecordOf, Spread
from contractlint.languages.python.idioms import is_comparison, is_lambda, is_temporary

_UNARY = ("not", "unary -", "unary +")


class Place(Struct, frozen=True, eq=False):
    node: Form
    above: "Place | None" = None
    is_in_lambda: bool = False
    """A `return` here does not leave the function. The lowering also makes lambdas of `any` and `all`."""

    @property
    def outer(self) -> "Place":
        """The form that this one is a part of. The function itself has none, and gives itself."""
        return self.above or self

    @property
    def parent(self) -> Form:
        return self.outer.node

    @property
    def is_return(self) -> bool:
        return isinstance(self.node, Leave) and self.node.label == "return" and not self.is_in_lambda

    @property
    def is_returned(self) -> bool:
        return self.outer.is_return

    @property
    def is_tested(self) -> bool:
        """Whether it is a condition, or is compared."""
        match self.parent:
            case If(test=test, is_expression=False):
                return test is self.node
            case Operation(operator=operator):
                return operator in _UNARY or is_comparison(self.parent)
        return isinstance(self.parent, Logical)

    @property
    def assigned_value(self) -> Form | None:
        """What is assigned, if this is the target of an assignment."""
        parent = self.parent
        return parent.value if isinstance(parent, Assign) and parent.target is self.node else None

    @property
    def call_taking_it(self) -> Call | None:
        """The call that this is an argument of."""
        place = self.outer if isinstance(self.parent, Spread | Property) else self
        if isinstance(place.parent, RecordOf):
            call = place.outer.parent
            return call if isinstance(call, Call) and call.keywords is place.parent else None
        call = place.parent
        return call if isinstance(call, Call) and place.node in call.arguments else None


def places_in(body: Form, above: Place | None = None) -> Iterator[Place]:
    """Every part, in the order of the text, without what the lowering adds that the code does not say."""
    pending = [Place(body, above)]
    while pending:
        yield (place := pending.pop())
        is_in_lambda = place.is_in_lambda or is_lambda(place.node)
        pending += [Place(part, place, is_in_lambda) for part in reversed(_written_parts(place.node))]


def _written_parts(node: Form) -> list[Form]:
    match node:
        case Operation(operator="super") | If(test=Operation(operator="swallows")):
            return []
        case Operation(operands=(left, Assign(target=held, value=middle))) if is_temporary(held):
            return [left, middle]  # The `b` of `a < b < c` is kept in a variable.
    return form.children(node)
