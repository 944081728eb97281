"""The variables that middleware puts in Hono's context, whose types `Context<{ Variables: … }>` states."""

from contractlint.evaluate.origins.types import library_type, unaliased
from contractlint.evaluate.origins.values import Attribute, Origin, Type, Typed


def with_variable_type(read: Attribute, context: Origin) -> Origin:
    """`read` is `context.var.name`. It is given back as it is if no type is stated for it."""
    if not isinstance(context, Typed) or library_type(context.type) != "hono.Context":
        return read
    environment = next(iter(unaliased(context.type).arguments), None)
    stated = _field_type(_field_type(environment, "Variables"), read.name)
    return Typed(read.span, stated, lambda: read) if stated else read


def _field_type(owner: Type | None, name: str) -> Type | None:
    if owner is None:
        return None
    written = unaliased(owner)
    found = written.annotation.field_type(name) if written.annotation.field_type else None
    return Type(found, written.frame) if found else None
