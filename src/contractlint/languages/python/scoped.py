"""An expression together with the scope that gives its names their meaning. Nothing here evaluates it."""

from typing import Self

from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.ir.form import Call, Constant, Form, If, ListOf, Spread
from contractlint.languages.python.bindings import holds
from contractlint.languages.python.libraries import canonical
from contractlint.languages.python.modules import Definition, External, Scope, Target

MAX_HOPS = 50
_SEQUENCES = ("builtins.list", "builtins.tuple", "builtins.set")


class ScopedForm(Struct, frozen=True):
    scope: Scope
    node: Form

    @property
    def span(self) -> Span:
        return self.node.span

    @property
    def is_none(self) -> bool:
        return isinstance(self.node, Constant) and self.node.value is None

    @property
    def is_tuple(self) -> bool:
        return isinstance(self.node, ListOf) and self.node.kind == "tuple"

    def part(self, node: Form) -> Self:
        return type(self)(self.scope, node)

    def unreadable(self, problem: str) -> Unreadable:
        text = " ".join(self.span.text.split())
        return Unreadable(f"`{text if len(text) <= 60 else text[:59] + '…'}` {problem}", self.span)

    def followed(self) -> Self:
        """Follows names that only stand for another expression. Enum members stay as they are."""
        current = self
        for _ in range(MAX_HOPS):
            following = current._stands_for()
            if following is None:
                return current
            current = following
        raise self.unreadable("is defined by itself")

    def _stands_for(self) -> Self | None:
        node = self.node
        if isinstance(node, If) and (answer := holds(node.test.span.text)) is not None:
            branch = node.then if answer else node.otherwise
            return self.part(branch) if branch else None
        target = self.scope.resolve(node)
        if not isinstance(target, Definition) or target.scope.owner or target.kind != "assignment":
            return None
        if target.value is None or target.name in target.scope.bindings.changes:
            return None
        return type(self)(target.scope, target.value)

    def is_resolvable(self) -> bool:
        """Whether `followed` gives an answer, and does not raise."""
        try:
            self.followed()
        except InputError:
            return False
        return True

    def target(self) -> Target | None:
        last = self.followed()
        return last.scope.resolve(last.node)

    def library_name(self) -> str:
        """The canonical name of the third-party thing that this names, or nothing."""
        try:
            target = self.target()
        except InputError:
            return ""
        return canonical(target.name) if isinstance(target, External) else ""

    def callee(self) -> Self:
        """What is called; for a decorator without brackets, itself."""
        return self.part(self.node.callee) if isinstance(self.node, Call) else self

    def called_name(self) -> str:
        return self.callee().library_name() if isinstance(self.node, Call) else ""

    def positional(self) -> list[Self]:
        return self._unpacked(self.node.arguments) if isinstance(self.node, Call) else []

    def elements(self) -> list[Self]:
        """The items of a list, tuple or set that is spelled out."""
        last = self.followed()
        if last.called_name() in _SEQUENCES and last.positional():
            return last.positional()[0].elements()
        if not isinstance(last.node, ListOf):
            raise self.unreadable("is not a list that is spelled out")
        return last._unpacked(last.node.items)

    def _unpacked(self, items: tuple[Form, ...]) -> list[Self]:
        found = []
        for item in items:
            found += self.part(item.value).elements() if isinstance(item, Spread) else [self.part(item)]
        return found
