"""`IsOptional` and `ValidateIf`, which switch off all validators of a member."""

from collections.abc import Callable

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, values
from contractlint.notations.builders.conversions import error_for, probe_value, to_json
from contractlint.notations.class_validator.decorators import Decorator
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.verdicts import Hints, Marker, Probe, Verdict


class Conditions(Struct):
    name: str
    decorators: list[Decorator]

    def skip(self, owner: dict[str, Json]) -> bool:
        """Whether the member goes unvalidated in this object. Raises `InputError` if that is not known."""
        return any(self._skips(decorator, owner) for decorator in self.decorators)

    def skip_value(self, probe: Probe) -> bool:
        """Like `skip`, for conditions that look at no other member. In doubt, the validators apply."""
        try:
            return self.skip({} if probe is Marker.ABSENT else {self.name: probe})
        except InputError:
            return False

    def other_members(self) -> set[str] | None:
        """The members that the conditions look at. None if they cannot be listed or evaluated."""
        others: set[str] = set()
        for decorator in self.decorators:
            function = decorator.given(0) if decorator.name == "ValidateIf" else None
            if isinstance(function, values.Closure) and function.function.parameters:
                keys = function.function.body.mentions.get(function.function.parameters[0].name, frozenset())
                if keys is None or not all(isinstance(key, str) for key in keys):
                    return None
                others |= set(map(str, keys)) - {self.name}
        try:
            if not others:
                self.skip({self.name: "text"})
        except InputError:
            return None
        return others

    def _skips(self, decorator: Decorator, owner: dict[str, Json]) -> bool:
        value, span = owner.get(self.name, Marker.ABSENT), decorator.span
        if decorator.name != "ValidateIf":
            return value is Marker.ABSENT or (value is None and decorator.name == "IsOptional")
        function = decorator.given(0)
        if function is None:
            raise Unreadable(f"{excerpt(span)} lacks an argument", span)
        result = calls.invoke(function, probe_value(owner, span), probe_value(value, span))
        if isinstance(result, values.Unknown):
            raise error_for(result)
        return isinstance(result, values.Scalar) and to_json(result) in (Marker.ABSENT, None, False, "")


class Conditional(Struct, eq=False):
    """A validator of the whole object, for a member whose validators depend on other members."""

    span: Span
    conditions: Conditions
    others: set[str]
    judge_member: Callable[[Probe], Verdict]
    member_hints: Hints

    def judge(self, path: FieldPath, probe: Probe) -> Verdict:
        accepted = Verdict("accepted", self.span)
        if path or not isinstance(probe, dict):
            return accepted
        verdict = self.judge_member(probe.get(self.conditions.name, Marker.ABSENT))
        try:
            return accepted if verdict.accepted or self.conditions.skip(probe) else verdict
        except InputError as error:
            return Verdict("undecided", error.span or self.span, error.message)

    def hints(self, path: FieldPath) -> Hints:
        name = self.conditions.name
        if not path:
            return Hints(self.span, fields=dict.fromkeys([*sorted(self.others), name], self.span))
        if path == (name,):
            return self.member_hints
        return Hints(self.span) if len(path) == 1 and path[0] in self.others else Hints()
