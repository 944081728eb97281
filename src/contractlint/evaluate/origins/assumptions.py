"""Which parts of a function can run, once some of the values that it tests are known."""

from collections.abc import Callable
from typing import TypeAlias

from contractlint.evaluate.origins.values import (
    Class,
    Frame,
    Instance,
    Library,
    Literal,
    Origin,
    alternatives,
    items_of,
)
from contractlint.ir import form
from contractlint.ir.form import Form

Assume: TypeAlias = Callable[[Origin], Origin]
"""Replaces a value that the code leaves open, such as the method of a request, by one that is known."""


def instance_with(named: Class | Library, members: dict[str, Origin]) -> Instance:
    """An instance in which a framework has set some fields."""
    instance = Instance(named.span, named)
    instance.__dict__["members"] = dict(members)
    return instance


def unreached(frame: Frame, assume: Assume = lambda origin: origin) -> set[Form]:
    """The forms of a function's body that cannot run."""
    pruning = _Pruning(frame, assume)
    if isinstance(frame.code, form.Function):
        pruning.leaves(frame.code.body)
    return {node for root in pruning.dead for node in form.walk(root)}


class _Pruning:
    def __init__(self, frame: Frame, assume: Assume) -> None:
        self._frame = frame
        self._assume = assume
        self.dead: list[Form] = []

    def leaves(self, node: Form | None) -> bool:
        """Whether it surely ends the function."""
        match node:
            case form.Leave():
                return node.label in ("return", "throw")
            case form.Block():
                for index, step in enumerate(node.steps):
                    if self.leaves(step):
                        self.dead += node.steps[index + 1 :]
                        return True
            case form.If():
                truth = self._truth(node.test)
                if truth is None:
                    return all([self.leaves(node.then), self.leaves(node.otherwise)])
                taken, passed = (node.then, node.otherwise) if truth else (node.otherwise, node.then)
                self.dead += [passed] if passed else []
                return self.leaves(taken)
            case form.Try():
                self.leaves(node.body)
        return False

    def _truth(self, test: Form) -> bool | None:
        """Only comparisons of texts are decided: other values may be changed by code that is not read."""
        match test:
            case form.Operation(operator="not", operands=[inner]):
                truth = self._truth(inner)
                return None if truth is None else not truth
            case form.Logical(operator="and" | "or"):
                sides, deciding = (self._truth(test.left), self._truth(test.right)), test.operator == "or"
                return deciding if deciding in sides else None if None in sides else not deciding
            case form.Operation(operator="==" | "in", operands=[left, right]):
                text = _text(self._assume(self._frame.trace(left)))
                if text is None:
                    return None
                other = self._frame.trace(right)
                texts = [_text(item) for item in (items_of(other) if test.operator == "in" else [other])]
                return True if text in texts else None if None in texts or not texts else False
        return None


def _text(origin: Origin) -> str | None:
    match alternatives(origin):
        case [Literal(value=str() as text)]:
            return text
    return None
