"""The statements of one Python file in the common form. Each piece is parsed and lowered once, on demand.

The pieces of a function or a class are its decorators, its header and its body, and none needs the others.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache, partial

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.ir import form
from contractlint.ir.form import Annotation, Constant, Form
from contractlint.languages.python import parsing
from contractlint.languages.python.lowering import Lowering, with_defaults
from contractlint.languages.python.lowering_types import as_annotation
from contractlint.languages.python.statements import Statement

_OPENING_QUOTE = re.compile(r"""\w*(?:\"\"\"|'''|.)""")


class Forms:
    """Its methods raise `Unreadable` for a piece that is not valid Python."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parsed = cache(partial(parsing.parse_statement, source))
        self.decorator = cache(self._decorator)
        self.function = cache(self._function)
        self.statement = cache(self._statement)
        self._quoted: dict[Constant, Form] = {}

    def annotation(self, written: Form) -> Annotation:
        return as_annotation(written, self.quoted)

    def quoted(self, string: Constant) -> Form:
        """The expression that a forward reference spells."""
        if string not in self._quoted:
            opening = _OPENING_QUOTE.match(string.span.text)
            start = string.span.start + (opening.end() if opening else 0)
            self._quoted[string] = self._expression(string.value, start, string.span)
        return self._quoted[string]

    def expression(self, span: Span) -> Form:
        """The expression that stands at a place."""
        return self._expression(span.text, span.start, span)

    def class_header(self, statement: Statement) -> form.ClassOf:
        """Its bases, keywords and type parameters. Its scope has the members."""
        piece, node = parsing.parse_header(self._source, statement)
        assert isinstance(node, ast.ClassDef)
        span, lowering = self._whole(statement), Lowering(piece, self.quoted)
        bases = tuple(
            lowering.expression(base.value if isinstance(base, ast.Starred) else base) for base in node.bases
        )
        return form.ClassOf(
            span,
            node.name,
            bases,
            {},
            base_types=tuple(map(self.annotation, bases)),
            type_parameters=tuple(self._type_parameters(piece)),
            keywords=lowering.keywords(span, node.keywords),
        )

    def variable(self, statement: Statement, name: str) -> form.Variable:
        """What an assignment or a `type` statement says of one name. The latter is masked as `_: type`."""
        piece, node = self._parsed(statement)
        lowering, assigned = Lowering(piece, self.quoted), _value_given_to(name, node)
        value = lowering.expression(assigned) if assigned else None
        return form.Variable(
            self._source.span(statement.start, statement.end),
            value,
            annotation=lowering.annotation(node.annotation) if isinstance(node, ast.AnnAssign) else None,
            type_parameters=tuple(self._type_parameters(piece)),
            # Any assignment may be an alias of a type, as in `Session = Annotated[…]`.
            as_type=partial(self.annotation, value) if value else None,
        )

    def _whole(self, statement: Statement) -> Span:
        return self._source.span(statement.whole_start, statement.whole_end)

    def _expression(self, text: str, start: int, place: Span, depth: int | None = None) -> Form:
        depth = sum(map(text.count, "([{")) // 2 if depth is None else depth
        piece, node = parsing.parse_expression(text, start, place, depth)
        return Lowering(piece, self.quoted).expression(node)

    def _decorator(self, line: Statement) -> Form:
        span = self._source.span(line.start + len("@"), line.end)
        return self._expression(span.text, span.start, span, line.depth)

    def _function(self, statement: Statement, is_method: bool) -> form.Function:
        piece, header = parsing.parse_header(self._source, statement)
        assert isinstance(header, ast.FunctionDef | ast.AsyncFunctionDef)
        span = self._source.span(statement.start, statement.whole_end)
        decorators = tuple(map(self.decorator, statement.decorators))
        lower_body = partial(self._body, statement, span, header.args)
        return Lowering(piece, self.quoted).signature(
            header, span, decorators, lower_body, is_method=is_method
        )

    def _body(self, statement: Statement, span: Span, parameters: ast.arguments) -> Form:
        try:
            piece, suite = parsing.parse_body(self._source, statement)
            return Lowering(piece, self.quoted).body(span, parameters, suite)
        except Unreadable as error:
            span = error.span or span
            names = re.findall(r"\w+", self._source.text[statement.end : statement.whole_end])
            return form.Unsupported(span, error.message, tuple(form.Name(span, name) for name in names))

    def _statement(self, statement: Statement) -> Form:
        if statement.keyword != "def":
            piece, node = self._parsed(statement)
            return Lowering(piece, self.quoted).statement(node)
        function = self.function(statement, False)
        return form.Assign(function.span, form.Name(function.span, function.name), function, "function")

    def _type_parameters(self, owner: parsing.Piece) -> Iterator[form.TypeParameter]:
        if parsed := parsing.parse_type_parameters(owner):
            piece, listed = parsed
            annotation = Lowering(piece, self.quoted).annotation
            for parameter, default in with_defaults(listed):
                bound = parameter.annotation
                bounds = bound.elts if isinstance(bound, ast.Tuple) else [bound] if bound else []
                yield form.TypeParameter(
                    parameter.arg,
                    annotation(default) if default else None,
                    tuple(map(annotation, bounds)),
                    piece.span(parameter),
                )


def _value_given_to(name: str, node: ast.stmt) -> ast.expr | None:
    """None for a bare annotation, and for `a, b = f()`."""
    if isinstance(node, ast.AnnAssign):
        return node.value
    if not isinstance(node, ast.Assign):
        return None
    for target in node.targets:
        match target, node.value:
            case ast.Name(id=bound), value if bound == name:
                return value
            case ast.Tuple() | ast.List() as names, ast.Tuple() | ast.List() as values:
                for place, element in zip(names.elts, values.elts, strict=False):
                    if isinstance(element, ast.Starred):
                        break
                    if isinstance(place, ast.Name) and place.id == name:
                        return element
    return None
