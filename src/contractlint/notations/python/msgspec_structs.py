"""msgspec: its structs, and how it parses the types inside them."""

from collections.abc import Callable

from msgspec import structs

from contractlint.core.errors import Unreadable
from contractlint.documents.nodes import Json
from contractlint.ir.form import RecordOf
from contractlint.languages.python.idioms import string_in
from contractlint.notations.python.annotations import unalias
from contractlint.notations.python.classes import try_class
from contractlint.notations.python.context import Library
from contractlint.notations.python.expressions import Expression
from contractlint.notations.python.fields import settings_for
from contractlint.notations.python.members import Member, own_members
from contractlint.notations.python.naming import GENERATORS, generated_name, joined_words
from contractlint.notations.python.records import Record
from contractlint.notations.python.settings import Names, Settings
from contractlint.notations.python.terms import Declared, Named, Term, UnionOf
from contractlint.notations.views import Views
from contractlint.shapes.declarations import Notation
from contractlint.shapes.model import Const, Field

_ANY_TAG = "*"
_NAMING_STYLES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "camel": lambda name: joined_words(name, str),
    "pascal": lambda name: joined_words(name, str.title),
    "kebab": lambda name: name.strip("_").replace("_", "-"),
}


class Msgspec(Library):
    notation = Notation("msgspec", "parser", has_limits=True)
    metadata_origins = ("msgspec.",)

    def union_tag(self, members: tuple[Term, ...]) -> str | None:
        return _ANY_TAG if sum(map(_may_be_struct, members)) > 1 else None


MSGSPEC = Msgspec()


class MsgspecStruct(Record):
    def _views_of_members(self, members: dict[str, Member]) -> Views:
        self._add_tag()
        return super()._views_of_members(members)

    def _omits_defaults(self) -> bool:
        return self._class.flag("omit_defaults")

    def _forbids_extra(self) -> bool:
        return self._class.flag("forbid_unknown_fields")

    def _as_arrays(self) -> Views | None:
        if not self._class.flag("array_like"):
            return None
        anything = Named(self._span, name="typing.Any")
        return self._tuples(None if self._forbids_extra() else self._views_of(anything, Settings()).reads)

    def _names(self, name: str, settings: Settings) -> Names:
        """A field that is declared again keeps its wire name, unless it is given another."""
        for ancestor in self._class.lineage:
            if isinstance(declared := own_members(ancestor.declared).get(name), Member):
                stated = settings_for(declared, self._context).options.get("name")
                rename = ancestor.declared.inherited_keyword("rename")
                wire = stated.text() if stated else _renamed(rename, name) if rename else None
                if wire is not None:
                    return Names((wire or name,), wire or name, is_explicit=True)
        return Names((name,), name)

    def _add_tag(self) -> None:
        tag, key = self._class.inherited_keyword("tag"), self._class.inherited_keyword("tag_field")
        stated = tag or key
        if stated is None or (tag and tag.span.text == "False") or (stated.is_none and not key):
            return
        value = _tag_value(tag, self._class.definition.qualified_name)
        name = key.text() if key and not key.is_none else "type"
        span = stated.span if "tag" in self._class.keywords else self._span
        written = self._writes[name] = Field(name, span, Const(span, value), named_explicitly=True)
        self._reads[name] = structs.replace(
            written, optional=self._tag is None and not self._class.flag("array_like")
        )


def _tag_value(tag: Expression | None, class_name: str) -> Json:
    """`tag` is true, a value, or a function of the name of the class."""
    if tag is None or tag.is_none or tag.span.text == "True":
        return class_name
    try:
        return tag.constant()
    except Unreadable:
        known = GENERATORS.get(tag.library_name())
        return known(class_name) if known else tag.result(class_name)


def _renamed(rename: Expression, name: str) -> str | None:
    """`rename` is a dict, a function, or the name of a style."""
    last = rename.followed()
    if isinstance(last.node, RecordOf) or last.called_name() == "builtins.dict":
        entry = last.entries().get(name)
        return entry.text() if entry else None
    style = string_in(last.node)
    if style is None:
        return generated_name(rename, name)
    if style not in _NAMING_STYLES:
        raise rename.unreadable("is not a naming style of msgspec")
    return _NAMING_STYLES[style](name)


def _may_be_struct(term: Term) -> bool:
    term = unalias(term)
    declared = try_class(term.definition) if isinstance(term, Declared) else None
    return declared.root("msgspec.Struct") is not None if declared else isinstance(term, UnionOf)
