"""One pass over a body of code: which assignments each name reads, and what the body does."""

import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias

from contractlint.ir import form
from contractlint.ir.form import Assign, Call, ForEach, Form, Function, Handler, Member, Name, Parameter

_CALLS_PER_ARM = 5

Binder: TypeAlias = Assign | ForEach | Handler | Parameter
_Names: TypeAlias = dict[str, tuple[Binder, ...]]
"""What each local name may hold at one point. It is copied on change, so a reference to it is a snapshot."""


class Flow:
    """The functions inside the body are listed, and not entered."""

    def __init__(self, body: Form, parameters: Iterable[Parameter] = ()) -> None:
        self.calls: dict[Call, None] = {}
        """In the order in which they run."""
        self.reads: list[Member] = []
        self.writes: list[Assign] = []
        """The assignments to a member, as in `options.method = "POST"`."""
        self.operations: list[form.Operation] = []
        self.returns: list[form.Leave] = []
        self.throws: list[form.Leave] = []
        self.functions: dict[Function, _Names] = {}
        self.guards: dict[Form, tuple[Form, ...]] = {}
        """For each of the above, the branches, loops and handlers that it stands in, from the outside in."""
        self.binders: dict[str, list[Binder]] = {parameter.name: [parameter] for parameter in parameters}
        self._reaching: dict[Name, tuple[Binder, ...]] = {}
        self._names: _Names = {name: tuple(binders) for name, binders in self.binders.items()}
        self._guards: tuple[Form, ...] = ()
        self._has_left = False
        self._visit(body)

    @cached_property
    def method_calls(self) -> list[tuple[str, Form, Call]]:
        """The name of the method and its owner, for each call such as `items.push(…)`."""
        return [
            (callee.key.value, callee.target, call)
            for call in self.calls
            if isinstance(callee := call.callee, Member) and isinstance(callee.key, form.Constant)
        ]

    @cached_property
    def changed(self) -> set[str]:
        """The names that have a member assigned, or are assigned in a loop, which an earlier test may see."""
        looped = {
            name
            for name, binders in self.binders.items()
            for binder in binders
            if any(isinstance(guard, form.While | ForEach) for guard in self.guards.get(binder, ()))
        }
        return looped.union(*(write.target.mentions for write in self.writes))

    @property
    def names(self) -> Iterable[Name]:
        """Each use of a name."""
        return self._reaching.keys()

    def read_by(self, name: Name) -> tuple[Binder, ...]:
        """What a name in this body may hold; nothing if it is not local."""
        found = self._reaching.get(name)
        return tuple(self.binders.get(name.name, ())) if found is None else found

    def captured_by(self, function: Function | None, name: str) -> tuple[Binder, ...]:
        """An inner function may run later, so it also sees what is assigned after it is made."""
        binders = self.binders.get(name, ())
        visible = self.functions.get(function, {}).get(name) if function else None
        if visible is None:
            return tuple(binders)
        later = (binder for binder in binders if isinstance(binder, Assign) and binder.binding == "existing")
        return tuple(dict.fromkeys((*visible, *later)))

    def _visit(self, node: Form | None) -> None:
        if node is not None:
            _VISITORS.get(type(node), Flow._parts)(self, node)

    def _parts(self, node: Form) -> None:
        self._visit_all(form.children(node))

    def _name(self, node: Name) -> None:
        # A call with several results is reached once for each, and ran before the first was bound.
        self._reaching.setdefault(node, self._names.get(node.name, ()))

    def _operation(self, node: form.Operation) -> None:
        self._visit_all(node.operands)
        self.operations.append(node)

    def _function(self, node: Function) -> None:
        self.functions[node] = self._names
        self.guards[node] = self._guards

    def _visit_all(self, nodes: Iterable[Form]) -> None:
        for node in nodes:
            _VISITORS.get(type(node), Flow._parts)(self, node)

    def _chain(self, node: Form) -> None:
        """A chain of calls can be hundreds long, so it is not recursed into."""
        links: list[Member | Call] = []
        while type(node) is Member or type(node) is Call:
            links.append(node)
            node = node.callee if isinstance(node, Call) else node.target
        self._visit(node)
        for link in reversed(links):
            if isinstance(link, Call):
                self._visit_all(link.arguments)
                self._visit(link.keywords)
                self.calls[link] = None
            else:
                self._visit(link.key)
                self.reads.append(link)
            if self._guards:
                self.guards[link] = self._guards

    def _branching(self, node: Form) -> None:
        match node:
            case form.If():
                self._visit(node.test)
                self._either(node, node.then, node.otherwise)
            case form.Logical():
                self._visit(node.left)
                self._either(node, node.right, None)
            case form.While():
                self._visit(node.test)
                self._either(node, node.body, None)
            case ForEach():
                self._visit(node.source)
                self._bind(node.name, node)
                self._either(node, node.body, None)
            case form.Try():
                self._try(node)
            case Handler():
                self._bind(node.name, node)
                self._visit(node.body)
            case form.Labelled():
                self._visit(node.body)

    def _assign(self, node: Assign) -> None:
        self._visit(node.value)
        self.guards[node] = self._guards
        if isinstance(node.target, Name):
            self._bind(node.target.name, node)
        else:
            self._visit_all(form.children(node.target))
            self.writes.append(node)

    def _bind(self, name: str, binder: Binder) -> None:
        self.binders.setdefault(name, []).append(binder)
        self._names = {**self._names, name: (binder,)}

    def _block(self, node: form.Block) -> None:
        outer = self._names
        self._visit_all(node.steps)
        if node.scoped and self._names is not outer:
            inner = {name for name, binders in self._names.items() if _shadows(binders, outer.get(name, ()))}
            kept = {name: binders for name, binders in self._names.items() if name not in inner}
            self._names = kept | {name: outer[name] for name in inner if name in outer}

    def _leave(self, node: form.Leave) -> None:
        self._visit(node.value)
        if node.label in ("return", "throw"):
            (self.returns if node.label == "return" else self.throws).append(node)
            self.guards[node] = self._guards
            self._has_left = True

    def _try(self, node: form.Try) -> None:
        before, had_left = self._names, self._has_left
        self._visit(node.body)
        self._visit(node.otherwise)
        ends = [] if self._has_left else [self._names]
        inside = _merged([before, self._names])
        for handler in node.handlers:
            ends += self._arm(handler, handler, inside)
        self._names, self._has_left = _merged(ends or [inside]), had_left or not ends
        self._visit(node.final)

    def _either(self, guard: Form, *arms: Form | None) -> None:
        before, had_left = self._names, self._has_left
        ends = [end for arm in arms for end in self._arm(guard, arm, before)]
        self._names, self._has_left = _merged(ends or [before]), had_left or not ends

    def _arm(self, guard: Form, arm: Form | None, names: _Names) -> list[_Names]:
        """The names at its end, unless it never gets there."""
        outer = self._guards
        self._names, self._has_left, self._guards = names, False, (*outer, guard)
        # A `switch` is a chain of arms, each inside the one before, and may have hundreds of cases.
        stack_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(stack_limit + _CALLS_PER_ARM)
        try:
            self._visit(arm)
        finally:
            sys.setrecursionlimit(stack_limit)
        self._guards = outer
        return [] if self._has_left else [self._names]


