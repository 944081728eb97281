"""The statements of one Python file in the common form. Each piece is parsed and lowered once, on demand.

The pieces of a function or a class are its decorators, its header and its body, and none needs the others.
"""

import re
from collections.abc import Sequence
from functools import cache, partial

import libcst as cst

from contractlint.core.errors import Unreadable
from contractlint.core.source import Source, Span
from contractlint.ir import form
from contractlint.ir.form import Annotation, Constant, Form
from contractlint.languages.python.lowering import Lowering
from contractlint.languages.python.lowering_types import as_annotation
from contractlint.languages.python.parsing import Parser
from contractlint.languages.python.statements import Statement

_OPENING_QUOTE = re.compile(r"""\w*(?:\"\"\"|'''|.)""")


class Forms:
    """Its methods raise `Unreadable` for a piece that is not valid Python."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.parser = Parser(source)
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
            node = self.parser.expression(string.value, start, string.span)
            self._quoted[string] = self._lowering().expression(node)
        return self._quoted[string]

    def expression(self, span: Span) -> Form:
        """The expression that stands at a place."""
        return self._lowering().expression(self.parser.expression(span.text, span.start, span))

    def class_header(self, statement: Statement) -> form.ClassOf:
        """Its bases, keywords and type parameters. Its scope has the members."""
        node, lowering = self.parser.header(statement), self._lowering()
        assert isinstance(node, cst.ClassDef)
        span = self._source.span(statement.whole_start, statement.whole_end)
        bases = tuple(lowering.expression(base.value) for base in node.bases)
        return form.ClassOf(
            span,
            node.name.value,
            bases,
            {},
            base_types=tuple(map(self.annotation, bases)),
            type_parameters=self._type_parameters(node.type_parameters),
            keywords=lowering.arguments(span, node.keywords)[1],
        )

    def variable(self, statement: Statement, name: str) -> form.Variable:
        """What an assignment or a `type` statement says of one name."""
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
        # Any assignment may be an alias of a type, as in `Session = Annotated[…]`.
        as_type = partial(self.annotation, value) if value else None
        return form.Variable(span, value, annotation=stated, as_type=as_type)

    def _lowering(self) -> Lowering:
        return Lowering(self.parser.span, self.quoted)

    def _decorator(self, line: Statement) -> Form:
        span = self._source.span(line.start + len("@"), line.end)
        return self._lowering().expression(self.parser.expression(span.text, span.start, span, line.depth))

    def _function(self, statement: Statement, is_method: bool) -> form.Function:
        header = self.parser.header(statement)
        assert isinstance(header, cst.FunctionDef)
        decorators = tuple(map(self.decorator, statement.decorators))
        lower_body = partial(self._body, statement, header)
        return self._lowering().signature(header, decorators, lower_body, is_method=is_method)

    def _body(self, statement: Statement, header: cst.FunctionDef) -> Form:
        try:
            return self._lowering().body(header, self.parser.body(statement))
        except Unreadable as error:
            span = error.span or self.parser.span(header)
            names = re.findall(r"\w+", self._source.text[statement.end : statement.whole_end])
            return form.Unsupported(span, error.message, tuple(form.Name(span, name) for name in names))

    def _statement(self, statement: Statement) -> Form:
        if statement.keyword != "def":
            return self._lowering().statement(self.parser.statement(statement))
        function = self.function(statement, False)
        return form.Assign(function.span, form.Name(function.span, function.name), function, "function")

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
