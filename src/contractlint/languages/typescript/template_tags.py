"""Makes plain JavaScript of a script in a server's template, and keeps every place in it."""

import re

from contractlint.core.source import Source, Span
from contractlint.languages.suffixes import PAGE_SUFFIXES

_COMMENTS = (
    rb"\{%-?\s*comment\b.*?\{%-?\s*endcomment\s*-?%\}",  # Django
    rb"(?<!\{)\{#(?:(?!\{#).)*?#\}",  # Django, Jinja and Nunjucks
    rb"\{\{~?!--.*?--~?\}\}|\{\{~?!(?![\w.]+\}\})(?:(?!\{\{).)*?\}\}",  # Handlebars
    rb"\{\{(?:- )?/\*.*?\*/(?: -)?\}\}",  # Go
    rb"<%#(?:(?!<%).)*?%>|<%[_\s]*/\*(?:(?!\*/).)*\*/[-_\s]*%>",  # EJS
)
_COMMENT = re.compile(b"|".join(_COMMENTS), re.DOTALL)
# A tag that is left open must not reach to the end of a later one, or to two braces of the script.
_EXPRESSION = rb"""(?:"[^"\n]*"|'[^'\n]*'|[^{};]|\{(?!\{)(?:[^{}]|\{[^{}]*\})*+\})*+"""
_OPENING = re.compile(rb"""(?<!["'`/])(?:\{[{%#]|<%)""")
_PIECE = re.compile(
    rb"(?s)(?P<remark>" + _COMMENT.pattern + rb")"
    rb"|(?P<choice>\{[{%]-? ?if\b[^\n()]{1,200}?\belse\b[^\n()]{1,200}?\bend(?:if)? ?-?[%}]\})"
    rb"|(?P<value>\{\{\{?" + _EXPRESSION + rb"\}\}\}?|<%[=-](?:(?!<%).)*?%>)"
    rb"|(?P<statement>\{%(?:(?!\{%).)*?%\}|<%(?:(?!<%).)*?%>)"
    rb"""|(?P<quote>["'`])|(?P<comment>(?<![:\\])//)|(?P<end>\n)|\\."""
)
_GIVES_TEXT = re.compile(rb"\{%-?\s*(?:url|static|trans|translate)\b")
_ONLY_STEERS = re.compile(rb"\{\{-?\s*(?:[#/]|(?:if|else|end|range|with)\b)")


def without_template_comments(page: bytes) -> bytes:
    return _COMMENT.sub(lambda found: _blanked(found[0]), page)


def unclosed_tags(scripts: Source) -> list[Span]:
    """What looks like the start of a tag in the scripts of a page, once the whole tags are taken out."""
    openings = _OPENING.finditer(scripts.data) if scripts.path.endswith(PAGE_SUFFIXES) else ()
    return [scripts.byte_span(*found.span()) for found in openings]


def without_template_tags(script: bytes) -> bytes:
    """What the server fills in becomes a name that is not known. In a string, it is added to the rest."""
    quote = b""

    def replaced(piece: re.Match[bytes]) -> bytes:
        nonlocal quote
        if piece["quote"] and quote in (b"", piece[0]):
            quote = b"" if quote else piece[0]
        elif piece["comment"] and not quote:
            quote = b"//"
        elif piece["end"] and quote != b"`":
            quote = b""
        elif piece["remark"]:
            return _filling(piece[0], quote, is_value=False)
        elif piece["choice"] or piece["value"] or piece["statement"]:
            gives_value = not _ONLY_STEERS.match(piece[0]) if piece["value"] else _GIVES_TEXT.match(piece[0])
            return _filling(piece[0], quote, is_value=bool(piece["choice"] or gives_value))
        return piece[0]

    return _PIECE.sub(replaced, script)


def _filling(tag: bytes, quote: bytes, *, is_value: bool) -> bytes:
    if quote == b"`":
        before, after = b"${", b"}"
    elif quote in (b"'", b'"'):
        before, after = quote + b"+", b"+" + quote
    else:
        before = after = b""
    if not (is_value or before) or len(tag) <= len(before + after):
        return _blanked(tag)
    first, newline, rest = tag[len(before) : len(tag) - len(after)].partition(b"\n")
    return before + b"_" * len(first) + _blanked(newline + rest) + after


def _blanked(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)
