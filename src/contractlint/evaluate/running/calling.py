"""Calls: of closures, classes, built-in functions, and of code that cannot be followed."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Protocol, runtime_checkable

from msgspec.structs import replace

from contractlint.core.errors import InputError
from contractlint.core.recursion import compute_once, defined_by_itself
from contractlint.core.source import Span, excerpt
from contractlint.evaluate.changes import unless_changed
from contractlint.evaluate.facts import OBJECT
from contractlint.evaluate.paths import Choice, is_message
from contractlint.evaluate.running import comparisons, containers, effects, loops
from contractlint.evaluate.running.machine import Builtin, Machine, with_receiver
from contractlint.evaluate.taint import holds_probe, unknown_from
from contractlint.evaluate.values import (
    UNDEFINED,
    Class,
    Closure,
    External,
    Invocation,
    Native,
    Record,
    RecordEntry,
    Scalar,
    Sequence,
    Site,
    Text,
    Unknown,
    Value,
    failed,
    record,
    string_of,
)

_WORDING = re.compile(r"(?:[\w$]+\.)*(?:\$?t|_|u?gettext\w*|translate)\(")
_MAX_CALLEE_LENGTH = 80
_SETTER = re.compile(r"\bset\s+[\w$#]+\s*\(")
_PLAIN_SPECIALS = frozenset(
    f"__{name}__" for name in ("init", "post_init", "str", "repr", "slots", "hash", "call", "match_args")
)
_ERROR_CLASS = re.compile(r"(?:Error|Exception|Warning)$")


@runtime_checkable
class ProbeAware(Protocol):
    """A library's function that can judge the probe itself, as a schema's `parse` can."""

    def probed(self, machine: Machine, site: Site) -> Value | None:
        """The result of a call whose arguments hold the probe, or None if it cannot be followed."""


def call_other(machine: Machine, callee: Value, site: Site) -> Value:
    """Calls anything but a closure: a built-in, a class, a library value or an unknown."""
    if site.others:
        return unfollowed(machine, callee, site)
    match callee:
        case External(name=name) if name in machine.dialect.functions:
            return call_builtin(machine, machine.dialect.functions[name], site, callee)
        case External(name=name) if _ERROR_CLASS.search(name):
            return _error(callee, site)
        case Class(cases=Record() as cases):
            return _case(machine, cases, site)
        case Class() if not _has_hooks(machine, callee):
            return _construct(machine, callee, site)
        case Record(kind="instance") if found := class_member(
            machine, callee.of, "__call__", callee, site.span
        ):
            return machine.call(found, site)
        case Native():
            return _call_native(machine, callee, site)
        case Scalar():
            machine.fail("TypeError", site.span, callee)
    return unfollowed(machine, callee, site)


def call_builtin(machine: Machine, builtin: Builtin, site: Site, callee: Value) -> Value:
    if site.others:
        return unfollowed(machine, callee, site)

    def run(arguments: tuple[Value, ...]) -> Value:
        chosen = site if arguments is site.arguments else replace(site, arguments=arguments)
        return builtin(machine, chosen) or unfollowed(machine, callee, chosen)

    return machine.per_combination(site.arguments, run)


def unfollowed(machine: Machine, callee: Value, site: Site, reason: str = "") -> Value:
    """The result of a call that cannot be followed. All that the call may do is allowed for."""
    span, given = site.span, site.everything
    if (
        isinstance(site[0], Scalar | Text)
        and is_message(site[0])
        and _WORDING.match(span.source.text, span.start)
    ):
        said = getattr(site[0], "text", None) or string_of(site[0]) or ""
        return Text(span, said, unknown_from(span, callee, *given))
    reason = reason or f"the call {excerpt(span)} cannot be followed"
    result = unknown_from(span, callee, *given, reason=reason)
    if result.origin == "input" and not (isinstance(callee, Unknown) and callee.origin == "input"):
        result.origin = "probe" if holds_probe(*given) else "input"
    result.arguments, result.callee = tuple(settled(argument) for argument in given), callee
    result.maker = span.source.text[span.start : min(span.end, span.start + _MAX_CALLEE_LENGTH)].partition(
        "("
    )[0]
    machine.note_unfollowed_call(site)
    if not effects.is_inert(site):
        effects.allow_for(machine, site, result)
    return result


def with_unknown_arguments(machine: Machine, why: Unknown, site: Site, method: tuple[Value, ...]) -> Value:
    """A call with a spread of unknown length. `method` is the receiver and the key, if there are any."""
    receiver, given = method[0] if method else None, site[0]
    if isinstance(receiver, Sequence) and isinstance(given, Sequence) and string_of(method[1]) == "push":
        return containers.length(machine, containers.extend(machine, receiver, given), site.span)
    site = replace(site, arguments=(*site.arguments, *method[:1]))
    result = unfollowed(machine, why, site, f"the arguments of {excerpt(site.span)} are not known")
    if isinstance(receiver, Sequence) and isinstance(result, Unknown):
        containers.lose_track(machine, receiver, result)
    return result


def settled(value: Value) -> Value:
    """The value itself, or an unknown in place of a choice between several values."""
    if not isinstance(value, Choice):
        return value
    if len(value.options) == 1:
        return value.options[0].value
    condition = next((unknown for option in value.options for unknown in option.path.facts), None)
    reason = f"the value of {excerpt(value.span)} depends on something that is not known"
    return unknown_from(value.span, value, *([condition] if condition else ()), reason=reason)


def lineage(cls: Value | None) -> Iterator[Value]:
    """A class and all its bases, nearest first."""
    pending, seen = [cls], set()
    while pending:
        current = pending.pop(0)
        if current is not None and current not in seen:
            seen.add(current)
            yield current
            pending[:0] = current.bases if isinstance(current, Class) else ()


def class_member(machine: Machine, cls: Value | None, name: str, receiver: Value, span: Span) -> Value | None:
    for ancestor in lineage(cls):
        if isinstance(ancestor, Class) and name in ancestor.form.members:
            circular = partial(Unknown, span, defined_by_itself(name))
            member = compute_once(
                ancestor.members, name, partial(_member_value, machine, ancestor, name), circular
            )
            found = with_receiver(member, receiver)
            return (
                machine.apply(found, span) if isinstance(found, Closure) and found.function.getter else found
            )
    return None


def _member_value(machine: Machine, cls: Class, name: str) -> Value:
    return unless_changed(cls.form.name, name, machine.constant(cls.form.members[name], cls.scope), cls.span)


def _has_hooks(machine: Machine, cls: Class) -> bool:
    """Whether operators, assignments or a `with` run code of the class, which is not followed."""
    forms = [base.form for base in lineage(cls) if isinstance(base, Class)]
    if not machine.dialect.is_python:
        return any(_SETTER.search(form.span.text) for form in forms)
    names = (name for form in forms for name in form.members)
    return any(
        name.startswith("__") and name.endswith("__") and name not in _PLAIN_SPECIALS for name in names
    )


def _construct(machine: Machine, cls: Class, site: Site) -> Value:
    span = site.span
    made = Record(span, {}, "instance", of=cls, arguments=site.everything)
    if not all(isinstance(ancestor, Class) for ancestor in lineage(cls)):
        made.gap = unknown_from(
            span, *site.everything, reason=f"`{cls.form.name}` has a base that is not read"
        )
    _own_collections(machine, made)
    if start := class_member(
        machine, cls, "__init__" if machine.dialect.is_python else "constructor", made, span
    ):
        machine.call(start, replace(site, discarded=False))
        return made
    _fill_fields(machine, made, site)
    if check := class_member(machine, cls, "__post_init__", made, span):
        machine.apply(check, span)
    if (
        made.gap
        and not is_error_class(cls)
        and (site.discarded or machine.open_try_blocks or machine.refuses_by_throwing)
    ):
        # A base such as a Pydantic model checks what it is given.
        unfollowed(machine, cls, site)
    return made


def _fill_fields(machine: Machine, made: Record, site: Site) -> None:
    """Without a constructor, a class takes its fields as arguments, as a dataclass does."""
    classes = [cls for cls in lineage(made.of) if isinstance(cls, Class)]
    fields = (
        [name for cls in reversed(classes) for name in cls.form.fields] if machine.dialect.is_python else []
    )
    for name, value in (*zip(fields, site.arguments, strict=False), *site.keywords.items()):
        made.entries[name] = RecordEntry(Scalar(site.span, name), value)


def is_error_class(cls: Value | None) -> bool:
    return any(_ERROR_CLASS.search(getattr(ancestor, "name", "")) for ancestor in lineage(cls))


def _own_collections(machine: Machine, made: Record) -> None:
    """A field that starts as an empty list or map is a new one in each instance."""
    for ancestor in lineage(made.of):
        for name in ancestor.form.fields if isinstance(ancestor, Class) else ():
            start = class_member(machine, made.of, name, made, made.span)
            if isinstance(start, Sequence) and not (start.items or start.gap):
                made.entries[name] = RecordEntry(
                    Scalar(made.span, name), Sequence(start.span, (), start.kind)
                )
            elif isinstance(start, Record) and not (start.entries or start.gap or start.of):
                made.entries[name] = RecordEntry(Scalar(made.span, name), Record(start.span, {}, start.kind))


def _error(cls: External, site: Site) -> Record:
    made = record(site.span, **{"message": site[0], **site.keywords})
    return replace(
        made, kind="instance", gap=Unknown(site.span, "the error"), of=cls, arguments=site.everything
    )


def _case(machine: Machine, cases: Record, site: Site) -> Value:
    """Finds the member of an enum by its value, as `Role(value)` does."""
    span, missing = site.span, Scalar(site.span, UNDEFINED)
    members = Sequence(span, tuple(entry.value for entry in cases.entries.values()))

    def matches(case: Value, _: Value) -> Value:
        return comparisons.equal(machine, site[0], case, span)

    found = loops.search(
        machine, members, span, matches, wanted=True, found=lambda case, _: case, otherwise=missing
    )
    return machine.per_option(
        found,
        lambda option: (
            machine.fail("ValueError", span) if getattr(option, "value", 0) is UNDEFINED else option
        ),
    )


def _call_native(machine: Machine, callee: Native, site: Site) -> Value:
    if machine.is_probing and any(
        holds_probe(argument) for argument in site.everything if not isinstance(argument, Closure)
    ):
        result = callee.probed(machine, site) if isinstance(callee, ProbeAware) else None
        return result or unfollowed(machine, callee, site)
    keywords = {name: settled(value) for name, value in site.keywords.items()}
    try:
        return callee.call(Invocation(site.span, tuple(map(settled, site.arguments)), keywords))
    except InputError as error:
        return failed(error, site.span)


def native_member(owner: Native, name: str, span: Span) -> Value:
    try:
        return owner.get(name, span)
    except InputError as error:
        return failed(error, span)


def constructed(value: Value) -> Value:
    """What `new` gives is an object, even if nothing else is known of it."""
    if isinstance(value, Unknown):
        value.fact = OBJECT
    return value
