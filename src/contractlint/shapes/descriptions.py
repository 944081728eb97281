"""Puts the value that a difference is about into words."""

from contractlint.shapes.differences import Difference
from contractlint.shapes.scalars import kind_of, spell
from contractlint.shapes.verdicts import Marker, Probe, Sized

_LONG_STRING = 40


def describe_refused(difference: Difference) -> str:
    """What the reader refuses. Baselines record these words, so they must stay as they are."""
    probe = difference.probe
    if difference.note:
        return f"any {difference.note}"
    if probe is Marker.ABSENT:
        return "absence"
    if isinstance(probe, Sized):
        return f"an array of {probe.length} item{'' if probe.length == 1 else 's'}"
    if isinstance(probe, Marker) or (difference.about != "probe" and difference.code == "type-drift"):
        return a_value_like(probe)
    if difference.about == "any of its kind":
        return f"an unlisted {kind_of(probe)}, such as {spell(probe)}"
    if difference.code == "limit-drift" and isinstance(probe, str) and len(probe) > _LONG_STRING:
        return f"a string of {len(probe)} characters"
    return spell(probe)


def describe_written(difference: Difference) -> str:
    """What the writer allows, which may be more than the one value that was tried."""
    if difference.about == "anything" and not difference.note:
        return "any value"
    refused = describe_refused(difference)
    is_unlisted = difference.about == "any of its kind" and refused.startswith("an unlisted")
    return f"any {kind_of(difference.probe)}" if is_unlisted else refused


def a_value_like(probe: Probe) -> str:
    """Its kind with an article, as in "an object"."""
    kind = kind_of(probe)
    return f"an {kind}" if kind in ("array", "object") else f"a {kind}"
