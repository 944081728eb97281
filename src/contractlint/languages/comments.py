"""Finds the comments of a file by its name. What looks like one in a string is not.

A language that is read states its own syntax in the table of languages. The other formats are listed here.
"""

import posixpath
import re
from collections.abc import Iterable

from contractlint.core.source import Source, Span
from contractlint.languages.comment_syntax import (
    BLOCK,
    CHARACTER,
    DOUBLE,
    HASH,
    LINE,
    LONG_DOUBLE,
    NESTING_BLOCK,
    QUOTES,
    SINGLE,
    TRIPLE,
    CommentSyntax,
)
from contractlint.languages.suffixes import PAGE_SUFFIXES
from contractlint.languages.table import language_of, load

_SPACED_HASH = rf"(?<!\S){HASH}"
_HTML = r"<!--.*?(?:-->|\Z)"
_TEMPLATE_COMMENT = re.compile(r"\{#-?\s.*?#\}|\{\{!.*?\}\}|\{\{-? ?/\*.*?\*/ ?-?\}\}|<%#.*?%>", re.DOTALL)

# The suffixes or names of files, their comments, and the text in which a comment cannot start.
_FORMATS = (
    (".pyx .bzl .star .ex .exs .graphql .gql", HASH, f"{TRIPLE}|{QUOTES}"),
    (".kt .kts .swift .scala", f"{LINE}|{NESTING_BLOCK}", f'""".*?"""|{DOUBLE}|{CHARACTER}'),
    (".java .cs", f"{LINE}|{BLOCK}", rf'""".*?"""|@\$?"(?:[^"]|"")*+"|{DOUBLE}|{CHARACTER}'),
    (
        ".c .h .cc .cpp .cxx .hh .hpp .m .mm .zig",
        f"{LINE}|{BLOCK}",
        rf'R"(?P<mark>\w*)\(.*?\)(?P=mark)"|{DOUBLE}|{CHARACTER}',
    ),
    (
        ".json .jsonc .json5 .proto .prisma .dart .groovy .gradle .sol",
        f"{LINE}|{BLOCK}",
        f"{TRIPLE}|{QUOTES}",
    ),
    (".css", BLOCK, QUOTES),
    (".scss .less", f"{LINE}|{BLOCK}", rf"url\([^)\n]*+\)|{QUOTES}"),
    (".php .tf .hcl", rf"{LINE}|{BLOCK}|#(?!\[)[^\n]*+", f"{LONG_DOUBLE}|{SINGLE}"),
    (".toml", HASH, f"'''.*?'''|{TRIPLE}|{DOUBLE}|'[^'\\n]*+'"),
    (
        ".yaml .yml",
        _SPACED_HASH,
        r"^(?P<indent> *+)(?P<dash>- (?![|>]))?[^\n#]*?(?<!\S)[|>][-+\d]*+ *+"
        r"(?:\n(?: *+(?=\n)|(?P=indent)(?(dash)  ) [^\n]*+))++"
        rf"|(?<![^\s\[{{,])(?:{DOUBLE}|'(?:[^'\n]|'')*+')",
    ),
    (
        ".sh .bash .zsh .rb .pl .r .mk .cmake .nix .env .conf .cfg .ini .properties makefile dockerfile",
        _SPACED_HASH,
        rf"\\.|{DOUBLE}|'[^'\n]*+'",
    ),
    (".sql", rf"--[^\n]*+|{BLOCK}", r"""'[^']*+'|"[^"\n]*+\""""),
    (".lua", r"--\[(?P<level>=*)\[.*?\](?P=level)\]|--[^\n]*+", rf"\[\[.*?\]\]|{QUOTES}"),
    (".md .mdx .markdown", _HTML, r"^ *(?P<fence>```+|~~~+).*?^ *(?P=fence)|`[^`\n]++`"),
)


class _MarkupComments(CommentSyntax):
    def embedded_comments(self, code: Span) -> Iterable[Span]:
        from contractlint.languages.typescript.comments import script_comments

        return script_comments(code)


class _TemplateComments(_MarkupComments):
    def embedded_comments(self, code: Span) -> Iterable[Span]:
        """A template's own comments may stand in a script too."""
        tags = _TEMPLATE_COMMENT.finditer(code.source.text, code.start, code.end)
        end = 0
        for comment in sorted(
            (*(Span(code.source, *tag.span()) for tag in tags), *super().embedded_comments(code)),
            key=lambda comment: comment.start,
        ):
            if comment.start >= end:
                end = comment.end
                yield comment


_SCRIPT = r"<script\b[^>]*+>(?P<embedded>.*?)(?:</script\s*>|\Z)"
_MARKUP = _MarkupComments(_HTML, _SCRIPT)
_TEMPLATE = _TemplateComments(f"{_HTML}|{_TEMPLATE_COMMENT.pattern}", _SCRIPT)
_BY_SUFFIX = {
    suffix: CommentSyntax(comment, text)
    for suffixes, comment, text in _FORMATS
    for suffix in suffixes.split()
} | dict.fromkeys((".htm", ".xml", ".svg", ".vue", ".svelte", ".astro"), _MARKUP)
_BY_SUFFIX |= dict.fromkeys(PAGE_SUFFIXES, _TEMPLATE)


def find_comments(source: Source, *, rough: bool = False) -> list[Span]:
    """In order, each with its markers. A file of an unknown language has none.

    `rough` spares parsing JavaScript, but can be misled by regular expressions, JSX and nested templates.
    """
    syntax = _syntax_of(source.path)
    if syntax is None:
        return []
    return list(syntax.rough_comments(source) if rough else syntax.comments(source))


def without_comments(source: Source, *, rough: bool = False) -> str:
    """The text with spaces in place of comments and docstrings, so that all else stays where it was."""
    code = _blank(source.text, find_comments(source, rough=rough))
    syntax = _syntax_of(source.path)
    return _blank(code, syntax.docstrings(source, code)) if syntax else code


def is_code(path: str) -> bool:
    """Whether the file's name says that it is text in a known language."""
    return _syntax_of(path) is not None


def _syntax_of(path: str) -> CommentSyntax | None:
    name = posixpath.basename(path).lower()
    if syntax := _BY_SUFFIX.get(name[max(name.rfind("."), 0) :]):
        return syntax
    language = language_of(name)
    return load(language.comments) if language and language.comments else None


def _blank(text: str, spans: Iterable[Span]) -> str:
    parts = []
    offset = 0
    for span in spans:
        parts += [text[offset : span.start], "\n".join(" " * len(line) for line in span.text.split("\n"))]
        offset = span.end
    return "".join([*parts, text[offset:]])
