"""The base classes that NestJS makes from other classes: `PartialType`, `PickType` and their kin."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode
from contractlint.notations.builders.conversions import names_in, to_json
from contractlint.notations.class_validator.classes import Member, class_of
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.notations.class_validator.shapes import ValidatedClass
from contractlint.notations.typescript.constants import evaluate
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.decorated import base_class
from contractlint.notations.typescript.types.model import ObjectType, known, quoted

_SELECTING = ("PickType", "OmitType")


def mapped_class(
    context: Context, name: str, span: Span, arguments: Sequence[SyntaxNode]
) -> ObjectType | None:
    """The class that a call of `name` gives. None for an export that makes no class."""
    if name not in ("PartialType", "IntersectionType", *_SELECTING):
        return None
    if len(arguments) < (2 if name in _SELECTING else 1):
        raise Unreadable(f"{quoted(span)} lacks an argument", span)
    sources = [
        _source(context, node) for node in (arguments if name == "IntersectionType" else arguments[:1])
    ]
    keys = names_in(evaluate(context.scope, arguments[1])) if name in _SELECTING else []

    def keeps(key: str) -> bool:
        return (key in keys) == (name == "PickType")

    condition = _partial_condition(context, span, arguments) if name == "PartialType" else None
    return _combined(span, sources, keeps, condition)


def _partial_condition(context: Context, span: Span, arguments: Sequence[SyntaxNode]) -> Decorator:
    """The decorator that `PartialType` adds to each validated member."""
    options = to_json(evaluate(context.scope, arguments[1])) if len(arguments) > 1 else {}
    skips_null = not (isinstance(options, dict) and options.get("skipNullProperties") is False)
    return Decorator(span, "validates", "IsOptional" if skips_null else "%IfDefined")


def _combined(
    span: Span, sources: list[ObjectType], keeps: Callable[[str], bool], condition: Decorator | None
) -> ObjectType:
    properties = {
        key: replace(member, optional=member.optional or condition is not None)
        for source in sources
        for key, member in source.properties.items()
        if keeps(key) and member.on_wire
    }
    gap = next((source.gap for source in sources if source.gap), None)
    return ObjectType(span, properties, gap=gap, decorated=cache(partial(_copied, sources, keeps, condition)))


def _source(context: Context, node: SyntaxNode) -> ObjectType:
    span = context.span(node)
    source = known(base_class(context, node, None, span))
    if not isinstance(source, ObjectType):
        raise Unreadable(f"{quoted(span)} is not a class", span)
    return source


def _copied(
    sources: list[ObjectType], keeps: Callable[[str], bool], condition: Decorator | None
) -> ValidatedClass:
    """The decorators that apply to each source become the new class's own."""
    members: dict[str, Member] = {}
    classes = list(map(class_of, sources))
    for source in classes:
        for key, member in source.members.items():
            if not keeps(key):
                continue
            own = [*(members[key].own if key in members else ()), *member.decorators()]
            declared = replace(member.property, optional=True) if condition else member.property
            if condition and any(decorator.role == "validates" for decorator in own):
                own.append(condition)
            members[key] = replace(member, property=declared, own=tuple(own), inherited=())
    decorators = tuple(decorator for source in classes for decorator in source.decorators)
    return ValidatedClass(members, decorators, next((source.gap for source in classes if source.gap), None))
