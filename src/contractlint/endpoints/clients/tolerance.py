"""Whether the code that reads a field of a reply gets by without it, or does not run for this call."""

from contractlint.endpoints.clients.parents import (
    ends_in_leave,
    is_chain,
    is_on_failure,
    is_only_tested,
    parent_of,
)
from contractlint.evaluate.origins.branches import outcome_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.ir.form import Form

_SCALARS = frozenset({"string", "number", "boolean"})


def is_tolerant(read: Form, code: Form) -> bool:
    """It has a guard or a fallback. Python's `reply.get(key)` is the only read that is a call."""
    if isinstance(read, form.Call) or is_only_tested(read, code) or has_default(read, code):
        return True
    return is_chain(parent_of(read, code), read) or _is_second_choice(read, code) or _starts_chain(read)


def has_default(read: Form, code: Form) -> bool:
    """It is one of the choices in `a || b` or `a ?? b`, or is taken apart with a default."""
    while (parent := parent_of(read, code)) and is_chain(parent, read):
        read = parent
    return isinstance(parent, form.Logical) and parent.operator != "and"


def _starts_chain(read: Form) -> bool:
    return read.span.source.text.startswith("?.", read.span.end)


def _is_second_choice(read: Form, code: Form) -> bool:
    """In `isText(reply.name) ? reply.name : reply.title`, the title is for a reply of another shape."""
    node = read
    while isinstance(read, form.Member) and (parent := parent_of(node, code)):
        if isinstance(parent, form.If) and parent.is_expression and parent.otherwise is node and parent.then:
            first = parent.then.span.text
            if first.startswith(f"{read.target.span.text}.") and first in parent.test.span.text:
                return True
        node = parent
    return False


def uses_on_success(read: Form, code: Form) -> list[Form]:
    """The uses of the variable that takes its value, or else the read itself. A failure's are left out."""
    binder = parent_of(read, code)
    if not (isinstance(binder, form.Assign) and isinstance(binder.target, form.Name)):
        return [read]
    name, flow = binder.target.name, flow_of(code)
    is_local = isinstance(code, form.Function) and binder.binding != "existing" and not name.startswith("%")
    if not is_local or any(name in inner.span.text for inner in flow.functions):
        return [read]
    return [use for use in flow.names if use.name == name and not is_on_failure(use, code)]


def is_probe(read: Form, code: Form) -> bool:
    """The function only looks whether the key has a certain value, and hands the reply on as it is."""
    if not (isinstance(read, form.Member) and isinstance(read.target, form.Name)):
        return False
    flow = flow_of(code)
    owners = {read.target.name}
    if read.target.name.startswith("%"):  # Destructuring holds the value in a temporary.
        values = (getattr(binder, "value", None) for binder in flow.read_by(read.target))
        owners = {value.name for value in values if isinstance(value, form.Name)}
    is_handed_on = any(
        isinstance(leave.value, form.Name) and leave.value.name in owners for leave in flow.returns
    )
    return is_handed_on and all(_selects_case(use, code) for use in uses_on_success(read, code))


def _selects_case(use: Form, code: Form) -> bool:
    """As in `if (code === 7)`. With `code !== 0`, a key that is absent would take the branch."""
    match test := parent_of(use, code):
        case form.Operation(operator="==" | "loosely ==", operands=[_, form.Constant()]):
            while isinstance(outer := parent_of(test, code), form.Logical):
                test = outer
            return isinstance(outer, form.If) and outer.test is test and outer.otherwise is None
    return False


def kinds_told_apart(type_of: form.Operation, code: Form) -> set[str]:
    """What the code is ready for, beside an object, where it branches on `typeof value`."""
    match parent_of(type_of, code):
        case form.Operation(operator="==" | "loosely ==", operands=operands):
            words = {str(operand.value) for operand in operands if isinstance(operand, form.Constant)}
            return set(_SCALARS) if "object" in words else words & _SCALARS
    return set()


def only_guards(type_of: form.Operation, code: Form) -> bool:
    """It asks for an object, in an `if` that has no other way to give a value, such as one that throws.

    Or it asks for text, and leaves without making a value of it.
    """
    test: Form = type_of
    while isinstance(parent := parent_of(test, code), form.Operation | form.Logical):
        test = parent
    if not isinstance(parent, form.If) or parent.is_expression or parent.otherwise or parent.then is None:
        return False
    returns = (leave for leave in flow_of(code).returns if parent.then.span.holds(leave.span))
    if kinds_told_apart(type_of, code) == {"string"} and test is parent_of(type_of, code):
        return ends_in_leave(parent.then) and type_of.mentions.keys().isdisjoint(parent.then.mentions)
    return kinds_told_apart(type_of, code) == set(_SCALARS) and not any(returns)


def is_ruled_out(node: Form, frame: Frame) -> bool:
    """It stands in a branch for another argument than this caller passes, or for another request."""
    while (frame.caller or frame.answers) and (parent := parent_of(node, frame.code)):
        if (
            isinstance(parent, form.If)
            and node is not parent.test
            and outcome_of(parent, frame) is (node is not parent.then)
        ):
            return True
        node = parent
    return False


def around_chain(node: Form, code: Form) -> Form | None:
    """Its parent, beyond the tests that `a?.b` is lowered to."""
    parent = parent_of(node, code)
    while parent and is_chain(parent, node):
        parent = parent_of(parent, code)
    return parent


def is_one_of_several(parent: Form | None) -> bool:
    """In `reply.items ?? reply.results` or `reply.data ?? reply`, the code expects either to be missing."""
    if not isinstance(parent, form.Logical) or parent.operator not in ("or", "??"):
        return False
    return not parent.left.mentions.keys().isdisjoint(parent.right.mentions)


def leads_to_one_of_several(node: Form, code: Form) -> bool:
    """In `reply.data?.items || reply.items`, the code expects `data` to be missing too."""
    if not node.span.source.text.startswith("?.", node.span.end):
        return False
    whole = node
    while (parent := parent_of(whole, code)) and not isinstance(parent, form.Logical):
        if parent.span.start != node.span.start:
            return False
        whole = parent
    if not isinstance(parent, form.Logical) or not is_one_of_several(parent):
        return False
    other = parent.right if parent.left is whole else parent.left
    return node.span.text.replace("?.", ".") not in other.span.text.replace("?.", ".")


def is_status_of_failure(node: Form, code: Form) -> bool:
    """In `if (reply.code >= 400) throw reply`, only a failure needs to have the key."""
    match test := parent_of(node, code):
        case form.Operation(operator=">" | ">=", operands=[_, form.Constant(value=299 | 300 | 399 | 400)]):
            branch = parent_of(test, code)
            steps = form.walk(branch.then) if isinstance(branch, form.If) and branch.then else ()
            return any(isinstance(step, form.Leave) and step.label == "throw" for step in steps)
    return False


def is_chosen_over_owner(node: Form, parent: Form | None) -> bool:
    """`reply.items ? reply.items : reply` takes a reply with an envelope or without one."""
    if not (isinstance(node, form.Member) and isinstance(parent, form.If) and parent.is_expression):
        return False
    return parent.otherwise is not None and parent.otherwise.span.text == node.target.span.text


def has_fallback(node: Form | None) -> bool:
    """Python spells the same as `reply.get("items", reply.get("results"))`."""
    if not isinstance(node, form.Call) or callee_name(node) != "get" or len(node.arguments) != 2:
        return False
    return not node.callee.mentions.keys().isdisjoint(node.arguments[1].mentions)
