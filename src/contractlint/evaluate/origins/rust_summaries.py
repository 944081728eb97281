"""Rust's functions and methods that only pass a value on, as far as its origin goes."""

from contractlint.evaluate.origins.values import Attribute, Library, Literal, Origin, Site, Text, alternatives

_WRAPPING_FUNCTIONS = frozenset(
    {"Box.new", "String.from", "std.sync.Arc.new", "std.sync.Arc.clone", "std.rc.Rc.new"}
    | {"serde_json.to_value", "serde_json.value.to_value"}
)
_UNWRAPPING_METHODS = frozenset(
    {"unwrap", "expect", "unwrap_or_default", "ok", "ok_or", "ok_or_else", "map_err", "inspect_err"}
    | {"context", "with_context", "wrap_err", "clone", "cloned", "to_owned", "as_ref", "as_mut"}
)


def summarize_rust(callee: Origin, site: Site) -> Origin | None:
    if isinstance(callee, Library) and callee.name in _WRAPPING_FUNCTIONS:
        return site.argument(0)
    if not isinstance(callee, Attribute):
        return None
    if callee.name == "into":
        # Anything but a plain value becomes a value of another type.
        is_plain = all(isinstance(option, Literal | Text) for option in alternatives(callee.owner))
        return callee.owner if is_plain else None
    return callee.owner if callee.name in _UNWRAPPING_METHODS else None
