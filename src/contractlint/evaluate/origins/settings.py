"""The first value of a variable that other functions replace later is only a default."""

import re
from collections.abc import Sequence
from functools import partial

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.flow import Binder, flow_of
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import Literal, OneOf, Origin, Record, Text, Unknown, one_of
from contractlint.ir import form
from contractlint.ir.form import Definition, Form

_ASSIGNED = r"\s*(?:\|\||\?\?)?=(?![=>])"
_ASSIGNMENT = re.compile(r"[\n{;>)][ \t]*+([\w$]++) ?(\|\||\?\?|\+|)=(?![=>{\"])")
_DECLARATION = re.compile(r"(?:let|var|const) ([\w$]+)")
_NONLOCAL = re.compile(r"nonlocal ([\w, ]+)")
_SET_LATER = "this is set at run time"
_ANY = ""
"""Stands for the members of a write that names none."""


def variable_setting(definition: Definition, initial: Origin) -> Origin:
    """For a variable that a function of its file assigns to."""
    if not isinstance(initial, Literal | Record):
        return initial
    name, text = re.escape(definition.name), definition.span.source.text
    is_mutable = text.endswith(("let ", "var "), 0, definition.span.start)
    is_assigned = is_mutable and re.search(rf"(?:^|[{{;>)])[ \t]+{name}{_ASSIGNED}", text, re.MULTILINE)
    is_global = "global " in text and re.search(rf"^[ \t]+global .*\b{name}\b", text, re.MULTILINE)
    return _or_replaced(initial) if is_assigned or is_global else initial


def local_setting(name: str, binders: Sequence[Binder], code: Form, value: Origin) -> Origin:
    """For a variable that a callback, or another function inside its own, assigns to."""
    if not isinstance(value, Literal | Text | Record) or not flow_of(code).functions:
        return value
    assigned: dict[str, str] = compute_once_on(code, "assigned", partial(_assigned_inside, code), dict)
    if name not in assigned or isinstance(binders[0], form.Parameter):
        return value
    if assigned[name] == "+" and (isinstance(value, Text) or isinstance(getattr(value, "value", 0), str)):
        return Text(value.span, (value, Unknown(value.span, _SET_LATER)))
    return _or_replaced(value)


def _assigned_inside(code: Form) -> dict[str, str]:
    """Each with the operator before its `=`. The text tells, so that no function need be parsed."""
    names: dict[str, str] = {}
    for text in (function.span.text for function in flow_of(code).functions):
        if code.span.source.path.endswith(".py"):
            names |= {name.strip(): "" for line in _NONLOCAL.findall(text) for name in line.split(",")}
        elif assigned := _ASSIGNMENT.findall(text):
            own = _DECLARATION.findall(text)
            names |= {name: operator for name, operator in assigned if name not in own}
    return names


def member_setting(record: Record, name: str, initial: Origin) -> Origin:
    """For a member that a function of its file assigns to, or that a later spread may replace."""
    holder = record.frame.definition
    if not isinstance(initial, Literal) or record.frame.parent or holder is None or not holder.name:
        return initial
    if holder.kind == "variable" and initial.value is None:
        return _or_replaced(initial)  # Shared state starts as null, and any file may fill it in.
    contents = contents_of(record)
    is_overlaid = any(
        isinstance(part, form.Spread)
        and part.span.start > contents.entries[name].span.start
        and record.frame.trace(part.value) in contents.others
        for part in record.form.parts
    )
    written: set[str] = compute_once_on(holder, "written", partial(_members_written, holder), set)
    return _or_replaced(initial) if is_overlaid or name in written or _ANY in written else initial


def _members_written(holder: Definition) -> set[str]:
    """A table of translations has thousands of members, so its file is searched once for all."""
    owner = re.escape(holder.name)
    write = rf"[ \t]{owner}(?:\.([\w$]+)|\[\w+\]){_ASSIGNED}|Object\.assign\({owner},"
    return set(re.findall(write, holder.span.source.text))


def is_replaced_later(initial: Origin, among: OneOf) -> bool:
    """Whether one of the values of a variable is only its default."""
    return any(isinstance(other, Unknown) and other.span == initial.span for other in among.options)


def _or_replaced(initial: Origin) -> Origin:
    return one_of(initial.span, (initial, Unknown(initial.span, _SET_LATER)))
