"""Python's own classes with fields: dataclasses (and those of attrs), TypedDicts and named tuples."""

from contractlint.notations.python.annotations import term_of
from contractlint.notations.python.records import Record
from contractlint.notations.python.settings import Settings
from contractlint.notations.python.terms import Term
from contractlint.notations.views import Views
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Coerced, Object, Shape


class DataclassRecord(Record):
    def _is_read(self, settings: Settings) -> bool:
        return settings.flag("init") is not False

    def _also_converted(self, reads: Shape) -> Shape:
        return reads


class TypedDictRecord(Record):
    def _extra_term(self) -> Term | None:
        items = self._class.inherited_keyword("extra_items")
        return term_of(items, self._class.parameters) if items else None

    def _forbids_extra(self) -> bool:
        return super()._forbids_extra() or self._class.flag("closed")


class NamedTupleRecord(Record):
    def _as_arrays(self) -> Views:
        """A library that coerces also reads it from an object, by the names of its fields."""
        views = self._tuples(None)
        if self._gap or not self._context.coerces:
            return views
        by_name = Object(self._span, self._reads, strict=True)
        reads = Coerced(
            self._span, views.reads, lambda probe: isinstance(probe, dict) and judge(by_name, probe).accepted
        )
        return Views(reads, views.writes)
