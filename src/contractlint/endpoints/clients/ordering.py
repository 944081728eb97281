"""Whether one step of a function has run by the time that another does."""

from contractlint.endpoints.clients.parents import parent_of
from contractlint.ir import form
from contractlint.ir.form import Form


def has_run(step: Form, later: Form, code: Form) -> bool | None:
    """None if it depends on a condition, or on the turn of a loop."""
    own, others = _way_to(step, code), _way_to(later, code)
    shared = next((at for at, pair in enumerate(zip(own, others, strict=False)) if pair[0] is not pair[1]), 0)
    if not shared:
        return False if step in others else None
    fork, around = own[shared - 1], own[shared:-1]
    is_in_other_arm = isinstance(fork, form.If) and fork.test not in (own[shared], others[shared])
    if is_in_other_arm or step.span.start >= later.span.end:
        return None if any(isinstance(outer, form.While | form.ForEach) for outer in own[:shared]) else False
    if any(map(_ends_in_return, around)):
        return False
    is_plain = all(isinstance(outer, form.Block) for outer in (fork, *around))
    return True if is_plain else None


def _way_to(node: Form, code: Form) -> list[Form]:
    way = [node]
    while parent := parent_of(way[-1], code):
        way.append(parent)
    return way[::-1]


def _ends_in_return(node: Form) -> bool:
    last = node.steps[-1] if isinstance(node, form.Block) and node.steps else None
    return isinstance(last, form.Leave) and last.label == "return"
