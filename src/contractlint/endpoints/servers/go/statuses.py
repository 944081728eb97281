"""The status that a handler answers with, and the branches in which it reports an error."""

import re

from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.values import Library, Literal, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.ir.form import Form

_STATUSES = {
    "OK": 200,
    "Created": 201,
    "Accepted": 202,
    "NoContent": 204,
    "PartialContent": 206,
    "MultiStatus": 207,
}
_FAILURE = 400
"""Stands for any other status that is not a success."""
_ERROR_TEST = re.compile(r"(\w*[eE]rr\w*) != nil")


def is_success(status: int | None) -> bool:
    return status is not None and 200 <= status < 300


def status_of(origin: Origin | None, *, is_failing: bool) -> int | None:
    """A success if it may be one. Where an error is reported, only if it must be."""
    statuses: list[int | None] = []
    for option in alternatives(origin):
        if isinstance(option, Library):
            name = option.name.rpartition(".Status")[2]
            statuses.append(_STATUSES.get(name, _FAILURE))
        else:
            statuses.append(
                option.value if isinstance(option, Literal) and type(option.value) is int else None
            )
    if is_failing and not all(map(is_success, statuses)):
        return None if None in statuses else _FAILURE
    return next(filter(is_success, statuses), None if None in statuses or not statuses else statuses[0])


def tests_for_error(test: Form) -> bool:
    return _ERROR_TEST.fullmatch(test.span.text) is not None


def handles_error(site: Site) -> bool:
    """Whether a call is given an error, in a branch that tests for one."""
    for guard in flow_of(site.frame.code).guards.get(site.form, ()):
        if isinstance(guard, form.If) and guard.then and guard.then.span.holds(site.span):
            tested = _ERROR_TEST.fullmatch(guard.test.span.text)
            if tested and any(node.span.text.startswith(tested[1]) for node in site.form.arguments):
                return True
    return False


def returns_error(arm: Form | None) -> bool:
    """As a handler does whose framework turns an error into a response."""
    match arm:
        case form.Block(steps=[*_, form.Leave(label=label, value=form.Call() as call)]):
            return label == "throw" or "err" in call.callee.span.text.lower()
        case form.Block(steps=[*_, form.Leave(label="throw")]):
            return True
    return False
