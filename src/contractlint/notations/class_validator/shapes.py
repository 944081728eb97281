"""The shapes of a decorated class."""

from functools import partial

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript.modules import Declared, module
from contractlint.notations.class_validator import transforms
from contractlint.notations.class_validator.classes import DecoratedClass, Member, decorated_class
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.notations.class_validator.fields import FieldReader
from contractlint.notations.class_validator.transforms import Side
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.model import ObjectType, Signature, Undefined, head, members_of
from contractlint.notations.typescript.types.names import instance
from contractlint.notations.typescript.types.wire import wire_shape
from contractlint.shapes import model as shapes
from contractlint.shapes.declarations import Notation
from contractlint.shapes.verdicts import Validator

CLASS_VALIDATOR = Notation("class-validator", "parser", has_limits=True, has_messages=True)
_GLOBAL_CLASSES = ("Object", "Array", "String", "Number", "Boolean", "Date")


class ValidatedClass(DecoratedClass, eq=False):
    """A decorated class as the type checker sees it: this is its `DecoratedType`."""

    def notation(self) -> Notation | None:
        return CLASS_VALIDATOR if _is_validated(self) else None

    def shape(self, span: Span, side: Side, validates: bool = True) -> shapes.Shape | None:
        """A nested class is validated only if its owner says so."""
        if not any(self.all_decorators()):
            return None
        build = partial(_object, self, span, side, validates)
        return shapes.remembered(self, (side, validates), lambda: shapes.Lazy(span, build))


def read_class(
    context: Context, node: SyntaxNode, base: ObjectType | None, whole: ObjectType
) -> ValidatedClass:
    decorated = decorated_class(context, node, base, whole)
    return ValidatedClass(decorated.members, decorated.decorators, decorated.gap)


def _is_validated(decorated: DecoratedClass) -> bool:
    return any(decorator.role == "validates" for decorator in decorated.all_decorators())


def _class_shape(type_: ObjectType, side: Side, validates: bool = True) -> shapes.Shape | None:
    """None if no decorator of this library changes the plain type."""
    decorated = type_.decorated() if type_.decorated else None
    return decorated.shape(type_.span, side, validates) if isinstance(decorated, ValidatedClass) else None


def _object(decorated: DecoratedClass, span: Span, side: Side, validates: bool) -> shapes.Shape:
    fields: dict[str, shapes.Field] = {}
    checks: list[Validator] = []
    doubts: list[Decorator] = []
    gap = decorated.gap or next(map(_not_understood, _unknown(list(decorated.decorators))), None)
    only_exposed = bool(transforms.in_effect(decorated.decorators, "Exclude", side))
    fills_in = validates and _is_validated(decorated)
    for member in decorated.members.values():
        declared = member.property
        decorators = [
            decorator for decorator in member.decorators() if validates or decorator.role != "validates"
        ]
        try:
            if unknown := _unknown(decorators):
                fields[declared.name] = shapes.Field(
                    declared.name, declared.span, _not_understood(unknown[0])
                )
            elif name := _name_on_wire(member, decorators, side, only_exposed):
                reader = FieldReader(member, decorators, partial(_declared, member, decorators, side))
                fields[name] = reader.field(name, side, fills_in)
                checks += filter(None, [reader.conditional()])
            elif not declared.on_wire:
                doubts += (decorator for decorator in decorators if decorator.role == "validates")
        except InputError as error:
            fields[declared.name] = shapes.Field(
                declared.name, declared.span, shapes.unknown(error, declared.span)
            )
    shape: shapes.Shape = shapes.Object(span, fields, gap)
    for check in checks:
        shape = shapes.Refined(span, shape, check)
    for doubt in doubts:
        reason = f"{excerpt(doubt.span)} checks a computed member, which is not evaluated"
        shape = shapes.Unchecked(doubt.span, shape, "refinement", reason=reason)
    return shape


def _unknown(decorators: list[Decorator]) -> list[Decorator]:
    return [decorator for decorator in decorators if decorator.role == "unknown"]


def _not_understood(decorator: Decorator) -> shapes.Unknown:
    reason = f"the decorator {excerpt(decorator.span)} is not known, and may change what is sent or accepted"
    return shapes.Unknown(decorator.span, reason)


def _name_on_wire(member: Member, decorators: list[Decorator], side: Side, only_exposed: bool) -> str | None:
    """None for a member that does not travel on this side."""
    exposing = transforms.in_effect(decorators, "Expose", side)
    if transforms.in_effect(decorators, "Exclude", side) or (only_exposed and not exposing):
        return None
    if not member.property.on_wire and not (exposing and side == "writes"):
        return None
    return transforms.wire_name(member.property.name, exposing)


def _declared(member: Member, decorators: list[Decorator], side: Side) -> shapes.Shape:
    type_ = member.property.type
    if not member.property.on_wire and isinstance(method := head(type_), Signature):
        type_ = method.returns
    target = transforms.target_of(decorators)
    if target is None or not any(decorator.name == "ValidateNested" for decorator in decorators):
        return _nested(type_, None, side)
    return _nested(type_, _class_named(member, target), side)


def _class_named(member: Member, target: Span) -> ObjectType | None:
    """None for a global class, which has nothing to validate."""
    assert member.context is not None
    scope = module(member.context.scope.project, target.source.path)
    found, rest = scope.follow(target.text.split("."), "type")
    if found is None and target.text in _GLOBAL_CLASSES:
        return None
    type_ = head(instance(member.context, found, (), target)) if isinstance(found, Declared) else None
    if rest or not isinstance(type_, ObjectType):
        raise Unreadable(f"the class {excerpt(target)} is not understood", target)
    return type_


def _nested(type_: shapes.Shape, validated: ObjectType | None, side: Side) -> shapes.Shape:
    """A type on the wire, whose objects are instances of `validated` if that is given."""
    cases = [case for case in members_of(type_) if not isinstance(case, Undefined)]
    if not any(isinstance(case, ObjectType | shapes.Array | shapes.Anything) for case in cases):
        return wire_shape(type_)
    return shapes.union(type_.span, *(_nested_case(case, validated, side) for case in cases))


def _nested_case(case: shapes.Shape, validated: ObjectType | None, side: Side) -> shapes.Shape:
    if isinstance(case, shapes.Array):
        build = partial(_nested, case.items, validated, side)
        return shapes.remembered(
            case, (validated, side), lambda: shapes.Array(case.span, shapes.Lazy(case.span, build))
        )
    if validated and isinstance(case, ObjectType | shapes.Anything):
        one = _class_shape(validated, side) or wire_shape(validated)
        return (
            shapes.union(case.span, one, shapes.Array(case.span, one))
            if isinstance(case, shapes.Anything)
            else one
        )
    return (isinstance(case, ObjectType) and _class_shape(case, side, validates=False)) or wire_shape(case)
