"""What `z.coerce` makes of a JSON value."""

import math

from contractlint.errors import InputError
from contractlint.readers.builders.probes import run_on
from contractlint.readers.code.values import external
from contractlint.shapes import model as m
from contractlint.shapes.verdicts import Marker, Probe, Sized

_CONVERSIONS = {m.String: "String", m.Number: "Number", m.Boolean: "Boolean"}


def coerce(target: m.Shape, probe: Probe) -> Probe:
    """`ABSENT` where nothing of the target's type comes of it."""
    if isinstance(target, m.Foreign):
        is_time = target.name == "Date" and (probe is None or isinstance(probe, int | float))
        return "1970-01-01T00:00:00Z" if is_time else Marker.ABSENT
    if probe is Marker.SOME_OBJECT or isinstance(probe, dict):
        probe = "[object Object]"
    elif probe is Marker.SOME_ARRAY or isinstance(probe, Sized):
        probe = "a,b"
    try:
        converted = run_on(external(_CONVERSIONS[type(target)], target.span), probe)
    except InputError:
        return Marker.ABSENT
    return Marker.ABSENT if isinstance(converted, float) and not math.isfinite(converted) else converted
