"""Follows a reply into the state of a component, and from there into markup and the props of others."""

from contractlint.endpoints.clients.reply_walk import Walk
from contractlint.endpoints.clients.request import Position
from contractlint.endpoints.clients.states import (
    State,
    prop_given_by,
    state_assigned_by,
    state_declared_by,
    state_filled_by,
    state_merged_by,
)
from contractlint.evaluate.origins.calling import can_enter, enter
from contractlint.evaluate.origins.queries import closures
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Frame, Site
from contractlint.ir import form
from contractlint.ir.form import Form


def into_prop(walk: Walk, markup: form.Unsupported, node: Form, frame: Frame, position: Position) -> None:
    for element in markup.elements:
        for part in form.children(element.arguments[0]) if element.span.holds(node.span) else ():
            if isinstance(part, form.Property) and part.value is node:
                _into_component(walk, frame.site(element), position.under(part.key.span.text))


def _into_component(walk: Walk, site: Site, position: Position) -> None:
    with walk.notes.in_shared_code():
        for closure in closures(site.callee):
            if can_enter(closure, site.frame):
                walk.called_back(enter(closure, site), position)


def into_assigned_state(walk: Walk, node: form.Assign, frame: Frame, position: Position) -> None:
    if state := state_assigned_by(node, frame):
        into_state(walk, state, tracer_of(frame), position)


def into_markup(walk: Walk, frame: Frame, position: Position) -> None:
    """From a constant at the top of a component's script. Vue's markup unwraps a reference."""
    if frame.definition and (state := state_declared_by(frame.definition, is_reference=bool(position.holds))):
        held = position.step("value") if position.holds else position
        if held:
            into_state(walk, state, tracer_of(frame), held)


def into_merged_state(walk: Walk, site: Site, position: Position) -> None:
    """It keeps the keys that it starts out with, so no read of it needs the reply to have one."""
    if state := state_merged_by(site):
        with walk.notes.in_shared_code():
            into_state(walk, state, tracer_of(site.frame), position)


def into_state(walk: Walk, state: State, tracer: Tracer, position: Position) -> None:
    # A component that renders a tree is given its own prop again.
    if state in walk.states:
        return
    walk.states.append(state)
    for node, frame in state.script_uses(tracer):
        walk.follow(node, frame, position)
    for use, part in walk.notes.add_markup(state.markup_uses(), position):
        if prop := prop_given_by(use, tracer.project):
            with walk.notes.in_shared_code():
                into_state(walk, prop, tracer, part)
    walk.states.pop()


def into_hook_state(walk: Walk, setter: Site, position: Position) -> None:
    if state := state_filled_by(setter):
        walk.follow_result(state, position.under("0"))


def tracer_of(frame: Frame) -> Tracer:
    return frame.tracer.project.service(Tracer)
