"""The code of a function that does not run, once some of its tests are decided."""

from collections.abc import Callable
from typing import TypeAlias

from contractlint.endpoints.model import METHODS
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import library_names, string
from contractlint.evaluate.origins.values import Frame, Origin, Site
from contractlint.ir import form
from contractlint.shapes.model import remembered

Decide: TypeAlias = Callable[[form.Form], bool | None]
"""Whether a plain test holds. None if that is not known."""


def is_for_other_method(site: Site) -> bool:
    """A helper that registers routes may have a branch for each method, of which one call takes one."""
    frame = site.frame
    if frame.arguments is None and frame.turn is None:
        return False
    left_out, end = remembered(
        frame, "other methods", lambda: skipped(frame, lambda test: _are_same_method(test, frame))
    )
    return site.form in left_out or site.span.start >= end


def _are_same_method(test: form.Form, frame: Frame) -> bool | None:
    match test:
        case form.Operation(
            operator="==" | "loosely ==", operands=[left, form.Constant() | form.Member() as right]
        ):
            if (wanted := _method(frame.trace(right))) and (given := _method(frame.trace(left))):
                return given == wanted
    return None


def _method(origin: Origin) -> str | None:
    """It is spelled out, or is a library's constant such as `http.MethodGet`."""
    names = library_names(origin)
    name = string(origin) or (min(names).rpartition(".")[2].removeprefix("Method") if len(names) == 1 else "")
    return name.upper() if name.upper() in METHODS else None


def skipped(frame: Frame, decide: Decide) -> tuple[set[form.Form], int]:
    """The code in the branches that are not taken, and the place by which the function has returned."""
    flow = flow_of(frame.code)
    branches = {guard for guards in flow.guards.values() for guard in guards if isinstance(guard, form.If)}
    truths = {branch: truth_by(branch.test, decide) for branch in branches}
    left_out: set[form.Form] = set()
    for branch, truth in truths.items():
        if truth is not None:
            taken, other = (branch.then, branch.otherwise) if truth else (branch.otherwise, branch.then)
            # The cases of a `switch` that run on into each other share their code.
            left_out |= _forms_in(other) - _forms_in(taken)
    ends = [
        guards[0].span.end
        for leave in (*flow.returns, *flow.throws)
        if leave not in left_out and (guards := flow.guards[leave])
        if all(isinstance(guard, form.If) and truths[guard] is not None for guard in guards)
    ]
    return left_out, min(ends, default=frame.code.span.end)


def _forms_in(branch: form.Form | None) -> set[form.Form]:
    if branch is None:
        return set()
    return remembered(branch, "forms", lambda: set(form.walk(branch)))


def truth_by(test: form.Form, decide: Decide) -> bool | None:
    match test:
        case form.Operation(operator="not", operands=[inner]):
            truth = truth_by(inner, decide)
            return None if truth is None else not truth
        case form.Logical(operator="and" | "or"):
            sides = {truth_by(test.left, decide), truth_by(test.right, decide)}
            deciding = test.operator == "or"
            return deciding if deciding in sides else None if None in sides else not deciding
    return decide(test)
