"""The comments of Rust."""

from contractlint.languages.comment_syntax import CHARACTER, LINE, LONG_DOUBLE, NESTING_BLOCK, CommentSyntax

_RAW_STRING = r'\b[bc]?r(?P<hashes>#*)".*?(?:"(?P=hashes)|\Z)'
SYNTAX = CommentSyntax(f"{LINE}|{NESTING_BLOCK}", f"{_RAW_STRING}|{LONG_DOUBLE}|{CHARACTER}")
