"""axios and its instances."""

import re

from contractlint.endpoints.clients.axios_setup import RESPONSE, ROOTS, setup_of
from contractlint.endpoints.clients.instances import base_of, makers, unknown_base, with_maker
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.replies import Reader
from contractlint.endpoints.clients.request import (
    BODY,
    Position,
    Request,
    expects_json,
    given,
    named_after,
    option,
    present,
)
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.values import (
    Origin,
    Record,
    Site,
    Type,
    Unknown,
    alternatives,
    one_of,
)

_CALL = re.compile(
    r"(?:\.default)?(?:\.(?:create|Axios|AxiosInstance|AxiosStatic)\(\)|\(\)(?=\.)|\.axiosRef)*"
    r"(?:\.(\$)?(get|delete|head|options|post|put|patch|request)(Form)?)?"
)


def read(site: Site, callee: Origin, libraries: Libraries) -> Request | None:
    rest = named_after(callee, *ROOTS)
    found = None if rest is None else _CALL.fullmatch(rest)
    first = site.argument(0) if found else None
    if found is None or first is None:
        return None
    method, url, body, config = _arguments(site, found[2], first)
    callee = with_maker(callee, site)
    setup = setup_of(site, callee, libraries)
    bases = present(base_of(callee, "baseURL"), *setup.bases)
    if not bases and any("$axios" in name for name in library_names(callee)):
        bases = [unknown_base(site.span)]  # Nuxt's module takes it from the configuration.
    stated_base = option(config, "baseURL", site) if _states(config, "baseURL") else None
    is_json = expects_json(config, site)
    reply = (BODY if found[1] else setup.reply) if is_json and not setup.renames_keys else None
    unknown = Unknown(site.span, "this is changed on its way")
    has_defaults = any(_states(made.argument(0), "params") for made in makers(callee))
    query = present(option(config, "params", site), unknown if setup.adds_to_query or has_defaults else None)
    return Request(
        site=site,
        library="axios",
        method=method,
        url=url,
        base=stated_base or (one_of(site.span, bases) if bases else None),
        may_be_rewritten=setup.rewrites_url,
        query=[unknown] if setup.renames_keys and query else query,
        body=unknown if (setup.renames_keys or setup.adds_to_body) and body else body,
        is_form=bool(found[3]) or _is_form(config, site),
        reply=reply,
        may_unwrap=setup.may_unwrap and reply in (BODY, RESPONSE),
        reply_types=_stated(site, reply, is_plain=bool(found[1]) or reply == RESPONSE)
        if reply and not setup.may_unwrap
        else (),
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
    return ("data",) in reader.notes.keys
