"""Redux Toolkit's RTK Query, whose endpoints each describe one request."""

from collections.abc import Iterator

from contractlint.endpoints.clients.instances import makers, unknown_base
from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import Request, described, first_type, option
from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.queries import call_of, closures, library_names
from contractlint.evaluate.origins.search import call_sites, callee_name
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Given,
    Origin,
    Site,
    Typed,
    Unknown,
    alternatives,
)

_PACKAGES = ("@reduxjs/toolkit/query", "@reduxjs/toolkit/query/react")
_BASE_QUERIES = tuple(f"{package}.fetchBaseQuery" for package in _PACKAGES)


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    api = next(_apis_built(callee), None)
    settings = site.argument(0) if api else None
    functions = closures(option(settings, "query", site))
    if api is None or not functions:
        return None
    unknown = Unknown(site.span, "a hook is given this")
    stated = [Typed(site.span, given, lambda: unknown) for given in site.type_arguments[1:2]]
    return described(
        site,
        "rtk-query",
        result_of(functions[0], Given([*stated, unknown]), site.frame),
        base=_base(api),
        reply_types=() if option(settings, "transformResponse", site) else first_type(site),
    )


def _apis_built(callee: Origin) -> Iterator[Site]:
    """The `createApi` or `injectEndpoints` whose builder this is a method of."""
    is_method = isinstance(callee, Attribute) and callee.name in ("query", "mutation")
    for builder in alternatives(getattr(callee, "owner", None)) if is_method else ():
        if isinstance(builder, Argument) and (outer := builder.frame.parent):
            for site in call_sites(outer, lambda call: callee_name(call) in ("createApi", "injectEndpoints")):
                given = closures(option(site.argument(0), "endpoints", site))
                is_library = any(name.startswith(_PACKAGES) for name in library_names(site.callee))
                if is_library and any(function.form is builder.frame.code for function in given):
                    yield site


def _base(api: Site) -> Origin | None:
    created = [api, *makers(api.callee)][-1]
    made = call_of(option(created.argument(0), "baseQuery", created), *_BASE_QUERIES)
    return option(made.argument(0), "baseUrl", made) if made else unknown_base(created.span)
