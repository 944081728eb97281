"""What an object does with a key that is not there. Nothing else differs as much between versions."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.shapes.model import Default
from contractlint.shapes.verdicts import Marker, Probe

Refuses: TypeAlias = Callable[[schemas.Schema, Probe], bool]


class Absence(Struct, frozen=True):
    accepted: bool
    default: Default | None = None
    """Kept even where the schema refuses it, which is a finding of its own."""
    filled: bool = False
    """Something comes out in its place."""
    lax: bool = False
    """Accepted only thanks to coercion, a fallback or preprocessing."""


REFUSED = Absence(False)
LEFT_OUT = Absence(True)
RESCUED = Absence(True, filled=True, lax=True)


class Absences:
    def __init__(self, refuses: Refuses) -> None:
        self._refuses = refuses
        self._known: dict[schemas.Schema, Absence] = {}

    def of_key(self, schema: schemas.Schema, owner: Dialect) -> Absence:
        if not owner.has(Behaviour.PARSES_ABSENT_KEYS):
            return self._by_outer_wrapper(schema)
        outcome = self.of_undefined(schema)
        if outcome.accepted:
            must_be_there = not _is_marked(schema, "in") and owner.has(Behaviour.ABSENT_KEY_NEEDS_MARK)
            return REFUSED if must_be_there else outcome
        if may_come_out_absent(schema) and owner.has(Behaviour.IGNORES_ISSUES_OF_ABSENT_KEYS):
            return (
                LEFT_OUT
                if _is_marked(schema, "in") or not owner.has(Behaviour.ABSENT_KEY_NEEDS_MARK)
                else outcome
            )
        return outcome

    def _by_outer_wrapper(self, schema: schemas.Schema) -> Absence:
        head, has_fallback = schema, False
        while isinstance(head, schemas.Piped | schemas.Transformed | schemas.WithFallback):
            head, has_fallback = head.inner, has_fallback or isinstance(head, schemas.WithFallback)
        if isinstance(head, schemas.Defaulted):
            return self.of_undefined(schema)
        outcome = RESCUED if has_fallback else REFUSED
        outcome = LEFT_OUT if isinstance(head, schemas.Optional) else outcome
        return replace(outcome, default=schema.published_default)

    def of_undefined(self, schema: schemas.Schema) -> Absence:
        """What parsing `undefined` gives."""
        return compute_once(self._known, schema, lambda: self._after_checks(schema), lambda: REFUSED)

    def _after_checks(self, schema: schemas.Schema) -> Absence:
        outcome = self._before_checks(schema)
        if not outcome.accepted or not schema.checks or (isinstance(schema, schemas.Leaf) and schema.coerces):
            return outcome
        probe = _result(outcome)
        if probe is Marker.SOME_OBJECT or isinstance(schema, schemas.Transformed | schemas.Piped):
            return outcome
        customs = (check for check in schema.checks if isinstance(check, schemas.Custom))
        refused = any(check.validator().judge((), probe).refused for check in customs)
        return replace(outcome, accepted=False) if refused else outcome

    def _before_checks(self, schema: schemas.Schema) -> Absence:
        match schema:
            case schemas.Leaf(coerces=True):
                return REFUSED if self._refuses(schema, Marker.ABSENT) else RESCUED
            case schemas.Leaf():
                return LEFT_OUT if schema.takes_undefined else REFUSED
            case schemas.Wrapped():
                return self._wrapped(schema)
            case schemas.UnionOf(tag=None):
                return self._union(schema)
            case schemas.IntersectionOf():
                outcomes = [self.of_undefined(member) for member in schema.members]
                return outcomes[0] if outcomes and all(found.accepted for found in outcomes) else REFUSED
            case schemas.Deferred():
                return self.of_undefined(schema.target.force())
        return REFUSED

    def _union(self, schema: schemas.UnionOf) -> Absence:
        accepting = [found for found in map(self.of_undefined, schema.members) if found.accepted]
        lax = all(found.lax for found in accepting)
        return replace(accepting[0], lax=lax) if accepting else REFUSED

    def _wrapped(self, schema: schemas.Wrapped) -> Absence:
        match schema:
            case schemas.Optional():
                return self._optional(schema)
            case schemas.Defaulted():
                return self._defaulted(schema)
            case schemas.WithFallback():
                outcome = self.of_undefined(schema.inner)
                return outcome if outcome.accepted else RESCUED
            case schemas.Present():
                outcome = self.of_undefined(schema.inner)
                return outcome if outcome.filled else REFUSED
            case schemas.Transformed():
                return replace(self.of_undefined(schema.inner), filled=True)
            case schemas.Preprocessed():
                return self._preprocessed(schema)
            case schemas.Piped():
                return self._piped(schema)
        return self.of_undefined(schema.inner)

    def _optional(self, schema: schemas.Optional) -> Absence:
        if not _is_marked(schema.inner, "default") or not schema.dialect.has(
            Behaviour.OPTIONAL_KEEPS_DEFAULT
        ):
            return LEFT_OUT
        dialect = schema.dialect
        if _is_transformed(schema.inner) and dialect.has(Behaviour.OPTIONAL_DROPS_TRANSFORMED_DEFAULT):
            return LEFT_OUT
        outcome = self.of_undefined(schema.inner)
        return (
            replace(outcome, lax=False)
            if outcome.accepted or not dialect.has(Behaviour.IGNORES_ISSUES_OF_ABSENT_KEYS)
            else LEFT_OUT
        )

    def _defaulted(self, schema: schemas.Defaulted) -> Absence:
        default = schema.default
        if default.known and default.value is Marker.ABSENT:
            return self.of_undefined(schema.inner) if schema.parsed else LEFT_OUT
        if not default.known or not (schema.parsed or _is_transformed(schema.inner)):
            return Absence(True, default, filled=True)
        refused = self._refuses(schema.inner, default.value)
        if schema.parsed:
            value = self._completed(schema.inner, default.value)
            return Absence(not refused, replace(default, value=value), filled=True)
        # It stands for what the transform gives, and need not be anything that can be sent.
        return Absence(True, replace(default, known=not refused), filled=True)

    def _completed(self, schema: schemas.Schema, value: Json) -> Json:
        """A default value, with the defaults of the object's own fields filled in."""
        while isinstance(schema, schemas.Wrapped):
            schema = schema.inner
        if isinstance(schema, schemas.UnionOf):
            fitting = next((member for member in schema.members if not self._refuses(member, value)), None)
            return self._completed(fitting, value) if fitting else value
        if not isinstance(schema, schemas.Fields) or not isinstance(value, dict):
            return value
        value = dict(value)
        for name, entry in schema.entries.items():
            if name in value:
                value[name] = self._completed(entry.schema, value[name])
            elif (default := self.of_key(entry.schema, schema.dialect).default) and default.known:
                value[name] = default.value
        return value

    def _preprocessed(self, schema: schemas.Preprocessed) -> Absence:
        outcome = self.of_undefined(schema.inner)
        if outcome.accepted:
            return outcome
        try:
            changed = schema.change(Marker.ABSENT)
        except InputError:
            return outcome
        return outcome if changed is Marker.ABSENT or self._refuses(schema.inner, changed) else RESCUED

    def _piped(self, schema: schemas.Piped) -> Absence:
        first = self.of_undefined(schema.inner)
        if not first.accepted or _is_transformed(schema.inner):
            return first
        if not first.filled:
            return self.of_undefined(schema.second)
        probe = _result(first)
        refused = probe is not Marker.SOME_OBJECT and self._refuses(schema.second, probe)
        return replace(first, accepted=not refused)


