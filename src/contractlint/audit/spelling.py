"""snake_case beside camelCase is drift only where a side declares its wire names."""

from typing import Literal

from msgspec.structs import replace

from contractlint.config.options import DeclarationOptions
from contractlint.pairing.entries import Entry
from contractlint.shapes.rewriting import camel_case, snake_case


def declarations_for(entries: list[Entry]) -> list[DeclarationOptions]:
    """Each side whose wire names may be made elsewhere is renamed to the likeliest wire spelling."""
    wire: dict[str, str] = {}
    for entry in sorted(entries, key=_nearness_to_the_wire):
        wire |= entry.members
    return [
        # A guard that lets more through than its type is only lax.
        replace(
            entry.options, rename=_rename(entry, wire), side="consumer" if entry.form == "check" else None
        )
        for entry in entries
    ]


def _nearness_to_the_wire(entry: Entry) -> tuple[bool, bool, bool]:
    return entry.kind == "schema", entry.declares_names, entry.home.language == "typescript"


def _rename(entry: Entry, wire: dict[str, str]) -> Literal["camelCase", "snake_case"] | dict[str, str] | None:
    if entry.form != "record" or entry.declares_names or entry.kind == "schema":
        return None
    differing = {name: wire[folded] for folded, name in entry.members.items() if name != wire[folded]}
    if not differing:
        return None
    if all(camel_case(name) == wire[folded] for folded, name in entry.members.items()):
        return "camelCase"
    is_snake = all(snake_case(name) == wire[folded] for folded, name in entry.members.items())
    return "snake_case" if is_snake else differing
