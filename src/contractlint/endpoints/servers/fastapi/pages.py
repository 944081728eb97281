"""The pages of fastapi-pagination, whose fields the checkout does not declare."""

from contractlint.endpoints.payloads import inferred
from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.values import Class, Type
from contractlint.ir import form
from contractlint.notations.python.stated import as_type, read_parsed
from contractlint.shapes.declarations import Declaration
from contractlint.shapes.model import Anything, Array, Field, Object

_COUNTS = {"Page": ("total", "page", "size", "pages"), "LimitOffsetPage": ("total", "limit", "offset")}


def library_page(stated: Type) -> Declaration | None:
    """For `Page[Order]`. A subclass may add fields, and other kinds are only known to have items."""
    annotation, frame = stated.annotation, stated.frame
    written = annotation.syntax
    if isinstance(written, form.Member) and written.subscript:
        page, item = frame.trace(written.target), as_type(written.key, frame)
    elif annotation.name and stated.arguments:
        page, item = frame.trace(annotation.name), stated.arguments[0]
    else:
        return None
    kinds = [
        name.rpartition(".")[2] for name in library_names(page) if name.startswith("fastapi_pagination.")
    ]
    if not kinds or kinds[0] == "AbstractPage":
        return None
    span = annotation.span
    fields = {"items": Field("items", span, Array(span, read_parsed(item).writes))}
    fields |= {name: Field(name, span, Anything(span)) for name in _COUNTS.get(kinds[0], ())}
    is_complete = kinds[0] in _COUNTS and not isinstance(page, Class)
    return inferred(span.text, Object(span, fields, None if is_complete else Anything(span)))
