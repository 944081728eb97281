"""snake_case beside camelCase is drift only where a side declares its wire names."""

from typing import Literal

from contractlint.audit.entries import Entry
from contractlint.config.options import DeclarationOptions
from contractlint.shapes.rewriting import camel_case, snake_case


def declarations_for(entries: list[Entry]) -> list[DeclarationOptions]:
    """Each side whose wire names may be made elsewhere is renamed to the likeliest wire spelling."""
    wire: dict[str, str] = {}
    for entry in sorted(entries, key=_nearness_to_the_wire):
        wire |= entry.members
    return [
        DeclarationOptions(
            at=entry.at.removesuffix("#"),
            rename=_rename(entry, wire),
            # A guard that lets more through than its type is only lax.
            side="consumer" if entry.kind == "validator" and entry.form == "record" else None,
        )
        for entry in entries
    ]


def _nearness_to_the_wire(entry: Entry) -> tuple[bool, bool, bool]:
    return entry.kind == "schema", entry.language == "typescript", entry.declares_names


def _rename(entry: Entry, wire: dict[str, str]) -> Literal["camelCase", "snake_case"] | dict[str, str] | None:
    if entry.form == "enum" or entry.declares_names or entry.kind == "schema":
        return None
    differing = {name: wire[folded] for folded, name in entry.members.items() if name != wire[folded]}
    if not differing:
        return None
    if all(camel_case(name) == wire[folded] for folded, name in entry.members.items()):
        return "camelCase"
    is_snake = all(snake_case(name) == wire[folded] for folded, name in entry.members.items())
    return "snake_case" if is_snake else differing
