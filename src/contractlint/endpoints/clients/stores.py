"""The actions of a store of Pinia or Zustand. Its state changes, so only its functions are looked up."""

from collections.abc import Iterator

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.members import entry
from contractlint.evaluate.origins.queries import call_of, closures, is_from_under, records
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Origin,
    Record,
    Result,
    Site,
    alternatives,
)

_PINIA = ("pinia.defineStore", "defineStore")
_ZUSTAND = ("zustand", "zustand.create", "zustand.create()", "zustand.createStore", "zustand.createStore()")
_MAX_DEPTH = 6


def actions_behind(callee: Origin) -> list[Closure]:
    """Of `store.save`, and of what `useStore((state) => state.save)` gives."""
    return [
        action
        for choice in alternatives(callee)
        for store, name in _named_in_store(choice)
        for actions in _actions_of(store)
        for action in closures(entry(actions, name))
    ]


def _named_in_store(value: Origin) -> Iterator[tuple[Origin, str]]:
    """The hook that gives a store, and the member that is taken from it."""
    if isinstance(value, Result):
        for selector in closures(value.site.argument(0)) if _is_store(value.site.callee) else ():
            match result_of(selector, None, selector.frame):
                case Attribute(owner=Argument(), name=name):
                    yield value.site.callee, name
    elif isinstance(value, Attribute):
        for used in (choice for choice in alternatives(value.owner) if isinstance(choice, Result)):
            hook = used.site.callee
            yield hook.owner if isinstance(hook, Attribute) and hook.name == "getState" else hook, value.name


def _is_store(hook: Origin) -> bool:
    return call_of(hook, *_ZUSTAND) is not None


def _actions_of(hook: Origin) -> list[Record]:
    if made := call_of(hook, *_ZUSTAND):
        return _made_by(made.argument(0), made, 0)
    if made := call_of(hook, *_PINIA):
        setup = made.argument(1) or made.argument(0)
        listed = [actions for options in records(setup) for actions in records(entry(options, "actions"))]
        return listed or _made_by(setup, made, 0)
    return []


def _made_by(setup: Origin | None, site: Site, depth: int) -> list[Record]:
    """Middleware such as `persist` takes the function that makes the store, and gives another."""
    found: list[Record] = []
    for choice in alternatives(setup) if depth < _MAX_DEPTH else ():
        if isinstance(choice, Closure):
            found += records(result_of(choice, None, site.frame))
        elif isinstance(choice, Result) and is_from_under(choice.site.callee, "zustand/middleware"):
            found += _made_by(choice.site.argument(0), site, depth + 1)
    return found
