"""The state of React, Preact or Solid, which a reply passes through on its way to the code that reads it."""

from collections.abc import Iterator

from contractlint.endpoints.clients.naming import offsets
from contractlint.endpoints.clients.parents import parents_in
from contractlint.evaluate.origins.queries import call_of
from contractlint.evaluate.origins.values import Attribute, Origin, Site, Type, alternatives
from contractlint.ir import form

_HOOKS = ("react.useState", "preact/hooks.useState")
_SIGNALS = ("solid-js.createSignal", "solid-js/store.createStore")
_RESETS = ("(null)", "(undefined)", "([])", "({})")


def state_type(setter: Origin, *, arguments: int = 1) -> Type | None:
    """The `T` of `useState<T>`, from the function that sets the state.

    With more arguments, the setter of a store sets only a part.
    """
    states = _states(setter, (*_HOOKS, *_SIGNALS)) if arguments == 1 else ()
    return next((stated for made in states for stated in made.type_arguments), None)


def state_filled_by(site: Site) -> Site | None:
    """The `useState` that holds nothing but what this call of its setter gives it."""
    made, callee = next(_states(site.callee, _HOOKS), None), site.form.callee
    if made is None or made.frame not in site.frame.outward() or not isinstance(callee, form.Name):
        return None
    text = made.frame.code.span.text
    uses = [
        start
        for start in offsets(text, callee.name)
        if not text.startswith(_RESETS, start + len(callee.name))
    ]
    is_blank = all(
        isinstance(initial, form.Constant) or not form.children(initial) for initial in made.form.arguments
    )
    # The setter is named where it is declared, and here.
    return made if len(uses) == 2 and is_blank and made.form in parents_in(made.frame.code) else None


def _states(setter: Origin, makers: tuple[str, ...]) -> Iterator[Site]:
    for choice in alternatives(setter):
        if isinstance(choice, Attribute) and (made := call_of(choice.owner, *makers)):
            yield made
