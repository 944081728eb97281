"""Whether Express is told to heed the case of paths, which it ignores otherwise."""

import re

from contractlint.core.source import Span

_SETTING = re.compile(r"""enable\(\s*["'`]case sensitive routing|case sensitive routing["'`]\s*,\s*true""")
_OPTION = re.compile(r"\bcaseSensitive\s*:\s*true")


def heeds_case(made_at: Span) -> bool:
    """A router has an option of its own, and does not inherit the setting of its application."""
    if "Router" in made_at.text:
        return bool(_OPTION.search(made_at.text))
    text = made_at.source.text
    return "case sensitive routing" in text and bool(_SETTING.search(text))
