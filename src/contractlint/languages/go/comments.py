"""The comments of Go."""

from contractlint.languages.comment_syntax import BLOCK, LINE, QUOTES, CommentSyntax

SYNTAX = CommentSyntax(f"{LINE}|{BLOCK}", f"`[^`]*+`|{QUOTES}")
