"""What is done to axios or an instance of it after it is made: its defaults and its interceptors."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.clients.instances import makers, package_of, unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.request import BODY, IN_ENVELOPE, Position, named_after
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from, library_names, only
from contractlint.evaluate.origins.search import call_sites, callee_name, through_callers
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Argument, Attribute, Frame, Origin, Site
from contractlint.ir import form

ROOTS = (
    *("axios", "redaxios", "xior", "@nuxtjs/axios.NuxtAxiosInstance", "@nestjs/axios.HttpService"),
    *("@nuxtjs/composition-api.useContext().$axios", "useNuxtApp().$axios"),
)
RESPONSE = Position(("data",))
_SETS_UP = re.compile(r"\.interceptors\b|defaults\.baseURL")
_RENAMES = re.compile(r"(?i)camel|snake|humps|kebab|underscore")


class Setup(Struct):
    bases: list[Origin] = []
    reply: Position | None = RESPONSE
    may_unwrap: bool = False
    rewrites_url: bool = False
    """A function of the checkout makes a new URL of each, and so may do more than give it a base."""
    adds_to_query: bool = False
    adds_to_body: bool = False
    renames_keys: bool = False
    """Data changes case on its way, so what the code states is not what travels."""


def setup_of(site: Site, callee: Origin, libraries: Libraries) -> Setup:
    known = libraries.once(_find_setups)
    setup = next((known[key] for key in _keys(callee, site.frame) if key in known), Setup())
    options = (made.span.text.partition("transformRe")[2] for made in makers(callee))
    return replace(setup, renames_keys=True) if any(map(_RENAMES.search, options)) else setup


def _find_setups(libraries: Libraries) -> dict[object, Setup]:
    setups: dict[object, Setup] = {}
    for frame in libraries.frames_matching(_SETS_UP, ".interceptors", "defaults.baseURL"):
        for name, target, value in _writes(frame):
            is_default = name == "baseURL" and target.span.text.endswith("defaults")
            for setup in _setups(target, frame, setups) if is_default else ():
                setup.bases.append(frame.trace(value))
        for site in call_sites(frame, lambda call: callee_name(call) == "use"):
            is_request = any(name.endswith(".request.use") for name in library_names(site.callee))
            for handler in closures(site.argument(0)):
                for setup in _setups(site.form.callee, frame, setups):
                    (_intercept_request if is_request else _intercept_response)(enter(handler), setup)
    return setups


def _keys(client: Origin, frame: Frame) -> list[object]:
    """An instance goes by the call that makes it, and axios itself by the package that uses it."""
    made: list[object] = [site.form for site in makers(client)]
    return made or [package_of(frame)]


def _setups(node: form.Form, frame: Frame, setups: dict[object, Setup]) -> Iterator[Setup]:
    client = frame.trace(node)
    if not any(makers(client)):
        client = through_callers(frame.tracer.project.service(Tracer), client)
    if named_after(client, *ROOTS) is not None:
        yield from (setups.setdefault(key, Setup()) for key in _keys(client, frame))


def _intercept_request(handler: Frame, setup: Setup) -> None:
    for name, target, value in _writes(handler):
        if name == "baseURL":
            setup.bases.append(handler.trace(value))
        elif name == "url":
            setup.bases.append(unknown_base(value.span))
            setup.rewrites_url |= isinstance(value, form.Call) and bool(closures(handler.trace(value.callee)))
        setup.adds_to_query |= name == "params" or target.span.text.endswith(".params")
        is_rebuilt = name == "data" and isinstance(value, form.RecordOf)
        setup.adds_to_body |= is_rebuilt or target.span.text.endswith(".data")
        setup.renames_keys |= name in ("data", "params") and bool(_RENAMES.search(value.span.text))


def _intercept_response(handler: Frame, setup: Setup) -> None:
    written = [
        handler.trace(value)
        for name, target, value in _writes(handler)
        if name == "data" and not is_from(handler.trace(target), "Error()")
    ]
    if written:
        is_unwrapped = setup.reply == RESPONSE and all(_is_in_envelope(value, handler) for value in written)
        is_unwrapped = is_unwrapped and Reader().passed_through(handler, RESPONSE) == {RESPONSE}
        setup.reply, setup.may_unwrap = RESPONSE if is_unwrapped else None, is_unwrapped
    elif setup.reply:
        results = Reader().passed_through(handler, setup.reply)
        setup.may_unwrap |= results == {BODY, IN_ENVELOPE}
        setup.reply = BODY if results == {BODY, IN_ENVELOPE} else results.pop() if len(results) == 1 else None


def _is_in_envelope(value: Origin, handler: Frame) -> bool:
    """Whether it is `response.data.data`."""
    for _ in range(2):
        part = only(value)
        if not isinstance(part, Attribute) or part.name != "data":
            return False
        value = part.owner
    response = only(value)
    return isinstance(response, Argument) and response.frame is handler


def _writes(frame: Frame) -> Iterator[tuple[object, form.Form, form.Form]]:
    """The key, the object and the value of each assignment to a member."""
    for write in flow_of(frame.code).writes:
        if isinstance(write.target, form.Member):
            yield getattr(write.target.key, "value", None), write.target.target, write.value
