"""Whether the code that reads a field of a reply gets by without it, or does not run for this call."""

from contractlint.endpoints.clients.parents import is_chain, is_only_tested, parent_of
from contractlint.evaluate.origins.queries import string
from contractlint.evaluate.origins.values import Frame
from contractlint.ir import form
from contractlint.ir.form import Form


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


def is_ruled_out(node: Form, frame: Frame) -> bool:
    """It stands in a branch for another word than the one that this caller passes."""
    parameters = frame.code.parameters if frame.caller and isinstance(frame.code, form.Function) else ()
    while parameters and (parent := parent_of(node, frame.code)):
        match parent:
            case form.If(
                test=form.Operation(
                    operator="==" | "loosely ==",
                    operands=[form.Name() as name, form.Constant(value=str() as word)],
                ) as test
            ) if node is not test and any(parameter.name == name.name for parameter in parameters):
                passed = string(frame.trace(name))
                if passed is not None and (passed == word) is not (node is parent.then):
                    return True
        node = parent
    return False
