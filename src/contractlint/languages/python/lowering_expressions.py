"""Python expressions and assignment targets in the common form."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce

import libcst as cst

from contractlint.core.source import Span, excerpt
from contractlint.ir import form
from contractlint.ir.form import (
    YIELDED,
    Assign,
    Binding,
    Block,
    Constant,
    Form,
    Logical,
    Member,
    Name,
    Operation,
)
from contractlint.languages.python.bindings import BASES
from contractlint.languages.python.lowering_types import Unquote, as_annotation

_WORDS = {"True": True, "False": False, "None": None}
OPERATORS = {
    "Add": "+",
    "Subtract": "-",
    "Multiply": "*",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "BitOr": "|",
    "BitAnd": "&",
    "BitXor": "^",
    "LeftShift": "<<",
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
    "Equal": "==",
    "Is": "is",
    "In": "in",
    "Not": "not",
    "Minus": "unary -",
    "Plus": "unary +",
}
_NEGATED = {"NotEqual": "==", "IsNot": "is", "NotIn": "in"}
_KINDS: dict[type, form.SequenceKind] = {cst.List: "list", cst.Tuple: "tuple", cst.Set: "set"}


def builtin_call(span: Span, name: str, *arguments: Form) -> Form:
    return form.Call(span, form.Builtin(span, f"builtins.{name}"), arguments)


def all_of(span: Span, tests: Sequence[Form]) -> Form:
    return reduce(partial(Logical, span, "and"), tests) if tests else Constant(span, True)


def _sign(operator: cst.CSTNode) -> str:
    return OPERATORS.get(type(operator).__name__, "")


class Expressions(ABC):
    def __init__(self, span: Callable[[cst.CSTNode], Span], quoted: Unquote | None = None) -> None:
        """`quoted` parses a forward reference; without it, a type in quotes has no structure."""
        self.span = span
        self.quoted = quoted
        self.first_parameter = "self"
        self.outer_names: set[str] = set()
        """Those that `global` and `nonlocal` name."""

    @abstractmethod
    def function(self, node: cst.FunctionDef | cst.Lambda) -> form.Function: ...

    def annotation(self, node: cst.BaseExpression) -> form.Annotation:
        return as_annotation(self.expression(node), self.quoted)

    def temporary(self, span: Span) -> Name:
        return form.temporary(span)

    def unsupported(self, node: cst.CSTNode) -> Form:
        span, names, pending = self.span(node), [], [node]
        while pending:
            part = pending.pop()
            names += [Name(span, part.value)] if isinstance(part, cst.Name) else []
            pending += part.children
        return form.Unsupported(span, f"{excerpt(span)} is not understood", lambda: names)

    def expression(self, node: cst.CSTNode) -> Form:
        span, lower = self.span(node), self.expression
        match node:
            case cst.Name(value=word):
                return Constant(span, _WORDS[word]) if word in _WORDS else Name(span, word)
            case cst.Attribute():
                return Member(span, lower(node.value), Constant(span, node.attr.value))
            case cst.Call():
                return self._call(node)
            case cst.SimpleString() | cst.Integer() | cst.Float():
                return self._literal(node)
            case cst.Subscript():
                return self._subscript(node)
            case cst.Imaginary() | cst.Ellipsis():
                return form.NonJson(span, "other")
            case cst.ConcatenatedString():
                return form.Template(span, (lower(node.left), lower(node.right)))
            case cst.FormattedString():
                return form.Template(span, tuple(self._formatted(node, part) for part in node.parts))
        return (
            self._collection(node) or self._operation(node) or self._control(node) or self.unsupported(node)
        )

    def _literal(self, node: cst.SimpleString | cst.Integer | cst.Float) -> Form:
        try:
            value = node.evaluated_value
        except SyntaxError:  # Python refuses a number of thousands of digits.
            return self.unsupported(node)
        span = self.span(node)
        return form.NonJson(span, "other") if isinstance(value, bytes) else Constant(span, value)

    def _collection(self, node: cst.CSTNode) -> Form | None:
        match node:
            case cst.List() | cst.Tuple() | cst.Set():
                return form.ListOf(
                    self.span(node), tuple(map(self._element, node.elements)), _KINDS[type(node)]
                )
            case cst.Dict():
                return form.RecordOf(self.span(node), tuple(map(self._element, node.elements)))
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp() | cst.DictComp():
                return self._comprehension(node)
        return None

    def _operation(self, node: cst.CSTNode) -> Form | None:
        lower = self.expression
        match node:
            case cst.UnaryOperation():
                return Operation(self.span(node), _sign(node.operator), (lower(node.expression),))
            case cst.BinaryOperation():
                return self._binary_chain(node)
            case cst.BooleanOperation(operator=cst.And()):
                return Logical(self.span(node), "and", lower(node.left), lower(node.right))
            case cst.BooleanOperation():
                return Logical(self.span(node), "or", lower(node.left), lower(node.right))
            case cst.Comparison():
                return self._comparison(node)
        return None

    def _binary_chain(self, node: cst.BaseExpression) -> Form:
        """It is a loop, since a union such as `A | B | C` may have hundreds of members."""
        links = []
        while isinstance(node, cst.BinaryOperation):
            links.append(node)
            node = node.left
        chain = self.expression(node)
        for link in reversed(links):
            chain = Operation(self.span(link), _sign(link.operator), (chain, self.expression(link.right)))
        return chain

    def _control(self, node: cst.CSTNode) -> Form | None:
        span, lower = self.span(node), self.expression
        match node:
            case cst.Await():
                return lower(node.expression)
            case cst.IfExp():
                return form.If(
                    span, lower(node.test), lower(node.body), lower(node.orelse), is_expression=True
                )
            case cst.NamedExpr():
                return self.bind(node.target, lower(node.value))
            case cst.Lambda():
                return self.function(node)
            case cst.Yield(value=cst.From(item=item)):
                return Operation(span, "+=", (Name(span, YIELDED), lower(item)))
            case cst.Yield(value=cst.BaseExpression() as item):
                return Operation(span, "append", (Name(span, YIELDED), lower(item)))
        return None

    def _formatted(self, string: cst.FormattedString, part: cst.CSTNode) -> Form:
        span = self.span(string)
        if isinstance(part, cst.FormattedStringText):
            spelled = part.value.replace("{{", "{").replace("}}", "}")
            if "\\" in spelled and "r" not in string.prefix:
                spelled = spelled.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
            return Constant(span, spelled)
        assert isinstance(part, cst.FormattedStringExpression)
        value = self.expression(part.expression)
        if part.format_spec or part.equal:
            return builtin_call(span, "format", value)
        return builtin_call(span, "repr", value) if part.conversion in ("r", "a") else value

    def _element(self, node: cst.BaseElement | cst.BaseDictElement) -> Form:
        value = self.expression(node.value)
        if isinstance(node, cst.DictElement):
            return form.Property(value.span, self.expression(node.key), value)
        return value if isinstance(node, cst.Element) else form.Spread(value.span, value)

    def _subscript(self, node: cst.Subscript) -> Form:
        span, target = self.span(node), self.expression(node.value)
        parts = [element.slice for element in node.slice]
        if isinstance(first := parts[0], cst.Slice):
            bounds = (
                self.expression(b) if b else Constant(span, None)
                for b in (first.lower, first.upper, first.step)
            )
            return Operation(span, "slice", (target, *bounds))
        keys = []
        for part in parts:
            key = self.expression(part.value if isinstance(part, cst.Index) else part)
            keys.append(form.Spread(key.span, key) if getattr(part, "star", None) else key)
        is_one = len(keys) == 1 and not isinstance(keys[0], form.Spread)
        return Member(
            span, target, keys[0] if is_one else form.ListOf(span, tuple(keys), "tuple"), subscript=True
        )

    def _call(self, node: cst.Call) -> Form:
        span, callee = self.span(node), self.expression(node.func)
        match node:
            case cst.Call(
                func=cst.Name(value="all" | "any" as word), args=[cst.Arg(value=cst.GeneratorExp() as items)]
            ):
                return self._quantifier(span, items, wanted=word == "any")
            case cst.Call(
                func=cst.Name(value="next"), args=[cst.Arg(value=cst.GeneratorExp() as items), *rest]
            ):
                return self._first(span, items, [self.expression(default.value) for default in rest])
            case cst.Call(func=cst.Attribute(value=cst.Call(func=cst.Name(value="super")), attr=member)):
                operands = Name(span, self.first_parameter), Constant(span, member.value), Name(span, BASES)
                callee = Operation(callee.span, "super", operands)
        return form.Call(span, callee, *self.arguments(span, node.args))

    def arguments(
        self, span: Span, arguments: Sequence[cst.Arg]
    ) -> tuple[tuple[Form, ...], form.RecordOf | None]:
        """The positional ones, and the named ones."""
        given: list[Form] = []
        named: list[Form] = []
        for argument in arguments:
            value = self.expression(argument.value)
            if argument.keyword:
                named.append(
                    form.Property(
                        value.span, Constant(self.span(argument.keyword), argument.keyword.value), value
                    )
                )
            else:
                (named if argument.star == "**" else given).append(
                    form.Spread(value.span, value) if argument.star else value
                )
        return tuple(given), form.RecordOf(span, tuple(named)) if named else None

    def _quantifier(self, span: Span, node: cst.GeneratorExp, *, wanted: bool) -> Form:
        """It stops early, so what would fail further on is never tried."""
        stop = form.Leave(span, "return", Constant(span, wanted))
        test = form.If(span, self.expression(node.elt), *((stop, None) if wanted else (None, stop)))
        body = Block(
            span, (self._clauses(node.for_in, test), form.Leave(span, "return", Constant(span, not wanted)))
        )
        return form.Call(span, form.Function(span, "", (), lambda: body))

    def _first(self, span: Span, node: cst.GeneratorExp, default: list[Form]) -> Form:
        """`next` of a generator expression, which goes no further than its first item."""
        found = form.Leave(span, "return", self.expression(node.elt))
        none = builtin_call(span, "next", form.ListOf(span, ()), *default)
        body = Block(span, (self._clauses(node.for_in, found), form.Leave(span, "return", none)))
        return form.Call(span, form.Function(span, "", (), lambda: body))

    def _comparison(self, node: cst.Comparison) -> Form:
        span, left, tests = self.span(node), self.expression(node.left), []
        for link in node.comparisons:
            right = following = self.expression(link.comparator)
            if link is not node.comparisons[-1]:
                following = self.temporary(right.span)
                right = Assign(right.span, following, right, "block")
            name = type(link.operator).__name__
            test = Operation(span, _NEGATED.get(name) or OPERATORS[name], (left, right))
            tests.append(Operation(span, "not", (test,)) if name in _NEGATED else test)
            left = following
        return all_of(span, tests)

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp) -> Form:
        span = self.span(node)
        result = self.temporary(span)
        if isinstance(node, cst.DictComp):
            empty: Form = form.RecordOf(span, ())
            add: Form = Assign(
                span, Member(span, result, self.expression(node.key), True), self.expression(node.value)
            )
        else:
            empty = form.ListOf(span, (), "set" if isinstance(node, cst.SetComp) else "list")
            add = Operation(span, "append", (result, self.expression(node.elt)))
        return Block(
            span, (Assign(span, result, empty, "block"), self._clauses(node.for_in, add), result), scoped=True
        )

    def _clauses(self, clause: cst.CompFor, innermost: Form) -> Form:
        source = self.expression(clause.iter)
        span, item = source.span, self.temporary(source.span)
        body = self._clauses(clause.inner_for_in, innermost) if clause.inner_for_in else innermost
        for condition in reversed(clause.ifs):
            body = form.If(span, self.expression(condition.test), body)
        return form.ForEach(
            span, item.name, source, Block(span, (self.bind(clause.target, item, "block"), body))
        )

    def bind(self, target: cst.BaseExpression, value: Form, binding: Binding = "function") -> Form:
        span = self.span(target)
        if isinstance(target, cst.Tuple | cst.List):
            held, count = self.temporary(span), len(target.elements)
            has_rest = any(isinstance(element, cst.StarredElement) for element in target.elements)
            wanted = Constant(span, count - has_rest), Constant(span, has_rest)
            steps: list[Form] = [
                Assign(span, held, Operation(span, "elements", (value,)), "block"),
                Operation(span, "unpack", (held, *wanted)),
            ]
            shift = 0
            for index, element in enumerate(target.elements):
                part: Form = Member(span, held, Constant(span, index - shift), subscript=True)
                if isinstance(element, cst.StarredElement):
                    part = Operation(
                        span,
                        "slice",
                        (held, Constant(span, index), Constant(span, index + 1 - count or None)),
                    )
                    shift = count
                steps.append(self.bind(element.value, part, binding))
            return Block(span, tuple(steps))
        place = self.expression(target)
        if not isinstance(place, Name | Member):
            return self.unsupported(target)
        is_outer = isinstance(place, Name) and place.name in self.outer_names and binding == "function"
        whole = Span(span.source, span.start, max(span.end, value.span.end))
        return Assign(whole, place, value, "existing" if is_outer else binding)
