"""The fields of a form that multer or an interceptor takes as files, before a schema sees the body."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from contractlint.endpoints.servers.scripts.options import flattened, option
from contractlint.endpoints.servers.scripts.stated import only_object, reshaped
from contractlint.evaluate.origins.queries import call_of, string
from contractlint.evaluate.origins.values import Origin
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Field

_NEST = "@nestjs/platform-express"
_OF_ONE_NAME = (f"{_NEST}.FileInterceptor", f"{_NEST}.FilesInterceptor", "multer().single", "multer().array")
_OF_A_LIST = (f"{_NEST}.FileFieldsInterceptor", "multer().fields")


def with_files(body: Declaration, interceptors: Sequence[Origin]) -> Declaration:
    """Where the names of the files are not all known, no field can be said to be refused."""
    whole = only_object(body.reads)
    if whole is None or not whole.fields:
        return body
    names = [(string(given), given.span) for given in _names(interceptors)]
    files = {name: Field(name, span, Anything(span), optional=True) for name, span in names if name}
    is_known = bool(names) and all(name for name, _ in names)
    return reshaped(body, replace(whole, fields=whole.fields | files, strict=whole.strict and is_known))


def takes_files(middleware: Origin) -> bool:
    return call_of(middleware, *_OF_ONE_NAME, *_OF_A_LIST) is not None


def _names(interceptors: Sequence[Origin]) -> Iterator[Origin]:
    for interceptor in interceptors:
        if site := call_of(interceptor, *_OF_ONE_NAME):
            yield from site.positional[:1]
        elif site := call_of(interceptor, *_OF_A_LIST):
            yield from (option(entry, "name") or entry for entry in flattened(site.argument(0)))
