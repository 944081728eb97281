"""Finds the comments of a file by its suffix. What looks like one in a string is not."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache

from contractlint.core.source import Source, Span

_DOUBLE = r'(?<!\\)"(?:[^"\\\n]++|\\.)*+"'
_SINGLE = r"(?<!\\)'(?:[^'\\\n]++|\\.)*+'"
_LONG_DOUBLE = r'(?<!\\)"(?:[^"\\]++|\\.)*+"'
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+"""' + r"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_LINE = r"//[^\n]*+"
_BLOCK = r"/\*.*?(?:\*/|\Z)"
_HASH = r"#[^\n]*+"
_SPACED_HASH = rf"(?<!\S){_HASH}"
_HTML = r"<!--.*?(?:-->|\Z)"
_QUOTES = f"{_DOUBLE}|{_SINGLE}"
_SCRIPT_SUFFIXES = ".ts .tsx .mts .cts .js .jsx .mjs .cjs"

# The suffixes or names of files, their comments, and the text in which a comment cannot start.
# A comment that is only `/*` nests.
_LANGUAGES = (
    # All that lies between two comments is one match, which is several times quicker.
    (
        _SCRIPT_SUFFIXES,
        f"{_LINE}|{_BLOCK}",
        rf"(?:[^/\\`'\"]++|`(?:[^`\\]++|\\.)*+`|{_QUOTES}|\\.|/(?![/*]))++",
    ),
    (".py .pyi .pyx .bzl .star .ex .exs .graphql .gql", _HASH, f"{_TRIPLE}|{_QUOTES}"),
    (".rs", rf"{_LINE}|/\*", rf'\b[bc]?r(?P<hashes>#*)".*?(?:"(?P=hashes)|\Z)|{_LONG_DOUBLE}|{_CHARACTER}'),
    (".go", f"{_LINE}|{_BLOCK}", f"`[^`]*+`|{_QUOTES}"),
    (".kt .kts .swift .scala", rf"{_LINE}|/\*", f'""".*?"""|{_DOUBLE}|{_CHARACTER}'),
    (".java .cs", f"{_LINE}|{_BLOCK}", rf'""".*?"""|@\$?"(?:[^"]|"")*+"|{_DOUBLE}|{_CHARACTER}'),
    (
        ".c .h .cc .cpp .cxx .hh .hpp .m .mm .zig",
        f"{_LINE}|{_BLOCK}",
        rf'R"(?P<mark>\w*)\(.*?\)(?P=mark)"|{_DOUBLE}|{_CHARACTER}',
    ),
    (
        ".json .jsonc .json5 .proto .prisma .dart .groovy .gradle .sol",
        f"{_LINE}|{_BLOCK}",
        f"{_TRIPLE}|{_QUOTES}",
    ),
    (".css", _BLOCK, _QUOTES),
    (".scss .less", f"{_LINE}|{_BLOCK}", rf"url\([^)\n]*+\)|{_QUOTES}"),
    (".php .tf .hcl", rf"{_LINE}|{_BLOCK}|#(?!\[)[^\n]*+", f"{_LONG_DOUBLE}|{_SINGLE}"),
    (".toml", _HASH, f"'''.*?'''|{_TRIPLE}|{_DOUBLE}|'[^'\\n]*+'"),
    (
        ".yaml .yml",
        _SPACED_HASH,
        r"^(?P<indent> *+)(?P<dash>- (?![|>]))?[^\n#]*?(?<!\S)[|>][-+\d]*+ *+"
        r"(?:\n(?: *+(?=\n)|(?P=indent)(?(dash)  ) [^\n]*+))++"
        rf"|(?<![^\s\[{{,])(?:{_DOUBLE}|'(?:[^'\n]|'')*+')",
    ),
    (
        ".sh .bash .zsh .rb .pl .r .mk .cmake .nix .env .conf .cfg .ini .properties makefile dockerfile",
        _SPACED_HASH,
        rf"\\.|{_DOUBLE}|'[^'\n]*+'",
    ),
    (".sql", rf"--[^\n]*+|{_BLOCK}", r"""'[^']*+'|"[^"\n]*+\""""),
    (".lua", r"--\[(?P<level>=*)\[.*?\](?P=level)\]|--[^\n]*+", rf"\[\[.*?\]\]|{_QUOTES}"),
    (".md .mdx .markdown", _HTML, r"^ *(?P<fence>```+|~~~+).*?^ *(?P=fence)|`[^`\n]++`"),
    (
        ".html .htm .xml .svg .vue .svelte .astro",
        _HTML,
        r"<script\b[^>]*+>(?P<script>.*?)(?:</script\s*>|\Z)",
    ),
)
_BY_SUFFIX = {
    suffix: (comment, text) for suffixes, comment, text in _LANGUAGES for suffix in suffixes.split()
}
_NESTING = re.compile(r"/\*|\*/")
_OPENING = re.compile(rb"/[/*]")
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_BLOCK_HEAD = re.compile(r"\s*+(?:(?:async|def|class)\b.*|.*\)\s*+(?:->.*)?|\].*):")


