"""Gives the evaluator the exports of a schema library."""

from collections.abc import Collection, Mapping

from contractlint.core.source import Span
from contractlint.evaluate.values import Namespace, Value, external
from contractlint.notations.builders.natives import Function, Library
from contractlint.notations.builders.parsing import PARSERS, Parser
from contractlint.notations.typescript.constants import PackageImport


def module_value(
    library: Library,
    functions: Mapping[str, Function | Mapping[str, Function]],
    imported: PackageImport,
    span: Span,
    *,
    is_whole: bool,
    aliases: Collection[str] = (),
    helpers: Collection[str] = (),
) -> Namespace:
    """The module that an import names.

    It exports all of the library's functions if it `is_whole`, and otherwise only the `helpers`. The
    `aliases` are the exports that stand for the module itself once more.
    """
    namespace = library.namespace(functions, span)

    def function(export: str, at: Span) -> Value:
        return Parser(at, PARSERS[export]) if export in PARSERS else namespace.get(export, at)

    def find(export: str, at: Span) -> Value:
        if export == imported.export and export in functions:
            return function(export, at)
        if export == imported.export:
            return whole if is_whole else Namespace(span, function)
        if export in aliases:
            return whole
        if is_whole or export in helpers:
            return function(export, at)
        return external(f"{imported.module}.{export}", at)

    whole = Namespace(span, find)
    return whole
