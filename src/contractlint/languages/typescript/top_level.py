"""The statements at the top level of a file or a namespace, as the code that runs when it is loaded."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from contractlint.core.source import Span
from contractlint.ir.form import Form
from contractlint.languages.syntax import children, text
from contractlint.languages.typescript.lowering import Lowering
from contractlint.languages.typescript.modules import Declared

_RUN_AT_LOAD = (
    *("expression_statement", "for_statement", "for_in_statement", "while_statement", "do_statement"),
    *("if_statement", "switch_statement", "try_statement", "statement_block", "labeled_statement"),
)
_FUNCTIONS = (
    "function_declaration",
    "generator_function_declaration",
    "arrow_function",
    "function_expression",
)
_CLASSES = ("class_declaration", "abstract_class_declaration")


class TopLevelCode(NamedTuple):
    span: Span
    names: tuple[str, ...]
    """What it declares."""
    lower: Callable[[], Form]
    is_deferred: bool = False
    """It is a function or a class, whose body does not run while the module loads."""


def block_start(declared: Declared) -> int | None:
    """Identifies the block of a namespace in which a declaration stands. None at the top of a file."""
    block = _block_around(declared)
    return block.start_byte if block else None


def code_around(declared: Declared, lowering: Lowering) -> Iterator[TopLevelCode]:
    """The code of the file, or of the block of a namespace, in which a declaration stands."""
    block, file = _block_around(declared), declared.scope.file

    def code_in(node: Node) -> Iterator[TopLevelCode]:
        span, name = file.span(node), text(node.child_by_field_name("name"))
        names = (name,) if name else ()
        if node.type in _RUN_AT_LOAD:
            yield TopLevelCode(span, (), lambda: lowering.statement(file.filled(node)))
        elif node.type in (*_FUNCTIONS, *_CLASSES):
            yield TopLevelCode(span, names, lambda: lowering.expression(file.filled(node)), is_deferred=True)
        elif node.type in ("variable_declarator", "decorator", "call_expression"):
            value = node.child_by_field_name("value") or node
            is_deferred = value.type in _FUNCTIONS
            yield TopLevelCode(span, names, lambda: lowering.expression(file.filled(value)), is_deferred)
        for part in _parts_that_run(node):
            yield from code_in(part)

    for statement in children(block) if block else file.outlined_statements:
        yield from code_in(statement)


def _parts_that_run(node: Node) -> list[Node]:
    if node.type in ("export_statement", "lexical_declaration", "variable_declaration"):
        return children(node)
    return [part for part in children(node) if part.type == "decorator"] if node.type in _CLASSES else []


def _block_around(declared: Declared) -> Node | None:
    block = declared.node.parent if declared.scope.parent else None
    while block and block.type != "statement_block":
        block = block.parent
    return block
