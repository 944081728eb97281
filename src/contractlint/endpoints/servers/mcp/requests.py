"""Recognises the parts of a call of a tool, wherever the handler of a low-level server passes them."""

from contractlint.endpoints.servers.scripts.files import is_script
from contractlint.evaluate.origins.calling import enter
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Closure,
    Frame,
    Items,
    Origin,
    Record,
    alternatives,
)
from contractlint.ir import form
from contractlint.notations.origin_nodes import text_of

_EQUALS = ("==", "loosely ==", "is")
_HOLDERS = {"name": "params", "arguments": "params", "params": "request"}


class Request:
    def __init__(self, handler: Closure) -> None:
        self.frame = enter(handler)
        self.is_script = is_script(handler.span.source.path)

    def may_be(self, origin: Origin, part: str) -> bool:
        """Whether a value may be the `request`, its `params`, or the `name` or `arguments` among those."""
        holder = _HOLDERS.get(part, "")
        for option in alternatives(origin):
            if isinstance(option, Argument) and option.frame is self.frame:
                parts = ("request",) if self.is_script else ("name", "arguments")
                if parts[option.position : option.position + 1] == (part,):
                    return True
            if isinstance(option, Attribute) and option.name == part and self.may_be(option.owner, holder):
                return True
        return False

    def is_name(self, origin: Origin) -> bool:
        """Whether a value can be nothing but the name."""
        return all(self.may_be(option, "name") for option in alternatives(origin))

    def chosen_by(self, test: form.Form, frame: Frame, *, surely: bool = False) -> frozenset[str] | None:
        """The tools for which a test holds; None if it is not one of the tool's name."""

        def is_name(node: form.Form) -> bool:
            return self.is_name(frame.trace(node)) if surely else self.may_be(frame.trace(node), "name")

        match test:
            case form.Logical(operator="or"):
                left, right = (self.chosen_by(side, frame, surely=surely) for side in (test.left, test.right))
                return None if left is None or right is None else left | right
            case form.Operation(operands=[left_side, right_side]) if test.operator in _EQUALS:
                for subject, other in ((left_side, right_side), (right_side, left_side)):
                    if is_name(subject) and (name := text_of(frame.trace(other))):
                        return frozenset([name])
            case (
                form.Operation(operator="in", operands=[subject, listed])
                | form.Call(
                    callee=form.Member(target=listed, key=form.Constant(value="includes")),
                    arguments=[subject],
                )
            ) if is_name(subject):
                return names_in(frame.trace(listed))
        return None


def names_in(holder: Origin) -> frozenset[str] | None:
    """The items of a list or the keys of a table. One that starts out empty is filled in elsewhere."""
    match alternatives(holder):
        case [Items(items=items)] if items and all(map(text_of, items)):
            return frozenset(filter(None, map(text_of, items)))
        case [Record() as table] if contents_of(table).entries and not contents_of(table).others:
            return frozenset(contents_of(table).entries)
    return None
