"""Custom error text, in each way that the libraries take it."""

from functools import partial

from contractlint.documents.nodes import Json
from contractlint.evaluate import calls, values
from contractlint.notations.builders.conversions import probe_value
from contractlint.notations.builders.dialects import Behaviour, Dialect
from contractlint.notations.builders.schemas import ErrorText
from contractlint.shapes.scalars import kind_of
from contractlint.shapes.verdicts import Marker, Probe

_KEYS = ("error", "errorMap", "message", "required_error", "invalid_type_error")


def error_text_of(
    given: values.Value | None, *, of_value: bool = False, of_schema: Dialect | None = None
) -> ErrorText | None:
    """The error text that a string, a callback or an object of options states.

    With `of_value`, a callback gets the value and not the issue. `of_schema` is for a schema's own text.
    """
    if isinstance(given, values.Record):
        stated = {key: given.entries[key].value for key in _KEYS if key in given.entries}
        return partial(_from_options, stated, of_schema) if stated else None
    if given is None or isinstance(given, values.Sequence):
        return None
    return lambda probe, details: _text(given, probe, details, of_value=of_value)


def _from_options(
    stated: dict[str, values.Value], dialect: Dialect | None, probe: Probe, details: dict[str, Json]
) -> str | None:
    is_about_type = probe is Marker.ABSENT or details["code"] in ("invalid_type", "invalid_enum_value")
    keys = ["error", "errorMap"]
    if is_about_type or dialect is None or dialect.has(Behaviour.MESSAGE_COVERS_ALL_ISSUES):
        keys.append("message")
    if probe is Marker.ABSENT:
        keys.append("required_error")
    elif details["code"] == "invalid_type":
        keys.append("invalid_type_error")
    return next((_text(stated[key], probe, details) for key in keys if key in stated), None)


def _text(
    given: values.Value, probe: Probe, details: dict[str, Json], *, of_value: bool = False
) -> str | None:
    """`…` stands for what cannot be worked out."""
    if isinstance(given, values.Closure):
        span = given.span
        value = probe_value(probe, span)
        kind = "undefined" if probe is Marker.ABSENT else kind_of(probe)
        received = value if details["code"] == "invalid_enum_value" else values.Scalar(span, kind)
        facts = {name: probe_value(detail, span) for name, detail in details.items()}
        issue = _open_record(given, input=value, received=received, **facts)
        given = calls.invoke(given, value if of_value else issue, _open_record(given, data=value))
    if isinstance(given, values.Record):
        given = (
            given.entries["message"].value if "message" in given.entries else values.Scalar(given.span, None)
        )
    if isinstance(given, values.Scalar):
        return values.string_of(given)
    return given.text if isinstance(given, values.Text) else "…"


def _open_record(callback: values.Value, **known: values.Value) -> values.Record:
    record = values.record(callback.span, **known)
    record.gap = values.Unknown(callback.span, "this detail of the issue is not known")
    return record