def may_come_out_absent(schema: schemas.Schema) -> bool:
    """Whether Zod 4 infers the key as optional."""
    return _is_marked(schema, "out")


def _result(outcome: Absence) -> Probe:
    """`SOME_OBJECT` stands for any value that is not known."""
    if not outcome.filled:
        return Marker.ABSENT
    return outcome.default.value if outcome.default and outcome.default.known else Marker.SOME_OBJECT


def _is_transformed(schema: schemas.Schema) -> bool:
    while isinstance(schema, schemas.Wrapped):
        if isinstance(schema, schemas.Transformed) or (
            isinstance(schema, schemas.Piped) and _is_transformed(schema.second)
        ):
            return True
        schema = schema.inner
    return False


def _is_marked(start: schemas.Schema, question: Literal["in", "out", "default"]) -> bool:
    """Whether the wrappers mark the key as optional going in, as optional coming out, or as defaulted."""
    pending, seen = [start], set()
    while pending:
        schema = pending.pop()
        if schema in seen:
            continue
        seen.add(schema)
        match schema, question:
            case (schemas.Optional(), "in" | "out") | (schemas.Defaulted(), "in" | "default"):
                return True
            case (schemas.WithFallback() | schemas.Preprocessed(), "in"):
                return True
            case (
                (schemas.Present(), _)
                | (schemas.Defaulted() | schemas.Transformed(), "out")
                | (schemas.Preprocessed(), "default")
            ):
                pass
            case (schemas.Piped(second=second), "out"):
                pending.append(second)
            case (schemas.Wrapped(inner=inner), _):
                pending.append(inner)
            case (schemas.UnionOf() | schemas.Deferred(), _):
                pending.extend(schemas.parts_of(schema))
    return False
