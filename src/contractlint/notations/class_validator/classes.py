"""The decorated members of a class, with those that it inherits."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.evaluate import values
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript.lowering_classes import (
    Expression,
    InstanceMember,
    class_decorators,
    class_members,
)
from contractlint.notations.builders.conversions import default_of
from contractlint.notations.class_validator.decorators import Decorator, identify_decorators
from contractlint.notations.typescript.constants import constants_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.members import property_of
from contractlint.notations.typescript.types.model import ObjectType, Property
from contractlint.shapes.model import Default, Unknown, unknown

CONDITIONS = ("IsOptional", "ValidateIf", "%IfDefined")
"""The last is what `PartialType` adds when it is told not to skip null."""
_OWN_KIND = ("IsDefined", "ValidateNested", "Allow", "ValidatePromise", "Type", "Expose", "Exclude")


class Member(Struct, frozen=True):
    property: Property
    context: Context | None = None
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


def class_of(type_: ObjectType) -> DecoratedClass:
    """A class that this library does not read counts as one without decorators."""
    decorated = type_.decorated() if type_.decorated else None
    if isinstance(decorated, DecoratedClass):
        return decorated
    return DecoratedClass({name: Member(member) for name, member in type_.properties.items()}, gap=type_.gap)


def decorated_class(
    context: Context, node: SyntaxNode, base: ObjectType | None, whole: ObjectType
) -> DecoratedClass:
    """`whole` is the plain type of the class."""
    above = class_of(base) if base else DecoratedClass()
    members = {name: Member(member) for name, member in whole.properties.items()}
    for name, member in above.members.items():
        members[name] = replace(member, own=(), inherited=(*member.inherited, *member.own))
    gap = whole.gap or above.gap
    lowering = constants_of(context.scope.project).lowering(context.scope)
    for declaration in class_members(lowering, node):
        try:
            declared = property_of(context, declaration.syntax, is_class=True)
        except InputError as error:
            gap = gap or unknown(error, context.span(declaration.syntax))
            continue
        name, declared = declared.name, whole.properties.get(declared.name, declared)
        if merged := _merged_member(context, declaration, declared, members.get(name)):
            members[name] = merged
    unknown_above = (decorator for decorator in above.decorators if decorator.role == "unknown")
    own = identify_decorators(context.scope, class_decorators(lowering, node))
    return DecoratedClass(members, (*unknown_above, *own), gap)


def _merged_member(
    context: Context, declaration: InstanceMember, declared: Property, earlier: Member | None
) -> Member | None:
    """Adds a declaration to what a base class, or the other half of an accessor, has said of its name."""
    decorators = identify_decorators(context.scope, declaration.decorators)
    if declaration.is_method:
        # A method is no data, whatever wraps it, unless a library that is understood makes it so.
        decorators = [decorator for decorator in decorators if decorator.role != "unknown"]
    if earlier is None and not decorators:
        return None
    earlier = earlier or Member(declared)
    initial = _initial(context, declaration.initial) or earlier.initial
    return Member(declared, context, (*earlier.own, *decorators), earlier.inherited, initial)


def _initial(context: Context, initial: Expression | None) -> Default | None:
    if initial is None:
        return None
    value = constants_of(context.scope.project).evaluate(context.scope, initial.form)
    if isinstance(value, values.Closure) or (
        isinstance(value, values.Scalar) and value.value is values.UNDEFINED
    ):
        return None
    return replace(default_of(value), span=initial.span)


def _kind(decorator: Decorator) -> str:
    if decorator.name in CONDITIONS:
        return "condition"
    is_own_kind = decorator.name in _OWN_KIND or decorator.name == "Transform"
    return decorator.name if is_own_kind and decorator.role != "unknown" else decorator.role
