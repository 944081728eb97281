"""axios and its instances, with their defaults and interceptors."""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.endpoints.clients.instances import base_of, makers, package_of, with_maker
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.request import (
    BODY,
    Position,
    Request,
    given,
    named_after,
    option,
    present,
)
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, library_names, string
from contractlint.evaluate.origins.search import (
    call_sites,
    callee_name,
    through_callers,
)
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame, Origin, Record, Site, Type, alternatives, one_of
from contractlint.ir import form

_ROOTS = (
    *("axios", "redaxios", "@nuxtjs/axios.NuxtAxiosInstance", "@nestjs/axios.HttpService"),
    *("@nuxtjs/composition-api.useContext().$axios", "useNuxtApp().$axios"),
)
_CALL = re.compile(
    r"(?:\.default)?(?:\.(?:create|Axios|AxiosInstance|AxiosStatic)\(\)|\(\)(?=\.)|\.axiosRef)*"
    r"(?:\.(\$)?(get|delete|head|options|post|put|patch|request)(Form)?)?"
)
_SETUP = re.compile(r"\.interceptors\b|defaults\.baseURL")
_RESPONSE = Position(("data",))


class _Setup(Struct):
    """What statements do to a client after it is made."""

    bases: list[Origin] = []
    reply: Position | None = _RESPONSE


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    rest = named_after(callee, *_ROOTS)
    found = None if rest is None else _CALL.fullmatch(rest)
    first = site.argument(0) if found else None
    if found is None or first is None:
        return None
    method, url, body, config = _arguments(site, found[2], first)
    callee = with_maker(callee, site)
    setup = _setup_of(site, callee, libraries)
    bases = present(base_of(callee, "baseURL"), *setup.bases)
    stated_base = option(config, "baseURL", site) if _states(config, "baseURL") else None
    is_json = string(option(config, "responseType", site)) in (None, "json")
    reply = BODY if found[1] else setup.reply if is_json else None
    return Request(
        site=site,
        library="axios",
        method=method,
        url=url,
        base=stated_base or (one_of(site.span, bases) if bases else None),
        query=present(option(config, "params", site)),
        body=body,
        is_form=bool(found[3]) or _is_form(config, site),
        reply=reply,
        reply_types=_stated(site, reply, is_plain=bool(found[1]) or reply == _RESPONSE) if reply else (),
    )


def _arguments(
    site: Site, verb: str | None, first: Origin
) -> tuple[str | Origin, Origin, Origin | None, Origin | None]:
    """The method, the URL, the body and the config."""
    if verb in ("post", "put", "patch"):
        return verb, first, given(site.argument(1)), site.argument(2)
    config = site.argument(1)
    if verb in (None, "request") and config is None and _is_config(first):
        config, first = first, option(first, "url", site) or first
    method = verb if verb and verb != "request" else option(config, "method", site) or "GET"
    return method, first, None if verb in ("get", "head") else option(config, "data", site), config


def _is_config(argument: Origin) -> bool:
    return not any(hasattr(choice, "parts") or hasattr(choice, "value") for choice in alternatives(argument))


def _states(config: Origin | None, name: str) -> bool:
    records = (choice for choice in alternatives(config) if isinstance(choice, Record))
    return any(record.frame.tracer.entry(record, name) for record in records)


def _is_form(config: Origin | None, site: Site) -> bool:
    return "form" in (string(option(option(config, "headers", site), "Content-Type", site)) or "")


def _stated(site: Site, reply: Position, *, is_plain: bool) -> list[tuple[Type, Position]]:
    """The second type argument is of the whole result, and the first of its `data`."""
    stated = site.type_arguments
    if len(stated) > 1:
        return [(stated[1], reply), *([(stated[0], BODY)] if is_plain else [])]
    # Behind an interceptor that unwraps, projects use the first for either, so the code must show which.
    position = BODY if is_plain else reply.step("data") if _reads_data(site) else None
    return [(stated[0], position)] if stated and position else []


def _reads_data(site: Site) -> bool:
    reader = Reader()
    reader.follow_result(site, BODY)
    return ("data",) in reader.keys


def _setup_of(site: Site, callee: Origin, libraries: Libraries) -> _Setup:
    known = libraries.once(_find_setups)
    return next((known[key] for key in _keys(callee, site.frame) if key in known), _Setup())


def _find_setups(libraries: Libraries) -> dict[object, _Setup]:
    setups: dict[object, _Setup] = {}
    for frame in libraries.frames_matching(_SETUP, ".interceptors", "defaults.baseURL"):
        _read_setup(libraries.texts.project.service(Tracer), frame, setups)
    return setups


def _keys(client: Origin, frame: Frame) -> list[object]:
    """An instance goes by the call that makes it, and axios itself by the package that uses it."""
    made: list[object] = [site.form for site in makers(client)]
    return made or [package_of(frame)]


def _setups(tracer: Tracer, node: form.Form, frame: Frame, setups: dict[object, _Setup]) -> Iterator[_Setup]:
    client = frame.trace(node)
    client = client if any(makers(client)) else through_callers(tracer, client)
    if named_after(client, *_ROOTS) is not None:
        yield from (setups.setdefault(key, _Setup()) for key in _keys(client, frame))


def _read_setup(tracer: Tracer, frame: Frame, setups: dict[object, _Setup]) -> None:
    for target, value in _base_writes(frame):
        if target.span.text.endswith("defaults"):
            for setup in _setups(tracer, target, frame, setups):
                setup.bases.append(value)
    for site in call_sites(frame, lambda call: callee_name(call) == "use"):
        for handler in closures(site.argument(0)):
            for setup in _setups(tracer, site.form.callee, frame, setups):
                if any(name.endswith(".request.use") for name in library_names(site.callee)):
                    setup.bases += (value for _, value in _base_writes(enter(handler)))
                elif setup.reply and handler.form.parameters:
                    setup.reply = Reader().passed_through(enter(handler), setup.reply)


def _base_writes(frame: Frame) -> Iterator[tuple[form.Form, Origin]]:
    for write in flow_of(frame.code).writes:
        match write.target:
            case form.Member(key=form.Constant(value="baseURL"), target=target):
                yield target, frame.trace(write.value)
