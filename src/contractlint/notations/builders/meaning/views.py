"""The three shapes of a schema: what it means, what it also reads, and what parsing gives."""

from contextvars import ContextVar
from functools import partial
from typing import Literal, TypeAlias

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas
from contractlint.notations.builders.conversions import judge_result
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.absence import Absence, Absences, may_come_out_absent
from contractlint.notations.builders.meaning.coercion import can_coerce
from contractlint.notations.builders.meaning.narrowing import narrowed, without_null
from contractlint.notations.builders.meaning.outputs import NextSchema, OnOutput, Outputs
from contractlint.notations.builders.meaning.preprocessing import preprocessed, refined_after_coercion
from contractlint.notations.builders.meaning.rewriting import (
    after_rewriting,
    checks_rewritten_text,
    rewrites_of,
)
from contractlint.notations.builders.meaning.traits import (
    Trait,
    converts,
    marks_undefined_as_valid,
    traits_of,
)
from contractlint.notations.builders.meaning.wording import worded
from contractlint.notations.builders.operations import holds_fields, listed_keys
from contractlint.notations.typescript.keys import numeric_key
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import spell
from contractlint.shapes.verdicts import Marker, Probe, Validator, Verdict
from contractlint.shapes.witnesses import sample

Side: TypeAlias = Literal["writes", "reads", "output", "outline"]
"""The outline is what it reads, with anything in the place of each recursive part. Defaults are held to that,
because they are checked while the shape that a lazy part stands for may be half built."""
_READING = ("reads", "outline")
_DIFFERS = {"reads": Trait.LAX, "output": Trait.FILLS | Trait.CONVERTS}
_CONTAINERS = (schemas.Fields, schemas.ListOf, schemas.TupleOf, schemas.MapOf)
_MAX_NESTING = 32
_nesting = ContextVar("nesting", default=0)
"""How many views are being built, each inside the one before."""


def view(schema: schemas.Schema, side: Side) -> shapes.Shape:
    """Views that are equal are one object."""
    if side == "outline" and Trait.DEFERS not in traits_of(schema):
        side = "reads"
    if side in _DIFFERS and not traits_of(schema) & _DIFFERS[side]:
        side = "writes"
    built: dict[str, shapes.Shape] = schema.__dict__
    if side in built:
        return built[side]
    if _nesting.get() >= _MAX_NESTING and isinstance(schema, _CONTAINERS):
        # Schemas that each hold the next can be linked deeper than the stack allows.
        return shapes.Lazy(schema.span, partial(_build_once, schema, side))
    return _build_once(schema, side)


def _build_once(schema: schemas.Schema, side: Side) -> shapes.Shape:
    built: dict[str, shapes.Shape] = schema.__dict__
    if side not in built:
        outer = _nesting.set(_nesting.get() + 1)
        try:
            built[side] = _build(schema, side)
        finally:
            _nesting.reset(outer)
    return built[side]


def refuses(schema: schemas.Schema, probe: Probe, side: Side = "outline") -> bool:
    if probe is Marker.ABSENT and isinstance(schema, schemas.Leaf) and schema.coerces:
        return not _reads_coerced(schema, probe)
    if probe is Marker.ABSENT:
        return not Absences(refuses).of_undefined(schema).accepted
    return judge(view(schema, side), probe).refused


def _build(schema: schemas.Schema, side: Side) -> shapes.Shape:
    if isinstance(schema, schemas.Leaf) and schema.coerces and side in _READING:
        return shapes.Coerced(schema.span, view(schema, "writes"), partial(_reads_coerced, schema))
    bare = shape = _before_checks(schema, side)
    for check in schema.checks:
        shape = _checked(schema, shape, check, side)
    if checks_rewritten_text(schema):
        shape = after_rewriting(shape, rewrites_of(schema), is_reading=side in _READING)
    return worded(schema, bare, shape)


def _checked(schema: schemas.Schema, shape: shapes.Shape, check: schemas.Check, side: Side) -> shapes.Shape:
    """A check sees what parsing has made of the value so far."""
    if side == "output" or isinstance(check, schemas.Rewrite):
        return narrowed(shape, check)
    if isinstance(schema, schemas.Transformed | schemas.Piped) and converts(schema):
        return _on_output(shape, schema, check.span, _as_validator(check, schema))
    is_code = isinstance(check, schemas.Custom) and check.counted
    if isinstance(check, schemas.Custom) and is_code and (converts(schema) or _holds_object(schema)):
        return _on_output(shape, schema, check.span, check.validator())
    return narrowed(shape, check)


def _holds_object(schema: schemas.Schema) -> bool:
    return any(isinstance(part, schemas.Fields) for part in schemas.reachable(schema))


