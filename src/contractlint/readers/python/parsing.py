"""Parses pieces of a file with libcst, and keeps the place of every node in the whole file."""

from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from contractlint.errors import Unreadable
from contractlint.readers.python.statements import Statement
from contractlint.source import Source, Span

MAX_BRACKET_DEPTH = 100
_Places = dict[cst.CSTNode, tuple[int, int]]


class Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._places: _Places = {}
        self._parsed: dict[Statement | cst.CSTNode, Any] = {}

    def span(self, node: cst.CSTNode) -> Span:
        return Span(self.source, *self._places[node])

    def statement(self, statement: Statement) -> cst.CSTNode:
        """A small or compound statement. A class comes without its body, which its scope parses."""
        if statement not in self._parsed:
            self._parsed[statement] = self._parse_statement(statement)
        node: cst.CSTNode = self._parsed[statement]
        return node

    def decorator(self, line: Statement) -> cst.BaseExpression:
        span = self.source.span(line.start + 1, line.end)
        return self._expression(line, span.text, span.start, span, line.depth)

    def quoted(self, node: cst.SimpleString) -> cst.BaseExpression:
        """The expression that a forward reference spells."""
        span, text = self.span(node), str(node.evaluated_value)
        start = span.start + len(node.prefix) + len(node.quote)
        return self._expression(node, text, start, span, depth=sum(map(text.count, "([{")) // 2)

    def _expression(
        self, key: Statement | cst.CSTNode, text: str, start: int, span: Span, depth: int
    ) -> cst.BaseExpression:
        if key not in self._parsed:
            match self._parse(f"({text}\n)\n", start - 1, span, depth).body:
                case [cst.SimpleStatementLine(body=[cst.Expr(value=value)])]:
                    self._parsed[key] = value
                case _:
                    raise Unreadable("this is not valid Python", span)
        expression: cst.BaseExpression = self._parsed[key]
        return expression

    def _parse_statement(self, statement: Statement) -> cst.CSTNode:
        text = self.source.text
        start = statement.whole_start
        is_class = statement.keyword == "class"
        end = statement.end if is_class else statement.whole_end
        code = text[start:end] + (" pass\n" if is_class else "\n")
        margin = text[text.rfind("\n", 0, start) + 1 : start]
        is_indented = margin.isspace() and bool(statement.keyword)
        opening = f"if 1:\n{margin}" if is_indented else ""
        span = self.source.span(statement.start, statement.end)
        node: Any = self._parse(opening + code, start - len(opening), span, _deepest(statement)).body[0]
        node = node.body.body[0] if is_indented else node
        found: cst.CSTNode = node.body[0] if isinstance(node, cst.SimpleStatementLine) else node
        if is_class:
            self._places[found] = (statement.start, statement.whole_end)
        return found

    def _parse(self, code: str, offset: int, span: Span, depth: int) -> cst.Module:
        try:
            if depth > MAX_BRACKET_DEPTH:
                raise RecursionError
            module = cst.parse_module(code)
            module._codegen(_Placer(module, offset, self._places))
        except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, ValueError):
            raise Unreadable("this is not valid Python", span) from None
        except RecursionError:
            raise Unreadable("this is nested too deeply to be read", span) from None
        return module


def _deepest(statement: Statement) -> int:
    pending = [statement, *statement.decorators]
    depth = 0
    while pending:
        inner = pending.pop()
        depth = max(depth, inner.depth)
        if statement.keyword != "class":
            pending += inner.body
    return depth


class _Placer(CodegenState):
    """Counts characters as libcst writes a tree out. It takes a third of the time of libcst's providers."""

    def __init__(self, module: cst.Module, offset: int, places: _Places) -> None:
        super().__init__(module.default_indent, module.default_newline)
        self._offset = offset
        self._places = places
        self._starts: list[int] = []
        self._exact: list[tuple[cst.CSTNode, int, cst.CSTNode | None, cst.CSTNode | None]] = []

    def add_indent_tokens(self) -> None:
        self._offset += sum(map(len, self.indent_tokens))

    def add_token(self, value: str) -> None:
        self._offset += len(value)

    def before_codegen(self, node: cst.CSTNode) -> None:
        self._starts.append(self._offset)

    def after_codegen(self, node: cst.CSTNode) -> None:
        start = self._starts.pop()
        if not isinstance(node, cst.SimpleWhitespace):
            self._places.setdefault(node, (start, self._offset))

    def record_syntactic_position(  # type: ignore[override]
        self, node: cst.CSTNode, *, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> "_Placer":
        self._exact.append((node, self._offset, start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        node, start, first, last = self._exact.pop()
        if failure is None:
            places = self._places
            places[node] = (places[first][0] if first else start, places[last][1] if last else self._offset)
