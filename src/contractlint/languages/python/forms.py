"""The statements of one Python file in the common form, each lowered on demand.

The cache keeps each piece under its text, so after an edit only those that have changed are parsed.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec import msgpack
from msgspec.structs import replace

from contractlint.core.source import Source, Span
from contractlint.ir import form
from contractlint.ir.flattening import Flat, NotFlat, flatten, restore
from contractlint.ir.form import Annotation, Constant, Form
from contractlint.languages.python.lowering_types import as_annotation
from contractlint.languages.python.statements import Statement, split_statements
from contractlint.project.checkout import Project
from contractlint.project.derived import Derived

if TYPE_CHECKING:
    from contractlint.languages.python.pieces import Pieces

F = TypeVar("F", bound=Form)
_decode_flat = msgpack.Decoder(Flat).decode
_decode_statements = msgpack.Decoder(list[Statement]).decode


class Forms:
    """Its methods raise `Unreadable` for a piece that is not valid Python."""

    def __init__(self, project: Project, source: Source) -> None:
        self._source = source
        self._kept = project.service(Derived) if project.use_cache else None
        self.decorator = cache(self._decorator)
        self.function = cache(self._function)
        self.statement = cache(self._statement)
        self.quoted = cache(self._quoted)
        """The expression that a forward reference spells."""

    def split(self) -> list[Statement]:
        """The top-level statements, with the others nested in them."""
        if self._kept is None:
            return split_statements(self._source.text)
        key = f"python file\0{self._source.text}"
        if stored := self._kept.get(key):
            with suppress(RecursionError):
                return _decode_statements(stored)
        statements = split_statements(self._source.text)
        self._kept.put(key, statements)
        return statements

    def annotation(self, written: Form) -> Annotation:
        return as_annotation(written, self.quoted)

    def expression(self, span: Span, depth: int | None = None) -> Form:
        """The expression that stands at a place. `depth` counts its brackets."""
        return self._piece(f"expression {depth}", span, lambda: self._pieces.expression(span, depth))

    def class_header(self, statement: Statement) -> form.ClassOf:
        """Its bases, keywords and type parameters. Its scope has the members."""
        line = self._source.span(statement.start, statement.end)
        header = self._piece("class", line, lambda: self._pieces.class_header(statement))
        span = self._whole(statement)
        return replace(header, span=span, keywords=header.keywords and replace(header.keywords, span=span))

    def variable(self, statement: Statement, name: str) -> form.Variable:
        """What an assignment or a `type` statement says of one name."""
        span = self._whole(statement)
        variable = self._piece(f"variable {name}", span, lambda: self._pieces.variable(statement, name))
        if variable.value:
            # Any assignment may be an alias of a type, as in `Session = Annotated[…]`.
            variable.as_type = partial(self.annotation, variable.value)
        return variable

    @property
    def _pieces(self) -> "Pieces":
        # libcst is slow to import, and what the cache holds does not need it.
        from contractlint.languages.python.pieces import Pieces

        return Pieces(self._source)

    def _piece(self, kind: str, span: Span, lower: Callable[[], F]) -> F:
        """`kind` must spell out all that `lower` depends on, besides the text at `span`."""
        if self._kept is None:
            return lower()
        key = f"python {kind}\0{span.text}"
        if stored := self._kept.get(key):
            return cast("F", restore(_decode_flat(stored), self._source, span.start))
        lowered = lower()
        with suppress(NotFlat):
            self._kept.put(key, flatten(lowered, span.start))
        return lowered

    def _whole(self, statement: Statement) -> Span:
        return self._source.span(statement.whole_start, statement.whole_end)

    def _quoted(self, string: Constant) -> Form:
        return self._piece(f"quoted {string.value!a}", string.span, lambda: self._pieces.quoted(string))

    def _decorator(self, line: Statement) -> Form:
        return self.expression(self._source.span(line.start + len("@"), line.end), line.depth)

    def _function(self, statement: Statement, is_method: bool) -> form.Function:
        decorators = tuple(map(self.decorator, statement.decorators))
        signature = self._piece(
            "method" if is_method else "function",
            self._source.span(statement.whole_start, statement.end),
            lambda: self._pieces.signature(statement, decorators, is_method),
        )
        span = self._source.span(statement.start, statement.whole_end)
        body = partial(
            self._piece,
            f"body {statement.indent}",
            span,
            lambda: self._pieces.body(statement, signature.parameters),
        )
        return replace(signature, span=span, lower=body, decorators=decorators)

    def _statement(self, statement: Statement) -> Form:
        if statement.keyword != "def":
            text, span = self._source.text, self._whole(statement)
            margin = text[text.rfind("\n", 0, span.start) + 1 : span.start]
            return self._piece(f"statement {margin}", span, lambda: self._pieces.statement(statement))
        function = self.function(statement, False)
        return form.Assign(function.span, form.Name(function.span, function.name), function, "function")