def _on_output(shape: shapes.Shape, schema: schemas.Schema, span: Span, validator: Validator) -> shapes.Shape:
    is_library_rule = isinstance(validator, NextSchema)
    parts = schemas.reachable(schema, schemas.SAME_PLACE)
    keeps_outside = not is_library_rule and not any(isinstance(part, schemas.Transformed) for part in parts)
    outputs = Outputs(partial(refuses, side="reads"))
    check = OnOutput(span, schema, outputs, validator, keeps_outside)
    is_lax = Trait.LAX in traits_of(schema)
    return refined_after_coercion(shape, check) if is_lax else shapes.Refined(shape.span, shape, check)


def _as_validator(check: schemas.Check, schema: schemas.Schema) -> Validator:
    if isinstance(check, schemas.Custom):
        return check.validator()
    kinds = (
        shapes.String(check.span),
        shapes.Number(check.span),
        shapes.Array(check.span, shapes.Anything(check.span)),
    )
    allowed = narrowed(shapes.Union(check.span, kinds), check)
    return NextSchema(check.span, partial(judge_result, allowed), partial(_spellings, allowed))


def _verdict(schema: schemas.Schema, side: Side, probe: Probe) -> Verdict:
    if probe is Marker.ABSENT:
        return Verdict("refused" if refuses(schema, probe) else "accepted", schema.span)
    return judge_result(view(schema, side), probe)


def _spellings(shape: shapes.Shape) -> list[Json]:
    """Values that a transform is likely to turn into ones of this shape."""
    values = [*sample(shape), *landmarks(shape).values]
    return [*values, *(spell(value) for value in values if not isinstance(value, str))]


def _before_checks(schema: schemas.Schema, side: Side) -> shapes.Shape:
    span = schema.span
    match schema:
        case schemas.Leaf():
            return schema.shape if side in _READING else schema.stated or schema.shape
        case schemas.Choice():
            return _choice(schema)
        case schemas.ListOf():
            return shapes.Array(span, view(schema.item, side))
        case schemas.TupleOf():
            return _tuple(schema, side)
        case schemas.Fields():
            return _object(schema, side)
        case schemas.MapOf():
            return _map(schema, side)
        case schemas.UnionOf():
            return shapes.union(span, *(view(member, side) for member in schema.members))
        case schemas.IntersectionOf():
            return shapes.Intersection(span, tuple(view(member, side) for member in schema.members))
        case schemas.Deferred():
            return _deferred(schema, side)
    assert isinstance(schema, schemas.Wrapped)
    return _wrapped(schema, view(schema.inner, side), side)


def _choice(schema: schemas.Choice) -> shapes.Shape:
    return shapes.union(schema.span, *(shapes.Const(at, value) for value, at in schema.members.values()))


def _object(schema: schemas.Fields, side: Side) -> shapes.Shape:
    fields = {name: _field(name, entry, schema, side) for name, entry in schema.entries.items()}
    extra = None if schema.rest is None else view(schema.rest, side)
    return shapes.Object(schema.span, fields, extra, schema.strict)


def _deferred(schema: schemas.Deferred, side: Side) -> shapes.Shape:
    if side != "outline":
        return shapes.Lazy(schema.span, lambda: view(schema.target.force(), side))
    return shapes.Anything(schema.span) if _leads_back(schema.target) else view(schema.target.force(), side)


def _leads_back(target: schemas.Target) -> bool:
    parts = schemas.reachable(target.force())
    return any(isinstance(part, schemas.Deferred) and part.target is target for part in parts)


def _wrapped(schema: schemas.Wrapped, inner: shapes.Shape, side: Side) -> shapes.Shape:
    span = schema.span
    match schema:
        case schemas.Nullable(replacement=shapes.Default(value=value, known=known)):
            if known and refuses(schema.inner, value):
                return without_null(inner)
            return inner if side == "output" else shapes.nullable(inner)
        case schemas.Nullable():
            return shapes.nullable(inner)
        case schemas.NotNull():
            return without_null(inner)
        case schemas.WithFallback() if side in _READING:
            return shapes.Coerced(span, inner, lambda probe: True)
        case schemas.Transformed() if side == "output" and not _keeps_fields(schema):
            return schema.result
        case schemas.Transformed() if side == "output":
            return shapes.Unchecked(span, inner, "transform")
        case schemas.Transformed(guard=schemas.Custom() as guard):
            return _on_output(inner, schema.inner, span, guard.validator())
        case schemas.Preprocessed() if side != "output":
            reading: Side = "outline" if side == "outline" else "reads"
            return preprocessed(span, inner, schema.change, partial(_verdict, schema.inner, reading))
        case schemas.Piped():
            return _piped(schema, inner, side)
    return inner


def _keeps_fields(schema: schemas.Transformed) -> bool:
    """Code on a whole object that shows no type is counted, and taken to leave the fields as they are."""
    return (
        isinstance(schema.result, schemas.StaticallyTyped)
        and holds_fields(schema.inner)
        and not schema.result.is_known()
    )


