"""A witness as a terminal shows it, with the part that its finding is about marked."""

import json
from typing import Any

from contractlint.core.errors import Unresolved
from contractlint.reports.excerpts import LINE_LENGTH, Excerpt, cells
from contractlint.reports.plain import WITNESS_LENGTH, clip, printable
from contractlint.shapes.paths import Items, Step, Values, Variant, parse_path

_MARKED_LENGTH = 60


def witness_excerpt(witness: Any, field: str | None) -> tuple[Excerpt, str]:
    """The witness and a label for its marked part. The width is 0 where there is nothing to single out."""
    whole = _spell(witness)
    keys, absent = _keys_to(witness, field or "")
    before, marked, after = _split(witness, keys, is_short=len(whole) <= LINE_LENGTH)
    has_other_parts = "," in before + after
    if not absent and not has_other_parts:
        return Excerpt(clip(whole, WITNESS_LENGTH), 0, 0), ""
    if len(whole) > LINE_LENGTH:
        marked = clip(marked, _MARKED_LENGTH)
    label = f"has no `{printable(absent)}`" if absent else ""
    return Excerpt(before + marked + after, cells(before), cells(marked)), label


def _keys_to(witness: Any, field: str) -> tuple[list[str | int], str]:
    """The keys and indexes that lead to the field, as far as the witness has them, and one that it lacks."""
    try:
        steps = [step for step in parse_path(field) if not isinstance(step, Variant)]
    except Unresolved:
        return [], ""
    keys: list[str | int] = []
    for step in steps:
        key = _key_in(witness, step)
        if key is None:
            is_absent = isinstance(witness, dict) and isinstance(step, str) and len(keys) == len(steps) - 1
            return (keys, str(step)) if is_absent else ([], "")
        keys.append(key)
        witness = witness[key]
    return keys, ""


def _key_in(value: Any, step: Step) -> str | int | None:
    if isinstance(step, Items):
        index = step.index or 0
        return index if isinstance(value, list) and index < len(value) else None
    if not isinstance(value, dict):
        return None
    if isinstance(step, Values):
        return next(reversed(value), None)
    return step if isinstance(step, str) and step in value else None


def _split(value: Any, keys: list[str | int], *, is_short: bool) -> tuple[str, str, str]:
    """The text before, at and after the keys. In a long witness, `…` stands for all that is off the way."""
    before = after = ""
    for key in keys:
        if isinstance(value, dict):
            entries = [f"{_spell(name)}: {_spell(item)}" for name, item in value.items()]
            place, opening, name, closing = list(value).index(key), "{", f"{_spell(key)}: ", "}"
        else:
            entries = [_spell(item) for item in value]
            place, opening, name, closing = int(key), "[", "", "]"
        earlier, later = entries[:place], entries[place + 1 :]
        if not is_short:
            earlier, later = ["…"] if earlier else [], ["…"] if later else []
        before += opening + ", ".join([*earlier, name])
        after = ", ".join(["", *later]) + closing + after
        value = value[key]
    return before, _spell(value), after


def _spell(value: Any) -> str:
    return printable(json.dumps(value, ensure_ascii=False))
