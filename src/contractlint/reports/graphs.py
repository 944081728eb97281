"""The import graph as JSON, Mermaid or Graphviz."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec

from contractlint.imports.queries import GraphEdge
from contractlint.reports.plain import defused, printable


class _Picture:
    """Numbered nodes, and one arrow for each pair of them. What leads nowhere is left out."""

    def __init__(self, edges: Sequence[GraphEdge]) -> None:
        pairs = [
            ((edge.from_, False), (edge.to, edge.external), edge) for edge in edges if edge.to is not None
        ]
        nodes = sorted({node for start, end, _ in pairs for node in (start, end)})
        self.ids = {node: f"n{number}" for number, node in enumerate(nodes)}
        self.counts: Counter[tuple[str, str]] = Counter()
        self.loading: set[tuple[str, str]] = set()
        for start, end, edge in pairs:
            arrow = self.ids[start], self.ids[end]
            self.counts[arrow] += edge.count
            if edge.kind == "load":
                self.loading.add(arrow)


def as_json(edges: Sequence[GraphEdge]) -> str:
    # One edge on a line suits `grep`, and without `indent` the encoder is many times faster.
    lines = ",".join(f"\n  {json.dumps(edge)}" for edge in msgspec.to_builtins(edges))
    return defused(f'{{"edges": [{lines}\n]}}\n')


def as_mermaid(edges: Sequence[GraphEdge]) -> str:
    picture = _Picture(edges)
    lines = ["flowchart LR"]
    for (name, external), id_ in picture.ids.items():
        label = re.sub(r'["#&<>`%$\\]', lambda found: f"#{ord(found[0])};", printable(name))
        lines.append(f'  {id_}(["{label}"])' if external else f'  {id_}["{label}"]')
    for (start, end), count in picture.counts.items():
        arrow = "-->" if (start, end) in picture.loading else "-.->"
        lines.append(f"  {start} {arrow}{f'|{count}|' if count > 1 else ''} {end}")
    return "\n".join([*lines, ""])


def as_dot(edges: Sequence[GraphEdge]) -> str:
    picture = _Picture(edges)
    lines = ["digraph imports {", "  rankdir=LR;", "  node [shape=box];"]
    for (name, external), id_ in picture.ids.items():
        label = re.sub(r'["\\]', r"\\\g<0>", printable(name)).replace("&", "&amp;")
        lines.append(f'  {id_} [label="{label}"{", shape=ellipse" * external}];')
    for (start, end), count in picture.counts.items():
        looks = [f'label="{count}"'] * (count > 1) + ["style=dashed"] * ((start, end) not in picture.loading)
        attributes = f" [{', '.join(looks)}]" if looks else ""
        lines.append(f"  {start} -> {end}{attributes};")
    return "\n".join([*lines, "}", ""])


GRAPH_FORMATS: dict[str, Callable[[Sequence[GraphEdge]], str]] = {
    "json": as_json,
    "mermaid": as_mermaid,
    "dot": as_dot,
}
