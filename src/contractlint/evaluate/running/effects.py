"""What a call that cannot be followed may do, beside giving a result."""

import re

from msgspec.structs import replace

from contractlint.evaluate.facts import ANYTHING
from contractlint.evaluate.running import containers
from contractlint.evaluate.running.machine import Machine
from contractlint.evaluate.taint import part_of, reachable, unknown_from
from contractlint.evaluate.values import (
    Closure,
    External,
    Record,
    RecordEntry,
    Scope,
    Sequence,
    Site,
    Unknown,
    Value,
)
from contractlint.ir.form import SET

_LOGS = re.compile(
    r"(?:(?:this|self|cls)\.)?[_#]*(?:warnings\b|(?:console|\w*logger|log|logging|print|debug)\b"
    r"(?!\.(?:push|append|add)\b))[\w.?]*\s*\(",
    re.I,
)
CONTINUATION = re.compile(r"(?:next|callback|cb|done|reject|resolve)\(")
"""Matches a call of a callback that is told the outcome, and has no say in it."""
_CHECK = re.compile(r"[^(]*(?:parse|(?<!in)valid|assert|check|ensure|verify|decode|cast|require)", re.I)
_HARMLESS = re.compile(r"(?:Date|Math|performance|time|datetime|uuid|builtins\.object)(?:\.|$)")
"""Parts of the standard libraries that neither fail nor act when they are given constants."""


def is_inert(site: Site) -> bool:
    """Whether a call only tells others what has happened."""
    span = site.span
    if _LOGS.match(span.source.text, span.start):
        return True
    return bool(CONTINUATION.match(span.source.text, span.start)) and not (
        site.arguments and (span.text.startswith("reject") or getattr(site[0], "value", None))
    )


def is_named_check(site: Site) -> bool:
    return bool(_CHECK.match(site.span.text))


def allow_for(machine: Machine, site: Site, result: Unknown) -> None:
    """Allows for a call that may throw, change what it is given, or report a problem to someone else."""
    span = site.span
    may_refuse = (
        site.discarded
        or machine.refuses_by_throwing
        or (machine.question is not span and machine.may_check(site))
    )
    if result.origin == "probe" and (may_refuse or machine.open_try_blocks):
        machine.probe_tests += 1
        machine.path = machine.path.doubting(result)
        machine.may_leave("throw", result, machine.path)
    elif machine.open_try_blocks:
        machine.may_leave(
            "throw", result, machine.supposing(replace(machine.path, direct=False), result, ANYTHING, True)
        )
    is_harmless = isinstance(result.callee, External) and _HARMLESS.match(result.callee.name)
    may_fail = may_refuse and result.origin == "code" and not (result.of_input or is_harmless)
    if may_fail or (site.discarded and not _checks_other_fields(site, result)):
        machine.note_effect(span)
    _forget_arguments(machine, site, result)


def _forget_arguments(machine: Machine, site: Site, result: Unknown) -> None:
    for argument in site.everything:
        if isinstance(argument, Closure) and machine.is_probing:
            _forget_captured(machine, argument, result)
        elif isinstance(argument, Sequence | Record):
            is_changed = argument is result.callee or _is_empty(argument)
            if site.discarded and is_changed:
                containers.lose_track(machine, argument, result)
            elif site.discarded and machine.is_probing and not (argument.mark or argument.is_constant):
                _forget_entries(machine, argument, result)


def _checks_other_fields(site: Site, result: Unknown) -> bool:
    """Whether it works on parts of the input that are valid, rather than reporting a problem."""
    if not (result.of_input or result.origin == "input"):
        return False
    return isinstance(result.callee, Closure) or result.origin == "input" or is_named_check(site)


def _forget_entries(machine: Machine, value: Value, why: Unknown) -> None:
    if isinstance(value, Record) and value.kind == "object":
        for key, entry in list(value.entries.items()):
            machine.write(value, key, RecordEntry(entry.key, part_of(why, key, why.span)))


def _is_empty(value: Value) -> bool:
    """An empty list or map that is handed out is there to take something."""
    if isinstance(value, Record):
        return not (value.mark or value.entries or value.gap)
    return isinstance(value, Sequence) and not value.mark and not value.items


def _forget_captured(machine: Machine, closure: Closure, why: Unknown) -> None:
    """Whoever has a function may call it, so the variables that it changes are no longer known."""
    mentions = closure.function.mentions
    own = {parameter.name for parameter in closure.function.parameters}
    scope: Scope | None = closure.scope
    while scope:
        for name in (scope.names.keys() & mentions.keys()) - own:
            value = scope.names[name]
            if SET + name in mentions:
                machine.journal.write(scope, name, unknown_from(why.span, why, value))
            for part in list(reachable([value])):
                if isinstance(part, Sequence | Record) and _is_empty(part) and not part.is_constant:
                    containers.lose_track(machine, part, why)
        scope = scope.parent
