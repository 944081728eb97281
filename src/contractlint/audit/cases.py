"""One difference between two declarations, with what the audit knows of each."""

import re

from msgspec import Struct

from contractlint.audit.entries import Entry, place
from contractlint.audit.grouping import Homes
from contractlint.audit.names import Likeness, concepts, words
from contractlint.audit.pairing import Pair
from contractlint.audit.usage import Usage
from contractlint.contracts.conflicts import Conflict
from contractlint.contracts.sides import Side
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Const
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot, select

BLATANT = 0.95
CONFIDENT = 0.5
LOOSE = 0.45
"""Nothing shows that it is meant, but repositories that have many such differences seldom mind them."""
DOUBTFUL = 0.25
UNLIKELY = 0.1

_FOLDER = r"(?:^|[/_-])(?:{})(?:[_-][\w-]*)?/"
_LIBRARY = re.compile(_FOLDER.format("sdks?|clients?"))
_COMMAND_LINE = re.compile(_FOLDER.format("cli"))
_SCREENS = re.compile(_FOLDER.format("frontends?|web|webapp|webui|ui|mobile|dashboard|extension|components"))


class End(Struct, eq=False):
    side: Side
    entry: Entry
    output: str
    """The generated document or folder that it is in; empty if it is written by hand."""
    title: str
    """Of the API, if it is in an OpenAPI document."""

    @property
    def kind(self) -> str:
        return self.entry.kind

    @property
    def is_view(self) -> bool:
        """A plain type or a form's schema that someone wrote for their own use, and so is often loose."""
        is_a_form = self.kind == "parser" and self.is_in_a_component
        return is_a_form or not (self.entry.is_serialised or self.output)

    @property
    def is_in_a_component(self) -> bool:
        return self.entry.path.endswith((".tsx", ".jsx"))

    @property
    def is_app(self) -> bool:
        """By its path, part of what people use, as against a server or a library."""
        path, language = self.entry.path, self.entry.language
        is_on_a_screen = language == "typescript" and _SCREENS.search(path) and "sdk" not in path
        return language != "data" and bool(
            is_on_a_screen or self.is_in_a_component or _COMMAND_LINE.search(path)
        )

    @property
    def is_client(self) -> bool:
        return self.is_app or (self.entry.language != "data" and bool(_LIBRARY.search(self.entry.path)))

    @property
    def roles(self) -> frozenset[str]:
        """Whether its name calls it a request or a response."""
        return concepts(self.entry.names[0]) & {"request", "response"}

    @property
    def is_message(self) -> bool:
        """Its name says that it is sent as it is, and is not the options of a function that sends."""
        return not {"request", "body"}.isdisjoint(words(self.entry.names[0]))


class Setting(Struct, eq=False):
    """What the differences of one group have around them."""

    ends: list[End]
    homes: Homes
    usage: Usage
    conflicts: list[Conflict]

    def differing_from(self, end: End, like: Difference) -> list[End]:
        """The declarations that have this sort of difference with one, at this place."""
        here = (
            each
            for each in self.conflicts
            if (each.difference.code, each.difference.path) == (like.code, like.path)
        )
        pairs = (
            {each.writer.index, each.reader.index} for each in here if each.difference.probe == like.probe
        )
        return [self.ends[index] for pair in pairs if end.side.index in pair for index in pair]


class Case(Struct, eq=False):
    conflict: Conflict
    writer: End
    reader: End
    pair: Pair
    group: Setting
    likelihood: float = 0
    """That it is a bug."""
    is_loose: bool = False
    """It is a bug if the repository is otherwise strict."""

    @property
    def difference(self) -> Difference:
        return self.conflict.difference

    @property
    def ends(self) -> tuple[End, End]:
        return self.writer, self.reader

    @property
    def roles(self) -> frozenset[str]:
        return self.writer.roles | self.reader.roles

    @property
    def is_surely_one(self) -> bool:
        return self.pair.is_linked or self.pair.names == Likeness.SAME

    @property
    def is_one_language(self) -> bool:
        return self.writer.entry.language == self.reader.entry.language

    @property
    def is_to_a_server(self) -> bool:
        return self.writer.is_client and not self.reader.is_client

    @property
    def is_to_a_client(self) -> bool:
        return self.reader.is_client and not self.writer.is_client

    @property
    def is_against_the_flow(self) -> bool:
        """A server never writes a request to its client, nor a client a response to its server."""
        if self.is_to_a_server:
            return self.roles == {"response"}
        return self.is_to_a_client and self.roles == {"request"}

    @property
    def is_chosen(self) -> bool:
        """The reader's package has the writer's whole enum too, and uses another for this field."""
        homes = self.group.homes
        whole = homes.get(place(self.difference.written_at))
        read = select(self.reader.side.reads, self.difference.path)
        if self.reader.entry.form == "enum" or whole is None or not isinstance(read, Slot):
            return False
        own = (homes.get(place(const.span)) for const in normalize(read.shape).shapes(Const))
        return self.reader.entry.package in whole.packages and whole not in own

    def is_used_by_its_writer(self) -> bool:
        """Whether the writer's package spells the refused value outside its lists of values."""
        return self.group.usage.is_used(self.writer.entry, self.difference.written_at, self.difference.probe)

    def holders(self) -> list[End]:
        """All the declarations of the group that have the field."""
        slots = ((end, select(end.side.meant, self.difference.path)) for end in self.group.ends)
        return [end for end, slot in slots if isinstance(slot, Slot) and slot.declared]
