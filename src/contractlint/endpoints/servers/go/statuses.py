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


def status_of(origin: Origin | None) -> int | None:
    """A success if it may be one."""
    statuses: list[int | None] = []
    for option in alternatives(origin):
        if isinstance(option, Library):
            name = option.name.rpartition(".Status")[2]
            statuses.append(_STATUSES.get(name, _FAILURE))
        else:
            statuses.append(
                option.value if isinstance(option, Literal) and type(option.value) is int else None
            )
    return next(filter(is_success, statuses), None if None in statuses or not statuses else statuses[0])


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
