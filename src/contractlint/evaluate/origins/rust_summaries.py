"""Rust's functions and methods that only pass a value on, or that build a list of known values."""

from collections.abc import Callable

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.members import member
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.records import list_of
from contractlint.evaluate.origins.values import (
    Element,
    Given,
    Items,
    Library,
    Literal,
    Origin,
    Result,
    Site,
    Text,
    Type,
    Typed,
    alternatives,
    one_of,
)
from contractlint.ir import form

_ITERATORS = ("iter", "into_iter", "filter", "rev", "skip", "take")
_QUERY_SETTINGS = ("bind", "persistent")


def summarize_rust(callee: Origin, site: Site) -> Origin | None:
    name, receiver = method_call(site)
    if receiver is not None:
        return _METHODS[name](receiver, site) if name in _METHODS else _getter_result(name, receiver, site)
    return (
        _FUNCTIONS[callee.name](site) if isinstance(callee, Library) and callee.name in _FUNCTIONS else None
    )


def method_call(site: Site) -> tuple[str, Origin | None]:
    """The name and the receiver, which here keeps its stated type and all its alternatives."""
    match site.form.callee:
        case form.Member(target=target, key=form.Constant(value=str() as name)):
            return name, site.frame.trace(target)
    return "", None


def before_methods(origin: Origin, names: tuple[str, ...]) -> Origin:
    """What a chain of these methods starts from."""
    while isinstance(origin, Result):
        name, receiver = method_call(origin.site)
        if receiver is None or name not in names:
            break
        origin = receiver
    return origin


def _getter_result(name: str, receiver: Origin, site: Site) -> Origin | None:
    """A method may have the name of a field, and then the callee was taken for that field."""
    if not isinstance(site.callee, Typed):
        return None
    methods = closures(member(site.frame.tracer, receiver, f"{name}()", site.span))
    return result_of(methods[0], site, site.frame) if methods else None


def _callback_result(site: Site, *arguments: Origin) -> Origin | None:
    results = [result_of(closure, Given(arguments), site.frame) for closure in closures(site.argument(0))]
    return one_of(site.span, results) if results else None


def _plain_value(receiver: Origin, site: Site) -> Origin | None:
    """`into` makes anything but a plain value a value of another type."""
    return receiver if all(isinstance(option, Literal | Text) for option in alternatives(receiver)) else None


def _collected(receiver: Origin, site: Site) -> Origin | None:
    """Of `rows.iter().map(f).collect()`. Pairs may make a map, and strings a string."""
    mapped = before_methods(receiver, _ITERATORS)
    name, source = method_call(mapped.site) if isinstance(mapped, Result) else ("", None)
    if not isinstance(mapped, Result) or source is None or name != "map":
        return None
    item = _callback_result(mapped.site, Element(source.span, before_methods(source, _ITERATORS)))
    if item is None or any(isinstance(option, Items | Text) for option in alternatives(item)):
        return None
    return Items(site.span, lambda: [item])


def _row(receiver: Origin, site: Site) -> Origin | None:
    """What sqlx reads a row into: `query_as!(User, …)` or `query_as::<_, User>(…)`."""
    query = before_methods(receiver, _QUERY_SETTINGS)
    if not isinstance(query, Result) or not isinstance(callee := query.site.callee, Library):
        return None
    call = query.site.form
    if callee.name == "sqlx.query_as" and call.type_arguments:
        stated = call.type_arguments[-1]
    elif callee.name == "sqlx.query_as!" and call.arguments and isinstance(call.arguments[0], form.Name):
        stated = form.Annotation(call.arguments[0].span, "named", None, call.arguments[0])
    else:
        return None
    return Typed(site.span, Type(stated, query.site.frame), lambda: query)


def _rows(receiver: Origin, site: Site) -> Origin | None:
    row = _row(receiver, site)
    return Items(site.span, lambda: [row]) if row else None


_FUNCTIONS: dict[str, Callable[[Site], Origin | None]] = {
    **dict.fromkeys(
        ("Box.new", "String.from", "std.sync.Arc.new", "std.sync.Arc.clone", "serde_json.to_value"),
        lambda site: site.argument(0),
    ),
    **dict.fromkeys(
        ("Vec.new", "Vec.with_capacity"), lambda site: list_of(form.ListOf(site.span, ()), site.frame)
    ),
    **dict.fromkeys(("tokio.task.spawn_blocking", "tauri.async_runtime.spawn_blocking"), _callback_result),
}
_UNWRAPPING = (
    *("unwrap", "expect", "unwrap_or_default", "ok", "ok_or", "ok_or_else", "map_err", "inspect_err"),
    *("context", "with_context", "wrap_err", "clone", "cloned", "to_owned", "as_ref", "as_mut"),
)
_METHODS: dict[str, Callable[[Origin, Site], Origin | None]] = {
    **dict.fromkeys(_UNWRAPPING, lambda receiver, site: receiver),
    **dict.fromkeys(("fetch_one", "fetch_optional"), _row),
    "fetch_all": _rows,
    "into": _plain_value,
    "collect": _collected,
}
