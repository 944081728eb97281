"""Tells the statements that leave every column as it is from those that may not."""

import re

from contractlint.notations.databases.sql.tokens import Cursor

_VERBS = frozenset(
    """
    ( ABORT ANALYSE ANALYZE ATTACH BEGIN CALL CHECK CHECKPOINT CHECKSUM CLOSE CLUSTER COMMENT COMMIT COPY
    DEALLOCATE DECLARE DELETE DESC DESCRIBE DETACH DISCARD END EXEC EXECUTE EXPLAIN FETCH FLUSH GRANT INSERT
    LISTEN LOAD LOCK MERGE MOVE NOTIFY OPTIMIZE PRAGMA PREPARE REASSIGN REFRESH REINDEX RELEASE REPAIR REPLACE
    RESET REVOKE ROLLBACK SAVEPOINT SECURITY SELECT SET SHOW START TABLE TRUNCATE UNLISTEN UNLOCK UPDATE
    UPSERT USE VACUUM VALUES WITH
    """.split()  # noqa: SIM905
)
_OBJECTS = frozenset(
    """
    ACCESS AGGREGATE ALGORITHM CAST COLLATION CONSTRAINT CONVERSION DATABASE DATA DEFAULT DEFINER EVENT
    EXTENSION FULLTEXT FUNCTION GROUP INDEX LANGUAGE MATERIALIZED OPERATOR OWNED POLICY PROCEDURAL PROCEDURE
    PUBLICATION RECURSIVE ROLE ROUTINE RULE SCHEMA SEQUENCE SERVER SPATIAL SQL STATISTICS SUBSCRIPTION SYSTEM
    TABLESPACE TEXT TRIGGER TRUSTED UNIQUE USER VECTOR VIEW VIRTUAL
    """.split()  # noqa: SIM905
)
"""The word after `CREATE`, `ALTER` or `DROP` where that is about neither a table nor a type."""
_DEFINING = ("CREATE", "ALTER", "DROP")
_START = re.compile(r"(?:\A|;)(?:\s|--[^\n]*+)*+(?:([^\s;]\w*)\s*(?:or\s+replace\s+)?(\w*))?", re.I)
_SCHEMA_WORDS = re.compile(r"\b(?:table|type|domain|schema|sqlite_master|sqlite_schema|pg_enum)\b", re.I)
CHANGES_COLUMNS = re.compile(
    r"\balter\s+table\b[^;]*?\b(?:add(?!\s+(?:constraint\s+\S+\s+)?(?:foreign|unique|index|key)\b)"
    r"|drop(?!\s+(?:foreign|index|key)\b)|alter|rename|modify|change)\b"
    r"|\b(?:alter|drop)\s+(?:type|domain)\b|\b(?:create|drop|rename)\s+table\b"
    r"|\b(?:update|into|delete\s+from)\s+(?:pg_catalog\.)?(?:sqlite_master|sqlite_schema|pg_enum)\b",
    re.I,
)


def has_idle_verb(statement: Cursor, verb: str) -> bool:
    """The cursor stands after the verb and its modifiers. A misspelt verb is not idle."""
    return _is_idle(verb, statement.word)


def is_surely_idle(text: str) -> bool:
    """A look at the text alone, which spares a large file of rows from being split into tokens."""
    starts = (found for found in _START.finditer(text) if found[1])
    return not _SCHEMA_WORDS.search(text) and all(
        _is_idle(found[1].upper(), found[2].upper()) for found in starts
    )


def _is_idle(verb: str, following: str) -> bool:
    return following in _OBJECTS if verb in _DEFINING else verb in _VERBS
