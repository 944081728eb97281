"""Python expressions and assignment targets in the common form."""

import ast
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial, reduce
from typing import Literal, TypeAlias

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
from contractlint.languages.python.masking import FormattedString, Hole
from contractlint.languages.python.parsing import Piece

FunctionDef: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef
OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.Is: "is",
    ast.In: "in",
    ast.Not: "not",
    ast.USub: "unary -",
    ast.UAdd: "unary +",
}
_NEGATED: dict[type, str] = {ast.NotEq: "==", ast.IsNot: "is", ast.NotIn: "in"}
_KINDS: dict[type, form.SequenceKind] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}


def builtin_call(span: Span, name: str, *arguments: Form) -> Form:
    return form.Call(span, form.Builtin(span, f"builtins.{name}"), arguments)


def all_of(span: Span, tests: Sequence[Form]) -> Form:
    return reduce(partial(Logical, span, "and"), tests) if tests else Constant(span, True)


class Expressions(ABC):
    def __init__(self, piece: Piece, quoted: Unquote | None = None) -> None:
        """`quoted` parses a forward reference; without it, a type in quotes has no structure."""
        self.piece = piece
        self.span = piece.span
        self.quoted = quoted
        self.first_parameter = "self"
        self.outer_names: set[str] = set()
        """Those that `global` and `nonlocal` name."""

    @abstractmethod
    def function(self, node: FunctionDef | ast.Lambda) -> form.Function: ...

    def annotation(self, node: ast.expr) -> form.Annotation:
        return as_annotation(self.expression(node), self.quoted)

    def temporary(self, span: Span) -> Name:
        return form.temporary(span)

    def name_span(self, node: ast.AST, name: str) -> Span:
        """Of the name that a parameter or a named argument starts with."""
        whole = self.span(node)
        return Span(whole.source, whole.start, whole.start + len(name))

    def unsupported(self, node: ast.AST) -> Form:
        span, code = self.span(node), self.piece.code
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        names += [node.name] if isinstance(node, ast.ClassDef) else []
        for string in self.piece.strings_in(span):
            names += re.findall(r"\w+", code[string.start + len(string.prefix) : string.end])
        return form.Unsupported(
            span, f"{excerpt(span)} is not understood", tuple(Name(span, name) for name in names)
        )

    def expression(self, node: ast.expr) -> Form:
        match node:
            case ast.Name():
                return Name(self.span(node), node.id)
            case ast.Attribute():
                span = self.span(node)
                return Member(span, self.expression(node.value), Constant(span, node.attr))
            case ast.Constant():
                return self._constant(node)
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return self._subscript(node)
        return (
            self._collection(node) or self._operation(node) or self._control(node) or self.unsupported(node)
        )

    def _constant(self, node: ast.Constant) -> Form:
        span = self.span(node)
        if isinstance(node.value, str) and (strings := self.piece.strings_in(span)):
            if any("t" in string.prefix for string in strings):
                return self.unsupported(node)
            return form.Template(span, tuple(self._formatted(span, strings)))
        if node.value is None or isinstance(node.value, str | int | float):
            return Constant(span, node.value)
        return form.NonJson(span, "other")

    def _formatted(self, span: Span, strings: Sequence[FormattedString]) -> Iterator[Form]:
        """The parts of some f-strings, and of the plain strings that stand next to them."""
        done = span.start - self.piece.offset
        for string in strings:
            yield from self._plain(done, string.start)
            for part in string.parts:
                yield (
                    self._hole(span, part)
                    if isinstance(part, Hole)
                    else Constant(span, _unescaped(part, string))
                )
            done = string.end
        yield from self._plain(done, span.end - self.piece.offset)

    def _plain(self, start: int, end: int) -> Iterator[Form]:
        if re.search("['\"]", self.piece.code[start:end]):
            piece, node = self.piece.expression(start, end)
            if isinstance(node, ast.Constant):
                yield Constant(piece.span(node), node.value)

    def _hole(self, span: Span, hole: Hole) -> Form:
        inner = copy(self)
        inner.piece, node = self.piece.expression(hole.start, hole.end)
        inner.span = inner.piece.span
        value = inner.expression(node)
        return builtin_call(span, hole.function, value) if hole.function else value

    def _collection(self, node: ast.expr) -> Form | None:
        match node:
            case ast.List() | ast.Tuple() | ast.Set():
                return form.ListOf(self.span(node), tuple(map(self._element, node.elts)), _KINDS[type(node)])
            case ast.Dict():
                return form.RecordOf(self.span(node), tuple(map(self._entry, node.keys, node.values)))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
        return None

    def _operation(self, node: ast.expr) -> Form | None:
        match node:
            case ast.UnaryOp():
                return Operation(
                    self.span(node), OPERATORS.get(type(node.op), ""), (self.expression(node.operand),)
                )
            case ast.BinOp():
                return self._binary_chain(node)
            case ast.BoolOp():
                return self._logical_chain(node)
            case ast.Compare():
                return self._comparison(node)
        return None

    def _binary_chain(self, node: ast.expr) -> Form:
        """It is a loop, since a union such as `A | B | C` may have hundreds of members."""
        links = []
        while isinstance(node, ast.BinOp):
            links.append(node)
            node = node.left
        chain = self.expression(node)
        for link in reversed(links):
            sign = OPERATORS.get(type(link.op), "")
            chain = Operation(self.span(link), sign, (chain, self.expression(link.right)))
        return chain

    def _logical_chain(self, node: ast.BoolOp) -> Form:
        whole, chain = self.span(node), self.expression(node.values[0])
        operator: Literal["and", "or"] = "and" if isinstance(node.op, ast.And) else "or"
        for right in node.values[1:]:
            end = whole.end if right is node.values[-1] else self.span(right).end
            chain = Logical(Span(whole.source, whole.start, end), operator, chain, self.expression(right))
        return chain

    def _control(self, node: ast.expr) -> Form | None:
        span, lower = self.span(node), self.expression
        match node:
            case ast.Await():
                return lower(node.value)
            case ast.IfExp():
                return form.If(
                    span, lower(node.test), lower(node.body), lower(node.orelse), is_expression=True
                )
            case ast.NamedExpr():
                return self.bind(node.target, lower(node.value))
            case ast.Lambda():
                return self.function(node)
            case ast.YieldFrom():
                return Operation(span, "+=", (Name(span, YIELDED), lower(node.value)))
            case ast.Yield(value=ast.expr() as item):
                return Operation(span, "append", (Name(span, YIELDED), lower(item)))
        return None

    def _element(self, node: ast.expr) -> Form:
        return self._entry(None, node.value) if isinstance(node, ast.Starred) else self.expression(node)

    def _entry(self, key: ast.expr | None, node: ast.expr) -> Form:
        """Without a key, it is spread."""
        value = self.expression(node)
        return (
            form.Property(value.span, self.expression(key), value) if key else form.Spread(value.span, value)
        )

    def _subscript(self, node: ast.Subscript) -> Form:
        span, target = self.span(node), self.expression(node.value)
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) and node.slice.elts else [node.slice]
        if isinstance(first := parts[0], ast.Slice):
            bounds = (
                self.expression(bound) if bound else Constant(span, None)
                for bound in (first.lower, first.upper, first.step)
            )
            return Operation(span, "slice", (target, *bounds))
        keys = tuple(map(self._element, parts))
        is_one = len(keys) == 1 and not isinstance(keys[0], form.Spread)
        return Member(span, target, keys[0] if is_one else form.ListOf(span, keys, "tuple"), subscript=True)

    def _call(self, node: ast.Call) -> Form:
        span, callee = self.span(node), self.expression(node.func)
        match node.func, node.args:
            case ast.Name(id="all" | "any" as word), [ast.GeneratorExp() as items] if not node.keywords:
                return self._quantifier(span, items, wanted=word == "any")
            case ast.Name(id="next"), [ast.GeneratorExp() as items, *rest]:
                return self._first(span, items, list(map(self._element, rest)))
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=member), _:
                operands = Name(span, self.first_parameter), Constant(span, member), Name(span, BASES)
                callee = Operation(callee.span, "super", operands)
        return form.Call(
            span, callee, tuple(map(self._element, node.args)), self.keywords(span, node.keywords)
        )

    def keywords(self, span: Span, keywords: Sequence[ast.keyword]) -> form.RecordOf | None:
        named: list[Form] = []
        for keyword in keywords:
            value = self.expression(keyword.value)
            if keyword.arg:
                key = Constant(self.name_span(keyword, keyword.arg), keyword.arg)
                named.append(form.Property(value.span, key, value))
            else:
                named.append(form.Spread(value.span, value))
        return form.RecordOf(span, tuple(named)) if named else None

    def _quantifier(self, span: Span, node: ast.GeneratorExp, *, wanted: bool) -> Form:
        """It stops early, so what would fail further on is never tried."""
        stop = form.Leave(span, "return", Constant(span, wanted))
        test = form.If(span, self.expression(node.elt), *((stop, None) if wanted else (None, stop)))
        otherwise = form.Leave(span, "return", Constant(span, not wanted))
        body = Block(span, (self._clauses(node.generators, test), otherwise))
        return form.Call(span, form.Function(span, "", (), lambda: body))

    def _first(self, span: Span, node: ast.GeneratorExp, default: list[Form]) -> Form:
        """`next` of a generator expression, which goes no further than its first item."""
        found = form.Leave(span, "return", self.expression(node.elt))
        none = builtin_call(span, "next", form.ListOf(span, ()), *default)
        body = Block(span, (self._clauses(node.generators, found), form.Leave(span, "return", none)))
        return form.Call(span, form.Function(span, "", (), lambda: body))

    def _comparison(self, node: ast.Compare) -> Form:
        span, left, tests = self.span(node), self.expression(node.left), []
        for operator, comparator in zip(map(type, node.ops), node.comparators, strict=True):
            right = following = self.expression(comparator)
            if comparator is not node.comparators[-1]:
                following = self.temporary(right.span)
                right = Assign(right.span, following, right, "block")
            test = Operation(span, _NEGATED.get(operator) or OPERATORS[operator], (left, right))
            tests.append(Operation(span, "not", (test,)) if operator in _NEGATED else test)
            left = following
        return all_of(span, tests)

    def _comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Form:
        span = self.span(node)
        result = self.temporary(span)
        if isinstance(node, ast.DictComp):
            empty: Form = form.RecordOf(span, ())
            add: Form = Assign(
                span, Member(span, result, self.expression(node.key), True), self.expression(node.value)
            )
        else:
            empty = form.ListOf(span, (), "set" if isinstance(node, ast.SetComp) else "list")
            add = Operation(span, "append", (result, self.expression(node.elt)))
        steps = Assign(span, result, empty, "block"), self._clauses(node.generators, add), result
        return Block(span, steps, scoped=True)

    def _clauses(self, clauses: Sequence[ast.comprehension], body: Form) -> Form:
        for clause in reversed(clauses):
            source = self.expression(clause.iter)
            span, item = source.span, self.temporary(source.span)
            for condition in reversed(clause.ifs):
                body = form.If(span, self.expression(condition), body)
            body = form.ForEach(
                span, item.name, source, Block(span, (self.bind(clause.target, item, "block"), body))
            )
        return body

    def bind(self, target: ast.expr, value: Form, binding: Binding = "function") -> Form:
        if isinstance(target, ast.Tuple | ast.List):
            return self._unpack(target, value, binding)
        place = self.expression(target)
        return (
            self.assign(place, value, binding)
            if isinstance(place, Name | Member)
            else self.unsupported(target)
        )

    def assign(self, place: Name | Member, value: Form, binding: Binding = "function") -> Form:
        is_outer = isinstance(place, Name) and place.name in self.outer_names and binding == "function"
        whole = Span(place.span.source, place.span.start, max(place.span.end, value.span.end))
        return Assign(whole, place, value, "existing" if is_outer else binding)

    def _unpack(self, target: ast.Tuple | ast.List, value: Form, binding: Binding) -> Form:
        span, count, shift = self.span(target), len(target.elts), 0
        held = self.temporary(span)
        has_rest = any(isinstance(element, ast.Starred) for element in target.elts)
        steps: list[Form] = [
            Assign(span, held, Operation(span, "elements", (value,)), "block"),
            Operation(span, "unpack", (held, Constant(span, count - has_rest), Constant(span, has_rest))),
        ]
        for index, element in enumerate(target.elts):
            if isinstance(element, ast.Starred):
                bounds = Constant(span, index), Constant(span, index + 1 - count or None)
                steps.append(self.bind(element.value, Operation(span, "slice", (held, *bounds)), binding))
                shift = count
            else:
                part = Member(span, held, Constant(span, index - shift), subscript=True)
                steps.append(self.bind(element, part, binding))
        return Block(span, tuple(steps))


def _unescaped(written: str, string: FormattedString) -> str:
    text = written.replace("{{", "{").replace("}}", "}")
    if "\\" not in text or "r" in string.prefix:
        return text
    with warnings.catch_warnings(action="ignore"):
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
