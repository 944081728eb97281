"""What an audit keeps of each declaration: enough to pair it, and no syntax."""

import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from contractlint.audit.names import fold, words
from contractlint.audit.scope import DATA, version_of
from contractlint.audit.sketches import takes_a_type
from contractlint.core.source import Span
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Array, Const, Foreign, Object, Shape, remembered
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import Items, Variant, format_path
from contractlint.shapes.scalars import spell
from contractlint.shapes.variants import find_tag, tag_values

T = TypeVar("T")
_LANGUAGES = {".py": "python", ".pyi": "python", ".rs": "rust", ".go": "go"}
_LANGUAGES |= dict.fromkeys(DATA, "data")
_TABLE = re.compile(
    r"table ?= ?True|__tablename__|@Column\(|\b(?:FromRow|Queryable|DeriveEntityModel)\b"
    r'|\b(?:gorm|xorm|bun):"'
)


class Counterpart(Struct, array_like=True):
    at: str
    home: tuple[str, str]
    """Its language and package."""
    overlap: float
    is_qualified: bool
    """Its name adds a word that does not make it a variant, as `RunFrontend` does to `Run`."""


class Entry(Struct, eq=False, kw_only=True):
    at: str
    names: list[str]
    """Its own, then those of its aliases."""
    notation: str
    kind: str
    package: str
    form: Literal["record", "enum"] = "record"
    part: Literal["whole", "field", "tag", "variant"] = "whole"
    owner: str = ""
    """The declaration that it is a part of."""
    members: dict[str, str] = {}
    """Each field or value, from its folded form to its spelling."""
    tags: dict[str, str] = {}
    """Fields that have one fixed value."""
    origin: int = 0
    """Where its shape is written; aliases share it."""
    sources: frozenset[int] = frozenset()
    """Where its members are written; a derived type shares some with its base."""
    is_alias: bool = False
    declares_names: bool = False
    """It says how a name of several words is spelled on the wire."""
    is_private: bool = False
    """A type or list that its file does not export."""
    is_serialised: bool = False
    """Its notation reads, writes or describes JSON, or it is an enum in a field of one that does."""
    holds: frozenset[int] = frozenset()
    """Where the values of its fields' enums are written, if it is serialised."""
    is_stored: bool = False
    """A row of a database."""
    takes_a_type: bool = False
    """A check whose parameter has a type already, and so applies a rule instead of guarding a shape."""
    is_superseded: bool = False
    """In a document that has a sibling for a later version."""
    counterparts: list["Counterpart"] = []
    """The records of related names in other languages."""
    aliases: list[str] = []
    commonness: int = 0
    """How many declarations share even its rarest member."""
    links: list[str] = []
    """References to the types that its code says it stands for."""
    cited: str = ""
    """The name that its doc comment links to."""

    @property
    def path(self) -> str:
        return self.at.partition("#")[0]

    @property
    def title(self) -> str:
        return self.at.partition("#")[2] or posixpath.basename(self.path)

    @property
    def language(self) -> str:
        return language_of(self.path)

    @property
    def version(self) -> str:
        """A schema takes the version of the operations that use it."""
        used_in = {version_of(alias) for alias in self.aliases}
        return version_of(self.at) or (used_in.pop() if len(used_in) == 1 else "")


def language_of(path: str) -> str:
    return _LANGUAGES.get(posixpath.splitext(path)[1], "typescript")


def entries_of(blank: Entry, declaration: Declaration, extent: Span) -> Iterator[Entry]:
    """The declaration, and its parts that other code may declare on their own. `extent` is its text."""
    shape = declaration.writes
    blank = replace(blank, is_stored=blank.language != "data" and bool(_TABLE.search(extent.text)))
    if arrays := _sole(shape, Array):
        shape = arrays[0].items
        blank = replace(blank, at=blank.at + format_path((Items(),)))
        if " " in blank.at.partition("#")[2] or not _is_inside(normalize(shape).span, extent):
            return
    if enum := _enum(blank, shape, extent):
        yield enum
    elif len(objects := _sole(shape, Object)) == 1:
        yield from _record(blank, objects[0], extent)
    elif objects and (tag := find_tag([*objects], [*objects])):
        yield from _tagged_union(blank, objects, tag, extent)


def _sole(shape: Shape, kind: type[T]) -> list[T]:
    """The alternatives, if all but null are of one kind."""
    normal = normalize(shape)
    found = normal.shapes(kind)
    return found if len(found) == len(normal.options) - (None in normal.literals) else []


def _enum(blank: Entry, shape: Shape, extent: Span) -> Entry | None:
    consts = [const for const in _sole_consts(shape) if isinstance(const.value, str)]
    are_own = {_is_inside(const.span, extent) for const in consts}
    # One that adds values to another enum is derived from it, and differs on purpose.
    if len(consts) < 2 or len(are_own) > 1:
        return None
    sources = _places(const.span for const in consts)
    return replace(
        blank,
        form="enum",
        members={fold(const.value): const.value for const in consts},
        origin=hash(sources),
        sources=sources,
        is_alias=are_own == {False},
    )


