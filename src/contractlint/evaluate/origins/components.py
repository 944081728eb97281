"""What `this` has in a method that is read on its own: of Vue's options, or of an object literal."""

from contextlib import suppress

from contractlint.core.errors import InputError
from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import enter, returned
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.values import (
    Closure,
    Origin,
    Record,
    Result,
    Tracing,
    alternatives,
    items_of,
)
from contractlint.ir.form import Definition
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.languages.table import open_module

_MAX_MIXINS = 4


def own_function(tracer: Tracing, name: str, span: Span) -> Closure | None:
    """A method of the object around `span`, or a method or computed property of its file's component."""
    if name.startswith("$") or not span.source.path.endswith(JAVASCRIPT_SUFFIXES):
        return None
    with suppress(InputError):
        for definition in open_module(tracer.project, span.source.path).outline():
            # A component's markup stands outside its script.
            is_own = definition.extent.holds(span) or span.source.path.endswith(".vue")
            if definition.extent.holds(span) and (found := _sibling(tracer, definition, name, span)):
                return found
            if definition.name == "default" and is_own:
                return _declared(tracer, tracer.origin_of(definition, span), name, 0)
    return None


def _sibling(tracer: Tracing, definition: Definition, name: str, span: Span) -> Closure | None:
    """The object is the value of a top-level name, or what a top-level function returns."""
    options = alternatives(tracer.origin_of(definition, span)) if definition.kind != "statement" else []
    made = [returned(enter(option)) if isinstance(option, Closure) else option for option in options]
    for record in (option for value in made for option in alternatives(value)):
        if isinstance(record, Record) and record.span.holds(span):
            return next(iter(closures(tracer.entry(record, name))), None)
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
