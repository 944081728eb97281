"""The default that a doc comment states with `@default` or `@defaultValue`."""

import json
import re

from contractlint.core.errors import InputError
from contractlint.documents.nodes import Json
from contractlint.languages.syntax import SyntaxNode
from contractlint.languages.typescript.tokens import number_value, unescape
from contractlint.languages.typescript.type_syntax import (
    tag_above,
)
from contractlint.notations.typescript.types.context import Context
from contractlint.notations.typescript.types.model import members_of, settled
from contractlint.shapes.model import Const, Default, Shape, String, Union

_TAG = re.compile(r"@default(?:Value)?(?![\w-])[ \t:=]*\n?(?P<rest>[^\n]*)")
_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?P<number>[-+]?\.?[0-9](?:[\w.]|[eE][-+])*(?<!\.))"""
    r"|(?P<word>[A-Za-z_$](?:[\w$./:-]*[\w$])?)"
)
_REMARK = re.compile(r"\s*(?:$|[.,;](?:\s|$)|[(@]|[-\u2013\u2014]+\s+[^\d\s]|//)")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}


def documented_default(context: Context, doc: str, member: SyntaxNode, type_: Shape) -> Default | None:
    """Prose such as `@default the current time` says that there is a default, but not which."""
    tag = _TAG.search(doc)
    if tag is None or not (stated := tag["rest"].strip()):
        return None
    span = tag_above(context.scope.file, member, "@default", tag[0])
    if stated.startswith("`"):
        stated = stated.lstrip("`").partition("`")[0].strip()
    try:
        value = _value(context, stated, type_)
    except (ValueError, InputError, RecursionError):
        return Default(None, span, known=False)
    return None if value is None else Default(value, span)


def _value(context: Context, stated: str, type_: Shape) -> Json:
    """Raises ValueError for what is not one value."""
    if stated.startswith(("[", "{")):
        value, end = json.JSONDecoder().raw_decode(stated if '"' in stated else stated.replace("'", '"'))
    elif token := _TOKEN.match(stated):
        value, end = _token_value(context, token, type_, is_alone=token.end() == len(stated)), token.end()
    else:
        raise ValueError(stated)
    if not _REMARK.match(stated, end):
        raise ValueError(stated)
    return value


def _token_value(context: Context, token: re.Match[str], type_: Shape, is_alone: bool) -> Json:
    if token["text"]:
        return unescape(token["text"][1:-1])
    if token["number"] and (number := number_value(token["number"])) is not None:
        return number
    return _word_value(context, token[0], type_, is_alone)


def _word_value(context: Context, word: str, type_: Shape, is_alone: bool) -> Json:
    """An unquoted word is a keyword, one of the type's literals, a constant, or else a plain string."""
    if word in _WORDS:
        return _WORDS[word]
    top = settled(type_)
    allowed = members_of(top) if isinstance(top, Union) else (top,)
    if any(isinstance(member, Const) and member.value == word for member in allowed):
        return word
    if constant := context.constant(word.split("."), type_.span):
        if isinstance(constant := settled(constant), Const):
            return constant.value
    elif is_alone and word != "none" and word.islower() and "." not in word and isinstance(top, String):
        return word
    raise ValueError(word)
