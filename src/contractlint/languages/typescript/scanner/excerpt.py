"""Shortens a script to the blocks that bear on some places in it, since parsing takes most of the time."""

import re
from bisect import bisect_left
from collections.abc import Sequence

_OPENING = re.compile(rb"\{\n(?<!\$\{\n)").search
_BLOCK = re.compile(rb"([ \t]*+)[^\n]*+\n((?:\1[ \t][^\n]*+\n|\n)*+)(?=\1\})").match


def excerpt(data: bytes, offsets: Sequence[int]) -> tuple[bytes, dict[int, int]]:
    """The script with every other block emptied, and where each of the rising offsets is in that.

    Blocks are told by their indentation. Where that misleads, the result has a syntax error.
    """
    parts: list[bytes] = []
    moved: dict[int, int] = {}
    kept_from = at = dropped = 0
    while opening := _OPENING(data, at):
        at = opening.end()
        block = _BLOCK(data, data.rfind(b"\n", 0, opening.start()) + 1)
        if block and (before := bisect_left(offsets, at)) == bisect_left(offsets, block.end()):
            moved.update((offset, offset - dropped) for offset in offsets[len(moved) : before])
            parts.append(data[kept_from:at])
            dropped += block.end() - at
            kept_from = at = block.end()
    moved.update((offset, offset - dropped) for offset in offsets[len(moved) :])
    return b"".join([*parts, data[kept_from:]]), moved
