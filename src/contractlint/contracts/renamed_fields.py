"""Tells when a field that some sides lack is one that they have under another name."""

from contractlint.contracts.disagreement import Disagreement
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.sides import Side
from contractlint.shapes.judging import field_named
from contractlint.shapes.model import Field, Object
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath
from contractlint.shapes.renames import renamed_fields
from contractlint.shapes.selection import Slot, select


class Renames:
    """The renames within one contract. The fields of two objects are paired once, for all their findings."""

    def __init__(self, ignores: Ignores) -> None:
        self._ignores = ignores
        self._counterparts: dict[tuple[FieldPath, Side, Side], dict[str, str]] = {}

    def fields_of(self, disagreement: Disagreement) -> dict[Side, Field]:
        """Each side's field, if all sides in conflict have it under just one of two names; else empty."""
        parent, name = disagreement.path[:-1], disagreement.path[-1] if disagreement.path else None
        records = {side: record for side in disagreement.sides if (record := _record_at(side, parent))}
        involved = {
            side for conflict in disagreement.conflicts for side in (conflict.writer, conflict.reader)
        }
        if not isinstance(name, str) or not involved <= records.keys():
            return {}
        conflict = disagreement.conflicts[0]
        first, second = (side for side in records if side in (conflict.writer, conflict.reader))
        key = (parent, first, second)
        if key not in self._counterparts:
            self._counterparts[key] = self._pair_up(parent, {side: records[side] for side in (first, second)})
        other_name = self._counterparts[key].get(name)
        return _under_either_name(records, name, other_name, involved) if other_name else {}

    def _pair_up(self, parent: FieldPath, records: dict[Side, Object]) -> dict[str, str]:
        """The other name of each renamed field, both ways round."""

        def unmatched(record: Object, other: Object) -> list[Field]:
            return [
                field
                for name, field in record.fields.items()
                if not field_named(other, name) and not self._ignores.lists_path(records, (*parent, name))
            ]

        first, second = records.values()
        own, others = unmatched(first, second), unmatched(second, first)
        pairs = renamed_fields(own, others, first, second)
        if not pairs:
            pairs = renamed_fields(others, own, second, first)
        names = {old.name: new.name for old, new in pairs.items()}
        return names | {new: old for old, new in names.items()}


def _record_at(side: Side, path: FieldPath) -> Object | None:
    """None in a union of objects, where it is not plain which member's fields are meant."""
    slot = select(side.stated, path)
    records = normalize(slot.shape).shapes(Object) if isinstance(slot, Slot) else []
    return records[0] if len(records) == 1 else None


def _under_either_name(
    records: dict[Side, Object], name: str, other_name: str, involved: set[Side]
) -> dict[Side, Field]:
    fields = {}
    for side, record in records.items():
        found = [record.fields[key] for key in (name, other_name) if key in record.fields]
        if len(found) == 1:
            fields[side] = found[0]
        elif found or side in involved:
            return {}
    return fields
