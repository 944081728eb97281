"""The place in which a type is worked out: its file's names, and the type parameters that are bound."""

from collections.abc import Callable, Sequence
from typing import Self

from msgspec import Struct

from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, text
from contractlint.languages.typescript.modules import Scope
from contractlint.notations.typescript.types.model import AnyType
from contractlint.notations.typescript.types.program import Program
from contractlint.shapes.model import Shape, Unknown


class Context(Struct, frozen=True):
    """The module for each construct works out its parts through a context. `Checker` ties them together."""

    scope: Scope
    program: Program
    variables: dict[str, Shape] = {}
    bounds: dict[str, SyntaxNode] = {}
    """The constraints of the type parameters."""
    depth: int = 0
    values: dict[str, Shape] = {}
    """The types of the parameters of the function that it is inside."""

    def span(self, node: SyntaxNode) -> Span:
        return self.scope.file.span(node)

    def bind(self, variables: dict[str, Shape], bounds: dict[str, SyntaxNode] | None = None) -> Self:
        bounds = self.bounds | bounds if bounds else self.bounds
        return self.__class__(self.scope, self.program, self.variables | variables, bounds, self.depth)

    def at(self, scope: Scope, depth: int = 0) -> Self:
        """A context at the top level of another scope."""
        return self.__class__(scope, self.program, depth=depth)

    def remember(self, key: object, make: Callable[[], Shape]) -> Shape:
        memory = self.program.memory
        if key not in memory:
            memory[key] = make()
        return memory[key]

    def part(self, node: SyntaxNode, name: str) -> Shape:
        """The type in a field of a node; `any` where none is written."""
        child = child_in(node, name)
        return self.type(child) if child else AnyType(self.span(node))

    def with_parameters(self, declaration: SyntaxNode, arguments: Sequence[Shape]) -> "Context":
        """Binds type parameters. One that has no argument means its default, or else its constraint."""
        context = self
        for place, parameter in enumerate(children(child_of_type(declaration, "type_parameters"))):
            name = text(child_in(parameter, "name"))
            bound = child_in(parameter, "constraint")
            open_ = Unknown(
                context.span(parameter),
                f"the type parameter `{name}` has no default; name a type that sets it",
            )
            if place < len(arguments):
                value = arguments[place]
            elif fallback := child_in(parameter, "value") or bound:
                value = context.bind({name: open_}).type(fallback)
            else:
                value = open_
            context = context.bind({name: value}, {name: bound} if bound else None)
        return context

    def type(self, node: SyntaxNode) -> Shape:
        """The type that some type syntax stands for."""
        raise NotImplementedError

    def type_of(self, expression: SyntaxNode) -> Shape:
        """The type of a value."""
        raise NotImplementedError

    def result_of(self, function: SyntaxNode, arguments: Sequence[Shape] = ()) -> Shape:
        """What a function returns. `arguments` give their types to the parameters that have none."""
        raise NotImplementedError

    def undeclared_result(self, function: SyntaxNode) -> Shape:
        """Like `result_of`, but the schemas in the result are typed by evaluating the function."""
        raise NotImplementedError

    def constant(self, path: Sequence[str], span: Span) -> Shape | None:
        """The type of a dotted name such as `Mode.Fast`. None if the checkout does not declare it."""
        raise NotImplementedError

    def named(self, name: SyntaxNode, arguments: SyntaxNode | None) -> Shape:
        """The type of this name, with its type arguments."""
        raise NotImplementedError

    def element(self, node: SyntaxNode) -> tuple[Shape, str]:
        """An element of a tuple, or a parameter, with its mark: none, `?` or `...`."""
        raise NotImplementedError