def _sole_consts(shape: Shape) -> list[Const]:
    normal = normalize(shape)
    return [] if normal.open else normal.shapes(Const)


def _enum_of(shape: Shape) -> list[Const]:
    normal = normalize(shape)
    items = (normalize(array.items) for array in normal.shapes(Array))
    return [const for each in (normal, *items) for const in each.shapes(Const)]


def validator_entry(blank: Entry, extent: Span) -> Entry | None:
    """From its text alone: evaluating is slow, and is worth it only for a function that finds a group."""
    text = extent.text
    parameter = re.search(r"\(\s*(\w+)", text)
    if not parameter:
        return None
    names = [parameter[1], *re.findall(rf"(\w+)(?::[^=\n]+)? = {parameter[1]}\b(?![.\[])", text)]
    value = rf"\b(?:{'|'.join(names)})\b"
    member = rf"""{value}(?: as [^)]+\))?\??(?:\.get\(["']|\[["']|\.(?!\w+\())(\w+)"""
    reads = rf"""{member}|["'](\w+)["'] (?:not )?in {value}"""
    fields = [first or second for first, second in re.findall(reads, text)]
    patterns = re.findall(rf"\{{([\w\s,:]*)\}} = {value}(?![.\[])", text)
    fields += [
        each.partition(":")[0].strip() for names in patterns for each in names.split(",") if each.strip()
    ]
    members = fields or [each for each in re.findall(r"""["']([\w.:/-]+)["']""", text) if each != "string"]
    return replace(
        blank,
        form="record" if fields else "enum",
        members={fold(name): name for name in members},
        origin=place(extent),
        takes_a_type=takes_a_type(text),
    )


def _record(blank: Entry, shape: Object, extent: Span) -> Iterator[Entry]:
    fields = list(shape.fields.values())
    # What holds functions is an interface or a component's props, and never travels.
    if not fields or sum(bool(normalize(field.shape).shapes(Foreign)) for field in fields) * 4 > len(fields):
        return
    spans = [field.span for field in fields]
    consts = {field.name: _sole_consts(field.shape) for field in fields}
    if blank.notation == "Go":
        blank = replace(blank, is_serialised=any(field.named_explicitly for field in fields))
    held = fields if blank.is_serialised else []
    yield replace(
        blank,
        holds=_places(const.span for each in held for const in _enum_of(each.shape)),
        members={fold(field.name): field.name for field in fields},
        tags={fold(name): spell(values[0].value) for name, values in consts.items() if len(values) == 1},
        origin=hash((*map(place, spans), *(field.optional for field in fields))),
        sources=_places(spans),
        is_alias=not any(_is_inside(span, extent) for span in spans),
        declares_names=any(field.named_explicitly and len(words(field.name)) > 1 for field in fields),
    )
    for field in fields if " " not in blank.at.partition("#")[2] else ():
        if len(consts[field.name]) > 1 and _is_inside(field.span, extent):
            enum = _enum(_part(blank, "field", field.name, field.name), field.shape, extent)
            yield from [enum] if enum and not enum.is_alias else ()


def _tagged_union(blank: Entry, members: list[Object], tag: str, extent: Span) -> Iterator[Entry]:
    if " " in blank.at.partition("#")[2]:
        return
    values = {
        member: [each for each in tag_values(member, tag) or () if isinstance(each, str)]
        for member in members
    }
    sources = _places(member.fields[tag].span for member in members)
    yield replace(
        _part(blank, "tag", tag, tag),
        form="enum",
        members={fold(value): value for listed in values.values() for value in listed},
        origin=hash(sources),
        sources=sources,
        is_alias=not any(_is_inside(member.span, extent) for member in members) and "|" not in extent.text,
    )
    for member, listed in values.items():
        others = [field.span for name, field in member.fields.items() if name != tag]
        if len(listed) == 1 and any(_is_inside(span, extent) for span in others):
            yield from _record(_part(blank, "variant", Variant(tag, listed[0]), listed[0]), member, extent)


def _part(whole: Entry, part: Literal["field", "tag", "variant"], step: str | Variant, word: str) -> Entry:
    joint = "." * (isinstance(step, str) and not whole.at.endswith("#"))
    names = [" ".join((*words(name), word)) for name in whole.names]
    return replace(
        whole,
        at=whole.at + joint + format_path((step,)),
        names=names,
        part=part,
        owner=whole.at,
        links=[],
        cited="",
    )


def fingerprint(shape: Object) -> int:
    """Equal to the hash of its entry's `sources`, in any process."""
    return remembered(
        shape, "fingerprint", lambda: hash(_places(field.span for field in shape.fields.values()))
    )


def _is_inside(span: Span, extent: Span) -> bool:
    return span.source is extent.source and extent.start <= span.start <= extent.end


def place(span: Span) -> int:
    return zlib.crc32(span.source.path.encode(errors="replace")) << 28 | span.start


def _places(spans: Iterable[Span]) -> frozenset[int]:
    return frozenset(map(place, spans))
