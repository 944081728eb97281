"""The state of a component, which a reply passes through on its way to the code that reads it.

State that several sources fill says nothing of one reply, so only that with one source is followed.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.source import Source
from contractlint.endpoints.clients.markup import Use, markup_uses
from contractlint.endpoints.clients.naming import offsets
from contractlint.endpoints.clients.parents import parents_in
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import call_of
from contractlint.evaluate.origins.search import frames_mentioning, words
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Attribute, Frame, Origin, Site, Type, alternatives
from contractlint.ir import form
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.languages.table import open_module
from contractlint.languages.typescript.modules import module as script_module
from contractlint.project.checkout import Project

_HOOKS = ("react.useState", "preact/hooks.useState")
_SIGNALS = ("solid-js.createSignal", "solid-js/store.createStore")
WITH_MARKUP = (".vue", ".svelte")
_BLANK = r"""(?:null|undefined|false|\[\]|\{\}|''|"")"""
_KEEPS_SOURCE = re.compile(rf"\((?:{_BLANK}\)|\(?(\w+)\)? =>\s+\1\.filter\()")
"""What a setter is given to empty its state, or to drop some items."""
_GROWS = r"\.(?:push|unshift)\(|\.splice\([^,()]*,[^,()]*,|\[[^\]\n]*\]\s*=(?![=>])"
_REFERENCE = r"(?:ref|shallowRef|reactive)\b(?:<[^\n]*>)?\(\s*(?:[)\[{]|null|undefined)"


class State(Struct, frozen=True):
    """A reference, a data member or a prop of Vue, or a variable of Svelte."""

    source: Source
    spelling: str
    """In the script, such as `books.value` or `this.books`."""

    @property
    def path(self) -> tuple[str, ...]:
        """In the markup."""
        name, *keys = self.spelling.removeprefix("this.").removeprefix("props.").split(".")
        is_reference = keys[:1] == ["value"] and self.source.path.endswith(".vue")
        return name, *keys[is_reference:]

    def script_uses(self, tracer: Tracer) -> Iterator[tuple[form.Form, Frame]]:
        module, name = tracer.module_at(self.source.span(0)), self.spelling.partition(".")[0]
        for frame in frames_mentioning(tracer, module, words([self.spelling])):
            flow = flow_of(frame.code)
            if name != self.spelling:
                yield from ((read, frame) for read in flow.reads if read.span.text == self.spelling)
            elif not _is_local(name, frame):
                yield from ((use, frame) for use in flow.names if use.name == name)

    def markup_uses(self) -> list[Use]:
        """Their paths start at the state."""
        path = self.path
        uses = markup_uses(self.source) if self.source.path.endswith(WITH_MARKUP) else ()
        return [replace(use, path=use.path[len(path) :]) for use in uses if use.path[: len(path)] == path]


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
        if not _KEEPS_SOURCE.match(text, start + len(callee.name))
    ]
    is_blank = all(
        isinstance(initial, form.Constant | form.RecordOf) or not form.children(initial)
        for initial in made.form.arguments
    )
    # The setter is named where it is declared, and here.
    return made if len(uses) == 2 and is_blank and made.form in parents_in(made.frame.code) else None


def state_assigned_by(node: form.Assign, frame: Frame) -> State | None:
    """The state that holds nothing but what this assignment gives it."""
    state = State(node.span.source, node.target.span.text)
    return _if_set_once(state) if _is_state(state, frame) else None


def state_declared_by(variable: form.Definition, *, is_reference: bool) -> State | None:
    """The variable of a component that holds nothing but its first value."""
    state = State(variable.span.source, variable.name + ".value" * is_reference)
    return _if_set_once(state, allowed=0) if state.source.path.endswith(WITH_MARKUP) else None


def state_merged_by(site: Site) -> State | None:
    """The state that holds nothing but its first values and what this `Object.assign` puts over them."""
    state = State(site.span.source, site.form.arguments[0].span.text)
    is_reactive = re.search(rf"const {re.escape(state.spelling)} = reactive\(", state.source.text)
    is_state = _is_state(state, site.frame) or (is_reactive and not _is_local(state.spelling, site.frame))
    return _if_set_once(state) if is_state and len(site.form.arguments) == 2 else None


def _if_set_once(state: State, allowed: int = 1) -> State | None:
    if not re.fullmatch(r"[\w$.]+", state.spelling):
        return None
    spelled = re.escape(state.spelling)
    changes = re.compile(
        rf"{spelled}(?<![\w$.]{spelled})(?<!let {spelled})(?<!const {spelled})"
        rf"(?:\s*=(?![=>])(?!\s*(?:{_BLANK}[\s;)}}]|{spelled}\.filter\())|{_GROWS})"
        rf"|(?:assign|set)\({spelled}[,)]"
    )
    if len(changes.findall(state.source.text)) > allowed:
        return None
    is_changed = any(use.is_written and not use.path for use in state.markup_uses())
    return None if is_changed else state


def prop_given_by(use: Use, project: Project) -> State | None:
    """In the component that the markup imports."""
    if use.prop is None:
        return None
    name = _camel_cased(use.prop[1])
    child = component_imported_as(use.prop[0], use.span.source, project) if name.isidentifier() else None
    if child is None or child.path.endswith(".svelte"):
        return State(child, name) if child else None
    return State(child, f"props.{name}" if "defineProps" in child.text else f"this.{name}")


def component_imported_as(tag: str, source: Source, project: Project) -> Source | None:
    name = _camel_cased(tag)
    found = re.search(rf"""import {re.escape(name[0].upper() + name[1:])} from ["']([^"']+)""", source.text)
    try:
        path = script_module(project, source.path).resolve(found[1], "value").file if found else None
        return open_module(project, path).source if path and path.endswith(WITH_MARKUP) else None
    except InputError:
        return None


def _camel_cased(word: str) -> str:
    return re.sub(r"-(\w)", lambda dash: dash[1].upper(), word)


def is_assigned_in(source: Source, key: str) -> bool:
    name = re.escape(key)
    setting = rf"""\.{name}(?<!this\.{name})\s*=(?![=>])(?![^\n;]*\.{name}\b)|set\([^,()]*, ["']{name}["']"""
    return re.search(setting, source.text) is not None


def _is_state(state: State, frame: Frame) -> bool:
    name, path, text = state.spelling.partition(".")[0], state.source.path, state.source.text
    if name == "this":
        return path.endswith(".vue") and len(state.path) == 1
    declared = rf"(?:const|let) {re.escape(name)}\b(?:: [^=\n]+)?"
    if name == state.spelling:
        is_own = re.search(declared, text) and not re.search(f"export {declared}", text)
        return path.endswith(".svelte") and bool(is_own) and not _is_local(name, frame)
    is_declared = path.endswith(JAVASCRIPT_SUFFIXES) and re.search(f"{declared} = {_REFERENCE}", text)
    return bool(is_declared) and len(re.findall(declared, text)) == 1


def _is_local(name: str, frame: Frame) -> bool:
    return any(
        getattr(binder, "binding", None) != "existing"
        for outer in frame.outward()
        for binder in flow_of(outer.code).binders.get(name, ())
    )


def _states(setter: Origin, makers: tuple[str, ...]) -> Iterator[Site]:
    for choice in alternatives(setter):
        if isinstance(choice, Attribute) and (made := call_of(choice.owner, *makers)):
            yield made
