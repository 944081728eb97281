"""A chain of imports, as `why` shows it."""

from collections.abc import Sequence

import msgspec

from contractlint.imports.queries import Step
from contractlint.reports.excerpts import LINE_LENGTH
from contractlint.reports.plain import clip, json_document, place, plural, printable, prose


def chain_text(start: str, end: str, chain: Sequence[Step]) -> str:
    if not chain:
        return f"No chain of imports leads from {printable(start)} to {printable(end)}.\n"
    lines = [f"A chain of {plural(len(chain), 'import')} leads from {printable(start)} to {printable(end)}:"]
    for step in chain:
        kind = "" if step.kind == "load" else f" ({step.kind})"
        lines += ["", f"{place(step.location)} imports {printable(step.to)}{kind}"]
        lines.append(f"  {step.line} | {clip(prose(step.location.source), LINE_LENGTH)}".rstrip())
    return "\n".join([*lines, ""])


def chain_json(chain: Sequence[Step]) -> str:
    steps = msgspec.to_builtins(chain)
    for step in steps:
        del step["location"]
    return json_document({"chain": steps})
