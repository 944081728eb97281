"""Whether a limit, pattern or format that refuses a value counts as drift, or one of the sides abstains."""

from collections.abc import Iterator

from contractlint.shapes.declarations import Notation
from contractlint.shapes.judging import judge
from contractlint.shapes.model import Array, Number, Shape, String
from contractlint.shapes.normal import normalize
from contractlint.shapes.patterns import format_example
from contractlint.shapes.probe_values import landmarks
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.verdicts import Probe, Verdict

_BEYOND_ANY_WIDTH = 10**40
_NARROW_WIDTH = 2**16
"""Wider integers are what people write when they mean no range at all."""
_FREE_TEXT_FORMATS = (None, "password", "textarea")
_ODD_TEXTS = ("Other value!", "other", "OTHER", "1", "-", " ", "é", "a\nb", "")


def is_drift(probe: Probe, refusal: Verdict, writer: Shape, reader: Shape, writing: Notation) -> bool:
    if refusal.facet == "pattern":
        return _has_say_on_form(probe, writer, reader, writing)
    if refusal.facet == "range":
        beyond = judge(writer, _BEYOND_ANY_WIDTH if probe > 0 else -_BEYOND_ANY_WIDTH, coerce=False)
        return beyond.refused and beyond.facet == "limit"
    if any(_has_limit(option.shape) for option in normalize(writer).open):
        return True
    is_implied = kind_of(probe) == "array" and any(array.implied for array in normalize(reader).shapes(Array))
    return writing.has_limits and not is_implied


def odd_texts(writer: Shape) -> Iterator[str]:
    """Strings that few patterns match, at each length that the writer names."""
    yield from _ODD_TEXTS
    for length in landmarks(writer).lengths:
        yield from ((text * length)[:length] for text in _ODD_TEXTS if length <= _NARROW_WIDTH)


def _has_limit(shape: Shape) -> bool:
    match shape:
        case Number(minimum=None, maximum=None, implied_range=(least, most)):
            return most - least < _NARROW_WIDTH
        case Number():
            return shape.minimum is not None or shape.maximum is not None
        case String():
            return shape.min_length > 0 or shape.max_length is not None
        case Array(implied=False):
            return shape.min_items > 0 or shape.max_items is not None
    return False


def _has_say_on_form(probe: str, writer: Shape, reader: Shape, writing: Notation) -> bool:
    written, read = normalize(writer), normalize(reader)
    own = landmarks(writer)
    if _only_implies_form(reader):
        # JavaScript's `Date` and `URL` are converted by code that is not in the declaration.
        if read.foreign or written.foreign or not own.states_form:
            return False
    elif not own.states_form:
        # A format that is not enforced here, or code that is not evaluated, may be the same test.
        is_plain = all(text.format in _FREE_TEXT_FORMATS for text in written.shapes(String))
        return writing.has_limits and writing.has_forms and is_plain and not written.unchecked
    # A type writes the usual spelling of its format, and none of the odd ones that it may read.
    return not (_only_implies_form(writer) and own.formats) or probe in own.formats


def _only_implies_form(shape: Shape) -> bool:
    formed = [
        text for text in normalize(shape).shapes(String) if text.patterns or format_example(text.format)
    ]
    marks = landmarks(shape)
    return bool(formed) and all(text.implied for text in formed) and not (marks.runs_code and marks.patterns)
