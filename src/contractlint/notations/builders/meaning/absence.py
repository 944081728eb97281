"""What an object does with a key that is not there. Nothing else differs as much between versions."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.shapes.model import Default
from contractlint.shapes.verdicts import Marker, Probe

Refuses: TypeAlias = Callable[[s.Schema, Probe], bool]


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
        self._known: dict[s.Schema, Absence] = {}

    def of_key(self, schema: s.Schema, owner: Dialect) -> Absence:
        if not owner.has(Behaviour.PARSES_ABSENT_KEYS):
            return self._by_outer_wrapper(schema)
        outcome = self.of_undefined(schema)
        if outcome.accepted:
            must_be_there = not _says_so(schema, "in") and owner.has(Behaviour.ABSENT_KEY_NEEDS_MARK)
            return REFUSED if must_be_there else outcome
        if may_come_out_absent(schema) and owner.has(Behaviour.IGNORES_ISSUES_OF_ABSENT_KEYS):
            return (
                LEFT_OUT
                if _says_so(schema, "in") or not owner.has(Behaviour.ABSENT_KEY_NEEDS_MARK)
                else outcome
            )
        return outcome

    def _by_outer_wrapper(self, schema: s.Schema) -> Absence:
        head, has_fallback = schema, False
        while isinstance(head, s.Piped | s.Transformed | s.Caught):
            head, has_fallback = head.inner, has_fallback or isinstance(head, s.Caught)
        if isinstance(head, s.Defaulted):
            return self.of_undefined(schema)
        outcome = RESCUED if has_fallback else REFUSED
        outcome = LEFT_OUT if isinstance(head, s.Optional) else outcome
        return replace(outcome, default=schema.published_default)

    def of_undefined(self, schema: s.Schema) -> Absence:
        """What parsing `undefined` gives."""
        if schema not in self._known:
            self._known[schema] = REFUSED  # The answer for a schema that leads back to itself.
            self._known[schema] = self._after_checks(schema)
        return self._known[schema]

    def _after_checks(self, schema: s.Schema) -> Absence:
        outcome = self._before_checks(schema)
        if not outcome.accepted or not schema.checks or (isinstance(schema, s.Leaf) and schema.coerces):
            return outcome
        probe = _result(outcome)
        if probe is Marker.SOME_OBJECT or isinstance(schema, s.Transformed | s.Piped):
            return outcome
        customs = (check for check in schema.checks if isinstance(check, s.Custom))
        refused = any(check.validator().judge((), probe).refused for check in customs)
        return replace(outcome, accepted=False) if refused else outcome

    def _before_checks(self, schema: s.Schema) -> Absence:
        match schema:
            case s.Leaf(coerces=True):
                return REFUSED if self._refuses(schema, Marker.ABSENT) else RESCUED
            case s.Leaf():
                return LEFT_OUT if schema.takes_undefined else REFUSED
            case s.Optional():
                return self._optional(schema)
            case s.Defaulted():
                return self._defaulted(schema)
            case s.Caught():
                outcome = self.of_undefined(schema.inner)
                return outcome if outcome.accepted else RESCUED
            case s.Present():
                outcome = self.of_undefined(schema.inner)
                return outcome if outcome.filled else REFUSED
            case s.Transformed():
                return replace(self.of_undefined(schema.inner), filled=True)
            case s.Preprocessed():
                return self._preprocessed(schema)
            case s.Piped():
                return self._piped(schema)
            case s.Wrapped():
                return self.of_undefined(schema.inner)
            case s.Either(tag=None):
                accepting = [found for found in map(self.of_undefined, schema.members) if found.accepted]
                lax = all(found.lax for found in accepting)
                return replace(accepting[0], lax=lax) if accepting else REFUSED
            case s.Both():
                outcomes = [self.of_undefined(member) for member in schema.members]
                return outcomes[0] if outcomes and all(found.accepted for found in outcomes) else REFUSED
            case s.Deferred():
                return self.of_undefined(schema.target.force())
        return REFUSED

    def _optional(self, schema: s.Optional) -> Absence:
        if not _says_so(schema.inner, "default") or not schema.dialect.has(Behaviour.OPTIONAL_KEEPS_DEFAULT):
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

    def _defaulted(self, schema: s.Defaulted) -> Absence:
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

    def _completed(self, schema: s.Schema, value: Json) -> Json:
        """With the defaults of the object's own fields filled in."""
        while isinstance(schema, s.Wrapped):
            schema = schema.inner
        if isinstance(schema, s.Either):
            fitting = next((each for each in schema.members if not self._refuses(each, value)), None)
            return self._completed(fitting, value) if fitting else value
        if not isinstance(schema, s.Fields) or not isinstance(value, dict):
            return value
        value = dict(value)
        for name, entry in schema.entries.items():
            if name in value:
                value[name] = self._completed(entry.schema, value[name])
            elif (default := self.of_key(entry.schema, schema.dialect).default) and default.known:
                value[name] = default.value
        return value

    def _preprocessed(self, schema: s.Preprocessed) -> Absence:
        outcome = self.of_undefined(schema.inner)
        if outcome.accepted:
            return outcome
        try:
            changed = schema.change(Marker.ABSENT)
        except InputError:
            return outcome
        return outcome if changed is Marker.ABSENT or self._refuses(schema.inner, changed) else RESCUED

    def _piped(self, schema: s.Piped) -> Absence:
        first = self.of_undefined(schema.inner)
        if not first.accepted or _is_transformed(schema.inner):
            return first
        if not first.filled:
            return self.of_undefined(schema.second)
        probe = _result(first)
        refused = probe is not Marker.SOME_OBJECT and self._refuses(schema.second, probe)
        return replace(first, accepted=not refused)


def may_come_out_absent(schema: s.Schema) -> bool:
    """Whether Zod 4 infers the key as optional."""
    return _says_so(schema, "out")


def _result(outcome: Absence) -> Probe:
    """`SOME_OBJECT` stands for any value that is not known."""
    if not outcome.filled:
        return Marker.ABSENT
    return outcome.default.value if outcome.default and outcome.default.known else Marker.SOME_OBJECT


def _is_transformed(schema: s.Schema) -> bool:
    while isinstance(schema, s.Wrapped):
        if isinstance(schema, s.Transformed) or (
            isinstance(schema, s.Piped) and _is_transformed(schema.second)
        ):
            return True
        schema = schema.inner
    return False


def _says_so(start: s.Schema, question: Literal["in", "out", "default"]) -> bool:
    """Whether the wrappers mark the key as optional going in, as optional coming out, or as defaulted."""
    pending, seen = [start], set()
    while pending:
        schema = pending.pop()
        if schema in seen:
            continue
        seen.add(schema)
        match schema, question:
            case (s.Optional(), "in" | "out") | (s.Defaulted(), "in" | "default"):
                return True
            case (s.Caught() | s.Preprocessed(), "in"):
                return True
            case (s.Present(), _) | (s.Defaulted() | s.Transformed(), "out") | (s.Preprocessed(), "default"):
                pass
            case (s.Piped(second=second), "out"):
                pending.append(second)
            case (s.Wrapped(inner=inner), _):
                pending.append(inner)
            case (s.Either() | s.Deferred(), _):
                pending.extend(s.parts_of(schema))
    return False
