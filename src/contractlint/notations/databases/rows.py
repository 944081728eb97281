"""A table, whichever notation declares it, and the declaration of its rows."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.shapes.declarations import Declaration, Notation
from contractlint.shapes.model import (
    Array,
    Const,
    Default,
    Field,
    Foreign,
    Number,
    Object,
    Shape,
    String,
    Union,
    Unknown,
    remembered,
    union,
)
from contractlint.shapes.normal import normalize

Maker = Callable[[Span], Shape]


class Column(Struct, eq=False):
    name: str
    """In code, and so in a row."""
    span: Span
    shape: Shape
    """Without null."""
    is_nullable: bool = False
    default: Default | None = None
    stored_name: str = ""
    """Its name in the database, if the notation states one."""
    stored_shape: Shape | None = None
    """Set where the database holds other values than the code sees, as for an enum that is mapped."""
    stored_table: str = ""
    """Set where the table of a parent model holds it."""
    is_hidden: bool = False
    """A query gives it only when it asks for it."""

    @property
    def value_shape(self) -> Shape:
        return (
            Union(self.shape.span, (self.shape, Const(self.span, None))) if self.is_nullable else self.shape
        )


class Table(Struct, eq=False, dict=True):
    name: str
    span: Span
    notation: Notation
    columns: dict[str, Column] = {}
    gap: Unknown | None = None
    """Why it may have more columns."""
    stored_name: str = ""
    """Its name in the database; empty if that is not known."""
    other_fields: dict[str, Field] = {}
    """What the class of a model declares besides its columns."""
    is_abstract: bool = False
    """It is only a base or a view of other models, with no table of its own."""
    other_columns: list[Column] = []
    """What the database holds and a row does not show under that name, such as the key of a relation."""
    stored_gap: Unknown | None = None
    """Why the database may hold more columns, although all that a row has is known."""
    has_validator: bool = False
    """A reference to the model means what a validator's decorators let pass, and not its rows."""

    def leave_columns_to(self, parent: "Table", names: Iterable[str]) -> None:
        for name in self.columns.keys() & set(names):
            self.columns[name].stored_table = parent.columns[name].stored_table or parent.stored_name

    def stored_columns(self) -> dict[str, Column]:
        """By their full names in the database, in lower case."""
        table = self.stored_name or self.name
        return {
            f"{column.stored_table or table}.{column.stored_name or column.name}".lower(): column
            for column in (*self.other_columns, *self.columns.values())
        }


def database_notation(name: str) -> Notation:
    """A column states a length at most, so it abstains on patterns and formats."""
    return Notation(name, "schema", has_forms=False, is_stored=True)


def row_shape(table: Table) -> Object:
    """What a query gives: every column is there, even one that holds null."""
    return remembered(table, "row", lambda: _object(table, is_inserted=False))


def table_declaration(table: Table, name: str = "") -> Declaration:
    """It writes whole rows. It reads what may be inserted, which can leave out what the database fills in."""
    inserted = remembered(table, "inserted", lambda: _object(table, is_inserted=True))
    return Declaration(name or table.name, table.span, table.notation, inserted, row_shape(table))


def enumeration(span: Span, values: Iterable[tuple[Json, Span]]) -> Shape:
    return Union(span, tuple(Const(place, value) for value, place in values))


def computed_default(span: Span) -> Default:
    return Default(None, span, known=False)


def whole_number(span: Span) -> Shape:
    return Number(span, integer=True)


def formatted(format: str) -> Maker:
    return lambda span: String(span, format=format, implied=True)


def date_object(span: Span) -> Shape:
    return Foreign(span, "Date", formatted("date-time")(span))


def listed_values(shape: Shape) -> dict[str | int, Const]:
    """Strings and whole numbers. Empty for a shape that does not list its values."""
    normal = normalize(shape)
    constants = () if normal.open else normal.shapes(Const)
    return {
        const.value: const
        for const in constants
        if isinstance(const.value, str | int) and not isinstance(const.value, bool)
    }


def listed_strings(shape: Shape) -> dict[str, Const]:
    return {value: const for value, const in listed_values(shape).items() if isinstance(value, str)}


def unknown_in(shape: Shape) -> Unknown | None:
    """The first part of a column's value, or of its items, that is not understood."""
    normal = normalize(shape)
    inner = (unknown_in(array.items) for array in normal.shapes(Array))
    return next(filter(None, (*normal.shapes(Unknown), *inner)), None)


def without_null(shape: Shape) -> Shape:
    """For a stated type, since the column decides whether it may be null."""
    normal = normalize(shape)
    if "null" not in normal.kinds or normal.foreign:
        return shape
    kept = (option.shape for option in normal.options)
    return union(shape.span, *(one for one in kept if not isinstance(one, Const) or one.value is not None))


def _object(table: Table, *, is_inserted: bool) -> Object:
    fields = {
        name: Field(
            name,
            column.span,
            column.value_shape,
            optional=(column.is_nullable or column.default is not None) if is_inserted else column.is_hidden,
            default=column.default if is_inserted else None,
        )
        for name, column in table.columns.items()
    }
    return Object(table.span, fields | table.other_fields, table.gap)