def find_comments(source: Source, *, rough: bool = False) -> list[Span]:
    """In order, each with its markers. A file of an unknown language has none.

    `rough` spares parsing JavaScript, but can be misled by regular expressions, JSX and nested templates.
    """
    suffix = _suffix(source.path)
    if suffix in _SCRIPT_SUFFIXES.split() and not rough:
        return list(_script_comments(source, 0, len(source.text), suffix))
    return list(_lexed_comments(source, suffix)) if suffix in _BY_SUFFIX else []


def without_comments(source: Source, *, rough: bool = False) -> str:
    """The text with spaces in place of comments and docstrings, so that all else stays where it was."""
    code = _blank(source.text, find_comments(source, rough=rough))
    return _blank(code, _docstrings(source, code)) if _suffix(source.path) in (".py", ".pyi") else code


def is_code(path: str) -> bool:
    """Whether the file's name says that it is text in a known language."""
    return _suffix(path) in _BY_SUFFIX


def _suffix(path: str) -> str:
    name = posixpath.basename(path).lower()
    return name[max(name.rfind("."), 0) :]


def _blank(text: str, spans: Iterable[Span]) -> str:
    parts = []
    offset = 0
    for span in spans:
        parts += [text[offset : span.start], "\n".join(" " * len(line) for line in span.text.split("\n"))]
        offset = span.end
    return "".join([*parts, text[offset:]])


@cache
def _lexer(suffix: str) -> re.Pattern[str]:
    comment, text = _BY_SUFFIX[suffix]
    return re.compile(f"(?P<comment>{comment})|{text}", re.DOTALL | re.MULTILINE)


def _lexed_comments(source: Source, suffix: str) -> Iterator[Span]:
    lexer, text = _lexer(suffix), source.text
    offset = 0
    while found := lexer.search(text, offset):
        offset = _nested_end(text, found.start()) if found["comment"] == "/*" else found.end()
        if found["comment"]:
            yield Span(source, found.start(), offset)
        elif found.lastgroup == "script":
            yield from _script_comments(source, *found.span("script"), ".ts")


def _nested_end(text: str, start: int) -> int:
    depth = 0
    for marker in _NESTING.finditer(text, start):
        depth += 1 if marker[0] == "/*" else -1
        if not depth:
            return marker.end()
    return len(text)


def _script_comments(source: Source, start: int, end: int, suffix: str) -> Iterator[Span]:
    """Only a parser can tell a regular expression from a division, or JSX text from code."""
    from contractlint.languages.syntax import SyntaxFile

    script = SyntaxFile(Source(f"script{suffix}", source.text[start:end]))
    offset = 0
    while opening := _OPENING.search(script.source.data, offset):
        offset = opening.start() + 1
        node = script.root.descendant_for_byte_range(opening.start(), offset)
        if node and node.type == "comment":
            offset = node.end_byte
            inside = script.span(node)
            yield Span(source, start + inside.start, start + inside.end)


def _docstrings(source: Source, code: str) -> Iterator[Span]:
    """`code` is the text without comments."""
    for found in _lexer(".py").finditer(code):
        start = found.start()
        if found[0].startswith(('"""', "'''")) and _LINE_END.match(code, found.end()):
            before = code[max(start - 2000, 0) : start].rstrip("rRuU").rstrip()
            if not before or _BLOCK_HEAD.fullmatch(before.rpartition("\n")[2]):
                yield Span(source, start, found.end())
