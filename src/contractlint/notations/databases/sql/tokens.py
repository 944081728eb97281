"""The tokens of some SQL, and a cursor that walks over those of one statement."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NoReturn, TypeAlias

from msgspec import Struct
from sqlglot import Dialect, TokenError

from contractlint.core.errors import Unreadable
from contractlint.core.source import Span, excerpt

DialectName: TypeAlias = Literal["postgres", "sqlite", "mysql"]
_STRINGS = ("STRING", "BYTE_STRING", "NATIONAL_STRING", "HEREDOC_STRING", "RAW_STRING", "UNICODE_STRING")
HOLE = "__not_known__"
"""Stands for a part of some SQL that is filled in at run time. It reads as a name."""
UNREAD_TYPE = "__not_read__"
"""Stands for the type of a column that code gives in a way that is not understood."""


class Script(Struct, frozen=True):
    """Some SQL, which stands at the start of `span`: a whole file, or a string in code."""

    text: str
    span: Span
    why_unread: str = ""
    """Set for a step that is not plain SQL. Only the names in its text are known."""
    is_filled_in: bool = False
    """The text differs from what stands at `span`, which has variables or escapes."""
    context: str = ""
    """The code that works out its holes."""
    dialect: DialectName | None = None
    """Set for a step that is run on one kind of database only."""

    def place(self, start: int, end: int) -> Span:
        origin, limit = self.span.start, self.span.end
        if self.is_filled_in:
            return self._nearest(self.text[start:end], start)
        return Span(self.span.source, min(origin + start, limit), min(origin + end, limit))

    def _nearest(self, wanted: str, near: int) -> Span:
        written = self.span.text
        starts = [
            start
            for start in (written.find(wanted, near), written.rfind(wanted, 0, near + len(wanted)))
            if start >= 0
        ]
        if not starts or not wanted:
            return self.span
        start = self.span.start + min(starts, key=lambda start: abs(start - near))
        return Span(self.span.source, start, start + len(wanted))


class Token(Struct, frozen=True, gc=False, array_like=True):
    text: str
    """Without its quotes."""
    word: str
    """In upper case, for a keyword, a bare name or a sign; empty for what is quoted."""
    is_string: bool
    start: int
    end: int


def tokenize(script: Script, dialect: DialectName) -> list[Token]:
    try:
        found = _tokenizer(dialect)(dialect=dialect).tokenize(script.text)
    except TokenError:
        raise Unreadable("a quote or a comment in this SQL is never closed", script.place(0, 0)) from None
    tokens = []
    for token in found:
        kind, start, end = token.token_type.name, token.start, token.end + 1
        if kind == "IDENTIFIER" or kind in _STRINGS:
            tokens.append(Token(token.text, "", kind != "IDENTIFIER", start, end))
        elif " " in token.text:
            # Some keywords are several words, such as `PRIMARY KEY`.
            words = re.finditer(r"\S+", script.text[start:end])
            tokens += (Token(w[0], w[0].upper(), False, start + w.start(), start + w.end()) for w in words)
        else:
            tokens.append(Token(token.text, token.text.upper(), False, start, end))
    return tokens


@cache
def _tokenizer(dialect: DialectName) -> type:
    """The dialect's own takes all that follows a word such as `DO` or `RENAME` for one string."""
    base = Dialect.get_or_raise(dialect).tokenizer_class
    # Migrations that serve several databases often quote names in MySQL's way.
    quotes = [*base.IDENTIFIERS, *(["`"] if "`" not in base.IDENTIFIERS else [])]
    return type("Tokenizer", (base,), {"COMMANDS": set(), "IDENTIFIERS": quotes})


class Cursor:
    """What does not fit raises `Unreadable`."""

    def __init__(self, script: Script, tokens: Sequence[Token], dialect: DialectName) -> None:
        self.script, self.tokens, self.dialect = script, tokens, dialect
        self.position = 0

    @property
    def is_done(self) -> bool:
        return self.position >= len(self.tokens)

    @property
    def word(self) -> str:
        """The next one."""
        return self.peek(0)

    @property
    def span(self) -> Span:
        """Of all its tokens."""
        start, end = (self.tokens[0].start, self.tokens[-1].end) if self.tokens else (0, 0)
        return self.script.place(start, end)

    @property
    def text(self) -> str:
        return self.script.text[self.tokens[0].start : self.tokens[-1].end] if self.tokens else ""

    def peek(self, ahead: int) -> str:
        position = self.position + ahead
        return self.tokens[position].word if position < len(self.tokens) else ""

    def place(self, token: Token) -> Span:
        return self.script.place(token.start, token.end)

    def part(self, start: int, end: int | None = None) -> "Cursor":
        return Cursor(self.script, self.tokens[start:end], self.dialect)

    def accept(self, *phrases: str) -> bool:
        """Passes the first of these phrases that comes next."""
        for phrase in phrases:
            words = phrase.split()
            if all(self.peek(ahead) == word for ahead, word in enumerate(words)):
                self.position += len(words)
                return True
        return False

    def expect(self, *phrases: str) -> None:
        if not self.accept(*phrases):
            self.fail()

    def expect_end(self) -> None:
        if not self.is_done:
            self.fail()

    def take(self) -> Token:
        if self.is_done:
            self.fail()
        self.position += 1
        return self.tokens[self.position - 1]

    def name(self) -> Token:
        token = self.take()
        if token.word and not re.match(r"\w", token.word):
            self.fail()
        return token

    def dotted_name(self) -> list[Token]:
        names = [self.name()]
        while self.accept("."):
            names.append(self.name())
        return names

    def spelling(self, token: Token) -> str:
        """PostgreSQL folds a bare name to lower case."""
        return token.text.lower() if token.word and self.dialect == "postgres" else token.text

    def group(self) -> "Cursor":
        """Passes a pair of parentheses, and gives what is inside."""
        start = self.position
        if self.word != "(":
            self.fail()
        self.skip()
        return self.part(start + 1, self.position - 1)

    def skip(self) -> None:
        """Passes one token, or a whole pair of brackets."""
        depth = 0
        while True:
            word = self.take().word
            depth += (word in ("(", "[")) - (word in (")", "]"))
            if depth <= 0:
                return

    def until(self, *words: str) -> "Cursor":
        """Passes all up to one of these words, outside brackets, or else up to the end."""
        start = self.position
        while not self.is_done and self.word not in words:
            self.skip()
        return self.part(start, self.position)

    def items(self) -> "Iterator[Cursor]":
        """What is left, split at its commas."""
        while not self.is_done:
            item = self.until(",")
            self.accept(",")
            if item.tokens:
                yield item

    def fail(self) -> NoReturn:
        raise Unreadable(f"the SQL {excerpt(self.span)} is not understood", self.span)
