"""The types that operators, built-in functions and simple functions give."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from contractlint.core.source import Span
from contractlint.languages.syntax import SyntaxNode, child_in, child_of_type, children, descendants, text
from contractlint.languages.typescript.statements import pattern_names
from contractlint.notations.typescript.types.algebra import alternatives, union_of
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.literals import settle, widen
from contractlint.notations.typescript.types.model import (
    Builtin,
    Deferred,
    ObjectType,
    Signature,
    Undefined,
    head,
    is_nullish,
    members_of,
    quoted,
)
from contractlint.notations.typescript.types.operators import items_of, property_at
from contractlint.shapes.model import (
    Anything,
    Array,
    Boolean,
    Const,
    Number,
    Shape,
    String,
    Tuple,
    Union,
    Unknown,
)

FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_GIVES: dict[type[Shape], str] = {
    Boolean: "== != === !== < <= > >= in instanceof ! Boolean Array.isArray .includes .startsWith .endsWith",
    Number: "- * / % ** & | ^ << >> >>> ~ Number parseInt parseFloat Number.parseInt Number.parseFloat "
    "Math.round Math.floor Math.ceil Math.trunc Math.abs Math.min Math.max Date.now Date.parse .indexOf",
    String: "typeof String JSON.stringify encodeURIComponent decodeURIComponent .trim .trimStart .trimEnd "
    ".toLowerCase .toUpperCase .replace .replaceAll .substring .padStart .padEnd .normalize .toString "
    ".toFixed .join .toISOString",
}
_SIMPLE_TEST = re.compile(
    r"!(?P<negated>[\w$]+)"
    r"|(?P<name>[\w$]+)(?:\s*(?:(?P<equal>==)|!=)(?P<strict>=)?\s*(?P<absent>null|undefined))?"
)
_RESULTS = {name: kind for kind, names in _GIVES.items() for name in names.split()}


def function_result(context: Context, function: SyntaxNode, arguments: Sequence[Shape]) -> Shape:
    """`function` is any expression; `arguments` give their types to parameters that have none."""
    span = context.span(function)
    unknown = Unknown(span, "this function does not declare its result")
    if function.type not in FUNCTIONS:
        if text(function) in _RESULTS:
            return _RESULTS[text(function)](span)
        named = head(context.type_of(function))
        return named.returns if isinstance(named, Signature) and not named.is_generic else unknown
    if child_of_type(function, "type_parameters", "*"):
        return unknown
    if declared := child_in(function, "return_type"):
        return context.type(declared)
    inner = replace(context, values=context.values | _parameters(context, function, arguments))
    body = child_in(function, "body")
    results = body and (_returned(inner, body) if body.type == "statement_block" else [inner.type_of(body)])
    if not results:
        return unknown
    result = union_of(span, results) if results[1:] else head(results[0])
    result = settle(result) if isinstance(result, Union) else widen(result)
    return Builtin(span, "Promise", arguments=(result,)) if child_of_type(function, "async") else result


def _returned(context: Context, block: SyntaxNode) -> list[Shape] | None:
    """Follows constants and early exits up to a last `return`. None for a body that holds anything else."""
    results: list[Shape] = []
    for statement in children(block) if block.type == "statement_block" else [block]:
        parts = children(statement)
        if statement.type == "return_statement":
            return [*results, context.type_of(parts[0]) if parts else Undefined(context.span(statement))]
        if statement.type == "throw_statement":
            return results
        if statement.type == "lexical_declaration" and child_of_type(statement, "const"):
            for declarator in parts:
                context = replace(context, values=context.values | _constants(context, declarator))
        elif statement.type == "if_statement" and len(parts) == 2:
            condition = children(parts[0])[0]
            early = _returned(narrowed_by(context, condition, True), parts[1])
            if early is None:
                return None
            results += early
            context = narrowed_by(context, condition, False)
        else:
            return None
    return None


def _constants(context: Context, declarator: SyntaxNode) -> dict[str, Shape]:
    span = context.span(declarator)
    value = child_in(declarator, "value")
    # A declared union is narrowed by what is assigned.
    if value is None or child_in(declarator, "type"):
        return _bound(span, children(declarator)[0], None)
    return _bound(span, children(declarator)[0], Deferred(span, lambda: context.type_of(value)))


def _bound(span: Span, pattern: SyntaxNode, type_: Shape | None) -> dict[str, Shape]:
    """The types of the names in a pattern."""
    unknown = Unknown(span, f"the type of {quoted(span)} is not known")
    return {
        text(name): unknown
        if type_ is None or keys is None
        else Deferred(span, partial(property_at, type_, keys, span))
        for name, keys in pattern_names(pattern)
    }


def operator_result(context: Context, node: SyntaxNode) -> Shape | None:
    span, operands = context.span(node), children(node)
    operator = text(child_in(node, "operator"))
    if operator in _RESULTS:
        return _RESULTS[operator](span)
    if operator == "+":
        kinds = {type(widen(context.type_of(operand))) for operand in operands}
        if len(operands) == 1 or kinds == {Number}:
            return Number(span)
        return String(span) if String in kinds else None
    if operator not in ("??", "||"):
        return None
    kept = [
        case
        for case in alternatives(context.type_of(operands[0]))
        if not is_nullish(case) and (operator == "??" or not isinstance(case, Const) or case.value)
    ]
    return union_of(span, [*kept, context.type_of(operands[1])])


def builtin_result(context: Context, callee: SyntaxNode, arguments: Sequence[SyntaxNode]) -> Shape | None:
    span = context.span(callee)
    if text(callee) in _RESULTS:
        return _RESULTS[text(callee)](span)
    receiver, method = (
        child_in(callee, "object"),
        f".{text(child_in(callee, 'property'))}",
    )
    if receiver is None or (method not in _RESULTS and method not in (".map", ".split", ".slice")):
        return None
    cases = members_of(Deferred(span, lambda: context.type_of(receiver)))
    present = head(union_of(span, (widen(case) for case in cases if not is_nullish(case))))
    result = _method_result(context, span, present, method, arguments)
    return union_of(span, [result, Undefined(span)]) if result and any(map(is_nullish, cases)) else result


def _method_result(
    context: Context, span: Span, receiver: Shape, method: str, arguments: Sequence[SyntaxNode]
) -> Shape | None:
    if isinstance(receiver, Array | Tuple) and method == ".map" and arguments:
        return Array(span, function_result(context, arguments[0], [items_of(receiver), Number(span)]))
    if isinstance(receiver, Array | Tuple | String) and method == ".slice":
        return String(span) if isinstance(receiver, String) else Array(span, items_of(receiver))
    if isinstance(receiver, String) and method == ".split":
        return Array(span, String(span))
    if method in _RESULTS and not isinstance(receiver, Unknown | Anything | ObjectType):
        return _RESULTS[method](span)
    return None


def narrowed_by(context: Context, condition: SyntaxNode, holds: bool) -> Context:
    """Knows tests of truth and of absence. After any other test, a parameter's type is not known."""
    test = _SIMPLE_TEST.fullmatch(text(condition))
    if test and (name := test["negated"] or test["name"]) in context.values:
        is_present = holds != bool(test["negated"] or test["equal"])
        cases = alternatives(context.values[name])
        kept = [case for case in cases if _may_be(case, is_present, test["absent"], bool(test["strict"]))]
        return replace(context, values=context.values | {name: union_of(context.span(condition), kept)})
    span = context.span(condition)
    tested = {
        text(node) for node in descendants(condition) if node.type == "identifier"
    } & context.values.keys()
    unknown = Unknown(span, f"what {quoted(span)} leaves of the type is not known")
    changed = {name: unknown for name in tested if type(head(context.values[name])) not in (String, Number)}
    return replace(context, values=context.values | changed)


def _may_be(case: Shape, is_present: bool, absent: str | None, is_strict: bool) -> bool:
    if isinstance(case, Anything | Unknown):
        return True
    if absent:
        is_absent = is_nullish(case) and (not is_strict or isinstance(case, Undefined) == (absent != "null"))
        return is_absent != is_present
    if isinstance(case, Const | Undefined):
        return is_present == (isinstance(case, Const) and bool(case.value))
    return is_present or isinstance(case, String | Number)


def _parameters(context: Context, function: SyntaxNode, arguments: Sequence[Shape]) -> dict[str, Shape]:
    lone = child_in(function, "parameter")
    values: dict[str, Shape] = {}
    for place, parameter in enumerate([lone] if lone else children(child_in(function, "parameters"))):
        span = context.span(parameter)
        name = child_in(parameter, "pattern") or parameter
        type_ = arguments[place] if place < len(arguments) else None
        if child_in(parameter, "type"):
            stated, mark = context.element(parameter)
            type_ = union_of(span, (stated, Undefined(span))) if mark else stated
        values |= _bound(span, name, None if child_in(parameter, "value") else type_)
    return values
