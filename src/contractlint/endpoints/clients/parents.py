"""What stands around a form, and whether it runs only when a request has failed."""

import re
from itertools import takewhile

from contractlint.evaluate.values import UNDEFINED
from contractlint.ir import form
from contractlint.ir.form import Form

_NOT_OK = re.compile(r"![\w.?]+\.ok\b|not [\w.]+\.(?:ok|is_success)")
_FAILED = re.compile(rf"{_NOT_OK.pattern}|status\w*\s*(?:!==?\s*20[01]|>=?\s*[345]|===?\s*[45])")
_TESTS = ("not", "typeof", "==", "loosely ==")
_SUCCEEDED = re.compile(r"\.(?:ok|is_success)\b|status\w*\s*(?:===?\s*20[01]|<\s*[34])")


def parents_in(code: Form) -> dict[Form, list[Form]]:
    """Of each form in a function, but not in the functions inside it. Destructuring gives a name several."""
    if "parents" not in code.__dict__:
        found: dict[Form, list[Form]] = code.__dict__.setdefault("parents", {})
        pending = [code]
        while pending:
            node = pending.pop()
            if node is code or not isinstance(node, form.Function | form.ClassOf):
                for child in node.embedded if isinstance(node, form.Unsupported) else form.children(node):
                    pending += [] if child in found else [child]
                    found.setdefault(child, []).append(node)
    known: dict[Form, list[Form]] = code.__dict__["parents"]
    return known


def parent_of(node: Form, code: Form) -> Form | None:
    return next(iter(parents_in(code).get(node, ())), None)


def elements_in(code: Form) -> list[form.Call]:
    """The components that a function renders, each as a call."""
    markup = (node for node in parents_in(code) if isinstance(node, form.Unsupported))
    return [element for node in markup for element in node.elements]


def is_chain(parent: Form | None, node: Form) -> bool:
    """It is the test that `a?.b` is lowered to."""
    return isinstance(parent, form.If) and parent.is_expression and parent.span.text == node.span.text


def is_only_tested(node: Form, code: Form) -> bool:
    """It decides a branch, or is used only where a test of the same value has passed."""
    text, is_test = node.span.text.replace("?.", "."), True
    while parent := parent_of(node, code):
        if is_chain(parent, node):
            node = parent
            continue
        test = parent.test if isinstance(parent, form.If) else None
        test = parent.left if isinstance(parent, form.Logical) and parent.operator == "and" else test
        if test is node and is_test:
            return True
        if test and test is not node and text in re.split(r"\s*&&\s*", test.span.text.replace("?.", ".")):
            return True
        if isinstance(parent, form.If) and parent.otherwise is node and _finds_absent(parent.test, text):
            return True
        is_test &= isinstance(parent, form.Logical) or getattr(parent, "operator", "") in _TESTS
        node = parent
    return False


def _finds_absent(test: Form, text: str) -> bool:
    match test:
        case form.Operation(operator="==" | "loosely ==", operands=[tested, form.Constant(value=blank)]):
            return tested.span.text.replace("?.", ".") == text and (blank is None or blank is UNDEFINED)
    return False


def is_on_failure(node: Form, code: Form) -> bool:
    """The body of an error is not the one that is compared."""
    known: dict[Form, bool] = code.__dict__.setdefault("on_failure", {})
    inner = []
    while node not in known:
        parent = parent_of(node, code)
        if parent is None or _runs_on_failure(node, parent):
            known[node] = parent is not None
        else:
            inner.append(node)
            node = parent
    known.update(dict.fromkeys(inner, known[node]))
    return known[node]


def _runs_on_failure(node: Form, parent: Form) -> bool:
    match parent:
        case form.Handler() | form.Leave(label="throw"):
            return True
        case form.If() if node is not parent.test:
            return _tests_success(parent) is (node is not parent.then)
        case form.Block(steps=steps):
            # Once every failure has left, a test of the status only tells successes apart.
            earlier = takewhile(lambda step: not _leaves_on_failure(step), steps[: steps.index(node)])
            return any(map(_leaves_on_success, earlier))
    return False


def _tests_success(branch: form.If) -> bool | None:
    text = branch.test.span.text
    return False if _FAILED.search(text) else True if _SUCCEEDED.search(text) else None


def _passes_on_success(test: Form) -> bool:
    """With `reply.ok && isEmpty`, some successes go on past the branch."""
    if isinstance(test, form.Logical):
        sides = map(_passes_on_success, (test.left, test.right))
        return all(sides) if test.operator == "and" else any(sides)
    return bool(_SUCCEEDED.search(test.span.text) or re.search(r"status\w*\s*>=\s*200", test.span.text))


def _leaves_on_success(step: Form) -> bool:
    if not isinstance(step, form.If) or not _tests_success(step) or not _passes_on_success(step.test):
        return False
    return ends_in_leave(step.then)


def _leaves_on_failure(step: Form) -> bool:
    return (
        isinstance(step, form.If)
        and bool(_NOT_OK.fullmatch(step.test.span.text))
        and ends_in_leave(step.then)
    )


def ends_in_leave(last: Form | None) -> bool:
    while isinstance(last, form.Block) and last.steps:
        last = last.steps[-1]
    return isinstance(last, form.Leave)


def gives_value_of(parent: Form, node: Form) -> bool:
    match parent:
        case form.Logical():
            return parent.operator != "and" or parent.right is node
        case form.If():
            return parent.is_expression and parent.test is not node
        case form.Block():
            return parent.steps[-1] is node and not isinstance(node, form.Assign)
    return isinstance(parent, form.Operation) and parent.operator == "elements"
