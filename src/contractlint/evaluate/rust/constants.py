"""The values of Rust's names. What goes wrong gives an `Unknown`."""

import re
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once, defined_by_itself
from contractlint.core.source import Span
from contractlint.evaluate.running.calling import settled
from contractlint.evaluate.running.machine import NoPathLeft, OutOfSteps
from contractlint.evaluate.rust.dialect import RustInterpreter
from contractlint.evaluate.rust.values import Constructor, as_map, copied
from contractlint.evaluate.values import Closure, Invocation, Scalar, Scope, Unknown, Value, external, failed
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.outline import Definitions, value_of
from contractlint.project.checkout import Project

_MAP_TYPE = re.compile(r"Map\s*<")
_MAX_NESTING = 80


class Evaluator:
    """It is also the `Globals` of every file, since the place of a name says where to look it up."""

    def __init__(self, project: Project) -> None:
        self._definitions = project.service(Definitions)
        self._places = self._definitions.places
        self._values: dict[Item, Value] = {}
        self._discriminants: dict[Item, int | None] = {}
        self._nesting = 0

    def value_of(self, item: Item) -> Value:
        """Of a `const` or a `static`, or what a function without parameters returns."""
        circular = partial(Unknown, item.span, defined_by_itself(item.name))
        return compute_once(self._values, item, partial(self._evaluate_item, item), circular)

    def evaluate(self, expression: Form) -> Value:
        return self._run(expression.span, lambda machine: machine.run(expression, Scope(self)))

    def lookup(self, name: str, span: Span) -> Value:
        if name.endswith("!"):
            return external("::".join(self._places.macro(name[:-1], span)) + "!", span)
        try:
            target = self._places.resolve(name, span)
        except InputError as error:
            # A derived `default` is declared nowhere.
            return external("std::default", span) if name.endswith("::default") else failed(error, span)
        if isinstance(target, tuple):
            return external("::".join(target), span)
        return self._named(target, span) if isinstance(target, Item) else Unknown(span, "this is a module")

    def method(self, item: Item, name: str) -> Value | None:
        found = self._places.resolver.associated(item, name)
        return self._function(found) if found else None

    def discriminant(self, variant: Item) -> int | None:
        """One that is not stated follows that of the variant before."""
        if variant not in self._discriminants and variant.parent:
            number: int | None = -1
            for sibling in variant.parent.members:
                self._discriminants[sibling] = None
                if stated := value_of(sibling):
                    value = self.evaluate(stated)
                    number = value.value if isinstance(value, Scalar) and type(value.value) is int else None
                elif number is not None:
                    number += 1
                self._discriminants[sibling] = number
        return self._discriminants.get(variant)

    def _named(self, item: Item, span: Span) -> Value:
        if item.kind == "function":
            return self._function(item)
        if item.kind in ("struct", "variant"):
            constructor = Constructor(span, item)
            return constructor.call(Invocation(span, ())) if item.style == "unit" else constructor
        # A plain value is reported where it is used, which is where a list would be mended.
        return copied(self.value_of(item), span)

    def _function(self, item: Item) -> Value:
        """A receiver is passed as the first argument, as it may be in Rust itself."""
        function = self._definitions.of(item).form
        if not isinstance(function, form.Function):
            return _no_value(item)
        if "unbound" not in function.__dict__:
            function.__dict__["unbound"] = replace(function, receiver=None)
        return Closure(item.span, function.__dict__["unbound"], Scope(self))

    def _evaluate_item(self, item: Item) -> Value:
        declared = self._definitions.of(item).form
        if isinstance(declared, form.Function) and not declared.parameters:
            value = self._run(item.whole_span, lambda machine: machine.apply(self._function(item), item.span))
            stated = declared.returns
        elif isinstance(declared, form.Variable) and declared.value:
            if item.is_mutable:
                return Unknown(item.span, f"`{item.name}` is mutable")
            value, stated = self.evaluate(declared.value), item.annotation.span.text
        else:
            return _no_value(item)
        return as_map(value) if _MAP_TYPE.search(stated) else value

    def _run(self, span: Span, run: Callable[[RustInterpreter], Value]) -> Value:
        if self._nesting > _MAX_NESTING:
            return Unknown(span, "this is too deep or too long to evaluate")
        machine = RustInterpreter(self)
        machine.allow_for_length(span)
        self._nesting += 1
        try:
            return settled(run(machine))
        except InputError as error:
            return Unknown(error.span or span, error.message)
        except NoPathLeft:
            return Unknown(span, "this panics, or cannot be evaluated")
        except (OutOfSteps, RecursionError):
            return Unknown(span, "this is too deep or too long to evaluate")
        finally:
            self._nesting -= 1


def _no_value(item: Item) -> Unknown:
    return Unknown(item.span, f"`{item.name}` has no value that can be read")
