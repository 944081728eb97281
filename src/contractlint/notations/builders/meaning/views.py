"""The three shapes of a schema: what it means, what it also reads, and what parsing gives."""

from functools import partial
from typing import Literal, TypeAlias

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.conversions import judge_result
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.meaning.absence import Absences, may_come_out_absent
from contractlint.notations.builders.meaning.coercion import can_coerce
from contractlint.notations.builders.meaning.narrowing import Test, narrowed, without_null
from contractlint.notations.builders.meaning.outputs import NextSchema, OnOutput, Outputs
from contractlint.notations.builders.meaning.preprocessing import preprocessed, refined_after_coercion
from contractlint.notations.builders.meaning.traits import Trait, traits_of
from contractlint.notations.builders.meaning.wording import worded
from contractlint.notations.builders.operations import holds_fields, listed_keys
from contractlint.shapes import model as m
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
_NUMERIC_KEY = r"^-?[0-9]+(\.[0-9]+)?$"


def view(schema: s.Schema, side: Side) -> m.Shape:
    """Views that are equal are one object."""
    if side == "outline" and Trait.DEFERS not in _traits(schema):
        side = "reads"
    if side in _DIFFERS and not _traits(schema) & _DIFFERS[side]:
        side = "writes"
    built: dict[str, m.Shape] = schema.__dict__
    if side not in built:
        built[side] = _build(schema, side)
    return built[side]


def refuses(schema: s.Schema, probe: Probe, side: Side = "outline") -> bool:
    if probe is Marker.ABSENT and isinstance(schema, s.Leaf) and schema.coerces:
        return not _reads_coerced(schema, probe)
    if probe is Marker.ABSENT:
        return not Absences(refuses).of_undefined(schema).accepted
    return judge(view(schema, side), probe).refused


def converts(schema: s.Schema) -> bool:
    """Whether any part of its output is of another type than its input."""
    return Trait.CONVERTS in _traits(schema)


def _traits(schema: s.Schema) -> Trait:
    return traits_of(schema, _own_traits)


def _own_traits(schema: s.Schema) -> Trait:
    match schema:
        case s.Caught() | s.Preprocessed() | s.Leaf(coerces=True) | s.TupleOf(drops_rest=True):
            return Trait.LAX
        case s.Transformed():
            return Trait.CONVERTS
        case s.Deferred():
            return Trait.DEFERS
        case s.Leaf(stated=m.Shape()):
            return Trait.FILLS | Trait.LAX
        case s.Defaulted() | s.Nullable(replacement=m.Default()):
            return Trait.FILLS
        case s.Piped():
            return Trait.FILLS | (Trait.LAX if _rewrites(schema.inner) else Trait.NONE)
        case s.Fields() if any(_gains_presence(entry.schema, schema) for entry in schema.entries.values()):
            return Trait.FILLS
    return Trait.LAX if _checks_rewritten(schema) else Trait.NONE


def _gains_presence(schema: s.Schema, owner: s.Fields) -> bool:
    """Zod 4 infers `z.any()` as a required key even in the versions that let it be absent."""
    while isinstance(schema, s.Wrapped) and not isinstance(schema, s.Optional):
        schema = schema.inner
    is_suspect = isinstance(schema, s.Either | s.Both | s.Deferred) or getattr(
        schema, "takes_undefined", False
    )
    dialect = owner.dialect
    return (
        is_suspect
        and not may_come_out_absent(schema)
        and dialect.has(Behaviour.OUTPUT_PRESENCE_BY_WRAPPERS)
        and _takes_undefined(schema)
    )


def _takes_undefined(schema: s.Schema) -> bool:
    return any(
        isinstance(part, s.Optional) or (isinstance(part, s.Leaf) and part.takes_undefined)
        for part in s.reachable(schema, s.SAME_PLACE)
    )


def _build(schema: s.Schema, side: Side) -> m.Shape:
    if isinstance(schema, s.Leaf) and schema.coerces and side in _READING:
        return m.Coerced(schema.span, view(schema, "writes"), partial(_reads_coerced, schema))
    bare = shape = _bare(schema, side)
    for check in schema.checks:
        shape = _checked(schema, shape, check, side)
    if _checks_rewritten(schema):
        shape = _after_rewriting(shape, _rewrites(schema), side)
    return worded(schema, bare, shape)


def _checked(schema: s.Schema, shape: m.Shape, check: s.Check, side: Side) -> m.Shape:
    """A check sees what parsing has made of the value so far."""
    if side == "output" or isinstance(check, s.Rewrite):
        return narrowed(shape, check)
    if isinstance(schema, s.Transformed | s.Piped) and converts(schema):
        return _on_output(shape, schema, check.span, _as_validator(check, schema))
    is_code = isinstance(check, s.Custom) and check.counted
    if isinstance(check, s.Custom) and is_code and (converts(schema) or _holds_object(schema)):
        return _on_output(shape, schema, check.span, check.validator())
    return narrowed(shape, check)


