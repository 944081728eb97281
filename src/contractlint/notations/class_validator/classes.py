"""The decorated members of a class, with those that it inherits."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from contractlint.core.errors import InputError
from contractlint.evaluate import values as v
from contractlint.evaluate.javascript.constants import evaluate
from contractlint.languages.syntax import child_of_type, children
from contractlint.notations.builders.libraries.steps import default_of
from contractlint.notations.class_validator.decorators import Decorator, decorators_at
from contractlint.notations.typescript.types import members as types
from contractlint.notations.typescript.types.decorated import decorator_nodes
from contractlint.notations.typescript.types.model import Members, Property
from contractlint.shapes.model import Default, Unknown, unknown

if TYPE_CHECKING:
    from contractlint.notations.typescript.types.context import Context

CONDITIONS = ("IsOptional", "ValidateIf", "%IfDefined")
"""The last is what `PartialType` adds when it is told not to skip null."""
_OWN_KIND = ("IsDefined", "ValidateNested", "Allow", "ValidatePromise", "Type", "Expose", "Exclude")


class Member(Struct, frozen=True):
    property: Property
    context: "Context | None" = None
    own: tuple[Decorator, ...] = ()
    inherited: tuple[Decorator, ...] = ()
    initial: Default | None = None

    def decorators(self) -> list[Decorator]:
        """A member's own decorators replace the inherited ones of the same kind. Transforms add up."""
        kinds = set(map(_kind, self.own)) - {"Transform", "unknown"}
        return [*(above for above in self.inherited if _kind(above) not in kinds), *self.own]


class DecoratedClass(Struct, eq=False, dict=True):
    members: dict[str, Member] = {}
    decorators: tuple[Decorator, ...] = ()
    """Those on the class itself."""
    gap: Unknown | None = None

    def all_decorators(self) -> Iterator[Decorator]:
        yield from self.decorators
        for member in self.members.values():
            yield from member.decorators()


def class_of(type_: Members) -> DecoratedClass:
    if type_.decorated:
        return type_.decorated()
    return DecoratedClass({name: Member(member) for name, member in type_.properties.items()}, gap=type_.gap)


def read_class(context: "Context", node: Node, base: Members | None, whole: Members) -> DecoratedClass:
    """`whole` is the plain type of the class."""
    above = class_of(base) if base else DecoratedClass()
    plain = {name: Member(member) for name, member in whole.properties.items()}
    passed_on = {
        name: replace(member, own=(), inherited=(*member.inherited, *member.own))
        for name, member in above.members.items()
    }
    members, gap = plain | passed_on, whole.gap or above.gap
    for declaration, nodes in _declarations(node):
        decorators = tuple(found for at in nodes for found in decorators_at(context.scope, at))
        try:
            member = types.property_of(context, declaration, is_class=True)
        except InputError as error:
            gap = gap or unknown(error, context.span(declaration))
            continue
        if _is_method(declaration):
            # A method is no data, whatever wraps it, unless a library of ours makes it so.
            decorators = tuple(decorator for decorator in decorators if decorator.role != "unknown")
        earlier = members.get(member.name)
        if earlier is None and not decorators:
            continue
        initial = _initial(context, declaration) or (earlier.initial if earlier else None)
        inherited = earlier.inherited if earlier else ()
        own = (*(earlier.own if earlier else ()), *decorators)  # A getter and a setter are one member.
        members[member.name] = Member(
            whole.properties.get(member.name, member), context, own, inherited, initial
        )
    on_class = (found for at in decorator_nodes(node) for found in decorators_at(context.scope, at))
    unknown_above = (decorator for decorator in above.decorators if decorator.role == "unknown")
    return DecoratedClass(members, (*unknown_above, *on_class), gap)


def _declarations(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each member of an instance with its decorators. Those of a method stand before it in the body."""
    before: list[Node] = []
    for part in children(node.child_by_field_name("body")):
        if part.type == "decorator":
            before.append(part)
            continue
        for member in types.instance_members([part]):
            if member.type in types.NAMED_MEMBERS:
                yield member, [*before, *member.children_by_field_name("decorator")]
        before = []


def _is_method(node: Node) -> bool:
    return node.type == "method_definition" and not child_of_type(node, "get", "set")


def _initial(context: "Context", declaration: Node) -> Default | None:
    node = declaration.child_by_field_name("value")
    if node is None:
        return None
    value = evaluate(context.scope, node)
    if isinstance(value, v.Closure) or (isinstance(value, v.Scalar) and value.value is v.UNDEFINED):
        return None
    return replace(default_of(value), span=context.span(node))


def _kind(decorator: Decorator) -> str:
    if decorator.name in CONDITIONS:
        return "condition"
    is_own_kind = decorator.name in _OWN_KIND or decorator.name == "Transform"
    return decorator.name if is_own_kind and decorator.role != "unknown" else decorator.role
