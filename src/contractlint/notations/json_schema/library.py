"""Has the jsonschema library judge a value against a bundled schema."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from contractlint.core.errors import Unreadable
from contractlint.core.findings import Code
from contractlint.documents.nodes import Json
from contractlint.notations.json_schema.keywords import LIMITS
from contractlint.shapes.patterns import fits_format, matches
from contractlint.shapes.scalars import is_multiple

_CODES: dict[str, Code] = {
    "type": "type-drift",
    "required": "required-drift",
    **dict.fromkeys(LIMITS, "limit-drift"),
}


class Evaluator:
    """Its methods raise `Unreadable` where the library cannot tell."""

    def __init__(self, schema: Json) -> None:
        self._validator = _validator_class()(schema)

    def refusal(self, value: Json, under: tuple[str, ...] | None = None) -> Code | None:
        """The kind of drift that the refusal of a value shows. Only keywords named in `under` count."""
        try:
            errors = [
                error
                for error in self._validator.iter_errors(value)
                if under is None or next(iter(error.schema_path), None) in under
            ]
        except RecursionError:
            raise Unreadable("this schema refers to itself without end") from None
        except re.error as error:
            raise Unreadable(f"a pattern beside `unevaluatedProperties` is not understood: {error}") from None
        # A refusal that needs no limit comes first, since some notations abstain on limits.
        return min(map(_code, errors), key=lambda code: code == "limit-drift", default=None)


def _code(error: Any) -> Code:
    if error.validator == "type" and error.instance is None:
        return "nullable-drift"
    return _CODES.get(error.validator, "value-drift")


@cache
def _validator_class() -> Any:
    """Patterns, formats and multiples mean here what they mean in every other shape."""
    from jsonschema import Draft202012Validator, validators

    extend: Any = validators.extend
    return extend(
        Draft202012Validator,
        {
            "pattern": _pattern,
            "format": _format,
            "multipleOf": _multiple_of,
            "patternProperties": _pattern_properties,
            "additionalProperties": _additional_properties,
        },
    )


def _matches(pattern: str, text: str) -> bool:
    matched = matches(pattern, text)
    if matched is None:
        raise Unreadable(f"the pattern `{pattern}` is malformed or too slow")
    return matched


def _refused_if(is_refused: bool) -> Iterator[Exception]:
    from jsonschema import ValidationError

    if is_refused:
        yield ValidationError("refused")


def _pattern(_: Any, pattern: str, value: Json, schema: Json) -> Iterator[Exception]:
    return _refused_if(isinstance(value, str) and not _matches(pattern, value))


def _format(_: Any, name: str, value: Json, schema: Json) -> Iterator[Exception]:
    return _refused_if(isinstance(value, str) and not fits_format(name, value))


def _multiple_of(validator: Any, step: float, value: Json, schema: Json) -> Iterator[Exception]:
    return _refused_if(validator.is_type(value, "number") and bool(step) and not is_multiple(value, step))


def _pattern_properties(validator: Any, table: Json, value: Json, schema: Json) -> Iterator[Exception]:
    for key in value if isinstance(value, dict) else ():
        for pattern, inner in table.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], inner, path=key)


def _additional_properties(validator: Any, inner: Json, value: Json, schema: Json) -> Iterator[Exception]:
    patterns = schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key in schema.get("properties", ()) or any(_matches(pattern, key) for pattern in patterns):
            continue
        if inner is False and patterns:
            # The key fails the patterns, which makes this a limit on its form.
            yield from validator.descend(key, {"pattern": next(iter(patterns))})
        else:
            yield from validator.descend(value[key], inner, path=key)
