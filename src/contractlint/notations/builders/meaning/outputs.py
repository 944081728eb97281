"""What parsing makes of one valid value. A refinement, and the next schema of a pipe, see that."""

from collections.abc import Callable, Container
from typing import TypeAlias

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.absence import Absences, Refuses
from contractlint.notations.builders.meaning.coercion import coerced
from contractlint.shapes.model import Default
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Marker, Probe, Sized, Validator, Verdict

_Needed: TypeAlias = Container[str] | None


class Outputs(Struct):
    refuses: Refuses

    def of(self, schema: schemas.Schema, value: Probe, needed: _Needed = None) -> Probe:
        """Raises `InputError` if it is not known. Of an object, only the `needed` fields must be."""
        output = self._before_rewrites(schema, value, needed)
        for check in schema.checks:
            if isinstance(check, schemas.Rewrite) and isinstance(output, str):
                output = check.change(output)
        return output

    def _before_rewrites(self, schema: schemas.Schema, value: Probe, needed: _Needed) -> Probe:
        match schema, value:
            case schemas.Wrapped(), _:
                return self._wrapped(schema, value, needed)
            case schemas.Leaf(coerces=True), _:
                return coerced(schema.shape, value)
            case schemas.Deferred(), _:
                return self.of(schemas.forced(schema), value, needed)
            case schemas.UnionOf(), _:
                fitting = next((member for member in schema.members if not self.refuses(member, value)), None)
                return self.of(fitting, value, needed) if fitting else value
            case schemas.IntersectionOf(), dict():
                parts = [self.of(member, value, needed) for member in schema.members]
                return {key: item for part in parts if isinstance(part, dict) for key, item in part.items()}
        return self._container(schema, value, needed)

    def _container(self, schema: schemas.Schema, value: Probe, needed: _Needed) -> Probe:
        match schema, value:
            case schemas.Fields(), dict():
                return self._fields(schema, value, needed)
            case schemas.MapOf(), dict():
                return {key: self.of(schema.value, item) for key, item in value.items()}
            case schemas.ListOf(), list():
                return [self.of(schema.item, item) for item in value]
            case schemas.TupleOf(), list():
                fixed = [self.of(part, item) for part, item in zip(schema.items, value, strict=False)]
                return fixed + [self.of(schema.rest, item) for item in value[len(fixed) :] if schema.rest]
        return value

    def _fields(self, schema: schemas.Fields, value: dict[str, Json], needed: _Needed) -> Probe:
        keeps_others = schema.rest is not None or schema.dialect.has(Behaviour.KEEPS_UNKNOWN_KEYS)
        output = dict(value) if keeps_others else {}
        for name, entry in schema.entries.items():
            item = value.get(name, Marker.ABSENT)
            is_filled = name in value or Absences(self.refuses).of_key(entry.schema, schema.dialect).filled
            if is_filled and (needed is None or name in needed):
                item = self.of(entry.schema, item)
            if item is not Marker.ABSENT:
                output[name] = item
        return output

    def _wrapped(self, schema: schemas.Wrapped, value: Probe, needed: _Needed) -> Probe:
        match schema:
            case schemas.Optional() if value is Marker.ABSENT:
                is_filled = Absences(self.refuses).of_undefined(schema).filled
                return self.of(schema.inner, value) if is_filled else value
            case schemas.Defaulted() if value is Marker.ABSENT:
                default = _known(schema.default)
                return self.of(schema.inner, default) if schema.parsed else default
            case schemas.Nullable() if value is None:
                return schema.replacement and self.of(schema.inner, _known(schema.replacement))
            case schemas.WithFallback() if self.refuses(schema.inner, value):
                raise Unreadable("the fallback for this value is not evaluated", schema.span)
            case schemas.Transformed(change=None):
                raise Unreadable(f"what {excerpt(schema.span)} gives is not known", schema.span)
            case schemas.Transformed(change=change) if change:
                return change(self.of(schema.inner, value))
            case schemas.Preprocessed():
                return self.of(schema.inner, schema.change(value), needed)
            case schemas.Piped():
                return self.of(schema.second, self.of(schema.inner, value), needed)
        return self.of(schema.inner, value, needed)


class OnOutput(Struct, eq=False):
    """A validator that is given what a schema makes of the probe."""

    span: Span
    schema: schemas.Schema
    outputs: Outputs
    validator: Validator
    keeps_outside: bool
    """An object stays an object, and an array keeps its length."""

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        if path or isinstance(probe, Marker | Sized):
            return self.validator.judge(path, probe) if self.keeps_outside else Verdict("accepted", self.span)
        try:
            output = self._output(probe)
        except InputError as error:
            return Verdict("undecided", error.span or self.span, error.message)
        return self.validator.judge((), output)

    def hints(self, path: FieldPath) -> Hints:
        return self.validator.hints(path)

    def _output(self, probe: Probe) -> Probe:
        try:
            return self.outputs.of(self.schema, probe)
        except InputError:
            if not isinstance(probe, dict) or not (read := self.validator.hints(()).fields):
                raise
            return self.outputs.of(self.schema, probe, read)


class NextSchema(Struct, eq=False):
    """The second schema of a pipe as a validator. It tests the form of what was sent, not its type."""

    span: Span
    verdict_on: Callable[[Probe], Verdict]
    samples: Callable[[], list[Json]]

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        verdict = self.verdict_on(probe)
        return Verdict("refused", verdict.span, verdict.message, "pattern") if verdict.refused else verdict

    def hints(self, path: FieldPath) -> Hints:
        return Hints() if path else Hints(self.span, self.samples())


def _known(default: Default) -> Json:
    if not default.known:
        raise Unreadable("this default is computed", default.span)
    return default.value
