"""From the text of some SQL to its dialect and its statements."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from contractlint.notations.databases.sql.tokens import DialectName, Script, Token, tokenize

_NAMED: dict[DialectName, str] = {
    "postgres": r"postgres|postgresql|pg|pgsql|psql|supabase|cockroach",
    "sqlite": r"sqlite3?|libsql|d1",
    "mysql": r"mysql|mariadb",
}
_SIGNS: dict[DialectName, re.Pattern[str]] = {
    "postgres": re.compile(r"::\w|\$\$|\b(?:(?:big)?serial|timestamptz|jsonb|as enum|create extension)\b"),
    "sqlite": re.compile(r"\b(?:autoincrement|without rowid|pragma|datetime ?\('now|unixepoch|strftime)\b"),
    "mysql": re.compile(r"\b(?:auto_increment|engine ?=|charset|unsigned|modify |longtext|(?<!as )enum ?\()"),
}
_MARKER = r"(?:\+goose |\+migrate |migrate:|!|// ?@)?(?:{})(?: migration| transaction:\w+| notransaction)?"
"""The comment that opens a step for goose, sql-migrate, dbmate, Play, MyBatis and node-pg-migrate."""
_DOWN, _UP = _MARKER.format("downs?|undo"), _MARKER.format("ups?")
_DOWN_SECTION = re.compile(
    rf"^[ \t]*(?:--|#)[- \t]*(?:{_DOWN}|create above / drop below)[- \t:]*$"
    rf".*?(?=^[ \t]*(?:--|#)[- \t]*{_UP}[- \t:]*$|\Z)",
    re.I | re.M | re.S,
)
_FOR_THE_CLIENT = re.compile(
    r"^COPY [^;]*FROM stdin;.*?^\\\.$|^\\(?!ir? |include)[a-z][^\n]*|^DELIMITER [^\n]*"
    r"|--> statement-breakpoint",
    re.I | re.M | re.S,
)
"""The rows of a dump, commands of `psql` and `mysql`, and Drizzle's mark, which is no comment to MySQL."""
_DELIMITER = re.compile(r"^DELIMITER +([^\s;]+)", re.I | re.M)
_ROUTINES = ("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT")


def dialect_named(text: str) -> DialectName | None:
    """The last one that a word of a path or a name stands for."""
    words = reversed(re.split(r"[^a-z0-9]+", text.lower()))
    return next((one for word in words for one, names in _NAMED.items() if re.fullmatch(names, word)), None)


def dialect_of(path: str, scripts: Sequence[Script]) -> DialectName:
    """A name in the path tells it, or else the words that only one dialect has."""
    if named := dialect_named(path):
        return named
    # Where some steps are named after a database, the others are for the main one.
    marked = [script.dialect for script in scripts if script.dialect]
    scripts = [script for script in scripts if not script.dialect]
    text = re.sub(r"--[^\n]*", "", "\n".join(script.text[:20_000] for script in scripts[:200])).lower()
    counts = {dialect: len(signs.findall(text)) for dialect, signs in _SIGNS.items()}
    if any(counts.values()):
        return max(counts, key=counts.__getitem__)
    if marked:
        return marked[0]
    return "sqlite" if "`" in text and "varchar" not in text else "postgres"


def forward_part(script: Script) -> Script:
    """With blanks for its down steps and for what is not SQL, so that each place stays where it is."""
    text = script.text
    delimiters = _DELIMITER.findall(text)
    for pattern in (_DOWN_SECTION, _FOR_THE_CLIENT):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    for delimiter in delimiters:
        text = text.replace(delimiter, ";".ljust(len(delimiter)))
    return replace(script, text=text)


def statements(script: Script, dialect: DialectName) -> list[list[Token]]:
    tokens = tokenize(script, dialect)
    found = []
    start = depth = 0
    for index, token in enumerate(tokens):
        if token.word in ("BEGIN", "CASE", "END") and _starts_routine(tokens[start : start + 10]):
            depth += _nesting(tokens, index)
        elif token.word == ";" and depth <= 0:
            found.append(tokens[start:index])
            start, depth = index + 1, 0
    return [statement for statement in (*found, tokens[start:]) if statement]


def _starts_routine(tokens: Sequence[Token]) -> bool:
    """The body of a trigger or a procedure has semicolons of its own."""
    words = [token.word for token in tokens]
    kind = next((word for word in words if word in (*_ROUTINES, "TABLE", "VIEW", "INDEX", "TYPE")), "")
    return words[0] == "CREATE" and kind in _ROUTINES


def _nesting(tokens: Sequence[Token], index: int) -> int:
    if tokens[index - 1].word in (".", "END") and tokens[index].word != "END":
        return 0
    if tokens[index].word != "END":
        return 1
    following = tokens[index + 1].word if index + 1 < len(tokens) else ""
    return 0 if following in ("IF", "LOOP", "WHILE", "REPEAT") or tokens[index - 1].word == "." else -1
