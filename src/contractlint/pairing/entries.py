"""What an audit keeps of a declaration that it has read: enough to pair it, and no syntax."""

import zlib
from typing import Literal

from msgspec import Struct

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.sides import read_side
from contractlint.core.errors import Unreadable
from contractlint.core.source import Span
from contractlint.pairing.homes import Home
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Notation
from contractlint.shapes.model import Array, Const, Field, Foreign, Object, Shape, Unknown, remembered
from contractlint.shapes.names import folded
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.scalars import spell
from contractlint.shapes.selection import Slot
from contractlint.shapes.variants import find_tag, tag_values


class Entry(Struct, eq=False, kw_only=True):
    options: DeclarationOptions
    home: Home
    """Its party: the code of one language in one package, or a document."""
    notation: Notation
    form: Literal["record", "union", "values", "check"]
    members: dict[str, str] = {}
    """Its fields, its values or the tags of its variants, each from its folded form to its spelling."""
    tag: str = ""
    """The field that tells the variants of a union apart."""
    sources: frozenset[int] = frozenset()
    """Where its members are written. A type shares some with one that is derived from it."""
    fingerprints: frozenset[int] = frozenset()
    """Of the objects that it may be."""
    declares_names: bool = False
    """It says how a name of several words is spelled on the wire."""
    is_go_row: bool = False
    """Its tags name columns, as well as keys."""

    @property
    def at(self) -> str:
        return self.options.at

    @property
    def path(self) -> str:
        return self.options.path

    @property
    def name(self) -> str:
        return self.options.fragment.partition("[")[0] or self.path.rpartition("/")[2].partition(".")[0]

    @property
    def kind(self) -> str:
        return self.notation.kind

    @property
    def is_erased(self) -> bool:
        """It is gone at run time, and so declares only what its own code uses."""
        return self.notation.name == "TypeScript"


def read_entry(project: Project, at: str, home: Home, *, as_keys: bool = False) -> Entry | None:
    """None for what is not data, such as a service or the props of a component."""
    options = DeclarationOptions(at=at.removesuffix("#"), as_="keys" if as_keys else None)
    side = read_side(project, options)
    entry = Entry(options=options, home=home, notation=side.declaration.notation, form="check")
    if entry.kind == "validator":
        return entry
    if not isinstance(side.writes, Slot):
        return None
    normal = normalize(side.writes.shape)
    if unknown := normal.shapes(Unknown):
        raise Unreadable(unknown[0].reason)
    if len(normal.options) == 1 and (arrays := normal.shapes(Array)):
        normal = normalize(arrays[0].items)
        entry.options = DeclarationOptions(at=f"{at}[]")
        if len(normal.open) == 1:
            return None
    objects = normal.shapes(Object)
    entry.fingerprints = frozenset(map(fingerprint, objects))
    if not normal.open:
        return _with_values(entry, normal)
    if len(objects) != len(normal.open):
        return None
    if len(objects) > 1:
        return _with_tags(entry, objects)
    if entry.notation.name == "Go":
        from contractlint.notations.go.reader import is_row

        entry.is_go_row = is_row(project, entry.path, entry.name)
    return _with_fields(entry, list(objects[0].fields.values()))


def overlap(first: Entry, second: Entry) -> float:
    """The share of the larger one's members that both have."""
    return len(first.members.keys() & second.members) / max(len(first.members), len(second.members), 1)


def fingerprint(shape: Object) -> int:
    """Tells an object from others in any process, and stays the same when lines move."""

    def compute() -> int:
        names = (f"{field.span.source.path}#{folded(field.name)}" for field in shape.fields.values())
        return zlib.crc32(" ".join(names).encode(errors="replace"))

    return remembered(shape, "fingerprint", compute)


def _with_values(entry: Entry, normal: Normal) -> Entry | None:
    values = [const for const in normal.shapes(Const) if const.value is not None]
    entry.form = "values"
    entry.members = {folded(spell(const.value)): spell(const.value) for const in values}
    entry.sources = frozenset(_place(const.span) for const in values)
    return entry if values else None


def _with_fields(entry: Entry, fields: list[Field]) -> Entry | None:
    if not fields or any(_is_code(field.shape) for field in fields):
        return None
    if entry.notation.name == "Go" and not any(field.named_explicitly for field in fields):
        return None  # A struct that is meant for JSON has tags.
    entry.form = "record"
    entry.members = {folded(field.name): field.name for field in fields}
    entry.sources = frozenset(_place(field.span) for field in fields)
    # Nobody writes snake_case in TypeScript unless the wire has it.
    entry.declares_names = any(
        (field.named_explicitly and field.name != folded(field.name))
        or (entry.home.language == "typescript" and "_" in field.name.strip("_"))
        for field in fields
    )
    return entry


def _with_tags(entry: Entry, variants: list[Object]) -> Entry | None:
    tag = find_tag([*variants], [*variants])
    if tag is None:
        return None
    values = [spell(value) for variant in variants for value in tag_values(variant, tag) or ()]
    entry.form, entry.tag = "union", tag
    entry.members = {folded(value): value for value in values}
    entry.sources = frozenset(
        _place(variant.fields[tag].span) for variant in variants if tag in variant.fields
    )
    return entry


def _is_code(shape: Shape) -> bool:
    return any(foreign.name == "function" for foreign in normalize(shape).shapes(Foreign))


def _place(span: Span) -> int:
    return zlib.crc32(span.source.path.encode(errors="replace")) << 28 | span.start
