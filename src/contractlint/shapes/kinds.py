"""The kinds of JSON value that a place can hold, such as strings or objects."""

from contractlint.shapes.model import Anything, Foreign, Probed, Unknown
from contractlint.shapes.normal import normalize
from contractlint.shapes.selection import Slot


def known_kinds(slot: Slot) -> set[str]:
    """Empty where it may be anything, or is not JSON."""
    normal = normalize(slot.shape)
    is_open = normal.foreign or any(
        isinstance(one.shape, Anything | Unknown | Foreign) for one in normal.open
    )
    return set() if is_open else {str(kind) for kind in normal.kinds if kind not in ("null", None)}


def have_nothing_in_common(written: Slot, read: Slot) -> bool:
    ours, theirs = known_kinds(written), known_kinds(read)
    if normalize(read.shape).shapes(Probed):
        return len(ours) == 1
    # A string often holds the other, encoded or by its name.
    is_encoded = "string" in ours | theirs and not {"object", "array"}.isdisjoint(ours | theirs)
    return bool(ours and theirs) and ours.isdisjoint(theirs) and not is_encoded
