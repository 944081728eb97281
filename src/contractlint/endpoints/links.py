"""What linking gives: for each call, the endpoint that answers it or the reason why none was found."""

from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.endpoints.matching import Segments, segments
from contractlint.endpoints.model import INVOKE, TOOL, Call, Endpoint

Outcome: TypeAlias = Literal["linked", "missing", "absent", "hidden", "outside", "unknown"]
"""`absent`: its server is not in the checkout. `hidden`: its route may be among those that cannot be read.
`outside`: it goes to a third party or a static file. `unknown`: the call itself cannot be followed."""


class Link(Struct, eq=False):
    call: Call
    path: Segments = ()
    """In full, with the base that was settled on."""
    outcome: Outcome = "unknown"
    endpoint: Endpoint | None = None
    why: str = ""
    """Why it is not linked, or why the shapes of its endpoint may not be the ones that apply."""
    nearest: Endpoint | None = None
    """What a call with no endpoint may have meant."""
    is_slip: bool = False
    """It is so close to `nearest` that it can mean no other endpoint, on this server or another."""
    cause: str = ""
    """Calls with no endpoint that share this text make one finding."""
    is_base_proven: bool = True
    """False if no call with this base is linked, so that it may be the address of any server."""
    rivals: tuple[Endpoint, ...] = ()
    """The endpoints of other servers that fit as well, and lie as near."""
    frameworks: frozenset[str] = frozenset()
    """Of the endpoints that the calls with this base reach."""

    @property
    def route(self) -> str:
        return route_name(self.call.method or "?", "/".join(self.path))

    def settle(self, outcome: Outcome, why: str, cause: str = "") -> None:
        self.outcome, self.why, self.cause, self.endpoint = outcome, why, cause, None


def route_name(method: str, path: str) -> str:
    if method == TOOL:
        return f"the tool `{path}`"
    return f"the command `{path}`" if method == INVOKE else f"{method} /{'/'.join(segments(path))}"


def name_of(endpoint: Endpoint) -> str:
    return route_name(endpoint.method, endpoint.path)
