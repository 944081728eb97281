"""The import graph as JSON, Mermaid or Graphviz."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence

import msgspec

from contractlint.imports.queries import GraphEdge
from contractlint.reports.plain import escape_ci_commands, printable


class _Picture:
    """Numbered nodes, and one arrow for each pair of them. An unresolved import is left out."""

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
    return escape_ci_commands(f'{{"edges": [{lines}\n]}}\n')


def as_mermaid(edges: Sequence[GraphEdge]) -> str:
    picture = _Picture(edges)
    lines = ["flowchart LR"]
    for (name, external), id_ in picture.ids.items():
        label = re.sub(r'["#&<>`%$\\]', lambda found: f"#{ord(found[0])};", printable(name))
        lines.append(f'  {id_}(["{label}"])' if external else f'  {id_}["{label}"]')
    for (start, end), count in picture.counts.items():
        arrow = "-->" if (start, end) in picture.loading else "-.->"
        caption = f"|{count}|" if count > 1 else ""
        lines.append(f"  {start} {arrow}{caption} {end}")
    return "\n".join([*lines, ""])


def as_dot(edges: Sequence[GraphEdge]) -> str:
    picture = _Picture(edges)
    lines = ["digraph imports {", "  rankdir=LR;", "  node [shape=box];"]
    for (name, external), id_ in picture.ids.items():
        label = re.sub(r'["\\]', r"\\\g<0>", printable(name)).replace("&", "&amp;")
        shape = ", shape=ellipse" if external else ""
        lines.append(f'  {id_} [label="{label}"{shape}];')
    for (start, end), count in picture.counts.items():
        looks = [f'label="{count}"'] if count > 1 else []
        if (start, end) not in picture.loading:
            looks.append("style=dashed")
        attributes = f" [{', '.join(looks)}]" if looks else ""
        lines.append(f"  {start} -> {end}{attributes};")
    return "\n".join([*lines, "}", ""])


GRAPH_FORMATS: dict[str, Callable[[Sequence[GraphEdge]], str]] = {
    "json": as_json,
    "mermaid": as_mermaid,
    "dot": as_dot,
}
