"""Which custom error text a schema gives for a value that it refuses."""

from msgspec import Struct

from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas as s
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.narrowing import narrowed
from contractlint.shapes import model as m
from contractlint.shapes.judging import judge
from contractlint.shapes.normal import normalize
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.verdicts import Marker, Probe

_ISSUES = {
    "min": ("too_small", "minimum"),
    "above": ("too_small", "minimum"),
    "max": ("too_big", "maximum"),
    "below": ("too_big", "maximum"),
    "integer": ("invalid_type", "requirement"),
    "multiple": ("not_multiple_of", "divisor"),
}


def worded(schema: s.Schema, bare: m.Shape, shape: m.Shape) -> m.Shape:
    """`bare` is `shape` before the schema's checks."""
    speaks_of_keys = isinstance(schema, s.Fields) and schema.says_of_keys
    if schema.says or speaks_of_keys or any(check.says for check in schema.checks):
        return m.Worded(shape.span, shape, _Speaker(schema, bare))
    return shape


class _Speaker(Struct):
    schema: s.Schema
    bare: m.Shape

    def __call__(self, probe: Probe) -> str | None:
        said = [says(probe, details) for says, details in self._issues(probe) if says]
        return "; ".join(dict.fromkeys(filter(None, said))) or None

    def _issues(self, probe: Probe) -> list[tuple[s.Says | None, dict[str, Json]]]:
        schema = self.schema
        is_container = isinstance(schema, s.Fields | s.MapOf | s.ListOf | s.TupleOf) or _is_tagged(schema)
        is_wrong_kind = kind_of(probe) not in normalize(self.bare).kinds
        if probe is Marker.ABSENT or (is_wrong_kind if is_container else judge(self.bare, probe).refused):
            return [(schema.says, self._mismatch(is_wrong_kind))]
        issues: list[tuple[s.Says | None, dict[str, Json]]] = []
        if isinstance(schema, s.Fields) and schema.strict and isinstance(probe, dict):
            keys = [key for key in probe if key not in schema.entries]
            details = {"code": "unrecognized_keys", "keys": keys}
            issues += [(schema.says_of_keys or schema.says, details)] if keys else []
        if isinstance(schema, s.ListOf):
            outside: m.Shape = m.Array(schema.span, m.Anything(schema.span))
        else:
            outside = self.bare
        for check in schema.checks:
            if (check.says or schema.says) and self._fails(outside, check, probe):
                issues.append((check.says or self._inherited(), self._details(check)))
        return issues

    @staticmethod
    def _fails(outside: m.Shape, check: s.Check, probe: Probe) -> bool:
        if isinstance(check, s.Custom):
            return check.validator().judge((), probe).refused
        return judge(narrowed(outside, check), probe).refused

    def _inherited(self) -> s.Says | None:
        return self.schema.says if self.schema.dialect.has(Behaviour.ERROR_TEXT_COVERS_CHECKS) else None

    def _mismatch(self, is_wrong_kind: bool) -> dict[str, Json]:
        schema = self.schema
        if not isinstance(schema, s.Choice):
            return {"code": "invalid_union" if isinstance(schema, s.Either) else "invalid_type"}
        values = [value for value, _ in schema.members.values()]
        old_code = "invalid_type" if is_wrong_kind else "invalid_enum_value"
        code = "invalid_value" if schema.dialect.has(Behaviour.MERGED_ISSUE_CODES) else old_code
        return {"code": code, "values": values, "options": values}

    def _details(self, check: s.Check) -> dict[str, Json]:
        if not isinstance(check, s.Limit):
            return {"code": "custom"}
        of_form = (
            "invalid_format" if self.schema.dialect.has(Behaviour.MERGED_ISSUE_CODES) else "invalid_string"
        )
        code, key = _ISSUES.get(check.kind, (of_form, "format"))
        return {"code": code, key: check.value, "requirement": check.value}


def _is_tagged(schema: s.Schema) -> bool:
    return isinstance(schema, s.Either) and schema.tag is not None
