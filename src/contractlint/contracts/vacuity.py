"""Finds contracts that could never fail, which are mistakes in the config."""

from collections.abc import Hashable
from itertools import permutations

from contractlint.config.options import ContractOptions, listed
from contractlint.config.rule import Rule
from contractlint.contracts.conflicts import can_meet
from contractlint.contracts.ignores import Ignores
from contractlint.contracts.sides import EXPECT, Side
from contractlint.core.errors import UsageError
from contractlint.core.findings import Code
from contractlint.shapes.model import Anything
from contractlint.shapes.normal import normalize
from contractlint.shapes.paths import FieldPath, Items
from contractlint.shapes.selection import Slot, select

_ANY_FIELD = "\0"
"""A name that only a wildcard matches."""
_MAX_NESTED_ARRAYS = 4


def require_a_way_to_fail(
    rule: Rule[ContractOptions], sides: list[Side], ignores: Ignores, *, applies_default: bool
) -> None:
    """`sides` are the declarations that have shapes, and `expect`."""
    skipped: list[Code] = listed(rule.options.skip)
    declared = [side for side in sides if not side.is_expectation]
    own_codes = _codes_of_own_checks(rule, declared) | ({"default-drift"} if applies_default else set())
    if own_codes.difference(skipped):
        return
    pairs = [
        (writer, reader)
        for writer, reader in permutations(sides, 2)
        if can_meet(writer, reader) and not (_expects_nothing(writer) or _expects_nothing(reader))
    ]
    if not pairs and not own_codes:
        raise UsageError(
            "this contract compares nothing; it needs a declaration that writes and another that reads, "
            "or `expect`, `accepts`, `refuses`, `doc` or `json`",
            rule.span(EXPECT if len(declared) < len(sides) else "declarations"),
        )
    if not pairs or _drift_codes(sides).issubset(skipped):
        raise UsageError("this contract cannot fail: `skip` lists all that it could find", rule.span("skip"))
    _require_something_compared(rule, pairs, ignores)


def _require_something_compared(
    rule: Rule[ContractOptions], pairs: list[tuple[Side, Side]], ignores: Ignores
) -> None:
    distinct = [(writer, reader) for writer, reader in pairs if _identity(writer) != _identity(reader)]
    if not distinct:
        first, second = sorted(pairs[0], key=lambda side: side.index)
        raise UsageError(
            f"this contract cannot fail: `{first.key}` and `{second.key}` are the same declaration",
            rule.span("declarations", second.index),
        )
    if all(_is_all_ignored(pair, ignores) for pair in distinct):
        owner = next((side for side in distinct[0] if side.options.ignore), None)
        keys = ("declarations", owner.index) if owner and not rule.options.ignore else ()
        raise UsageError(
            "this contract cannot fail: `ignore` leaves out all that it compares", rule.span(*keys, "ignore")
        )


def _codes_of_own_checks(rule: Rule[ContractOptions], declared: list[Side]) -> set[str]:
    options = rule.options
    codes = set()
    if options.accepts or options.refuses or any(side.options.doc for side in declared):
        codes.add("example-mismatch")
    if options.json:
        codes.add("not-json")
    # A lone schema is still held to its own defaults and, as a literal, to JSON.
    if len(declared) == 1 and options.expect is None and declared[0].states_defaults:
        codes.add("invalid-default")
    return codes


def _expects_nothing(side: Side) -> bool:
    slot = side.reads
    if not side.is_expectation or not isinstance(slot, Slot):
        return False
    takes_all = any(isinstance(o.shape, Anything) and not o.checks for o in normalize(slot.shape).open)
    return takes_all and slot.optional is None and not side.declaration.default and side.writes is not slot


def _drift_codes(sides: list[Side]) -> set[str]:
    notations = [side.declaration.notation for side in sides]
    if all(notation.kind == "values" for notation in notations):
        return {"value-drift"}
    codes = {"value-drift", "type-drift", "nullable-drift", "required-drift", "field-drift"}
    if any(notation.has_limits for notation in notations):
        codes.add("limit-drift")
    if any(side.states_defaults for side in sides):
        codes.add("default-drift")
    return codes


def _identity(side: Side) -> Hashable:
    """Equal for references that lead to one declaration and read it in one way."""
    options, declaration = side.options, side.declaration
    reading = (options.rev, options.as_, options.prefix, options.match, options.variable, options.omits_null)
    # What a declaration writes can be held to what it reads, where the two differ.
    role = options.side if declaration.reads is not declaration.writes else None
    name = declaration.name if declaration.notation.kind == "values" else None
    return declaration.span, side.reads.span, name, side.path, reading, repr(options.rename), role


def _is_all_ignored(pair: tuple[Side, Side], ignores: Ignores) -> bool:
    path: FieldPath = ()
    for _ in range(_MAX_NESTED_ARRAYS):
        if ignores.lists_path(pair, path):
            return True
        slots = [select(side.stated, path) for side in pair]
        kinds = {kind for slot in slots if isinstance(slot, Slot) for kind in normalize(slot.shape).kinds}
        if kinds - {"null", None} != {"array"}:
            return "object" in kinds and ignores.lists_path(pair, (*path, _ANY_FIELD))
        path += (Items(),)
    return False
