"""Tells in which way a validator refuses: by returning false, by throwing, with a list of problems."""

import re

from contractlint.evaluate.facts import BOOLEAN, NULLISH
from contractlint.evaluate.paths import alternatives, is_message, is_missing, is_surely_there
from contractlint.evaluate.probing.results import MESSAGE_KEYS, Style, is_result, is_sentence
from contractlint.evaluate.running.merging import PathEnd
from contractlint.evaluate.values import Record, Scalar, Sequence, Unknown, Value
from contractlint.ir.form import Function, Leave, walk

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


def observed_style(function: Function, ends: list[PathEnd]) -> Style:
    """Infers the style from the ways in which a function ends when its input could be anything."""
    if any(end.label == "refused" for end in ends):
        return "handler"
    returned = [end.value for end in ends if end.label == "returned"]
    throws = _throws_on_purpose(function, ends)
    style = _style_of(function, returned, throws=throws)
    return "unknown" if style == "thrower" and not throws and _are_verdicts(returned) else style


def has_throw(function: Function) -> bool:
    return any(isinstance(part, Leave) and part.label == "throw" for part in walk(function.body))


def is_silent(function: Function, ends: list[PathEnd]) -> bool:
    """Whether a function without a verdict to return neither throws nor calls a library that may."""
    may_throw = any(end.label == "throw" and _is_from_library(end.value) for end in ends)
    return not may_throw and not _throws_on_purpose(function, ends)


def _is_from_library(error: Value) -> bool:
    """A method of the input itself, such as `push`, is no library's check."""
    return isinstance(error, Unknown) and getattr(error.callee, "origin", "code") == "code"


def _throws_on_purpose(function: Function, ends: list[PathEnd]) -> bool:
    """An error that the language throws by itself has no arguments, and does not count."""
    if has_throw(function):
        return True
    return any(end.label == "throw" and isinstance(end.value, Record) and end.value.arguments for end in ends)


class _Returns:
    """What stands out among all the values that a function returns."""

    def __init__(self, values: list[Value]) -> None:
        self.values = values
        self.scalars = [value.value for value in values if isinstance(value, Scalar)]
        self.unknowns = [value for value in values if isinstance(value, Unknown)]
        self.has_input = any(map(_is_from_input, values))
        self.has_null = any(scalar in NULLISH for scalar in self.scalars)
        self.has_true = any(scalar is True for scalar in self.scalars)
        self.has_false = any(scalar is False for scalar in self.scalars)
        self.has_sentence = any(map(is_sentence, values))


def _style_of(function: Function, returned: list[Value], *, throws: bool) -> Style:
    if not returned:
        return "predicate"
    if any(map(is_result, returned)):
        return "result"
    returns = _Returns(returned)
    seeks_problems = _seeks_problems(function, returns)
    gives_data = (returns.has_input and not returns.has_sentence) or _PARSER_NAME.match(function.name)
    if gives_data and not seeks_problems:
        return "parser" if (returns.has_null or returns.has_false) and not throws else "thrower"
    return _boolean_style(returns, throws=throws) or _message_style(
        returns, throws=throws, seeks_problems=seeks_problems
    )


def _seeks_problems(function: Function, returns: _Returns) -> bool:
    """Whether its name or its return type says that it returns what is wrong."""
    if _FINDER_WORD.search(f"{function.name} {function.returns}"):
        return True
    if not _TEXT_OR_NOTHING.fullmatch(function.returns) or _PARSER_NAME.match(function.name):
        return False
    # A string of which nothing is known is a message, unless it is plainly the input or a part of it.
    return bool(returns.unknowns) and not any(unknown.mark or unknown.fact for unknown in returns.unknowns)


def _boolean_style(returns: _Returns, *, throws: bool) -> Style | None:
    if (returns.has_true or returns.has_false) and not returns.has_sentence:
        only_returns_true = not returns.has_false and not returns.unknowns
        return "thrower" if throws and only_returns_true else "predicate"
    return "true or message" if returns.has_true and not returns.has_null else None


def _message_style(returns: _Returns, *, throws: bool, seeks_problems: bool) -> Style:
    if any(map(_is_collection, returns.values)) and not returns.has_input:
        return "finder"
    if all(map(_is_null_or_boolean, returns.values)):
        return "thrower"
    if len(returns.unknowns) == len(returns.values) and not seeks_problems:
        return "thrower" if throws else "predicate"
    return "finder" if _returns_problems(returns, throws=throws, seeks_problems=seeks_problems) else "thrower"


def _returns_problems(returns: _Returns, *, throws: bool, seeks_problems: bool) -> bool:
    can_be_empty = returns.has_null or returns.has_false or "" in returns.scalars or bool(returns.unknowns)
    if can_be_empty:
        return returns.has_sentence or seeks_problems or not throws
    return returns.has_sentence and not throws


def _is_null_or_boolean(value: Value) -> bool:
    return isinstance(value, Scalar) and value.value in NULLISH | BOOLEAN


def _are_verdicts(returned: list[Value]) -> bool:
    """Whether a function that never throws may tell good from bad by which of these it returns."""
    made = [value for value in returned if isinstance(value, Record) or getattr(value, "callee", None)]
    made += [
        value for value in returned if isinstance(value, Scalar) and value.value not in NULLISH | BOOLEAN
    ]
    return len({value.span for value in returned}) > 1 and not all(map(_is_from_input, made))


def _is_collection(value: Value) -> bool:
    """A list of problems, or a map that gets an entry for each."""
    if isinstance(value, Record):
        held = (alternative for entry in value.entries.values() for alternative in alternatives(entry.value))
        return (
            (not value.gap or all(is_missing(member) or is_message(member) for member in held))
            and not any(is_surely_there(entry.value) for entry in value.entries.values())
            and bool(value.entries)
        )
    return isinstance(value, Sequence)


def _is_from_input(value: Value) -> bool:
    if isinstance(value, Unknown):
        is_data = value.fact is None or bool(value.fact & ~BOOLEAN)
        return is_data and value.origin == "probe" and (value.mark is not None or value.callee is None)
    if isinstance(value, Record) and value.kind == "object" and not _is_collection(value):
        held = [entry.value for key, entry in value.entries.items() if key not in MESSAGE_KEYS]
        is_problem = len(held) < len(value.entries)
        return not is_problem and any(map(_is_from_input, filter(None, (*held, value.gap))))
    return False
