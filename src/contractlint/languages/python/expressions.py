"""An expression together with the scope that gives its names their meaning."""

import re
from typing import Any

import libcst as cst
from msgspec import Struct

from contractlint.core.errors import InputError, Unreadable
from contractlint.core.source import Span
from contractlint.documents.nodes import Json
from contractlint.languages.python.bindings import holds
from contractlint.languages.python.libraries import canonical
from contractlint.languages.python.modules import Definition, External, Scope, Target

MAX_HOPS = 50
_MAPPINGS = ("builtins.dict", "pydantic.ConfigDict")


class Expression(Struct, frozen=True):
    scope: Scope
    node: cst.BaseExpression

    @property
    def span(self) -> Span:
        return self.scope.span(self.node)

    @property
    def is_none(self) -> bool:
        return isinstance(self.node, cst.Name) and self.node.value == "None"

    def part(self, node: cst.BaseExpression) -> "Expression":
        return Expression(self.scope, node)

    def unreadable(self, problem: str) -> Unreadable:
        text = re.sub(r"\s+", " ", self.span.text)
        return Unreadable(f"`{text if len(text) <= 60 else text[:59] + '…'}` {problem}", self.span)

    def followed(self) -> "Expression":
        """Through names that only stand for another expression. Enum members stay as they are."""
        current = self
        for _ in range(MAX_HOPS):
            node = current.node
            if (
                isinstance(node, cst.IfExp)
                and (answer := holds(current.part(node.test).span.text)) is not None
            ):
                current = current.part(node.body if answer else node.orelse)
                continue
            target = current.scope.resolve(node)
            if not isinstance(target, Definition) or target.scope.owner or target.kind != "assignment":
                return current
            if target.value is None or target.name in target.scope.bindings.changes:
                return current
            current = Expression(target.scope, target.value)
        raise self.unreadable("is defined by itself")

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

    def callee(self) -> "Expression":
        """What is called; for a decorator without brackets, itself."""
        return self.part(self.node.func) if isinstance(self.node, cst.Call) else self

    def called_name(self) -> str:
        return self.callee().library_name() if isinstance(self.node, cst.Call) else ""

    def positional(self) -> "list[Expression]":
        found = []
        for argument in self.node.args if isinstance(self.node, cst.Call) else ():
            if argument.star == "*":
                found += self.part(argument.value).elements()
            elif not argument.star and not argument.keyword:
                found.append(self.part(argument.value))
        return found

    def keywords(self, *positions: str) -> "dict[str, Expression]":
        """The arguments of a call by name. `positions` names the first positional ones."""
        found = dict(zip(positions, self.positional(), strict=False)) if positions else {}
        return found | keywords_of(self.scope, self.node.args if isinstance(self.node, cst.Call) else ())

    def elements(self) -> "list[Expression]":
        """Of a list, tuple or set that is spelled out."""
        last = self.followed()
        if last.called_name() in ("builtins.list", "builtins.tuple", "builtins.set") and last.positional():
            return last.positional()[0].elements()
        if not isinstance(last.node, cst.List | cst.Tuple | cst.Set):
            raise self.unreadable("is not a list that is spelled out")
        found = []
        for element in last.node.elements:
            inner = last.part(element.value)
            found += inner.elements() if isinstance(element, cst.StarredElement) else [inner]
        return found

    def entries(self) -> "dict[str, Expression]":
        return {name: value for name, (_, value) in self.keyed_entries().items()}

    def keyed_entries(self) -> "dict[str, tuple[Span, Expression]]":
        """Of a dict that is spelled out, with the place of each key."""
        last = self.followed()
        found: dict[str, tuple[Span, Expression]] = {}
        match last.node:
            case cst.Dict(elements=elements):
                for element in elements:
                    if isinstance(element, cst.DictElement):
                        key = last.part(element.key)
                        found[key.text()] = (key.span, last.part(element.value))
                    else:
                        found |= last.part(element.value).keyed_entries()
            case cst.BinaryOperation(left=left, operator=cst.BitOr(), right=right):
                found = last.part(left).keyed_entries() | last.part(right).keyed_entries()
            case cst.Call() if last.called_name() in _MAPPINGS:
                for base in last.positional():
                    found |= base.keyed_entries()
                found |= {name: (value.span, value) for name, value in last.keywords().items()}
            case cst.Call(func=cst.Attribute(value=value, attr=cst.Name(value="copy"))):
                found = last.part(value).keyed_entries()
            case cst.Attribute(attr=cst.Name(value="model_config")):
                from contractlint.notations.python.classes import config_named_by

                found = {name: (value.span, value) for name, value in config_named_by(last).items()}
            case _:
                target = last.target()
                is_member = isinstance(target, Definition) and target.scope.owner and target.value
                if not isinstance(target, Definition) or not is_member or target.value is None:
                    raise self.unreadable("is not a dict that is spelled out")
                found = Expression(target.scope, target.value).keyed_entries()
        return found

    def constant(self) -> Json:
        """Its value as JSON."""
        match self.node:
            case cst.SimpleString(evaluated_value=str(text)):
                return text
            case cst.Integer() | cst.Float():
                return self.node.evaluated_value
            case cst.Name(value="True" | "False" | "None" as name):
                return {"True": True, "False": False, "None": None}[name]
        from contractlint.notations.python.bridge import constant_of

        return constant_of(self)

    def result(self, *arguments: Json) -> Json:
        """What the function that this names gives."""
        from contractlint.notations.python.bridge import result_of

        return result_of(self, *arguments)

    def pattern(self) -> str:
        if isinstance(self.node, cst.SimpleString):
            return self.text()
        from contractlint.notations.python.bridge import pattern_of

        return pattern_of(self)

    def text(self) -> str:
        return str(self._typed(str, "a string"))

    def number(self) -> float:
        last = self.followed()
        if last.called_name() == "decimal.Decimal" and last.positional():
            try:
                return float(last.positional()[0].constant())
            except (TypeError, ValueError):
                raise self.unreadable("is not a number") from None
        value: float = self._typed(int | float, "a number")
        return value

    def _typed(self, kind: Any, name: str) -> Json:
        value = self.constant()
        if not isinstance(value, kind):
            raise self.unreadable(f"is not {name}")
        return value


def keywords_of(scope: Scope, arguments: Any) -> dict[str, Expression]:
    """The named ones among the `cst.Arg`s of a call or a class."""
    found = {}
    for argument in arguments:
        if argument.keyword:
            found[argument.keyword.value] = Expression(scope, argument.value)
        elif argument.star == "**":
            found |= Expression(scope, argument.value).entries()
    return found


def decorators_of(definition: Definition) -> list[Expression]:
    """Only they are parsed, not the function under them."""
    parser = definition.module.parser
    return [Expression(definition.scope, parser.decorator(line)) for line in definition.statement.decorators]
