"""The parts of an `extends` test that look only at the top of two types, and so need no recursion."""

from contractlint.notations.typescript.types.algebra import (
    PRIMITIVES,
)
from contractlint.notations.typescript.types.model import (
    AnyType,
    InferVariable,
    ObjectType,
    Template,
    Undefined,
    head,
)
from contractlint.shapes.model import (
    Boolean,
    Const,
    Foreign,
    Number,
    Shape,
    String,
)


def extends_primitive(source: Shape, target: Shape) -> bool:
    if isinstance(target, Const):
        # Python has `True == 1`.
        return (
            isinstance(source, Const)
            and isinstance(source.value, bool) == isinstance(target.value, bool)
            and source.value == target.value
        )
    kind = PRIMITIVES.get(type(source.value)) if isinstance(source, Const) else type(source)
    return kind is type(target) or (kind is Template and type(target) is String)


def is_primitive(type_: Shape) -> bool:
    if isinstance(type_, Foreign):
        return type_.name in ("bigint", "symbol")
    return isinstance(type_, Const | String | Number | Boolean | Undefined)


def fails_by_names(source: ObjectType, target: ObjectType) -> bool:
    """Whether the names and optionality of the properties already show that `source` does not fit."""
    required = required_names(target)
    shared = source.properties.keys() & target.properties.keys()
    if source.gap is None:
        # A type whose properties are all optional is weak, and takes only what shares one of them.
        is_weak = not required and not target.indexes and target.gap is None
        if not shared.issuperset(required) or (is_weak and source.properties and not shared):
            return True
    return any(source.properties[name].optional for name in shared.intersection(required))


def required_names(type_: ObjectType) -> list[str]:
    return [name for name, member in type_.properties.items() if not member.optional]


def inferable_arguments(source: ObjectType, target: ObjectType) -> list[tuple[Shape, Shape]] | None:
    """The pairs of type arguments, if both are instances of one generic and the target's are all open."""
    if not source.origin or not target.origin or source.origin[0] != target.origin[0]:
        return None
    arguments = list(zip(source.origin[1], target.origin[1], strict=True))
    return (
        arguments
        if all(isinstance(head(wanted), InferVariable | AnyType) for _, wanted in arguments)
        else None
    )
