"""Signs in the source that its author knows of a difference, and wants it."""

import re
from collections.abc import Iterator

from contractlint.audit.names import fold
from contractlint.audit.scope import DATA
from contractlint.core.source import Span

_REMARK = re.compile(
    r"""\b(?:
        internal(?:ly)? | deprecat\w+ | legacy | obsolete | hid(?:e|den) | backwards? | back-compat
      | alias(?:es)? | unused | reserved | sentinel | placeholder | derived | client-side
      | not\ (?:yet\ )?(?:used|sent|exposed|serialized) | (?:for|in)\ (?:\w+\ )?test(?:s|ing)
      | \w+-only | only\ (?:available|used|for|on) | (?:ui|client|frontend|backend|server|cloud)\ only
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HIDING_ATTRIBUTE = re.compile(
    r"\b(?:ts|schemars|schema|specta|serde|typeshare)\([^\]]*\b(?:skip|skip_serializing|ignore)\b"
    r"|\bSkipJsonSchema\b|\bexclude ?= ?True|swaggerignore:|doc\(hidden\)"
)
_ASIDE = ("//", "/*", "*", "#", '"""', "@")
_TRAILING = re.compile(r"\s(?://|#|/\*) ?(.*)")
_MENTION = re.compile(r"""["'](\w+)["']|\n\s+(?:pub )?(\w+)(?:\??:| .*json:"-")""")
_NEAR, _FAR = 6, 30
"""Lines above a member, and above a declaration, in which to look for its comment."""
_LONGEST_LINE = 300
_LIST_OF_A_TYPE = re.compile(
    r"\w: (?:readonly )?(?:[A-Z][\w.\[\]\"]*\[\]|(?:Readonly)?Array<[A-Z]|list\[[A-Z])"
)
_OWN_SCHEMA = re.compile(r"json_schema_extra|WithJsonSchema")
_MEANS_ABSENT = re.compile(r"\?\s*:|\.(?:optional|nullish|partial|default|catch)\b")


def is_set_apart(member: Span) -> bool:
    """Whether a comment or an attribute says that a field or value is not for every side."""
    if member.source.path.endswith(DATA):
        return False
    remarks = (*_lines_above(member, _NEAR), *_TRAILING.findall(_line(member)))
    is_an_alias = re.match(r"\s*\w+Alias\b", _line(member))
    return any(map(_REMARK.search, remarks)) or bool(is_an_alias) or is_hidden(member)


def is_hidden(field: Span) -> bool:
    """Whether an attribute keeps it off the wire, or out of what is generated."""
    if field.source.path.endswith(DATA):
        return False
    own = _block(field) if field.source.path.endswith(".py") else _line(field)
    return any(map(_HIDING_ATTRIBUTE.search, (own[:_LONGEST_LINE], *_lines_above(field, _NEAR))))


def is_explained(member: Span, value: str) -> bool:
    """Whether the comment above the enum that a member is in speaks of a value that it leaves out."""
    if member.source.path.endswith(DATA):
        return False
    quoted = re.compile(rf"""["'`]{re.escape(value.strip('"'))}["'`]""")
    return any(map(quoted.search, _lines_above(_statement(member), _FAR)))


def is_narrowed(field: Span) -> bool:
    return bool(re.search(r"\b(?:Exclude|Extract)<|\.(?:exclude|extract)\(", _line(field)))


def is_typed_as_a_list(constant: Span) -> bool:
    """`const SHOWN: Kind[]` says that it holds some kinds, and not that it holds all."""
    return bool(_LIST_OF_A_TYPE.search(_line(constant)))


def is_known_to(record: Span, field: str) -> bool:
    """Whether a record that lacks a field names it all the same, or a relative beside it declares it."""
    if record.source.path.endswith(DATA) or not record.text.isidentifier():
        return False
    headers = re.finditer(
        rf"\n(?:\w+ )*(?:class|struct|interface|type) .*\b{record.text}", record.source.text
    )
    blocks = (_block(record.source.span(header.start() + 1)) for header in headers)
    return any(fold(field) in map(fold, map("".join, _MENTION.findall(block))) for block in blocks)


def publishes_own_default(field: Span) -> bool:
    """Whether the default that it applies is not the one that it puts in its schema."""
    return not field.source.path.endswith(DATA) and bool(_OWN_SCHEMA.search(_block(field)))


def is_marked_optional(field: Span) -> bool:
    """False for a field that can be absent only because `undefined` or anything is among its values."""
    return bool(_MEANS_ABSENT.search(_block(field)))


def _line(span: Span) -> str:
    return span.locate().source[:_LONGEST_LINE]


def _statement(span: Span) -> Span:
    """The start of the unindented line that it is on, or under."""
    row = span.source.position(span.start)[0]
    while row > 1 and span.source.lines[row - 1][:1] in ("", " ", "\t"):
        row -= 1
    return span.source.line_span(row)


def _block(span: Span) -> str:
    """From a place to the end of what is indented under its line."""
    line, text = _line(span), span.source.text
    end = re.compile(rf"\n[ \t]{{0,{len(line) - len(line.lstrip())}}}[\w@#/]").search(text, span.start)
    return text[span.start : end.start() if end else len(text)]


def _lines_above(span: Span, most: int) -> Iterator[str]:
    """Its comments and attributes. For the first field of a class, that is the docstring."""
    row = span.source.position(span.start)[0] - 1
    for line in map(str.strip, reversed(span.source.lines[max(0, row - most) : row])):
        if line.startswith(_ASIDE) or line.endswith('"""'):
            yield line
        elif line:
            return
