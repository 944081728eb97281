"""What is kept of a declaration that it has read: enough to pair it, and no syntax."""

import zlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import DeclarationOptions
from contractlint.contracts.sides import Side, read_side
from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.pairing.homes import Home
from contractlint.project.checkout import Project
from contractlint.shapes.declarations import Notation
from contractlint.shapes.model import Array, Const, Field, Foreign, Object, Shape, Unknown, remembered
from contractlint.shapes.names import folded
from contractlint.shapes.normal import Normal, normalize
from contractlint.shapes.paths import format_path
from contractlint.shapes.scalars import spell
from contractlint.shapes.selection import Slot
from contractlint.shapes.variants import find_tag, tag_values


class Entry(Struct, eq=False, kw_only=True):
    options: DeclarationOptions
    home: Home
    notation: Notation
    form: Literal["record", "union", "values", "check", "array", "other", "code", "unknown"]
    """Only the first four are telling enough to be paired where no config says that they meet."""
    members: dict[str, str] = {}
    """Its fields, its values or the tags of its variants, each from its folded form to its spelling."""
    fields: dict[str, str] = {}
    """Those of all the objects that it may be, in the same way."""
    lists: frozenset[str] = frozenset()
    """The fields that list their strings, by their folded names."""
    has_unknown: bool = False
    """Some of its alternatives are not understood."""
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

    @property
    def is_data(self) -> bool:
        return self.form not in ("code", "unknown")

    def field_at(self, name: str) -> str:
        """The reference to the field of this folded name."""
        return f"{self.at}.{format_path((self.fields[name],))}"

    def side(self, project: Project, index: int = 0) -> Side:
        return read_side(project, self.options, index=index)


def read_entry(project: Project, options: DeclarationOptions, home: Home) -> Entry:
    side = read_side(project, options)
    entry = Entry(options=options, home=home, notation=side.declaration.notation, form="other")
    if entry.kind == "validator":
        entry.form = "check"
    elif isinstance(side.writes, Slot):
        normal = normalize(side.writes.shape)
        entry.has_unknown = bool(normal.shapes(Unknown))
        if normal.shapes(Object):
            _describe_objects(project, entry, normal)
        else:
            _describe_scalars(entry, normal)
    return entry


def by_keys_if_they_fit(project: Project, entry: Entry, namesakes: Iterable[Entry]) -> Entry:
    """A constant map as its keys, if a namesake lists just those and none lists just its values."""
    others = [other.members for other in namesakes if other is not entry and other.form == "values"]
    if entry.options.as_ or entry.kind != "values" or not others or entry.members in others:
        return entry
    try:
        keys = read_entry(project, replace(entry.options, as_="keys"), entry.home)
    except InputError:
        return entry
    return keys if keys.members in others else entry


def overlap(first: Entry, second: Entry) -> float:
    """The share of the larger one's members that both have."""
    return len(first.members.keys() & second.members) / max(len(first.members), len(second.members), 1)


def are_derived(first: Entry, second: Entry) -> bool:
    """One is mostly made from the other, or both from a third, so they change together."""
    return len(first.sources & second.sources) * 2 > min(len(first.sources), len(second.sources))


def fingerprint(shape: Object) -> int:
    """Tells an object from others in any process, and stays the same when lines move."""

    def compute() -> int:
        names = (f"{field.span.source.path}#{folded(field.name)}" for field in shape.fields.values())
        return zlib.crc32(" ".join(names).encode(errors="replace"))

    return remembered(shape, "fingerprint", compute)


def place(span: Span) -> int:
    """As `Entry.sources` has it."""
    return zlib.crc32(span.source.path.encode(errors="replace")) << 28 | span.start


def _describe_scalars(entry: Entry, normal: Normal) -> None:
    values = [const for const in normal.shapes(Const) if const.value is not None]
    entry.members = {folded(spell(const.value)): spell(const.value) for const in values}
    entry.sources = frozenset(place(const.span) for const in values)
    if entry.has_unknown:
        entry.form = "unknown"
    elif normal.shapes(Foreign):
        entry.form = "code"
    elif values and not normal.open:
        entry.form = "values"
    elif len(normal.options) == 1 and normal.shapes(Array):
        entry.form = "array"


def _describe_objects(project: Project, entry: Entry, normal: Normal) -> None:
    objects = normal.shapes(Object)
    fields = [field for shape in objects for field in shape.fields.values()]
    entry.fingerprints = frozenset(map(fingerprint, objects))
    entry.members = entry.fields = {folded(field.name): field.name for field in fields}
    entry.lists = frozenset(folded(field.name) for field in fields if _lists_strings(field.shape))
    entry.sources = frozenset(place(field.span) for field in fields)
    functions = sum(_is_function(field.shape) for field in fields)
    # What holds mostly functions is a service or a component's props, and never travels.
    if functions * 2 > len(fields):
        entry.form = "code"
    elif len(objects) == len(normal.open) > 1:
        _describe_union(entry, objects)
    elif len(normal.open) == 1 and fields and not functions:
        _describe_record(project, entry, fields)


def _describe_record(project: Project, entry: Entry, fields: list[Field]) -> None:
    if entry.notation.name == "Go":
        if not any(field.named_explicitly for field in fields):
            return  # A struct that is meant for JSON has tags.
        from contractlint.notations.go.reader import is_row

        entry.is_go_row = is_row(project, entry.path, entry.name)
    entry.form = "record"
    # Nobody writes snake_case in TypeScript unless the wire has it.
    entry.declares_names = any(
        (field.named_explicitly and field.name != folded(field.name))
        or (entry.home.language == "typescript" and "_" in field.name.strip("_"))
        for field in fields
    )


def _describe_union(entry: Entry, variants: list[Object]) -> None:
    if tag := find_tag([*variants], [*variants]):
        values = [spell(value) for variant in variants for value in tag_values(variant, tag) or ()]
        entry.form, entry.tag = "union", tag
        entry.members = {folded(value): value for value in values}
        entry.sources = frozenset(place(one.fields[tag].span) for one in variants if tag in one.fields)


def _lists_strings(shape: Shape) -> bool:
    normal = normalize(shape)
    if len(normal.open) == 1 and (arrays := normal.shapes(Array)):
        normal = normalize(arrays[0].items)
    return not normal.open and any(isinstance(const.value, str) for const in normal.shapes(Const))


def _is_function(shape: Shape) -> bool:
    return any(foreign.name == "function" for foreign in normalize(shape).shapes(Foreign))
