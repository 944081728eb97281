"""The words that a page offers side by side, such as the options of a `<select>`.

What a user picks reaches a request through state, props and events, which are not followed. So these are
found in the text, each set with the words before it, which say what it is for.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from contractlint.core.source import Source, Span
from contractlint.languages.suffixes import COMPONENT_SUFFIXES
from contractlint.shapes.model import Const

_WORD = r"(?P<word>[\w.:/+-]*)"
_OPTION = re.compile(
    r"<(?P<kind>[\w.-]*(?i:option|radio|item|button|input)[\w.-]*)\s(?:[^<>]|=>)*?"
    rf"""(?<![\w:-])(?:value=\{{?|:value=")["']{_WORD}["']"""
)
_ENTRY = re.compile(rf"""[{{,]\s*(?P<kind>value|id|key):\s*["']{_WORD}["']""")
_HANDLER = re.compile(rf"""(?:=>\s*|@click=")(?P<kind>\w+)\(["']{_WORD}["']\)""")
_QUOTED = re.compile(f"[\"']{_WORD}[\"']")
_WORDS = re.compile(r"""\[(?:\s*["'][\w.:/+-]*["']\s*,)+(?:\s*["'][\w.:/+-]*["'])?\s*\]""")
_INLINE = re.compile(r'(?:options|items|data)=[{"]\Z')
_END_OF_OPTIONS = re.compile(r"(?i)</[\w.-]*(?:select|group|content|menu|fieldset|form-?item)>")
_LIST = re.compile(r"(?P<name>[\w$-]+)[^\n=]*?[=:]\s*(?:\w+\(\s*)?(?:\(\) =>\s*)?[\"{]?\Z")
_BINDING = re.compile(r"""(?:model[\w:.]*|bind:\w+|value|name|(?i:formControlName))=(?:"[^"]*"|\{[^}]*\})""")
_STATE = re.compile(r"""(?:v-model[\w:.]*=|bind:value=|(?<![\w:-])value=(?=\{))["{]([\w$]+\.\w+)["}]""")
_CONTROL = re.compile(r"(?i)<[\w.-]*(?:select|radio-?group)(?:field|input)?\s[^<]*")
_END_OF_CONTROL = re.compile(r"</|/>")
_DECLARED = re.compile(r"(?:export )?const ([\w$]+)")
_COMMENT = re.compile(r"(?ms)<!--.*?-->|(?<![\w\"'*/])/\*.*?\*/|^\s*//[^\n]*")
_BEFORE = 600
_LONG_LINE = 200
_MAX_GAP = 600


class Choices(Struct, eq=False):
    purpose: str
    """The state that the options are bound to, the name of the list, or that of the handler."""
    words: list[Const]
    state: str
    """The field that the control which shows them fills, such as `form.size`. Empty if not known."""


def choices_in(source: Source) -> list[Choices]:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    found = [*_options(text), *_entries(text), *_handlers(text)]
    # Outside a component, a list of bare words is as likely a server's own.
    found += _lists(text) if source.path.endswith((*COMPONENT_SUFFIXES, ".tsx", ".jsx")) else ()
    return [
        Choices(
            purpose,
            [Const(Span(source, *word.span("word")), word["word"]) for word in run],
            _state_filled(text, purpose, run[0].start("word")),
        )
        for purpose, run in found
        if len(run) > 1
    ]


def _options(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    runs: list[list[re.Match[str]]] = []
    for option in _OPTION.finditer(text):
        last = runs[-1][-1] if runs else None
        is_near = last and last["kind"] == option["kind"] and option.start() - last.end() < _MAX_GAP
        if last and is_near and not _END_OF_OPTIONS.search(text, last.end(), option.start()):
            runs[-1].append(option)
        else:
            runs.append([option])
    for run in runs:
        yield _bound_before(text, run[0].start("word")), run


def _bound_before(text: str, place: int) -> str:
    """The attributes that tie the control around a place to its state."""
    before = text[max(place - _BEFORE, 0) : place]
    return " ".join(_BINDING.findall(_END_OF_OPTIONS.split(before)[-1])[-2:])


def _state_filled(text: str, purpose: str, place: int) -> str:
    """A list that has a name is shown where that name is used, if that is one place."""
    if declared := _DECLARED.match(purpose):
        uses = list(re.finditer(rf"(?<![\w$.])(?<!const ){re.escape(declared[1])}(?![\w$])", text))
        if len(uses) != 1:
            return ""
        place = uses[0].start()
    starts = [one.start() for one in _CONTROL.finditer(text, max(place - _BEFORE, 0), place)]
    if not starts or _END_OF_CONTROL.search(text, starts[-1], place):
        return ""
    control = _CONTROL.match(text, starts[-1])
    state = _STATE.search(control[0]) if control else None
    return state[1] if state else ""


def _purpose_of_list(text: str, start: int) -> str:
    named = _LIST.search(text, max(text.rfind("\n", 0, start) + 1, start - _LONG_LINE), start)
    if named and _INLINE.search(named[0]):
        return _bound_before(text, start)
    return named[0] if named else ""


def _lists(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    """Of a list such as `const SIZES = ["s", "m"]`."""
    for listed in _WORDS.finditer(text):
        if not text.startswith(".includes(", listed.end()):
            yield _purpose_of_list(text, listed.start()), list(_QUOTED.finditer(text, *listed.span()))


def _entries(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    """Of a list such as `[{ value: "new", label: "New" }, …]`."""
    lists: dict[tuple[int, str], list[re.Match[str]]] = {}
    entries = {entry.start("kind"): entry for entry in _ENTRY.finditer(text)}
    brackets = [bracket.start() for bracket in re.finditer(r"[\[\]]", text)] if entries else []
    opened: list[int] = []
    for place in sorted((*entries, *brackets)):
        if text[place] == "[":
            opened.append(place)
        elif text[place] == "]":
            del opened[-1:]
        elif opened:
            lists.setdefault((opened[-1], entries[place]["kind"]), []).append(entries[place])
    for (start, _), run in lists.items():
        yield _purpose_of_list(text, start), run


def _handlers(text: str) -> Iterator[tuple[str, list[re.Match[str]]]]:
    """Of buttons that each give one function a word, as in `onClick={() => onVote("up")}`."""
    calls: dict[str, list[re.Match[str]]] = {}
    for call in _HANDLER.finditer(text):
        calls.setdefault(call["kind"], []).append(call)
    yield from calls.items()
