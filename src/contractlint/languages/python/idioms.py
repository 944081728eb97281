"""Recognises Python's own constructs in the common form, where the lowering has spelled them out."""

from collections.abc import Iterator
from typing import Literal, TypeGuard

from msgspec import Struct

from contractlint.ir.form import (
    Assign,
    Block,
    Call,
    Constant,
    ForEach,
    Form,
    Function,
    If,
    Member,
    Name,
    NonJson,
    Operation,
    ParameterKind,
    Property,
    RecordOf,
    Spread,
    Template,
)

_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "is", "in"})


class Argument(Struct, frozen=True):
    value: Form
    keyword: str = ""
    star: Literal["", "*", "**"] = ""


class Comprehension(Struct, frozen=True):
    """One that has a single `for`."""

    variables: tuple[str, ...]
    source: Form
    conditions: tuple[Form, ...]
    item: Form
    key: Form | None = None
    """Set for a dict."""


def arguments_of(call: Call) -> list[Argument]:
    positional = [
        Argument(given.value, star="*") if isinstance(given, Spread) else Argument(given)
        for given in call.arguments
    ]
    return positional + named_arguments(call.keywords)


def named_arguments(keywords: RecordOf | None) -> list[Argument]:
    found = []
    for part in keywords.parts if keywords else ():
        if isinstance(part, Property):
            found.append(Argument(part.value, keyword=string_in(part.key) or ""))
        elif isinstance(part, Spread):
            found.append(Argument(part.value, star="**"))
    return found


def parameter_names(function: Function, *kinds: ParameterKind) -> list[str]:
    return [parameter.name for parameter in function.parameters if parameter.kind in kinds]


def string_in(node: Form | None) -> str | None:
    """The text of a string literal."""
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def name_in(node: Form | None) -> str | None:
    return node.name if isinstance(node, Name) else None


def attribute_in(node: Form | None) -> str:
    """The `b` of `a.b` and of `super().b`; empty for any other expression."""
    match node:
        case Member(key=key, subscript=False) | Operation(operator="super", operands=(_, key, _)):
            return string_in(key) or ""
    return ""


def is_attribute(node: Form) -> TypeGuard[Member]:
    return isinstance(node, Member) and not node.subscript


def is_subscript(node: Form) -> TypeGuard[Member]:
    return isinstance(node, Member) and node.subscript


def is_dotted_name(node: Form) -> bool:
    return isinstance(node, Name) or is_attribute(node)


def is_ellipsis(node: Form) -> bool:
    return isinstance(node, NonJson) and node.span.text == "..."


def is_lambda(node: Form) -> TypeGuard[Function]:
    return isinstance(node, Function) and not node.name


def is_comparison(node: Form) -> bool:
    return isinstance(node, Operation) and node.operator in _COMPARISONS


def is_f_string(node: Form) -> bool:
    """The other kind of `Template` is two string literals side by side, and it starts with the first."""
    if not isinstance(node, Template):
        return False
    return not any(
        part.span.start == node.span.start and part.span.end < node.span.end for part in node.parts
    )


def is_super_call(node: Form, *methods: str) -> TypeGuard[Call]:
    return (
        isinstance(node, Call) and isinstance(node.callee, Operation) and attribute_in(node.callee) in methods
    )


def is_import(node: Form) -> bool:
    return isinstance(node, Assign) and (name_in(node.value) or "").startswith("%import ")


def is_temporary(node: Form) -> bool:
    """A variable that the lowering has made up."""
    return isinstance(node, Name) and node.name.startswith("%")


def statements_in(body: Form) -> Iterator[Form]:
    """The steps of a block, with those of the blocks directly in it."""
    if isinstance(body, Block):
        for step in body.steps:
            yield from statements_in(step)
    else:
        yield body


def comprehension_in(node: Form) -> Comprehension | None:
    match node:
        case Block(scoped=True, steps=(_, ForEach(source=source, body=Block(steps=(binding, step))), _)):
            bound = [
                name_in(part.target) or "" for part in statements_in(binding) if isinstance(part, Assign)
            ]
            variables = tuple(name for name in bound if not name.startswith("%"))
        case _:
            return None
    conditions = []
    while isinstance(step, If) and step.then:
        conditions.append(step.test)
        step = step.then
    match step:
        case Operation(operator="append", operands=(_, item)):
            return Comprehension(variables, source, tuple(conditions), item)
        case Assign(target=Member(key=key), value=item):
            return Comprehension(variables, source, tuple(conditions), item, key)
    return None
