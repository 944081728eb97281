"""The model that a value from an ORM is an instance of, as in `User.query.get(key)`."""

from contractlint.evaluate.origins.queries import library_names
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Attribute, Class, Element, Origin, Result, alternatives

_MANAGERS = ("query", "objects")
_GIVEN_THE_MODEL = ("query", "select", "get", "get_or_404", "get_object_or_404")
_GIVEN_A_QUERY = ("scalar", "scalars", "execute", "first_or_404", "one_or_404", "paginate")
_KEEP_THE_MODEL = frozenset(
    {
        "all",
        "annotate",
        "create",
        "distinct",
        "exclude",
        "filter",
        "filter_by",
        "first",
        "first_or_404",
        "get",
        "get_or_404",
    }
    | {"items", "join", "last", "limit", "offset", "one", "one_or_none", "options", "order_by", "paginate"}
    | {"prefetch_related", "scalar_one", "scalar_one_or_none", "scalars", "select_related", "where"}
)
_MAX_STEPS = 24


def queried_model(origin: Origin | None, steps: int = 0) -> Class | None:
    """Of one row, of a list of rows, or of the query that finds them."""
    match alternatives(origin) if steps < _MAX_STEPS else []:
        case [Element(collection=rows)]:
            return queried_model(rows, steps + 1)
        case [Attribute(owner=Class() as named, name=name)] if name in _MANAGERS:
            return named
        case [Attribute(owner=owner, name=name)] if name in _KEEP_THE_MODEL:
            return queried_model(owner, steps + 1)
        case [Result(site=site)]:
            name = callee_name(site.form)
            given = site.argument(0) if name in (*_GIVEN_THE_MODEL, *_GIVEN_A_QUERY) else None
            if isinstance(given, Class) and name in _GIVEN_THE_MODEL and library_names(site.callee):
                return given
            inner = queried_model(given, steps + 1) if name in _GIVEN_A_QUERY else None
            return inner or queried_model(site.callee, steps + 1)
    return None
