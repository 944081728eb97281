"""The state of a component in React, Vue and Svelte. It changes, so only its type or keys are known."""

import re
from functools import partial

from contractlint.evaluate.origins.queries import call_of, closures
from contractlint.evaluate.origins.values import Attribute, Items, Origin, Record, Result, Site
from contractlint.ir import form

_CHANGES = "this is state, which changes"
DERIVING = ("vue.computed", "computed", "vue.unref", "$derived", "$derived.by")
"""The functions whose value is worked out from other state."""


def is_derived(origin: Origin) -> bool:
    holder = origin.owner if isinstance(origin, Attribute) and origin.name == "value" else origin
    return call_of(holder, *DERIVING) is not None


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
    if isinstance(initial, form.Name | form.Call):
        # A blank form is often kept apart, so that the state can be reset to it.
        blank = site.frame.trace(initial)
        initial = blank.form if isinstance(blank, Record) else None
    return _keys_of(initial) if isinstance(initial, form.RecordOf) and initial.parts else None


def svelte_variable(definition: form.Definition, initial: form.Form) -> form.Form:
    """A parent sets what a component exports, and its markup writes to the other variables."""
    text, start = definition.span.source.text, definition.span.start
    if not definition.span.source.path.endswith(".svelte") or not text.endswith("let ", 0, start):
        return initial
    if isinstance(initial, form.RecordOf) and initial.parts:
        return _keys_of(initial)
    is_bound = re.search(rf"\bbind:(?:\w+=\{{)?{re.escape(definition.name)}\b(?!=)", text)
    is_set_outside = is_bound or text.endswith("export let ", 0, start)
    return form.Unsupported(initial.span, _CHANGES) if is_set_outside else initial


def _keys_of(initial: form.RecordOf) -> form.Form:
    keys = [part.key for part in initial.parts if isinstance(part, form.Property)]
    fields = (form.Property(key.span, key, form.Unsupported(key.span, _CHANGES)) for key in keys)
    # It may be replaced by an object with more keys, such as a row that is being edited.
    others = form.Spread(initial.span, form.Unsupported(initial.span, _CHANGES))
    return form.RecordOf(initial.span, (others, *fields))
