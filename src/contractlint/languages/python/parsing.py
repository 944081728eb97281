"""Parses pieces of a file with libcst, and keeps the place of every node in the whole file."""

import re
import sys
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.languages.python.statements import STRING, Statement, split_statements

MAX_BRACKET_DEPTH = 100
MAX_CHAIN = 2000
_INVALID = "this is not valid Python"
_TOKEN = re.compile(rf"(?P<fields>[rR]?[fFtT][rR]?)?(?:{STRING})|#[^\n]*|\\\n|\w+|\S|\n", re.S)
_INNER_FIELD = r"""\{[^{}'"#]{0,60}\}"""
_INNER_STRING = rf"""'(?:[^'{{}}]|{_INNER_FIELD})*+'|"(?:[^"{{}}]|{_INNER_FIELD})*+\""""
_WORD_OR_SIGN = re.compile(r"\w+|\S")
_FIELD_PART = rf"""[^{{}}'"#]|{_INNER_STRING}|{_INNER_FIELD}"""
_SHORT_FIELDS = re.compile(rf"(?:[^{{]|\{{\{{|\{{(?:{_FIELD_PART}){{0,200}}+\}})*+")
_NESTING_WORDS = ("elif", "lambda", "for")
_Places = dict[int, tuple[int, int]]
"""By the `id` of each node, since a node works out its hash in Python."""


class Parser:
    """A tree lasts as long as its parser, and takes far more memory than the form that it is lowered to."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._places: _Places = {}
        self._trees: list[cst.Module] = []
        """They are kept whole, so that no `id` is given to a second node."""

    def span(self, node: cst.CSTNode) -> Span:
        return Span(self.source, *self._places[id(node)])

    def header(self, statement: Statement) -> cst.CSTNode:
        """A `def` or a `class` without its decorators, and with `pass` for its body."""
        span = self.source.span(statement.start, statement.end)
        header = self._parse(f"{span.text} pass\n", span.start, span, statement.depth).body[0]
        self._places[id(header)] = (statement.start, statement.whole_end)
        return header

    def body(self, statement: Statement) -> cst.BaseSuite:
        """What follows the colon of a compound statement."""
        opening, span = "if 1:", self.source.span(statement.start, statement.end)
        code = f"{opening}{self.source.text[statement.end : statement.whole_end]}\n"
        block = self._parse(code, statement.end - len(opening), span, _deepest(statement)).body[0]
        assert isinstance(block, cst.If)
        return block.body

    def expression(self, text: str, start: int, span: Span, depth: int | None = None) -> cst.BaseExpression:
        """`text` stands at the offset `start`. Errors point at `span`, and `depth` counts its brackets."""
        depth = sum(map(text.count, "([{")) // 2 if depth is None else depth
        match self._parse(f"({text}\n)\n", start - 1, span, depth).body:
            case [cst.SimpleStatementLine(body=[cst.Expr(value=value)])]:
                return value
        raise Unreadable(_INVALID, span)

    def statement(self, statement: Statement) -> cst.CSTNode:
        """A whole statement, simple or compound."""
        text = self.source.text
        start = statement.whole_start
        code = text[start : statement.whole_end] + "\n"
        margin = text[text.rfind("\n", 0, start) + 1 : start]
        is_indented = margin.isspace() and bool(statement.keyword)
        opening = f"if 1:\n{margin}" if is_indented else ""
        span = self.source.span(statement.start, statement.end)
        node: Any = self._parse(opening + code, start - len(opening), span, _deepest(statement)).body[0]
        node = node.body.body[0] if is_indented else node
        found: cst.CSTNode = node.body[0] if isinstance(node, cst.SimpleStatementLine) else node
        return found

    def is_invalid(self) -> bool:
        """Of the whole file. Code that is too long or too deep to be parsed may well be valid."""
        code, span = self.source.text, self.source.span()
        depth = max(map(_deepest, split_statements(code)), default=0)
        try:
            self._parse(code, 0, span, depth)
        except Unreadable as error:
            return error.message == _INVALID
        return False

    def _parse(self, code: str, offset: int, span: Span, depth: int) -> cst.Module:
        limit = sys.getrecursionlimit()
        try:
            if depth > MAX_BRACKET_DEPTH or _has_endless_chain(code):
                raise RecursionError
            sys.setrecursionlimit(limit + 2 * MAX_CHAIN)
            module = cst.parse_module(code)
            self._trees.append(module)
            module._codegen(_Placer(module, offset, self._places))
        except (cst.ParserSyntaxError, cst.CSTValidationError, cst.CSTLogicError, ValueError):
            raise Unreadable(_INVALID, span) from None
        except RecursionError:
            raise Unreadable("this is nested too deeply to be read", span) from None
        finally:
            sys.setrecursionlimit(limit)
        return module


def _has_endless_chain(code: str) -> bool:
    """libcst follows `a.b.c` or `a | b | c` by native recursion, and a long enough chain ends the process."""
    if len(code) < MAX_CHAIN or _has_few_tokens(code):
        return False
    outer: list[int] = []
    length = 0
    nestings = 0
    for found in _TOKEN.finditer(code):
        token = found[0]
        if found["fields"] and not _SHORT_FIELDS.fullmatch(token):
            # Code in an f-string may hold quotes, so from here on any word or sign may add to the chain.
            return length + nestings + len(_WORD_OR_SIGN.findall(code, found.start())) > MAX_CHAIN
        nestings += token in _NESTING_WORDS
        if token == "," or (token == "\n" and not outer):
            length = outer[-1] if outer else 0
        elif token in ")]}" and outer:
            length = outer.pop()
        elif not token.startswith(("\n", "#")):
            length += 1
            outer += [length] if token in "([{" else []
            if length > MAX_CHAIN or nestings > MAX_CHAIN // 4:
                return True
    return False


def _has_few_tokens(code: str) -> bool:
    """A quick count, which takes the words of strings and comments for tokens too."""
    nestings = sum(map(code.count, _NESTING_WORDS))
    return nestings <= MAX_CHAIN // 4 and nestings + len(_WORD_OR_SIGN.findall(code)) <= MAX_CHAIN


def _deepest(statement: Statement) -> int:
    pending = [statement, *statement.decorators]
    depth = 0
    while pending:
        inner = pending.pop()
        depth = max(depth, inner.depth)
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
        if type(node) is not cst.SimpleWhitespace:
            self._places.setdefault(id(node), (start, self._offset))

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
            start = places[id(first)][0] if first else start
            places[id(node)] = (start, places[id(last)][1] if last else self._offset)