def _holds_object(schema: s.Schema) -> bool:
    return any(isinstance(part, s.Fields) for part in s.reachable(schema))


def _on_output(shape: m.Shape, schema: s.Schema, span: Span, validator: Validator) -> m.Shape:
    is_library_rule = isinstance(validator, NextSchema)
    parts = s.reachable(schema, s.SAME_PLACE)
    keeps_outside = not is_library_rule and not any(isinstance(part, s.Transformed) for part in parts)
    outputs = Outputs(partial(refuses, side="reads"))
    check = OnOutput(span, schema, outputs, validator, keeps_outside)
    is_lax = Trait.LAX in _traits(schema)
    return refined_after_coercion(shape, check) if is_lax else m.Refined(shape.span, shape, check)


def _as_validator(check: s.Check, schema: s.Schema) -> Validator:
    if isinstance(check, s.Custom):
        return check.validator()
    kinds = (m.String(check.span), m.Number(check.span), m.Array(check.span, m.Anything(check.span)))
    allowed = narrowed(m.Union(check.span, kinds), check)
    return NextSchema(check.span, partial(judge_result, allowed), partial(_spellings, allowed))


def _verdict(schema: s.Schema, side: Side, probe: Probe) -> Verdict:
    if probe is Marker.ABSENT:
        return Verdict("refused" if refuses(schema, probe) else "accepted", schema.span)
    return judge_result(view(schema, side), probe)


def _spellings(shape: m.Shape) -> list[Json]:
    """Values that a transform is likely to turn into ones of this shape."""
    values = [*sample(shape), *landmarks(shape).values]
    return [*values, *(spell(value) for value in values if not isinstance(value, str))]


def _bare(schema: s.Schema, side: Side) -> m.Shape:
    span = schema.span
    match schema:
        case s.Leaf():
            return schema.stated if schema.stated and side not in _READING else schema.shape
        case s.Choice():
            return m.union(span, *(m.Const(at, value) for value, at in schema.members.values()))
        case s.ListOf():
            return m.Array(span, view(schema.item, side))
        case s.TupleOf():
            return _tuple(schema, side)
        case s.Fields():
            fields = {name: _field(name, entry, schema, side) for name, entry in schema.entries.items()}
            extra = None if schema.rest is None else view(schema.rest, side)
            return m.Object(span, fields, extra, schema.strict)
        case s.MapOf():
            return _map(schema, side)
        case s.Either():
            return m.union(span, *(view(member, side) for member in schema.members))
        case s.Both():
            return m.Intersection(span, tuple(view(member, side) for member in schema.members))
        case s.Deferred() if side == "outline":
            return m.Anything(span) if _leads_back(schema.target) else view(schema.target.force(), side)
        case s.Deferred():
            return m.Lazy(span, lambda: view(schema.target.force(), side))
    assert isinstance(schema, s.Wrapped)
    return _wrapped(schema, view(schema.inner, side), side)


def _leads_back(target: s.Target) -> bool:
    parts = s.reachable(target.force())
    return any(isinstance(part, s.Deferred) and part.target is target for part in parts)


def _wrapped(schema: s.Wrapped, inner: m.Shape, side: Side) -> m.Shape:
    span = schema.span
    match schema:
        case s.Nullable(replacement=m.Default(value=value, known=known)):
            if known and refuses(schema.inner, value):
                return without_null(inner)
            return inner if side == "output" else m.nullable(inner)
        case s.Nullable():
            return m.nullable(inner)
        case s.NotNull():
            return without_null(inner)
        case s.Caught() if side in _READING:
            return m.Coerced(span, inner, lambda probe: True)
        case s.Transformed() if side == "output" and not _keeps_fields(schema):
            return schema.result
        case s.Transformed() if side == "output":
            return m.Unchecked(span, inner, "transform")
        case s.Transformed(guard=s.Custom() as guard):
            return _on_output(inner, schema.inner, span, guard.validator())
        case s.Preprocessed() if side != "output":
            reading: Side = "outline" if side == "outline" else "reads"
            return preprocessed(span, inner, schema.change, partial(_verdict, schema.inner, reading))
        case s.Piped():
            return _piped(schema, inner, side)
    return inner


def _keeps_fields(schema: s.Transformed) -> bool:
    """Code on a whole object that shows no type is counted, and taken to leave the fields as they are."""
    return isinstance(schema.result, s.Typed) and holds_fields(schema.inner) and not schema.result.is_known()


