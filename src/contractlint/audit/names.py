"""What the names of two declarations say about whether they mean one thing."""

import re
from enum import IntEnum
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PREFIXES = _word_set("i t z is validate valid assert check ensure json zod")
_SUFFIXES = _word_set("schema dto interface json zod enum dict typed struct shape validator problem literal")
_SPELLINGS = {
    "configuration": "config",
    "cfg": "config",
    "req": "request",
    "resp": "response",
    "res": "response",
    "parameter": "param",
    "argument": "arg",
    "opt": "option",
    "msg": "message",
}
_ROLES = {
    **dict.fromkeys(("request", "param", "option", "body", "payload", "input", "arg", "query"), "request"),
    **dict.fromkeys(("response", "result", "output"), "response"),
    **dict.fromkeys(("config", "setting"), "config"),
    **dict.fromkeys(("type", "kind"), "type"),
    **dict.fromkeys(("state", "status"), "status"),
}
_VARIANT_WORDS = _word_set(
    """create update patch put upsert delete edit save new add insert partial draft base common summary
    preview brief detail full in out raw resolved normalized parsed stored persisted internal private public
    row record entity db layer override overlay default filter form prop chunk delta start end
    request response reduced simple minimal lite with without allowed"""
)
_GENERIC = _word_set(
    """request response config type status prop context data info item entry node error event mode meta
    metadata model base value schema env"""
)


class Likeness(IntEnum):
    OPPOSED = 0
    """Variants of one thing that differ on purpose: `CreateUser` and `UpdateUser`."""
    UNRELATED = 1
    TOUCHING = 2
    """They share a word that tells something."""
    SIMILAR = 3
    SAME = 4


@cache
def fold(name: str) -> str:
    """Equal for the snake, camel and kebab spellings of a name."""
    return re.sub(r"(?<=.)[_-]", "", name).casefold()


@cache
def words(name: str) -> tuple[str, ...]:
    """Without conventional affixes, versions and plurals."""
    found = [_singular(word.casefold()) for word in _WORD.findall(name.replace("BuiltIn", "Builtin"))]
    found = [_SPELLINGS.get(word, word) for word in found if not re.fullmatch(r"v\d+", word)]
    while len(found) > 1 and found[0] in _PREFIXES:
        found.pop(0)
    while len(found) > 1 and found[-1] in _SUFFIXES:
        found.pop()
    return tuple(dict.fromkeys(found))


@cache
def concepts(name: str) -> frozenset[str]:
    return frozenset(_ROLES.get(word, word) for word in words(name))


def is_named_after(guard: str, name: str) -> bool:
    """`isFinished(run): run is Run` narrows on purpose; only a guard named after its type restates it."""
    return set(words(guard)) - _PREFIXES <= set(words(name))


def is_response_of(response: str, name: str) -> bool:
    *subject, last = words(response) or ("",)
    return last in ("response", "out", "read", "public") and tuple(subject) == words(name)


def is_generic(name: str) -> bool:
    return concepts(name) <= _GENERIC


@cache
def likeness(first: str, second: str) -> Likeness:
    # The order of words means nothing in a long name, or in one with spaces, which was put together here.
    is_unordered = " " in first + second or len(words(first)) > 2
    if (is_unordered and set(words(first)) == set(words(second))) or "".join(words(first)) == "".join(
        words(second)
    ):
        return Likeness.SAME
    ours, theirs = concepts(first), concepts(second)
    if (ours ^ theirs) & _VARIANT_WORDS:
        return Likeness.OPPOSED
    if ours == theirs or ((ours < theirs or theirs < ours) and len(ours ^ theirs) <= 2):
        return Likeness.SIMILAR
    return Likeness.TOUCHING if (ours & theirs) - _GENERIC else Likeness.UNRELATED


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "uses")):
        return word[:-2]
    return (
        word[:-1] if word.endswith("s") and len(word) > 3 and not word.endswith(("ss", "us", "is")) else word
    )
