"""Examples written as Markdown: each `##` section is a small repository and the findings it must give.

A fenced block whose info line ends in a path is a file. The block `findings` lists every finding, one on a
line: `[warning] CODE PATH[:LINE] [TEXT]...`. The place is the first location, and each text, quoted as in a
shell, must appear in the message, field, witness or a label. An empty block means that the check passes.
"""

import re

from msgspec import Struct

_PART = re.compile(
    r"^## (?P<title>[^\n]+)|^(?P<fence>`{3,})(?P<info>[^\n]*)\n(?P<body>.*?)^(?P=fence)$", re.M | re.S
)


class Example(Struct):
    title: str
    files: dict[str, str] = {}
    findings: list[str] | None = None


def parse_examples(markdown: str) -> list[Example]:
    examples: list[Example] = []
    for part in _PART.finditer(markdown):
        if part["title"]:
            examples.append(Example(part["title"]))
        elif part["info"] == "findings":
            examples[-1].findings = part["body"].splitlines()
        elif path := part["info"].partition(" ")[2]:
            examples[-1].files[path] = part["body"]
    return examples
