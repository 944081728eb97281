"""Lays out the package graph, with importers above what they import. `picture.html` draws it."""

from collections.abc import Iterator

from msgspec import Struct

from contractlint.imports.digraphs import breaking_pairs, strong_groups, successors_in
from contractlint.reports.plain import clip

_WIDTH = 1080
_ROW_HEIGHT = 68
_BOX_HEIGHT = 26
_GAP = 14
_LETTER_WIDTH = 7.3
_PADDING = 18
_MAX_PACKAGES = 150

Arc = tuple[str, str]


class Box(Struct):
    package: str
    label: str
    middle: float
    top: int
    width: float
    height: int = _BOX_HEIGHT
    is_cyclic: bool = False


class Arrow(Struct):
    importer: str
    imported: str
    imports: int
    curve: str
    """In the syntax of an SVG path."""
    is_cyclic: bool


class Picture(Struct):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]


def package_picture(arcs: list[tuple[str, str, int]]) -> Picture | None:
    """Of a large graph only the cycles are drawn. None if there is nothing to draw, or still too much."""
    weights = {(start, end): count for start, end, count in arcs}
    cycle_of = {
        node: index for index, group in enumerate(strong_groups(successors_in(weights))) for node in group
    }
    in_cycle = {
        (start, end): count
        for (start, end), count in weights.items()
        if start in cycle_of and cycle_of[start] == cycle_of.get(end)
    }
    if len(_nodes(weights)) > _MAX_PACKAGES:
        weights = in_cycle if len(cycle_of) <= _MAX_PACKAGES else {}
    return _draw(weights, in_cycle, set(cycle_of)) if weights else None


def _draw(weights: dict[Arc, int], in_cycle: dict[Arc, int], cyclic: set[str]) -> Picture:
    downward = weights.keys() - set(breaking_pairs(in_cycle))
    boxes = {box.package: box for box in _lay_out(_depths(downward, _nodes(weights)), downward)}
    for box in boxes.values():
        box.is_cyclic = box.package in cyclic
    # The arrows of cycles come last, so that they lie on top.
    arrows = [
        Arrow(start, end, weights[start, end], _curve(boxes[start], boxes[end]), (start, end) in in_cycle)
        for start, end in sorted(weights, key=in_cycle.__contains__)
    ]
    height = max(box.top for box in boxes.values()) + _BOX_HEIGHT + _GAP
    return Picture(_WIDTH, height, list(boxes.values()), arrows)


def _nodes(weights: dict[Arc, int]) -> set[str]:
    return {node for arc in weights for node in arc}


def _labels(nodes: list[str]) -> dict[str, str]:
    last = [node.rpartition("/")[2] for node in nodes]
    return {
        node: clip(name if last.count(name) == 1 else "/".join(node.split("/")[-2:]), 34)
        for node, name in zip(nodes, last, strict=True)
    }


def _depths(downward: set[Arc], nodes: set[str]) -> dict[str, int]:
    """How far above the packages that import nothing each one stands."""
    depths = dict.fromkeys(sorted(nodes), 0)
    for _ in nodes:
        rising = [(start, end) for start, end in downward if depths[start] <= depths[end]]
        if not rising:
            break
        for start, end in sorted(rising):
            depths[start] = max(depths[start], depths[end] + 1)
    return depths


def _lay_out(depths: dict[str, int], downward: set[Arc]) -> Iterator[Box]:
    """A box goes near those that import it."""
    labels = _labels(list(depths))
    middles: dict[str, float] = {}
    top = _GAP

    def middle_of_importers(node: str) -> float:
        above = sorted(middles[start] for start, end in downward if end == node and start in middles)
        return sum(above) / len(above) if above else _WIDTH / 2

    for depth in sorted(set(depths.values()), reverse=True):
        level = sorted((node for node in depths if depths[node] == depth), key=middle_of_importers)
        for row in _wrap({node: len(labels[node]) * _LETTER_WIDTH + _PADDING for node in level}):
            left = gap = (_WIDTH - sum(row.values())) / (len(row) + 1)
            for node, width in row.items():
                middles[node] = left + width / 2
                yield Box(node, labels[node], middles[node], top, width)
                left += width + gap
            top += _ROW_HEIGHT


def _wrap(widths: dict[str, float]) -> list[dict[str, float]]:
    """Breaks the boxes of one level into rows that fit the picture."""
    rows: list[dict[str, float]] = [{}]
    for node, width in widths.items():
        if sum(rows[-1].values()) + width + _GAP * (len(rows[-1]) + 2) > _WIDTH:
            rows.append({})
        rows[-1][node] = width
    return rows


def _curve(start: Box, end: Box) -> str:
    if start.top < end.top:
        x1, y1, x2, y2 = start.middle, start.top + _BOX_HEIGHT, end.middle, end.top
    else:
        # An arrow that goes up is set aside, so that it does not lie on the one that comes down.
        x1, y1, x2, y2 = start.middle + _GAP, start.top, end.middle + _GAP, end.top + _BOX_HEIGHT
    bend = (y1 + y2) / 2
    return f"M{x1:.0f} {y1}C{x1:.0f} {bend:.0f} {x2:.0f} {bend:.0f} {x2:.0f} {y2}"
