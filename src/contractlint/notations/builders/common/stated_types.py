"""The parts of a schema's output that only TypeScript's types tell."""

from collections.abc import Callable

from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, children
from contractlint.languages.typescript.modules import module
from contractlint.languages.typescript.type_syntax import call_at
from contractlint.notations.builders import schemas
from contractlint.notations.typescript.types.checker import checker_for
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.inference import inferred_type
from contractlint.notations.typescript.types.model import (
    Deferred,
    ObjectType,
    Undefined,
    head,
    members_of,
    settled,
)
from contractlint.notations.typescript.types.wire import wire_shape
from contractlint.project.checkout import Project
from contractlint.shapes import model as shapes
from contractlint.shapes.model import Shape, Unknown

_MAPPINGS = ("transform", "transformAsync", "Decode")
"""The calls whose function takes the value and gives the next one."""


def transform_result(project: Project, at: Span, inner: schemas.Schema) -> schemas.StaticallyTyped:
    """`at` is the name of the call that takes the function."""

    def result(context: Context, call: SyntaxNode) -> Shape | None:
        arguments = children(child_in(call, "arguments"))
        given = inferred_type(context, inner, "output")
        is_mapping = at.text in _MAPPINGS and len(arguments) == 1
        return context.result_of(arguments[0], [given]) if is_mapping else None

    return _typed(
        project, at, result, "what this transform gives is not known; pipe it into a schema to say so"
    )


def type_argument(project: Project, at: Span) -> schemas.StaticallyTyped:
    def first(context: Context, call: SyntaxNode) -> Shape | None:
        return next(map(context.type, children(child_in(call, "type_arguments"))), None)

    return _typed(project, at, first, "the type that this is given is not known")


def _typed(
    project: Project, at: Span, find: Callable[[Context, SyntaxNode], Shape | None], why: str
) -> schemas.StaticallyTyped:
    def build() -> Shape:
        scope = module(project, at.source.path)
        call, context = call_at(scope.file, at), checker_for(scope)
        found = head(Deferred(at, lambda: (call and find(context, call)) or Unknown(at, why)))
        return Unknown(at, why) if isinstance(found, Unknown) else found

    def is_known() -> bool:
        top = settled(type_)
        return not _is_vague(top) and not any(map(_has_vague_field, members_of(top)))

    def may_be_undefined() -> bool:
        return _is_vague(settled(type_)) or any(isinstance(member, Undefined) for member in members_of(type_))

    type_ = Deferred(at, build)
    return schemas.StaticallyTyped(
        at, lambda: wire_shape(type_), type=type_, is_known=is_known, may_be_undefined=may_be_undefined
    )


def _is_vague(type_: Shape) -> bool:
    return isinstance(type_, Deferred) or any(
        isinstance(member, Unknown | shapes.Anything) for member in members_of(type_)
    )


def _has_vague_field(type_: Shape) -> bool:
    if not isinstance(type_, ObjectType):
        return False
    tops = (settled(member.type) for member in type_.properties.values())
    cases = (case for top in tops if not isinstance(top, Deferred) for case in members_of(top))
    return type_.gap is not None or any(isinstance(case, Unknown) for case in cases)