_VISITORS: dict[type, Callable[[Flow, Any], None]] = {
    **dict.fromkeys((form.Constant, form.ClassOf), lambda *_: None),
    **dict.fromkeys((Member, Call), Flow._chain),
    **dict.fromkeys(
        (form.If, form.Logical, form.While, ForEach, form.Try, Handler, form.Labelled), Flow._branching
    ),
    Name: Flow._name,
    form.Operation: Flow._operation,
    Assign: Flow._assign,
    form.Block: Flow._block,
    Function: Flow._function,
    form.Leave: Flow._leave,
    form.Unsupported: lambda flow, node: flow._visit_all(node.embedded),
}
"""Every form of every body comes by here, and a table is several times quicker than a `match`."""


def flow_of(owner: Form) -> Flow:
    """Of a function's body, or of any other form itself. It is kept on the form."""
    flow: Flow | None = owner.__dict__.get("flow")
    if flow is None:
        flow = Flow(owner.body, owner.parameters) if isinstance(owner, Function) else Flow(owner)
        owner.__dict__["flow"] = flow
    return flow


def _shadows(binders: tuple[Binder, ...], outer: tuple[Binder, ...]) -> bool:
    """Whether a block declared the name anew."""
    return any(isinstance(new, Assign) and new.binding == "block" and new not in outer for new in binders)


def _merged(ends: list[_Names]) -> _Names:
    merged = ends[0]
    for names in ends[1:]:
        if names is not merged:
            changed = {name: binders for name, binders in names.items() if merged.get(name) is not binders}
            merged = merged | {
                name: tuple(dict.fromkeys((*merged.get(name, ()), *binders)))
                for name, binders in changed.items()
            }
    return merged
