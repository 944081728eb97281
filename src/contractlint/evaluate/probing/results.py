"""Whether what a validator returns accepts or refuses, and what it says."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from contractlint.core.source import excerpt
from contractlint.evaluate.facts import BOOLEAN, NULLISH, STRING, kinds
from contractlint.evaluate.running.calling import class_member
from contractlint.evaluate.running.machine import Machine, is_missing, is_surely_there
from contractlint.evaluate.values import (
    Choice,
    Record,
    Scalar,
    Sequence,
    Text,
    Unknown,
    Value,
    alternatives,
    is_message,
    string_of,
)
from contractlint.ir.form import Function

Style: TypeAlias = Literal[
    "predicate", "finder", "result", "true or message", "parser", "thrower", "handler", "unknown"
]
"""What refuses, in that order: anything false; anything that is not empty; `{ok: false}` and its kin;
all but true; null; an exception; an answer with the status 400; something that cannot be told."""

_FLAGS = ("ok", "valid", "success", "isValid", "is_valid", "isOk", "passed")
_PROBLEMS = ("errors", "issues", "problems", "error")
_SAYINGS = ("message", "msg", "detail", "reason", *_PROBLEMS)
_PREDICATE_TYPE = re.compile(
    r"(?:Promise<)?(?:boolean|bool|(?!asserts)\S+ is .*|(?:\w+\.)?Type(?:Guard|Is)\[.*)>?", re.S
)
_VOID_TYPE = re.compile(r"(?:Promise<)?(?:void|None|asserts .*)>?", re.S)
_TEXT_OR_NOTHING = re.compile(r"string \| (?:undefined|null)|str \| None|Optional\[str\]")
_FINDER_WORD = re.compile(
    r"problem|error|issue|reason|violation|complaint|refus|fault|why|diagnos|reject|invalid", re.I
)
_PARSER_NAME = re.compile(r"_*(?:try_?)?(?:parse|as|to|normali[sz]e|coerce|read|decode|resolve)(?:[A-Z_]|$)")


def declared_style(function: Function) -> Style | None:
    if _PREDICATE_TYPE.fullmatch(function.returns):
        return "predicate"
    return "thrower" if _VOID_TYPE.fullmatch(function.returns) else None


def style_of(function: Function, returned: list[Value], *, throws: bool) -> Style:
    """From what it returns when its input could be anything."""
    data = [each for each in returned if not is_result(each)]
    if not returned:
        return "predicate"
    if len(data) < len(returned):
        return "result"
    passes_on = any(map(_is_from_input, data))
    scalars = [each.value for each in data if isinstance(each, Scalar)]
    has_null = any(each in NULLISH for each in scalars)
    has_false = any(each is False for each in scalars)
    words = [getattr(each, "text", None) or string_of(each) for each in data]
    has_sentence = any(
        word and (" " in word or isinstance(v, Text)) for word, v in zip(words, data, strict=True)
    )
    is_named_finder = bool(_FINDER_WORD.search(f"{function.name} {function.returns}"))
    if _TEXT_OR_NOTHING.fullmatch(function.returns) and not _PARSER_NAME.match(function.name):
        # A string of which nothing is known is a message, unless it is plainly the input or a part of it.
        unknown = [each for each in data if isinstance(each, Unknown)]
        is_named_finder |= bool(unknown) and not any(each.mark or each.fact for each in unknown)
    if (passes_on and not (has_sentence or is_named_finder)) or (
        _PARSER_NAME.match(function.name) and not is_named_finder
    ):
        return "parser" if (has_null or has_false) and not throws else "thrower"
    if any(isinstance(each, bool) for each in scalars) and not has_sentence:
        return (
            "thrower"
            if throws and not has_false and not any(isinstance(v, Unknown) for v in data)
            else "predicate"
        )
    if any(each is True for each in scalars) and not has_null:
        return "true or message"
    if any(map(_is_collection, data)) and not passes_on:
        return "finder"
    others = [each for each in data if not (isinstance(each, Scalar) and each.value in NULLISH | BOOLEAN)]
    if not others:
        return "thrower"
    if all(isinstance(each, Unknown) for each in data) and not is_named_finder:
        return "thrower" if throws else "predicate"
    can_pass = has_null or has_false or "" in scalars or any(isinstance(each, Unknown) for each in data)
    if can_pass and (has_sentence or is_named_finder or not throws):
        return "finder"
    return "finder" if has_sentence and not throws else "thrower"


def are_verdicts(returned: list[Value]) -> bool:
    """Whether a function that never throws may tell good from bad by which of these it returns."""
    made = [value for value in returned if isinstance(value, Record) or getattr(value, "callee", None)]
    made += [
        value for value in returned if isinstance(value, Scalar) and value.value not in NULLISH | BOOLEAN
    ]
    return len({value.span for value in returned}) > 1 and not all(map(_is_from_input, made))


def _is_collection(value: Value) -> bool:
    """A list of problems, or a map that gets an entry for each."""
    if isinstance(value, Record):
        held = (each for entry in value.entries.values() for each in alternatives(entry.value))
        return (
            (not value.gap or all(is_missing(each) or is_message(each) for each in held))
            and not any(is_surely_there(entry.value) for entry in value.entries.values())
            and bool(value.entries)
        )
    return isinstance(value, Sequence)


def _is_from_input(value: Value) -> bool:
    if isinstance(value, Unknown):
        is_data = value.fact is None or bool(value.fact & ~BOOLEAN)
        return is_data and value.origin == "probe" and (value.mark is not None or value.callee is None)
    if isinstance(value, Record) and value.kind == "object" and not _is_collection(value):
        held = [entry.value for key, entry in value.entries.items() if key not in _SAYINGS]
        is_problem = len(held) < len(value.entries)
        return not is_problem and any(map(_is_from_input, filter(None, (*held, value.gap))))
    return False


def is_result(value: Value) -> bool:
    """`{ok: false}`, `{errors: []}` or `(False, "why")`."""
    if isinstance(value, Sequence):
        first = alternatives(value.items[0]) if value.kind != "set" and len(value.items) == 2 else []
        return any(
            isinstance(getattr(v, "value", 0), bool) or getattr(v, "fact", None) == BOOLEAN for v in first
        )
    is_ours = isinstance(value, Record) and not (value.mark and value.mark.role in ("probe", "holder"))
    return is_ours and any(key in value.entries for key in (*_FLAGS, *_PROBLEMS))  # type: ignore[attr-defined]


def conclude(m: Machine, style: Style, value: Value) -> Value:
    """Leaves by the label `accepted` or `refused`, with the value that holds the message."""
    span = value.span

    def accept() -> Value:
        m.leave("accepted", value)

    def refuse() -> Value:
        m.leave("refused", value)

    if style not in ("thrower", "handler") and is_result(value):
        if isinstance(value, Sequence):
            return m.branch(value.items[0], span, accept, refuse)
        assert isinstance(value, Record)
        for flag in _FLAGS:
            if (
                found := value.entries[flag].value
                if flag in value.entries
                else class_member(m, value.of, flag, value, span)
            ):
                return m.branch(found, span, accept, refuse)
        problems = next(value.entries[key].value for key in _PROBLEMS if key in value.entries)
        return m.branch(problems, span, refuse, accept, _SOMETHING)
    if style == "unknown":
        m.lose(Unknown(span, f"whether {excerpt(span)} accepts or refuses cannot be told", origin="probe"))
    if style == "predicate":
        return m.branch(value, span, accept, refuse)
    if style == "finder":
        if isinstance(value, Unknown) and value.arguments and is_message(value.arguments[0]):
            # Code that is not ours makes a problem of a message.
            return refuse()
        return m.branch(value, span, refuse, accept, _SOMETHING)
    if style == "result":
        return m.branch(value, span, refuse, accept, kinds("false", "string"))
    if style == "true or message":
        return m.branch(value, span, accept, refuse, kinds("true"))
    if style == "parser":
        is_input = value.mark is not None and value.mark.role == "probe"
        return accept() if is_input else m.branch(value, span, refuse, accept, NULLISH | kinds("false"))
    return accept()


_SOMETHING = kinds("string", "number", "array", "object", "function", "exotic")


def message_in(value: Value, depth: int = 0) -> str | None:
    said = list(dict.fromkeys(_sayings(value, depth)))
    return "; ".join(said) if said else None


def _sayings(value: Value, depth: int) -> Iterator[str]:
    if depth > 5:
        return
    if value.mark and value.mark.said and value.mark.said is not value:
        yield from _sayings(value.mark.said, depth + 1)
    parts: Iterable[Value] = ()
    match value:
        case Scalar(value=str(text)) | Text(text=text) if text:
            yield text
        case Choice():
            most = max(option.path.weight for option in value.options)
            parts = [option.value for option in value.options if option.path.weight == most]
        case Sequence():
            parts = value.items
        case Record() if not (value.mark and value.mark.role in ("probe", "holder")):
            named = [value.entries[key].value for key in _SAYINGS if key in value.entries]
            parts = (*named, *value.arguments) or [
                e.value for e in value.entries.values() if is_surely_there(e.value)
            ]
        case Unknown(arguments=arguments) if arguments:
            parts = arguments
        case Unknown() if value.fact is not None and value.fact & STRING and depth == 0:
            yield "…"
    for part in parts:
        yield from _sayings(part, depth + 1)
