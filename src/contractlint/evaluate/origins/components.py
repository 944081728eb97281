"""What `this` has in a component that is written with Vue's options."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.origins.values import (
    Closure,
    Origin,
    Record,
    Result,
    Tracing,
    alternatives,
    items_of,
)
from contractlint.languages.table import open_module

_MAX_MIXINS = 4


def own_function(tracer: Tracing, name: str, span: Span) -> Closure | None:
    """A method or a computed property of the component that the file at `span` exports."""
    if name.startswith("$") or not span.source.path.endswith((".vue", ".js", ".ts")):
        return None
    with suppress(InputError):
        for definition in open_module(tracer.project, span.source.path).outline():
            # A component's markup stands outside its script.
            is_own = definition.extent.holds(span) or span.source.path.endswith(".vue")
            if definition.name == "default" and is_own:
                return _declared(tracer, tracer.origin_of(definition, span), name, 0)
    return None


def _declared(tracer: Tracing, component: Origin | None, name: str, depth: int) -> Closure | None:
    for options in alternatives(component) if depth < _MAX_MIXINS else ():
        if isinstance(options, Result):  # It is wrapped, as by `defineComponent`.
            return _declared(tracer, options.site.argument(0), name, depth + 1)
        if not isinstance(options, Record):
            continue
        for section in (tracer.entry(options, key) for key in ("methods", "computed")):
            if isinstance(section, Record) and isinstance(found := tracer.entry(section, name), Closure):
                return found
        mixins = tracer.entry(options, "mixins")
        inherited = (
            (_declared(tracer, mixin, name, depth + 1) for mixin in items_of(mixins)) if mixins else ()
        )
        return next(filter(None, inherited), None)
    return None
