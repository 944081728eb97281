"""A difference between a call and its endpoint, with all that is needed to word it."""

from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.contents import fields_at
from contractlint.endpoints.links import Link
from contractlint.endpoints.mismatches import Mismatch
from contractlint.endpoints.model import Encoding, Endpoint, Exchange
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Field

Part: TypeAlias = Literal["query", "body", "response"]
PARTS: tuple[Part, ...] = ("query", "body", "response")


class Breakage(Struct, eq=False):
    link: Link
    endpoint: Endpoint
    """The one whose shapes apply, which lies behind `link.endpoint` if that only forwards."""
    part: Part
    mismatch: Mismatch
    is_enforced: bool
    """The reader checks its data at run time."""
    used_at: Span | None = None
    """Where the client reads a field that is never sent."""
    is_doubtful: bool = False
    """The two ends differ, but it is not known that anything comes of it."""
    is_dead: bool = False
    """Nothing uses the call. Where nothing uses any, they are a library's, and are not dead."""
    is_unread: bool = False
    """The client's type for a part of the reply is wrong, but no read is shown to suffer from it."""
    is_passed: bool = False
    """It shows in what a caller of the call's function passes, and not in the call itself."""
    is_offered: bool = False
    """The value is among the choices of a page, which a user may pick."""
    needs: Encoding | None = None
    """The only encoding that the endpoint takes, where the body has the other."""
    is_in_path: bool = False
    """The value is a word of the path, which is judged as the text of a query is."""
    belongs_in: Part | None = None
    """Where the endpoint reads a key that is sent in another place."""

    @property
    def other_part(self) -> Part:
        """Of a request: the query if this is in the body, and else the body."""
        return "query" if self.part == "body" else "body"

    @property
    def is_guard(self) -> bool:
        """The shapes are those of a document that a server in the checkout enforces."""
        return self.endpoint.from_document and self.endpoint is not self.link.endpoint


class Keys:
    """How many keys the two ends share, and have alone, in the object in which they differ."""

    def __init__(self, found: Breakage) -> None:
        client, server = (_keys_of(found, is_client=is_client) for is_client in (True, False))
        self.of_client = client
        self.of_server_alone = [field for name, field in server.items() if name not in client]
        self.only_server = len(self.of_server_alone)
        self.common = len(server) - self.only_server
        self.only_client = len(client) - self.common

    @property
    def is_swap(self) -> bool:
        """Each end has one key that the other lacks, as after a rename."""
        return self.only_client == self.only_server == 1


def part_of(exchange: Exchange, part: Part) -> Declaration | None:
    return exchange.query if part == "query" else exchange.body if part == "body" else exchange.response


def steps_to(mismatch: Mismatch) -> tuple[str, ...]:
    """Its path, spelled as the reads of a reply are."""
    return tuple(step if isinstance(step, str) else "[]" for step in mismatch.difference.path)


def _keys_of(found: Breakage, *, is_client: bool) -> dict[str, Field]:
    declaration = part_of((found.link.call if is_client else found.endpoint).exchange, found.part)
    if declaration is None:
        return {}
    is_reader = is_client == (found.part == "response")
    shape = declaration.reads if is_reader else declaration.writes
    return fields_at(shape, found.mismatch.difference.path[:-1])