def _piped(schema: s.Piped, first: m.Shape, side: Side) -> m.Shape:
    second = view(schema.second, side)
    if side == "output":
        return second
    if isinstance(first, m.Anything) and not converts(schema.inner):
        return second
    if converts(schema.inner) or Trait.LAX in _traits(schema.second):
        # The second schema takes another type than is sent, as in `z.string().pipe(z.coerce.number())`.
        verdict_on = partial(_verdict, schema.second, "outline" if side == "outline" else "reads")
        after = NextSchema(schema.second.span, verdict_on, partial(_spellings, second))
        return _on_output(first, schema.inner, schema.second.span, after)
    shape: m.Shape = m.Intersection(first.span, (first, second))
    rewrites = _rewrites(schema.inner)
    return _after_rewriting(shape, rewrites, side) if rewrites else shape


def _field(name: str, entry: s.Entry, owner: s.Fields, side: Side) -> m.Field:
    schema, dialect = entry.schema, owner.dialect
    absence = Absences(refuses).of_key(schema, dialect)
    optional = absence.accepted and (side in _READING or not absence.lax)
    if entry.is_tag and optional and not _takes_undefined(schema):
        optional = dialect.has(Behaviour.DEFAULTS_FILL_TAGS)
    if side == "output" and optional and dialect.has(Behaviour.OUTPUT_FILLS_DEFAULTS):
        optional = (
            may_come_out_absent(schema)
            if dialect.has(Behaviour.OUTPUT_PRESENCE_BY_WRAPPERS)
            else not absence.filled
        )
    if side == "output" and optional and type(schema) is s.Transformed and not _keeps_fields(schema):
        # A transform that comes last also runs on an absent key, so its result alone decides.
        optional = not isinstance(schema.result, s.Typed) or schema.result.may_be_undefined()
    doc = "\n".join(filter(None, (entry.comment, schema.doc or s.forced(schema).doc)))
    return m.Field(name, entry.span, view(schema, side), optional, absence.default, doc)


def _tuple(schema: s.TupleOf, side: Side) -> m.Shape:
    required = len(schema.items)
    dialect = schema.dialect
    while required and _may_end_before(schema.items[required - 1], dialect):
        required -= 1
    rest = None if schema.rest is None else view(schema.rest, side)
    if schema.drops_rest and side in _READING:
        rest = m.Anything(schema.span)
    return m.Tuple(schema.span, tuple(view(item, side) for item in schema.items), required, rest)


def _may_end_before(item: s.Schema, dialect: Dialect) -> bool:
    if dialect.has(Behaviour.TUPLE_PARSES_ABSENT_ITEMS):
        return Absences(refuses).of_undefined(item).accepted
    return Absences(refuses).of_key(item, dialect).accepted and dialect.has(
        Behaviour.TUPLE_ITEMS_ARE_LIKE_KEYS
    )


def _map(schema: s.MapOf, side: Side) -> m.Shape:
    value, span = view(schema.value, side), schema.span
    names = listed_keys(schema.key)
    if names is not None:
        absences, dialect = Absences(refuses), schema.dialect
        is_parsed = dialect.has(Behaviour.PARSES_ABSENT_KEYS)
        absence = absences.of_undefined(schema.value) if is_parsed else absences.of_key(schema.value, dialect)
        may_lack = absence.accepted and (side in _READING or not absence.lax)
        optional = not schema.exhaustive or (may_lack and not (side == "output" and absence.filled))
        fields = {name: m.Field(name, at, value, optional) for name, at in names.items()}
        return m.Object(span, fields, strict=not schema.loose)
    keys: m.Shape | None = view(schema.key, side)
    if isinstance(keys, m.Number):
        keys = m.String(keys.span, patterns=(_NUMERIC_KEY,))
    elif isinstance(keys, m.String | m.Anything) and not schema.key.checks:
        keys = None
    elif schema.loose:
        reason = "which keys this map leaves unchecked is not evaluated"
        return m.Unchecked(span, m.Object(span, extra=value), "refinement", reason=reason)
    return m.Object(span, extra=value, keys=keys)


def _reads_coerced(schema: s.Leaf, probe: Probe) -> bool:
    return can_coerce(schema.shape, view(schema, "writes"), probe)


def _rewrites(schema: s.Schema) -> list[s.Rewrite]:
    return [check for check in schema.checks if isinstance(check, s.Rewrite)]


def _checks_rewritten(schema: s.Schema) -> bool:
    """Whether a check comes after a rewrite, and so does not see the text as it was sent."""
    kinds = [isinstance(check, s.Rewrite) for check in schema.checks]
    return True in kinds and not all(kinds[kinds.index(True) :])


def _after_rewriting(shape: m.Shape, rewrites: list[s.Rewrite], side: Side) -> m.Shape:
    def passes(probe: Probe) -> bool:
        for rewrite in rewrites if isinstance(probe, str) else ():
            probe = rewrite.change(probe)
        return not judge(shape, probe).refused

    span = rewrites[0].span
    test = Test(span, lambda probe: isinstance(probe, str) and not passes(probe), facet="pattern")
    refined = m.Refined(shape.span, shape, test)
    return m.Coerced(shape.span, refined, passes) if side in _READING else refined
