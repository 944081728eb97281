"""Parses and lowers the pieces of one Python file. What each gives depends only on its own text.

The pieces of a function or a class are its decorators, its header and its body, and none needs the others.
"""

import re
from collections.abc import Sequence

import libcst as cst
from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.ir import form
from contractlint.ir.form import Constant, Form
from contractlint.languages.python.lowering import Lowering
from contractlint.languages.python.lowering_types import as_annotation
from contractlint.languages.python.parsing import Parser
from contractlint.languages.python.statements import Statement

_OPENING_QUOTE = re.compile(r"""\w*(?:\"\"\"|'''|.)""")


class Pieces:
    """Each piece gets a new one, so that its tree is freed once it is lowered.

    Its methods raise `Unreadable` for a piece that is not valid Python.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self.parser = Parser(source)

    def quoted(self, string: Constant) -> Form:
        opening = _OPENING_QUOTE.match(string.span.text)
        start = string.span.start + (opening.end() if opening else 0)
        return self._lowering().expression(self.parser.expression(string.value, start, string.span))

    def expression(self, span: Span, depth: int | None) -> Form:
        return self._lowering().expression(self.parser.expression(span.text, span.start, span, depth))

    def class_header(self, statement: Statement) -> form.ClassOf:
        node, lowering = self.parser.header(statement), self._lowering()
        assert isinstance(node, cst.ClassDef)
        span = self._source.span(statement.start, statement.end)
        bases = tuple(lowering.expression(base.value) for base in node.bases)
        return form.ClassOf(
            span,
            node.name.value,
            bases,
            {},
            base_types=tuple(as_annotation(base, self.quoted) for base in bases),
            type_parameters=self._type_parameters(node.type_parameters),
            keywords=lowering.arguments(span, node.keywords)[1],
        )

    def variable(self, statement: Statement, name: str) -> form.Variable:
        node, lowering = self.parser.statement(statement), self._lowering()
        span = self._source.span(statement.start, statement.end)
        if isinstance(node, cst.TypeAlias):
            return form.Variable(
                span,
                annotation=lowering.annotation(node.value),
                type_parameters=self._type_parameters(node.type_parameters),
            )
        assigned = _value_given_to(name, node)
        value = lowering.expression(assigned) if assigned else None
        stated = lowering.annotation(node.annotation.annotation) if isinstance(node, cst.AnnAssign) else None
        return form.Variable(span, value, annotation=stated)

    def signature(self, statement: Statement, decorators: tuple[Form, ...], is_method: bool) -> form.Function:
        """The function with an empty body and without its decorators, whose text tells what it receives."""
        span = self._source.span(statement.start, statement.end)
        header = self.parser.header(statement)
        assert isinstance(header, cst.FunctionDef)
        function = self._lowering().signature(
            header, decorators, lambda: form.Block(span, ()), is_method=is_method
        )
        return replace(function, span=span, decorators=())

    def body(self, statement: Statement, parameters: Sequence[form.Parameter]) -> Form:
        whole = self._source.span(statement.start, statement.whole_end)
        try:
            return self._lowering().body(whole, parameters, self.parser.body(statement))
        except Unreadable as error:
            span = error.span or whole
            words = re.findall(r"\w+", self._source.text[statement.end : statement.whole_end])
            return form.Unsupported(span, error.message, lambda: [form.Name(span, word) for word in words])

    def statement(self, statement: Statement) -> Form:
        return self._lowering().statement(self.parser.statement(statement))

    def _lowering(self) -> Lowering:
        return Lowering(self.parser.span, self.quoted)

    def _type_parameters(self, listed: cst.TypeParameters | None) -> tuple[form.TypeParameter, ...]:
        annotation = self._lowering().annotation
        return tuple(
            form.TypeParameter(
                parameter.param.name.value,
                annotation(parameter.default) if parameter.default else None,
                tuple(map(annotation, _bounds(parameter))),
                self.parser.span(parameter),
            )
            for parameter in (listed.params if listed else ())
        )


def _bounds(parameter: cst.TypeParam) -> Sequence[cst.BaseExpression]:
    bound = parameter.param.bound if isinstance(parameter.param, cst.TypeVar) else None
    if isinstance(bound, cst.Tuple):
        return [element.value for element in bound.elements]
    return [bound] if bound else []


def _value_given_to(name: str, node: cst.CSTNode) -> cst.BaseExpression | None:
    """None for a bare annotation, and for `a, b = f()`."""
    if isinstance(node, cst.AnnAssign):
        return node.value
    if not isinstance(node, cst.Assign):
        return None
    for target in node.targets:
        match target.target, node.value:
            case cst.Name(value=bound), value if bound == name:
                return value
            case cst.Tuple() | cst.List() as names, cst.Tuple() | cst.List() as values:
                for place, element in zip(names.elements, values.elements, strict=False):
                    if isinstance(element, cst.StarredElement):
                        break
                    if isinstance(place.value, cst.Name) and place.value.value == name:
                        return element.value
    return None
