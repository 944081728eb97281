"""Which custom error text a schema gives for a value that it refuses."""

from msgspec import Struct

from contractlint.documents.nodes import Json
from contractlint.notations.builders import schemas
from contractlint.notations.builders.dialects import Behaviour
from contractlint.notations.builders.meaning.narrowing import narrowed
from contractlint.shapes import model as shapes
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


def worded(schema: schemas.Schema, bare: shapes.Shape, shape: shapes.Shape) -> shapes.Shape:
    """`bare` is `shape` before the schema's checks."""
    speaks_of_keys = isinstance(schema, schemas.Fields) and schema.error_text_for_keys
    if schema.error_text or speaks_of_keys or any(check.error_text for check in schema.checks):
        return shapes.Worded(shape.span, shape, _ErrorMessages(schema, bare))
    return shape


class _ErrorMessages(Struct):
    schema: schemas.Schema
    bare: shapes.Shape

    def __call__(self, probe: Probe) -> str | None:
        messages = [error_text(probe, details) for error_text, details in self._issues(probe) if error_text]
        return "; ".join(dict.fromkeys(filter(None, messages))) or None

    def _issues(self, probe: Probe) -> list[tuple[schemas.ErrorText | None, dict[str, Json]]]:
        schema = self.schema
        is_container = isinstance(
            schema, schemas.Fields | schemas.MapOf | schemas.ListOf | schemas.TupleOf
        ) or _is_tagged(schema)
        is_wrong_kind = kind_of(probe) not in normalize(self.bare).kinds
        if probe is Marker.ABSENT or (is_wrong_kind if is_container else judge(self.bare, probe).refused):
            return [(schema.error_text, self._mismatch(is_wrong_kind))]
        return self._issues_of_checks(probe)

    def _issues_of_checks(self, probe: Probe) -> list[tuple[schemas.ErrorText | None, dict[str, Json]]]:
        """What is wrong with a value that is of the right type."""
        schema = self.schema
        issues: list[tuple[schemas.ErrorText | None, dict[str, Json]]] = []
        if isinstance(schema, schemas.Fields) and schema.strict and isinstance(probe, dict):
            keys = [key for key in probe if key not in schema.entries]
            details = {"code": "unrecognized_keys", "keys": keys}
            issues += [(schema.error_text_for_keys or schema.error_text, details)] if keys else []
        if isinstance(schema, schemas.ListOf):
            outside: shapes.Shape = shapes.Array(schema.span, shapes.Anything(schema.span))
        else:
            outside = self.bare
        for check in schema.checks:
            if (check.error_text or schema.error_text) and self._fails(outside, check, probe):
                issues.append((check.error_text or self._inherited(), self._details(check)))
        return issues

    @staticmethod
    def _fails(outside: shapes.Shape, check: schemas.Check, probe: Probe) -> bool:
        if isinstance(check, schemas.Custom):
            return check.validator().judge((), probe).refused
        return judge(narrowed(outside, check), probe).refused

    def _inherited(self) -> schemas.ErrorText | None:
        return self.schema.error_text if self.schema.dialect.has(Behaviour.ERROR_TEXT_COVERS_CHECKS) else None

    def _mismatch(self, is_wrong_kind: bool) -> dict[str, Json]:
        schema = self.schema
        if not isinstance(schema, schemas.Choice):
            return {"code": "invalid_union" if isinstance(schema, schemas.UnionOf) else "invalid_type"}
        values = [value for value, _ in schema.members.values()]
        old_code = "invalid_type" if is_wrong_kind else "invalid_enum_value"
        code = "invalid_value" if schema.dialect.has(Behaviour.MERGED_ISSUE_CODES) else old_code
        return {"code": code, "values": values, "options": values}

    def _details(self, check: schemas.Check) -> dict[str, Json]:
        if not isinstance(check, schemas.Limit):
            return {"code": "custom"}
        of_form = (
            "invalid_format" if self.schema.dialect.has(Behaviour.MERGED_ISSUE_CODES) else "invalid_string"
        )
        code, key = _ISSUES.get(check.kind, (of_form, "format"))
        return {"code": code, key: check.value, "requirement": check.value}


def _is_tagged(schema: schemas.Schema) -> bool:
    return isinstance(schema, schemas.UnionOf) and schema.tag is not None
