"""The fields of a form that an interceptor takes as files, before a pipe sees the body."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.endpoints.servers.scripts.options import flattened, option
from contractlint.endpoints.servers.scripts.stated import only_object, reshaped
from contractlint.evaluate.origins.queries import call_of, string
from contractlint.evaluate.origins.values import Origin
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field

_PACKAGE = "@nestjs/platform-express"


def with_files(body: Declaration, interceptors: Sequence[Origin]) -> Declaration:
    """Where the names of the files are not all known, no field can be said to be refused."""
    whole = only_object(body.reads)
    if whole is None or not whole.fields:
        return body
    names = [(string(given), given.span) for given in _names(interceptors)]
    files = {name: Field(name, span, Anything(span), optional=True) for name, span in names if name}
    is_known = bool(names) and all(name for name, _ in names)
    return reshaped(body, replace(whole, fields=whole.fields | files, strict=whole.strict and is_known))


def _names(interceptors: Sequence[Origin]) -> Iterator[Origin]:
    for interceptor in interceptors:
        if site := call_of(interceptor, f"{_PACKAGE}.FileInterceptor", f"{_PACKAGE}.FilesInterceptor"):
            yield from site.positional[:1]
        elif site := call_of(interceptor, f"{_PACKAGE}.FileFieldsInterceptor"):
            yield from (option(entry, "name") or entry for entry in flattened(site.argument(0)))
