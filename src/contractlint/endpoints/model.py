"""An endpoint and a call, whatever framework or library they are written with."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Field, Shape

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "CONNECT", "QUERY")
ANY_METHOD = "ALL"
INVOKE = "INVOKE"
"""The method of a Tauri command, whose path is its name."""
TOOL = "TOOL"
"""The method of an MCP tool, whose path is its name too."""
NODE_HTTP = "node:http"
Encoding: TypeAlias = Literal["json", "form"]


class Passed(Struct, eq=False):
    """What the callers of a call's function are seen to give it, where the call itself has only a type."""

    query: Shape | None = None
    body: Shape | None = None
    tested: set[str] = set()
    """The values that the code branches on before it sends."""
    left_out: set[str] = set()
    """The keys that hold a parameter which no caller gives a value."""
    in_url: dict[str, Shape] = {}
    """The values of the keys that the URL itself spells, as in `?kind=${kind}`."""


class Exchange(Struct, eq=False):
    """What one end says about the data of a request and its success response.

    None means that it is not known, and so does `Anything` inside a shape: neither raises an alarm. An object
    whose `extra` is None has no other keys, so an end that sends or reads nothing has an empty object.
    """

    query: Declaration | None = None
    body: Declaration | None = None
    """For a command, its arguments."""
    response: Declaration | None = None
    encoding: Encoding = "json"
    """A form, multipart or not, carries only text and files, as a query does."""
    takes_only: Encoding | None = None
    """For an endpoint: it is known to refuse the other encoding, or to read nothing of it."""
    status: int = 200
    read_passed: Callable[[], Passed] = Passed
    """For a call. It reads further files, so it is asked only where the answer can change a verdict."""
    is_reply_lost: bool = False
    """For a call: code takes its reply, and could not be followed to what it expects."""
    replies_read: dict[tuple[str, ...], Span] = {}
    """For a call: the fields that are read off the reply right there. `[]` is a step into a list."""
    replies_needed: frozenset[tuple[str, ...]] = frozenset()
    """The keys among those read that have no guard and no fallback."""
    replies_probed: frozenset[tuple[str, ...]] = frozenset()
    """The keys among those read that a function only looks for as it hands the reply on."""
    replies_added: frozenset[tuple[str, ...]] = frozenset()
    """The keys that the code puts in the reply, or in a copy of it, and does not read there."""
    optional_envelope: str = ""
    """For a call that takes `response` from under this key if the reply has it, and else from the top."""
    forwards: dict[Literal["query", "body", "response"], tuple[Span, ...]] = {}
    """For a proxy: the parts that it passes on unchanged, which are those of the endpoint that it calls.

    The spans are those of the library's call and of each call that leads to it. One is a `Call.span`.
    """
    segments: dict[str, Field] = {}
    """For an endpoint: the parameters of its path that have a type."""
    read_path_keys: Callable[[], dict[str, Span]] = dict
    """For an endpoint: the parameters of a path that its handler reads by name."""
    payload: Declaration | None = None
    """For an endpoint whose `response` is not known: what it gives to code that may put an envelope on it."""
    is_pooled: bool = False
    """The endpoint takes a key from the query or from the body, whichever has it."""
    incidental: frozenset[str] = frozenset()
    """The keys of the query that only middleware looks at, as a guard looks for a token."""
    beyond_type: Callable[[Sequence[object]], Collection[str]] = lambda _: ()
    """The ways in which a field that `response` lacks may be sent all the same. See `past_types`."""


class Placement(Struct, frozen=True):
    """A router that a route is reached through."""

    made_at: tuple[Span, ...]
    """Where it is made, and the code of each frame that leads there, from the inside out."""
    above: str
    """The start of the full path that comes from outside it."""
    is_of_callback: bool = False
    """It comes from code that was not followed, as to a callback, and that code may well serve it."""


class _End(Struct, eq=False, dict=True, kw_only=True):
    read_exchange: Callable[[], Exchange] = Exchange

    @cached_property
    def exchange(self) -> Exchange:
        """Reading a handler and its types costs far more than finding its route, so it waits until here."""
        return self.read_exchange()


class Endpoint(_End, eq=False):
    method: str
    path: str
    """In full, and as OpenAPI spells it: `/api/orders/{id}`. `{*rest}` takes any number of segments."""
    span: Span
    """Where it is registered."""
    framework: str
    is_mounted: bool = True
    """False if nothing was seen to serve its router, so that the start of its path is not known."""
    from_document: bool = False
    """It comes from OpenAPI and not from code."""
    routers: tuple[Placement, ...] = ()
    """From the outside in."""
    ignores_case: bool = False
    """It answers its path in upper and lower case alike."""


class Gap(Struct, eq=False):
    """Endpoints that cannot be read, of which only the start of the path is known."""

    span: Span
    reason: str
    prefix: str = ""
    is_third_party: bool = False
    """They are a library's own, such as an admin site or static files, so the checkout cannot hold them."""
    routers: tuple[Placement, ...] = ()
    unplaced: tuple[Span, ...] = ()
    """Where it is only a prefix that is not known: the routers that are mounted under it."""
    suffix: str = ""
    """For one route: the end of its path, as far as that is known."""
    is_mount: bool = False
    """Its routes are all known, and are listed as not mounted."""
    is_possible: bool = False
    """There may be no such routes, so it counts only once a call has no other answer."""
    serves: Literal["routes", "files", "proxy"] = "routes"
    """Files answer only a request to read them. A proxy passes each request on to another server."""


class Call(_End, eq=False):
    method: str | None
    """None if it cannot be told."""
    path: str | None
    """With `{}` for each part that is known only at run time, and no query. None if it cannot be told."""
    span: Span
    """The outermost call that gives the path: that of a wrapper, and not the `fetch` inside it."""
    library: str
    host: str = ""
    """The scheme and host of an absolute URL."""
    has_open_base: bool = False
    """Something that is known only at run time comes before `path`."""
    why_unknown: str = ""
    """Why `method` or `path` is None."""
    is_damaged: bool = False
    """It stands for what may be a call, in code that has a syntax error."""
    is_only_inherited: bool = False
    """It comes with a base class and is not used, so it may never have been meant for this path."""
    is_fallback: bool = False
    """It runs only once another has failed, so it may aim at an old route on purpose."""
    longer_paths: tuple[str, ...] = ()
    """What its one URL is with a longer start, where a test that is not followed chooses the start."""
    other_methods: tuple[str, ...] = ()
    """It may have one of these instead, since the test that gives this path its method is not followed."""
    base_name: str = ""
    """Equal for calls whose open base is one value, such as `process.env.API_URL`. Empty if not known."""
