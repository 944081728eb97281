"""The field that one decorated member is on the wire."""

from collections.abc import Callable
from functools import cached_property

from contractlint.core.errors import Unreadable
from contractlint.core.source import excerpt
from contractlint.notations.class_validator import transforms
from contractlint.notations.class_validator.classes import CONDITIONS, Member
from contractlint.notations.class_validator.conditions import Conditional, Conditions
from contractlint.notations.class_validator.constraints import Constraint, constraint_of
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.notations.typescript.types.model import Undefined, members_of
from contractlint.shapes import model as shapes
from contractlint.shapes.judging import judge
from contractlint.shapes.normal import is_null, normalize
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.verdicts import Hints, Marker, Probe, Verdict

_NO_CONSTRAINTS = (*CONDITIONS, "ValidateNested", "ValidatePromise", "Allow")
_SCALAR_KINDS = {"string", "number", "boolean", "null"}


class FieldReader:
    def __init__(
        self, member: Member, decorators: list[Decorator], declared: Callable[[], shapes.Shape]
    ) -> None:
        """`declared` gives the member's type on the wire."""
        self._member = member
        self._decorators = decorators
        self._declared = shapes.Lazy(member.property.type.span, declared)
        validating = [decorator for decorator in decorators if decorator.role == "validates"]
        self._is_validated = bool(validating)
        self._constraints = [
            constraint_of(decorator) for decorator in validating if decorator.name not in _NO_CONSTRAINTS
        ]
        self._conditions = Conditions(
            member.property.name, [decorator for decorator in validating if decorator.name in CONDITIONS]
        )
        for condition in self._conditions.decorators:
            place = int(condition.name == "ValidateIf")
            if condition.hides_options(place) or condition.is_on(place, "groups"):
                raise Unreadable(f"when {excerpt(condition.span)} applies is not known", condition.span)
        self._others = self._conditions.other_members()

    def field(self, name: str, side: transforms.Side, fills_in: bool) -> shapes.Field:
        """`fills_in` says that the class parses its input, so that an initial value is a default."""
        declared, initial = self._member.property, self._member.initial if fills_in else None
        is_alone = self._others == set()
        optional = initial is not None or not is_alone or self._takes_absence
        shape = self._validated if is_alone else self._declared
        if not is_alone and any(decorator.name == "IsOptional" for decorator in self._conditions.decorators):
            shape = shapes.Coerced(shape.span, shape, lambda probe: probe is None)
        shape = self._after_transforms(shape, side)
        default, is_renamed = initial or declared.default, name != declared.name
        return shapes.Field(name, declared.span, shape, optional, default, declared.doc, (), is_renamed)

    def conditional(self) -> Conditional | None:
        """The check on the whole object, if other members decide whether this one is validated."""
        if self._others == set():
            return None
        span, marks = self._conditions.decorators[-1].span, landmarks(self._allowed)
        hints = Hints(span, marks.values, marks.bounds, marks.lengths, marks.patterns)
        return Conditional(span, self._conditions, self._others or set(), self._judge, hints)

    def _after_transforms(self, shape: shapes.Shape, side: transforms.Side) -> shapes.Shape:
        for transform in reversed(self._transforms(side)):
            shape = transforms.transformed(shape, transform, self._takes_absence)
        return transforms.converted(shape, transforms.target_of(self._decorators))

    @cached_property
    def _allowed_as_sent(self) -> shapes.Shape:
        return self._after_transforms(self._allowed, "reads")

    def _transforms(self, side: transforms.Side) -> list[Decorator]:
        """What is done to a value on its way in also says which values the member means."""
        incoming = transforms.in_effect(self._decorators, "Transform", "reads")
        for outgoing in transforms.in_effect(self._decorators, "Transform", side):
            if outgoing not in incoming:
                raise Unreadable(f"what {excerpt(outgoing.span)} writes is not known", outgoing.span)
        return incoming

    def _judge(self, probe: Probe) -> Verdict:
        if probe is not Marker.ABSENT:
            return judge(self._allowed_as_sent, probe)
        is_fine = self._member.initial or all(rule.takes_absence for rule in self._constraints)
        return Verdict("accepted" if is_fine else "refused", self._member.property.span)

    @cached_property
    def _takes_absence(self) -> bool:
        declared = self._member.property
        if self._others == set() and self._conditions.skip_value(Marker.ABSENT):
            return True
        if not all(rule.takes_absence for rule in self._constraints):
            return False
        return declared.optional or any(isinstance(case, Undefined) for case in members_of(declared.type))

    @cached_property
    def _allowed(self) -> shapes.Shape:
        """What the validators allow, whatever the declared type says."""
        return shapes.Intersection(self._declared.span, tuple(rule.shape for rule in self._constraints))

    @cached_property
    def _validated(self) -> shapes.Shape:
        span, declared = self._declared.span, self._declared
        if not self._is_validated:
            return declared
        shape: shapes.Shape = shapes.Lazy(span, self._narrowed) if self._constraints else declared
        if any(rule.message for rule in self._constraints):
            shape = shapes.Worded(span, shape, self._error_text)
        if not self._conditions.decorators:
            return shape

        def is_skipped(probe: Probe) -> bool:
            return self._conditions.skip_value(probe) and (probe is None or judge(declared, probe).accepted)

        return shapes.Coerced(span, shape, is_skipped)

    def _narrowed(self) -> shapes.Shape:
        span, declared = self._declared.span, self._declared
        both: shapes.Shape = shapes.Intersection(span, (declared, self._allowed))
        cases = [option.shape for option in normalize(both).options if not is_null(option.shape)]
        is_unknown = any(isinstance(case, shapes.Unknown) for case in cases)
        if not cases or (is_unknown and normalize(self._allowed).kinds <= _SCALAR_KINDS):
            # The validators are what runs, so they alone count where the type contradicts them.
            both = self._allowed
        nulls = [option.shape for option in normalize(declared).options if is_null(option.shape)]
        return shapes.union(span, both, *nulls[:1]) if self._conditions.skip_value(None) else both

    def _error_text(self, probe: Probe) -> str | None:
        def fails(rule: Constraint) -> bool:
            return not rule.takes_absence if probe is Marker.ABSENT else judge(rule.shape, probe).refused

        return "; ".join(rule.message for rule in self._constraints if rule.message and fails(rule)) or None
