"""The package graph as SVG: importers above what they import, and cycles in red."""

from collections.abc import Iterator
from html import escape

from contractlint.imports.digraphs import breaking_pairs, strong_groups, successors_in
from contractlint.reports.plain import clip, plural, printable

_WIDTH, _ROW, _BOX, _GAP, _LETTER = 1080, 68, 26, 14, 7.3
_MAX_PACKAGES = 150

_ARROW = (
    '<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="9" markerHeight="9" '
    'markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>'
)
_LEGEND = "Each package stands above those it imports. Red marks a cycle. Point at one to follow it."

Arc = tuple[str, str]
Box = tuple[float, int, float]
"""Its middle, top and width."""


def package_picture(arcs: list[tuple[str, str, int]]) -> str:
    weights = {(start, end): count for start, end, count in arcs}
    group_of = {
        node: index for index, group in enumerate(strong_groups(successors_in(weights))) for node in group
    }
    in_cycle = {
        arc: n
        for arc, n in weights.items()
        if arc[0] in group_of and group_of[arc[0]] == group_of.get(arc[1])
    }
    if len({node for arc in weights for node in arc}) > _MAX_PACKAGES:
        weights = in_cycle if len(group_of) <= _MAX_PACKAGES else {}
    if not weights:
        return "<p>There are too many packages to draw.</p>" if arcs else "<p>No package imports another.</p>"
    downward = weights.keys() - set(breaking_pairs(in_cycle))
    depths = _depths(downward, {node for arc in weights for node in arc})
    labels = _labels(list(depths))
    boxes = dict(_lay_out(depths, downward, labels))
    height = max(y for _, y, _ in boxes.values()) + _BOX + _GAP
    lines = "".join(
        _arc(arc, weights[arc], boxes, arc in in_cycle) for arc in sorted(weights, key=in_cycle.__contains__)
    )
    nodes = "".join(_box(node, labels[node], box, node in group_of) for node, box in boxes.items())
    return (
        f'<div class="card"><svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="The package graph">'
        f'{_ARROW}{lines}{nodes}</svg><p class="aside">{_LEGEND}</p></div>'
    )


def _box(node: str, label: str, box: Box, is_cyclic: bool) -> str:
    x, y, width = box
    return (
        f'<g class="node{" cycle" * is_cyclic}" data-name="{_text(node)}"><title>{_text(node)}</title>'
        f'<rect x="{x - width / 2:.0f}" y="{y}" width="{width:.0f}" height="{_BOX}" rx="6"/>'
        f'<text x="{x:.0f}" y="{y + 17}">{_text(label)}</text></g>'
    )


def _text(text: str) -> str:
    return escape(printable(text))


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


def _lay_out(depths: dict[str, int], downward: set[Arc], labels: dict[str, str]) -> Iterator[tuple[str, Box]]:
    """A box goes near those that import it."""
    middles: dict[str, float] = {}
    top = _GAP

    def pull(node: str) -> float:
        above = sorted(middles[start] for start, end in downward if end == node and start in middles)
        return sum(above) / len(above) if above else _WIDTH / 2

    for depth in sorted(set(depths.values()), reverse=True):
        rows: list[dict[str, float]] = [{}]
        for node in sorted((node for node in depths if depths[node] == depth), key=pull):
            width = len(labels[node]) * _LETTER + 18
            if sum(rows[-1].values()) + width + _GAP * (len(rows[-1]) + 2) > _WIDTH:
                rows.append({})
            rows[-1][node] = width
        for row in rows:
            left = gap = (_WIDTH - sum(row.values())) / (len(row) + 1)
            for node, width in row.items():
                middles[node] = left + width / 2
                yield node, (middles[node], top, width)
                left += width + gap
            top += _ROW


def _arc(arc: Arc, count: int, boxes: dict[str, Box], is_cyclic: bool) -> str:
    (x1, y1, _), (x2, y2, _) = boxes[arc[0]], boxes[arc[1]]
    # An arc that goes up is set aside, so that it does not lie on the one that comes down.
    x1, y1, x2, y2 = (x1, y1 + _BOX, x2, y2) if y1 < y2 else (x1 + 14, y1, x2 + 14, y2 + _BOX)
    middle = (y1 + y2) / 2
    return (
        f'<path class="arc{" cycle" * is_cyclic}" data-from="{_text(arc[0])}" data-to="{_text(arc[1])}" '
        f'd="M{x1:.0f} {y1}C{x1:.0f} {middle:.0f} {x2:.0f} {middle:.0f} {x2:.0f} {y2}">'
        f"<title>{_text(' → '.join(arc))}: {plural(count, 'import')}</title></path>"
    )
