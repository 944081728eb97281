"""The page in which a generic view of REST framework sends a list."""

from collections.abc import Callable

from contractlint.endpoints.python_values import Shaped
from contractlint.endpoints.servers.django.settings import Settings
from contractlint.endpoints.servers.python_handlers.replies import Reply
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.classes import member_of
from contractlint.evaluate.origins.members import is_absent
from contractlint.evaluate.origins.queries import class_of, closures, library_names
from contractlint.evaluate.origins.types import instance_of
from contractlint.evaluate.origins.values import Frame, Given, Instance, Origin, alternatives
from contractlint.shapes.model import Field, Number, Object, Shape, String, nullable

_OWN = "rest_framework.pagination."


def paginator_of(view: Instance, settings: Settings) -> Origin | None:
    """The class, or None if lists are sent as they are."""
    given = member_of(view, "pagination_class", view.span) or settings.of_rest_framework(
        "DEFAULT_PAGINATION_CLASS", view.span
    )
    return None if given is None or all(map(is_absent, alternatives(given))) else settings.named_class(given)


def may_skip_paging(paginator: Origin, view: Instance, settings: Settings) -> bool:
    """With no size for a page, or with code of its own that cuts one, the bare list may be sent."""
    own = class_of(paginator)
    span = view.span
    if member_of(view, "paginate_queryset", span) or (own and member_of(own, "paginate_queryset", span)):
        return True
    size = (member_of(own, "page_size", span) or member_of(own, "default_limit", span)) if own else None
    size = size or settings.of_rest_framework("PAGE_SIZE", span)
    return size is None or is_absent(size)


def page_replies(paginator: Origin, results: Shape, read: Callable[[Frame], list[Reply]]) -> list[Reply]:
    """`read` gives the replies of a `get_paginated_response` that the checkout declares."""
    own = class_of(paginator)
    for method in closures(member_of(instance_of(own), "get_paginated_response", own.span)) if own else ():
        return read(enter(method, Given([Shaped(results.span, results)])))
    return [Reply(library_page(paginator, results))]


def library_page(paginator: Origin, results: Shape) -> Shape | None:
    names = {name.removesuffix("()") for name in library_names(paginator)}
    if not names or not all(name.startswith(_OWN) for name in names):
        return None
    span = results.span
    shapes = {
        "count": Number(span, True),
        "next": nullable(String(span)),
        "previous": nullable(String(span)),
        "results": results,
    }
    if f"{_OWN}CursorPagination" in names:
        del shapes["count"]
    return Object(span, {name: Field(name, span, shape) for name, shape in shapes.items()})
