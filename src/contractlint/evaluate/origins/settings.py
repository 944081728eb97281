"""A constant at the top of a module that code replaces later is only a default."""

import re
from functools import partial

from contractlint.core.recursion import compute_once_on
from contractlint.evaluate.origins.records import contents_of
from contractlint.evaluate.origins.values import Literal, Origin, Record, Unknown, one_of
from contractlint.ir import form
from contractlint.ir.form import Definition

_ASSIGNED = r"\s*(?:\|\||\?\?)?=(?![=>])"
_ANY = ""
"""Stands for the members of a write that names none."""


def variable_setting(definition: Definition, initial: Origin) -> Origin:
    """For a variable that a function of its file assigns to."""
    if not isinstance(initial, Literal):
        return initial
    name, text = re.escape(definition.name), definition.span.source.text
    is_mutable = text.endswith(("let ", "var "), 0, definition.span.start)
    is_assigned = is_mutable and re.search(rf"(?:^|[{{;>)])[ \t]+{name}{_ASSIGNED}", text, re.MULTILINE)
    is_global = "global " in text and re.search(rf"^[ \t]+global .*\b{name}\b", text, re.MULTILINE)
    return _or_replaced(initial) if is_assigned or is_global else initial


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


def _or_replaced(initial: Origin) -> Origin:
    return one_of(initial.span, (initial, Unknown(initial.span, "this is set at run time")))
