"""Rust's operators, fields and methods, and an interpreter that gives up where it would have to guess."""

import operator
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt
from contractlint.evaluate.arithmetic import OPERATORS, calculate
from contractlint.evaluate.facts import Fact, kinds
from contractlint.evaluate.running.calling import call_builtin
from contractlint.evaluate.running.interpreter import Interpreter
from contractlint.evaluate.running.machine import Builtin, Dialect, Machine
from contractlint.evaluate.rust.builtins import METHODS, call_library
from contractlint.evaluate.rust.values import REST, Constructor, item_of
from contractlint.evaluate.values import (
    External,
    Record,
    Scalar,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
    string_of,
)
from contractlint.ir import form
from contractlint.languages.rust.items import Item
from contractlint.languages.rust.lowering_patterns import MATCHES

_TRUE = kinds("true")


class Declarations(Protocol):
    """What the dialect needs to know of the checkout's own types."""

    def method(self, item: Item, name: str) -> Value | None: ...

    def discriminant(self, variant: Item) -> int | None: ...


class RustInterpreter(Interpreter):
    """A statement that is not understood may change any variable, so it ends the run."""

    def __init__(self, declarations: Declarations) -> None:
        operators = RUST.operators | {"as": partial(_cast, declarations)}
        super().__init__(replace(RUST, method=partial(_method, declarations), operators=operators))

    def run(self, node: form.Form, scope: Scope) -> Value:
        for step in node.steps[:-1] if isinstance(node, form.Block) else ():
            if isinstance(step, form.Unsupported):
                raise Unreadable("this statement cannot be evaluated", step.span)
        return super().run(node, scope)

    def note_unfollowed_call(self, site: Site) -> None:
        if site.discarded:
            raise Unreadable("this statement cannot be evaluated", site.span)

    def call(self, callee: Value, site: Site) -> Value:
        if isinstance(callee, External):
            return call_builtin(self, partial(call_library, tuple(callee.name.split("::"))), site, callee)
        return super().call(callee, site)

    def test(
        self, value: Value, fact: Fact, span: Span, *, general: bool = False, negated: bool = False
    ) -> Value:
        if fact is _TRUE and isinstance(value, Scalar) and not isinstance(value.value, bool):
            return _not_evaluated(span)  # On a number, `!` turns over its bits.
        return super().test(value, fact, span, general=general, negated=negated)


def _not_evaluated(span: Span) -> Unknown:
    return Unknown(span, f"{excerpt(span)} cannot be evaluated")


def _text(value: Value) -> str | None:
    return str(value.value) if isinstance(value, Scalar) and type(value.value) in (str, int) else None


def _compute(sign: str, machine: Machine, site: Site) -> Value | None:
    number = calculate(sign, [value.value if isinstance(value, Scalar) else None for value in site.arguments])
    return None if number is None else Scalar(site.span, number)


def _equal(machine: Machine, site: Site) -> Value | None:
    left, right = site[0], site[1]
    if isinstance(left, Scalar) and isinstance(right, Scalar):
        return Scalar(site.span, left.value == right.value)
    return None


def _matches(machine: Machine, site: Site) -> Value | None:
    subject, pattern = item_of(site[0]), site[1]
    wanted = pattern.item if isinstance(pattern, Constructor) else item_of(pattern)
    is_decided = isinstance(pattern, Constructor) or (wanted is not None and wanted.style == "unit")
    return Scalar(site.span, subject is wanted) if subject and is_decided else _equal(machine, site)


def _cast(declarations: Declarations, machine: Machine, site: Site) -> Value | None:
    value = site[0]
    if variant := item_of(value):
        number = declarations.discriminant(variant)
        return None if number is None else Scalar(site.span, number)
    return None if isinstance(value, Scalar) and isinstance(value.value, float | bool | str) else value


def _field(machine: Machine, owner: Value, key: Value, span: Span, is_subscript: bool) -> Value:
    name = string_of(key) or ""
    if isinstance(owner, Record) and name in owner.entries:
        return owner.entries[name].value
    if isinstance(owner, Sequence) and owner.kind == "tuple" and name.isdigit() and owner.items[int(name) :]:
        return owner.items[int(name)]
    if isinstance(owner, Record) and REST in owner.entries:
        return Unknown(span, "this default value is not evaluated")
    return _not_evaluated(span)


def _method(declarations: Declarations, receiver: Value, name: str) -> Builtin:
    item = item_of(receiver)
    if function := item and declarations.method(item.parent or item, name):
        return partial(_call_method, function)
    if isinstance(receiver, Unknown):
        return lambda machine, site: None if site.discarded else receiver
    return METHODS.get(name, lambda machine, site: None)


def _call_method(function: Value, machine: Machine, site: Site) -> Value:
    """A plain result is reported at the call."""
    result = machine.call(function, site)
    return Scalar(site.span, result.value) if isinstance(result, Scalar) else result


RUST = Dialect(
    truthy=_TRUE,
    nothing=None,
    same=operator.eq,
    text=_text,
    member=_field,
    method=lambda receiver, name: None,
    functions={},
    operators={**{sign: partial(_compute, sign) for sign in OPERATORS}, "==": _equal, MATCHES: _matches},
)
"""Methods and casts depend on what a crate declares, so `RustInterpreter` adds those."""
