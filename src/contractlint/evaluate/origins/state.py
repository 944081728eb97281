"""The state of a component in React, Vue and Svelte. It changes, so only its type or keys are known."""

from functools import partial

from contractlint.evaluate.origins.queries import call_of, closures
from contractlint.evaluate.origins.values import Attribute, Items, Origin, Record, Result, Site
from contractlint.ir import form

_CHANGES = "this is state, which changes"


def use_state(site: Site) -> Origin | None:
    """The pair of the value and the function that sets it."""
    held = _held(site)
    setter = Attribute(site.span, Result(site.span, site), "1")
    return Items(site.span, partial(list, (site.frame.trace(held), setter))) if held else None


def use_context(site: Site) -> Origin | None:
    """A default that a factory makes works as the provided value does. One that is spelled out is a dummy."""
    made = call_of(site.argument(0), "react.createContext")
    default = made.form.arguments[0] if made and made.form.arguments else None
    if made and isinstance(default, form.Call) and closures(made.frame.trace(default.callee)):
        return made.frame.trace(default)
    return None


def reference(site: Site) -> Origin | None:
    """An object whose `value` is the state."""
    held, span = _held(site), site.span
    if held is None:
        return None
    return Record(
        span, form.RecordOf(span, (form.Property(span, form.Constant(span, "value"), held),)), site.frame
    )


def reactive(site: Site) -> Origin | None:
    held = _held(site)
    return site.frame.trace(held) if held else None


def _held(site: Site) -> form.Form | None:
    call = site.form
    stated = next(iter(call.type_arguments), None)
    initial = call.arguments[0] if call.arguments else None
    if stated := stated or (initial.annotation if initial else None):
        return form.Unsupported(call.span, _CHANGES, annotation=stated)
    if not isinstance(initial, form.RecordOf) or not initial.parts:
        return None
    keys = [part.key for part in initial.parts if isinstance(part, form.Property)]
    fields = (form.Property(key.span, key, form.Unsupported(key.span, _CHANGES)) for key in keys)
    # It may be replaced by an object with more keys, such as a row that is being edited.
    others = form.Spread(call.span, form.Unsupported(call.span, _CHANGES))
    return form.RecordOf(initial.span, (others, *fields))
