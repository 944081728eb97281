"""What a handler was seen to read and to send."""

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.endpoints.servers.go import requests
from contractlint.endpoints.servers.go.requests import Role
from contractlint.endpoints.servers.limits import Limit
from contractlint.evaluate.origins.values import Frame, Origin
from contractlint.ir.form import Form


class Reply(Struct, eq=False):
    status: int | None
    """None if it is not known."""
    value: Origin | None
    """None if it is not JSON, or not known."""


class Reading(Struct, eq=False):
    """What a handler does for one method."""

    targets: list[tuple[requests.Effect, Origin]] = []
    """The values that a part of the request is decoded into."""
    query_keys: dict[str, Span] = {}
    form_keys: dict[str, Span] = {}
    body_keys: dict[str, Span] = {}
    """Those of a form that are never looked up in the query, such as files."""
    path_keys: dict[str, Span] = {}
    replies: list[Reply] = []
    statuses: list[int | None] = []
    """Each one that it sets, with a body or not."""
    lost: set[Role] = set()
    """The parts of the request that went where they cannot be followed."""
    refusals: list[tuple[Form, Frame]] = []
    """The tests under which the request is always turned down."""
    limits: list[Limit] = []
    """The words that a value must be for the request to succeed."""
    frames: list[Frame] = []
    tested_methods: list[str] = []

    def add(self, other: "Reading") -> None:
        self.targets += other.targets
        self.query_keys |= other.query_keys
        self.form_keys |= other.form_keys
        self.body_keys |= other.body_keys
        self.path_keys |= other.path_keys
        self.replies += other.replies
        self.statuses += other.statuses
        self.lost |= other.lost
        self.frames += (frame for frame in other.frames if frame not in self.frames)
