"""Tells code from comments, strings, templates, regular expressions and JSX text."""

import re

from contractlint.core.errors import Unreadable

STRING = rb""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_BLOCK_COMMENT = rb"/\*[^*]*+\*++(?:[^/][^*]*+\*++)*+/"
COMMENT = rb"//[^\n]*+|%b" % _BLOCK_COMMENT
_TEMPLATE_TEXT = rb"(?:[^`\\$]++|\\.|\$(?!\{))*+"
_CLOSED = rb"""%b|//[^\n]*+\n|%b|`(?:[^`\\$]++|\\.|\$(?!\{)|\$\{[^{}"'`/<]*+\})*+`""" % (
    STRING,
    _BLOCK_COMMENT,
)
_PAST_CODE = re.compile(rb"""(?:[^"'`/]++|%b)*+""" % _CLOSED, re.S).match
_PAST_NESTED_CODE = re.compile(rb"""(?:[^"'`/<{}]++|%b)*+""" % _CLOSED, re.S).match
_PAST_CODE_TO_TAG = re.compile(rb"""(?:[^"'`/<]++|%b)*+""" % _CLOSED, re.S).match
_TOKEN = re.compile(rb"%b|%b" % (STRING, COMMENT), re.S).match
_IN_TEMPLATE = re.compile(_TEMPLATE_TEXT + rb"(`|\$\{)", re.S).match
_REGEX = re.compile(rb"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/").match
_CHANGES_STATE = re.compile(rb"""["'`{}<]|import|require|from|/[/*]|\\/""").search
_TAG = re.compile(
    rb"<(?:>|\s*+([A-Za-z_$\x80-\xff][\w$.:\x80-\xff-]*+)(?!\s*+(?:[,=]|extends\s++[^=>/])))"
).match
_IN_TAG = re.compile(
    rb"""(?:[\w\s$.:=\x80-\xff-]++|"[^"]*+"|'[^']*+'|%b)*+(/\s*>|[>{])""" % COMMENT, re.S
).match
_IN_CHILDREN = re.compile(rb"[^<>{}]*+(?:(\{)|<\s*+(/)[^<>]*+>|<)").match
_LAST_WORD = re.compile(rb"[\w$.#\x80-\xff]*+").match
_BEFORE_VALUE = frozenset(
    b"return typeof instanceof in of new delete void throw case do else yield await default".split()
)
_REREADS = 50
_CODE, _BRACES, _TEMPLATE, _OPEN_TAG, _CHILDREN = range(5)


class Unsure(Exception):
    """Only a parser can tell."""


class Lexer:
    def __init__(self, data: bytes, start: int, jsx: bool) -> None:
        self._data = data
        self._at = start
        self._jsx = jsx
        self._modes = [_CODE]
        self._closings: dict[bytes, int] = {}
        self._reread_budget = _REREADS * (len(data) + 2**16)

    def is_code(self, offset: int) -> bool:
        """Offsets must be asked for in rising order."""
        data, modes, at = self._data, self._modes, self._at
        past_code = _PAST_CODE_TO_TAG if self._jsx else _PAST_CODE
        while at < offset or modes[-1] > _BRACES:
            mode = modes[-1]
            if mode > _BRACES:
                at = self._leave_text(mode, at)
                if at > offset:
                    break
                continue
            found = (_PAST_NESTED_CODE if mode else past_code)(data, at, offset)
            at = found.end() if found else at
            if at < offset:
                at = self._step(at)
        self._at = at
        return at == offset

    def _step(self, at: int) -> int:
        """Passes one token of code that the fast pattern stopped at."""
        char = self._data[at : at + 1]
        if char == b"`":
            self._modes.append(_TEMPLATE)
        elif char == b"{":
            self._modes.append(_BRACES)
        elif char == b"}":
            self._modes.pop()
        elif char == b"<":
            return self._past_angle(at)
        elif token := _TOKEN(self._data, at):
            return token.end()
        elif char != b"/":
            raise Unsure
        elif self._data.startswith(b"/*", at):
            self._note_unclosed(at, -1)
            return at + 2
        elif literal := _REGEX(self._data, at):
            expects_value = self._expects_value(at)
            if expects_value is None and _CHANGES_STATE(self._data, at, literal.end() + 1):
                raise Unsure
            if expects_value:
                return literal.end()
            if expects_value is None and _REGEX(self._data, literal.end() - 1):
                raise Unsure
        else:
            self._note_unclosed(at, self._data.find(b"\n", at))
        return at + 1

    def _note_unclosed(self, at: int, end: int) -> None:
        """Each search for an end that never comes reads the same bytes again."""
        self._reread_budget -= (end if end > 0 else len(self._data)) - at
        if self._reread_budget < 0:
            raise Unreadable("it has too many comments or regular expressions that are never closed")

    def _past_angle(self, at: int) -> int:
        data = self._data
        if data[at + 1 : at + 2] == b"<":
            return at + 2
        tag = _TAG(data, at) if self._jsx else None
        if tag is None or (expects_value := self._expects_value(at)) is False:
            return at + 1
        name = tag[1]
        if name and data.startswith(b">(", tag.end()) and self._last_closing(name) < at:
            return at + 1  # The type parameter of a function type.
        if expects_value is None:
            raise Unsure
        self._modes.append(_OPEN_TAG if name else _CHILDREN)
        return tag.end()

    def _last_closing(self, name: bytes) -> int:
        if name not in self._closings:
            self._closings[name] = self._data.rfind(b"</" + name)
        return self._closings[name]

    def _leave_text(self, mode: int, at: int) -> int:
        modes = self._modes
        found = (_IN_TEMPLATE if mode == _TEMPLATE else _IN_TAG if mode == _OPEN_TAG else _IN_CHILDREN)(
            self._data, at
        )
        if not found:
            raise Unsure
        sign = found[1]
        if sign in (b"{", b"${"):
            modes.append(_BRACES)
        elif sign == b">":
            modes[-1] = _CHILDREN
        elif sign or found[2]:
            modes.pop()
        else:
            modes.append(_OPEN_TAG)
        return found.end()

    def _expects_value(self, at: int) -> bool | None:
        """Whether an operand may start here, judged by the token before; None if that does not settle it."""
        start = max(0, at - 400)
        before = self._data[start:at].rstrip()
        while b"\n" in self._data[start + len(before) : at]:
            earlier, _, line = before.rpartition(b"\n")
            if b"//" not in line:
                break
            if not earlier or not line.lstrip().startswith(b"//") or b"`" in line or b"*/" in line:
                return None
            before = earlier.rstrip()
        if not before:
            return True if start == 0 else None
        return _value_may_follow(before)


def _value_may_follow(before: bytes) -> bool | None:
    last = before[-1:]
    if last in b"(,=:[&|?{;*%^~":
        return True
    if last in b"]\"'`":
        return False
    if last in b"+-":
        return None if before.endswith((b"++", b"--")) else True
    if last == b">":
        return before.endswith(b"=>") or None
    if last == b"!":
        return before[:-1].rstrip(b"! ")[-1:] in b"(=&|,?:" or None
    found = _LAST_WORD(before[:-13:-1])
    word = found[0][::-1] if found else b""
    if word in (b"", b"of") or word.startswith(b"..."):
        return None
    return word in _BEFORE_VALUE
