"""The page of each code: `codes/CODE.md`, with a summary, the meaning, `What to do:` and two examples."""

import os
from functools import cache
from typing import get_args

from msgspec import Struct

from contractlint.core.findings import Code
from contractlint.explain.examples import Example, parse_examples

CODES: tuple[Code, ...] = get_args(Code)
_ADVICE = "What to do: "


class Page(Struct):
    code: Code
    summary: str
    meaning: str
    advice: str
    examples: list[Example]
    """The first fails. The second passes, and spells out only the files that differ from the first."""

    def markdown(self, level: int = 1) -> str:
        failing, passing = self.examples
        changed = {path: text for path, text in passing.files.items() if text != failing.files.get(path)}
        places = (" at ".join(f"`{word}`" for word in line.split()[:2]) for line in failing.findings or ())
        blocks = [f"{'#' * level} {self.code}", self.summary, self.meaning, f"{_ADVICE}{self.advice}"]
        blocks += [f"{'#' * (level + 1)} {failing.title}", *map(_file, failing.files.items())]
        blocks.append(f"This gives {' and '.join(places)}.")
        blocks += [f"{'#' * (level + 1)} {passing.title}", *map(_file, changed.items())]
        return "\n\n".join(blocks) + "\n"


@cache
def read_page(code: Code) -> Page:
    with open(os.path.join(os.path.dirname(__file__), "codes", f"{code}.md"), encoding="utf-8") as file:
        text = file.read()
    summary, _, rest = text.partition("\n## ")[0].partition("\n\n")
    meaning, _, advice = rest.partition(_ADVICE)
    failing, passing = parse_examples(text)
    passing.files = failing.files | passing.files
    return Page(code, summary.strip(), meaning.strip(), advice.strip(), [failing, passing])


def reference() -> str:
    """The text of docs/codes.md."""
    pages = [read_page(code) for code in CODES]
    head = [
        "# Codes",
        "",
        "<!-- Written by `contractlint explain --all` from src/contractlint/explain/codes. -->",
        "",
        "Every finding has one of these codes. `contractlint explain CODE` prints its section.",
        "",
        "| Code | When |",
        "|---|---|",
        *(f"| [`{page.code}`](#{page.code}) | {page.summary} |" for page in pages),
        "",
    ]
    return "\n".join([*head, *(page.markdown(level=2) for page in pages)])


def _file(file: tuple[str, str]) -> str:
    path, text = file
    return f"`{path}`\n\n```{path.rpartition('.')[2].replace('lock', 'toml')}\n{text}```"
