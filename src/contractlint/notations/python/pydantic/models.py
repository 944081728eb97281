"""The shape of a class that derives from `BaseModel`, `BaseSettings` or `RootModel`."""

from contractlint.notations.python.both_directions import same
from contractlint.notations.python.members import Member, all_members
from contractlint.notations.python.records import Record
from contractlint.notations.python.terms import Named
from contractlint.notations.views import Views
from contractlint.shapes.model import Unknown


class PydanticModel(Record):
    def _members(self) -> dict[str, Member]:
        return all_members(self._class, infer=self._context.config.dialect.infers_fields)

    def _views_of_members(self, members: dict[str, Member]) -> Views:
        """A root model is its one field."""
        root = self._root(members)
        if root is None:
            return super()._views_of_members(members)
        self._add(root)
        if self._gap or not self._reads:
            return same(self._gap or Unknown(self._span, "the root of this model is not understood"))
        views = Views(*(next(iter(view.values())).shape for view in (self._reads, self._writes)))
        return self._with_model_hooks(views, is_record=False)

    def _root(self, members: dict[str, Member]) -> Member | None:
        base = self._class.root("pydantic.RootModel")
        if base is None:
            return members.get("__root__")
        term = base.arguments[0] if base.arguments else Named(base.span, name="typing.Any")
        return members.get("root") or Member("root", self._span, term)
