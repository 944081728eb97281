"""One difference between two declarations, with what the audit knows of each."""

import re

from msgspec import Struct

from contractlint.audit.entries import Entry
from contractlint.audit.names import Likeness, concepts
from contractlint.audit.pairing import Pair
from contractlint.rules.contracts.pairs import Conflict
from contractlint.rules.contracts.sides import Side
from contractlint.shapes.differences import Difference

_CLIENT_FOLDER = re.compile(
    r"(?:^|[/_-])(?:sdks?|clients?|frontends?|web|webapp|ui|cli|mobile|dashboard|extension)(?:[_-][\w-]*)?/"
)


class End(Struct, eq=False):
    side: Side
    entry: Entry
    output: str
    """The generated document or folder that it is in; empty if it is written by hand."""

    @property
    def kind(self) -> str:
        return self.entry.kind

    @property
    def is_view(self) -> bool:
        """A plain type or a form's schema that someone wrote for their own use, and so is often loose."""
        is_in_a_component = self.kind == "parser" and self.entry.path.endswith((".tsx", ".jsx"))
        return is_in_a_component or not (self.entry.is_serialised or self.output)

    @property
    def is_client(self) -> bool:
        return self.entry.language != "data" and bool(_CLIENT_FOLDER.search(self.entry.path))

    @property
    def roles(self) -> set[str]:
        """Whether its names call it a request or a response."""
        return {"request", "response"} & concepts(self.entry.names[0])


class Case(Struct, eq=False):
    conflict: Conflict
    writer: End
    reader: End
    pair: Pair
    is_chosen: bool
    """The reader lists fewer values here than its own package does for the writer's enum."""
    likelihood: float = 0
    """That it is a bug."""

    @property
    def difference(self) -> Difference:
        return self.conflict.difference

    @property
    def ends(self) -> tuple[End, End]:
        return self.writer, self.reader

    @property
    def is_surely_one(self) -> bool:
        return self.pair.is_linked or self.pair.names == Likeness.SAME

    @property
    def is_to_a_server(self) -> bool:
        return self.writer.is_client and not self.reader.is_client

    @property
    def is_against_the_flow(self) -> bool:
        """A server never writes a request to its client, nor a client a response to its server."""
        roles = self.writer.roles | self.reader.roles
        is_to_a_client = self.reader.is_client and not self.writer.is_client
        return roles == {"response"} if self.is_to_a_server else is_to_a_client and roles == {"request"}

    @property
    def is_one_language(self) -> bool:
        return self.writer.entry.language == self.reader.entry.language
