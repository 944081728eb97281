"""Parses a Prisma schema. Each member of a block is one line, so a line that is broken spoils only itself."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import Source, Span, excerpt
from contractlint.shapes.model import Unknown

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_HEADER = re.compile(r"^[ \t]*(model|view|type|enum|datasource|generator)[ \t]+([\w-]+)\s*\{", re.M)
_TOKEN = re.compile(rf"{_STRING}|@@?[\w.]+|-?[0-9][\w.]*|[\w-]+|\[\]|\n|\S")
_NAME = re.compile(r"[^\W\d][\w-]*")


class Attribute(Struct, eq=False):
    span: Span
    arguments: list[Span]
    """The tokens between its parentheses."""

    @property
    def first(self) -> list[Span]:
        """The tokens of its first argument, without the name that it may have."""
        tokens = self.arguments
        tokens = tokens[2:] if [token.text for token in tokens[1:2]] == [":"] else tokens
        end = next((place for place, token in enumerate(tokens) if token.text == ","), len(tokens))
        return tokens[:end]

    @property
    def text(self) -> str | None:
        return string_in(self.first[0]) if self.first else None


class Member(Struct, eq=False):
    """A field, a value of an enum, or a setting."""

    name: str
    span: Span
    type: Span | None = None
    """For a setting, the first token of its value."""
    is_list: bool = False
    is_optional: bool = False
    attributes: dict[str, Attribute] = {}
    fault: Unknown | None = None


class Block(Struct, eq=False, dict=True):
    kind: str
    name: str
    span: Span
    extent: Span
    members: dict[str, Member] = {}
    attributes: dict[str, Attribute] = {}
    gap: Unknown | None = None


def parse(source: Source) -> list[Block]:
    text = _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), source.text)
    headers = list(_HEADER.finditer(text))
    blocks = []
    for header, following in zip(headers, (*headers[1:], None), strict=False):
        end = following.start() if following else len(text)
        block = Block(header[1], header[2], source.span(*header.span(2)), source.span(header.start(1), end))
        _fill(block, [source.span(*token.span()) for token in _TOKEN.finditer(text, header.end(), end)])
        blocks.append(block)
    return blocks


def string_in(token: Span) -> str | None:
    try:
        return str(json.loads(token.text, strict=False)) if token.text.startswith('"') else None
    except ValueError:
        return None


def _fill(block: Block, tokens: list[Span]) -> None:
    close = next((place for place, token in enumerate(tokens) if token.text == "}"), None)
    if close is None:
        block.gap = Unknown(block.span, f"the {block.kind} `{block.name}` is never closed")
    else:
        block.extent = Span(block.span.source, block.extent.start, tokens[close].end)
    for line in _lines(tokens[:close]):
        if line[0].text.startswith("@@"):
            if not _read_attributes(line, block.attributes):
                block.gap = _fault(line)
        elif _NAME.fullmatch(line[0].text):
            member = block.members[line[0].text] = _member(block.kind, line)
            block.gap = block.gap or member.fault
        else:
            block.gap = _fault(line)


def _lines(tokens: list[Span]) -> Iterator[list[Span]]:
    """A line goes on while a parenthesis is open."""
    line: list[Span] = []
    depth = 0
    for token in tokens:
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if token.text != "\n":
            line.append(token)
        elif depth <= 0 and line:
            yield line
            line, depth = [], 0
    if line:
        yield line


def _member(kind: str, line: list[Span]) -> Member:
    member, rest = Member(line[0].text, line[0]), line[1:]
    if kind in ("datasource", "generator"):
        member.type = rest[1] if rest[1:] else None
        return member
    if kind != "enum" and rest and _NAME.fullmatch(rest[0].text):
        member.type, rest = rest[0], rest[1:]
        rest = rest[_group_length(rest) or 0 :]
        marks = [token.text for token in rest[:1]]
        member.is_list, member.is_optional = marks == ["[]"], marks == ["?"]
        rest = rest[member.is_list or member.is_optional :]
    if not _read_attributes(rest, member.attributes) or (kind != "enum" and member.type is None):
        member.fault = _fault(line)
    return member


def _read_attributes(tokens: list[Span], attributes: dict[str, Attribute]) -> bool:
    """False if the tokens hold anything else."""
    while tokens:
        name, length = tokens[0], _group_length(tokens[1:])
        if not name.text.startswith("@") or length is None:
            return False
        span = Span(name.source, name.start, tokens[length].end)
        attributes[name.text.lstrip("@")] = Attribute(span, tokens[2:length])
        tokens = tokens[length + 1 :]
    return True


def _group_length(tokens: list[Span]) -> int | None:
    """Of the parentheses that these tokens start with: 0 if there are none, and None if they stay open."""
    if not tokens or tokens[0].text != "(":
        return 0
    depth = 0
    for length, token in enumerate(tokens, 1):
        depth += (token.text == "(") - (token.text == ")")
        if not depth:
            return length
    return None


def _fault(line: list[Span]) -> Unknown:
    span = Span(line[0].source, line[0].start, line[-1].end)
    return Unknown(span, f"{excerpt(span)} is not valid in a Prisma schema")