def _piped(schema: schemas.Piped, first: shapes.Shape, side: Side) -> shapes.Shape:
    second = view(schema.second, side)
    if side == "output":
        return second
    if isinstance(first, shapes.Anything) and not converts(schema.inner):
        return second
    if converts(schema.inner) or Trait.LAX in traits_of(schema.second):
        # The second schema takes another type than is sent, as in `z.string().pipe(z.coerce.number())`.
        verdict_on = partial(_verdict, schema.second, "outline" if side == "outline" else "reads")
        after = NextSchema(schema.second.span, verdict_on, partial(_spellings, second))
        return _on_output(first, schema.inner, schema.second.span, after)
    shape: shapes.Shape = shapes.Intersection(first.span, (first, second))
    rewrites = rewrites_of(schema.inner)
    return after_rewriting(shape, rewrites, is_reading=side in _READING) if rewrites else shape


def _field(name: str, entry: schemas.FieldSchema, owner: schemas.Fields, side: Side) -> shapes.Field:
    schema, dialect = entry.schema, owner.dialect
    absence = Absences(refuses).of_key(schema, dialect)
    optional = absence.accepted and (side in _READING or not absence.lax)
    if entry.is_tag and optional and not marks_undefined_as_valid(schema):
        optional = dialect.has(Behaviour.DEFAULTS_FILL_TAGS)
    if side == "output" and optional:
        optional = _may_be_left_out_of_output(schema, absence, dialect)
    doc = "\n".join(filter(None, (entry.comment, schema.doc or schemas.forced(schema).doc)))
    return shapes.Field(name, entry.span, view(schema, side), optional, absence.default, doc)


def _may_be_left_out_of_output(schema: schemas.Schema, absence: Absence, dialect: Dialect) -> bool:
    """Whether a key that may be absent from the input may also be absent from the output."""
    if dialect.has(Behaviour.OUTPUT_FILLS_DEFAULTS):
        by_wrappers = dialect.has(Behaviour.OUTPUT_PRESENCE_BY_WRAPPERS)
        is_always_there = not may_come_out_absent(schema) if by_wrappers else absence.filled
        if is_always_there:
            return False
    if type(schema) is schemas.Transformed and not _keeps_fields(schema):
        # A transform that comes last also runs on an absent key, so its result alone decides.
        return not isinstance(schema.result, schemas.StaticallyTyped) or schema.result.may_be_undefined()
    return True


def _tuple(schema: schemas.TupleOf, side: Side) -> shapes.Shape:
    required = len(schema.items)
    dialect = schema.dialect
    while required and _may_end_before(schema.items[required - 1], dialect):
        required -= 1
    rest = None if schema.rest is None else view(schema.rest, side)
    if schema.drops_rest and side in _READING:
        rest = shapes.Anything(schema.span)
    return shapes.Tuple(schema.span, tuple(view(item, side) for item in schema.items), required, rest)


def _may_end_before(item: schemas.Schema, dialect: Dialect) -> bool:
    if dialect.has(Behaviour.TUPLE_PARSES_ABSENT_ITEMS):
        return Absences(refuses).of_undefined(item).accepted
    return Absences(refuses).of_key(item, dialect).accepted and dialect.has(
        Behaviour.TUPLE_ITEMS_ARE_LIKE_KEYS
    )


def _map(schema: schemas.MapOf, side: Side) -> shapes.Shape:
    value, span = view(schema.value, side), schema.span
    names = listed_keys(schema.key)
    if names is not None:
        absences, dialect = Absences(refuses), schema.dialect
        is_parsed = dialect.has(Behaviour.PARSES_ABSENT_KEYS)
        absence = absences.of_undefined(schema.value) if is_parsed else absences.of_key(schema.value, dialect)
        may_lack = absence.accepted and (side in _READING or not absence.lax)
        optional = not schema.exhaustive or (may_lack and not (side == "output" and absence.filled))
        fields = {name: shapes.Field(name, at, value, optional) for name, at in names.items()}
        return shapes.Object(span, fields, strict=not schema.loose)
    keys: shapes.Shape | None = view(schema.key, side)
    if isinstance(keys, shapes.Number):
        keys = numeric_key(keys.span)
    elif isinstance(keys, shapes.String | shapes.Anything) and not schema.key.checks:
        keys = None
    elif schema.loose:
        reason = "which keys this map leaves unchecked is not evaluated"
        return shapes.Unchecked(span, shapes.Object(span, extra=value), "refinement", reason=reason)
    return shapes.Object(span, extra=value, keys=keys)


def _reads_coerced(schema: schemas.Leaf, probe: Probe) -> bool:
    return can_coerce(schema.shape, view(schema, "writes"), probe)
