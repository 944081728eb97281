"""From a type that has been worked out to the declaration that is compared."""

from contractlint.core.source import Span
from contractlint.notations.typescript.types.model import ObjectType, head
from contractlint.notations.typescript.types.wire import wire_shape
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import Shape

TYPESCRIPT = Notation("TypeScript", "type", has_integers=False)


def type_declaration(name: str, span: Span, type_: Shape) -> Declaration:
    shape = wire_shape(type_)
    return Declaration(name, span, TYPESCRIPT, shape, shape)


def decorated_declaration(name: str, span: Span, type_: Shape) -> Declaration | None:
    """None unless the type is a class whose decorators change what is sent or accepted."""
    top = head(type_)
    if not isinstance(top, ObjectType) or top.decorated is None:
        return None
    decorated = top.decorated()
    reads, writes = decorated.shape(top.span, "reads"), decorated.shape(top.span, "writes")
    if reads is None or writes is None:
        return None
    return Declaration(name, span, decorated.notation() or TYPESCRIPT, reads, writes)
