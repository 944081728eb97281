"""Tells whether two names of variables are likely to be meant as one."""

from difflib import SequenceMatcher

_LIKE_A_TYPO = 0.85
_INDIRECT = ("FILE", "PATH")
"""`DB_PASSWORD_FILE` is a second way to give `DB_PASSWORD`."""


def are_nearly_one(offered: str, read: str) -> bool:
    ours, theirs = offered.upper().split("_"), read.split("_")
    if "".join(ours) == "".join(theirs):
        return True
    short, long = sorted((ours, theirs), key=len)
    if len(short) < 2:
        return False
    if len(short) < len(long):
        return _has_prefix(long, short) or _has_one_more_word(long, short)
    changed = [words for words in zip(ours, theirs, strict=True) if words[0] != words[1]]
    if len(changed) == 1:
        return _is_respelled(*changed[0], is_last=ours[-1] != theirs[-1])
    # The first word names the subject. Two settings of one subject keep their words in the same places.
    return ours[0] == theirs[0] and len(set(ours) - set(theirs)) < 2 <= len(set(ours) & set(theirs))


def _has_prefix(long: list[str], short: list[str]) -> bool:
    """Two words alone, as in `API_KEY`, end the names of many subjects."""
    return len(short) > 2 and long[-len(short) :] == short


def _has_one_more_word(long: list[str], short: list[str]) -> bool:
    """A number is no such word, since code counts through `MIRROR_1_URL` and its like."""
    places = (place for place in range(1, len(long)) if long[place].isalpha())
    shortened = (long[:place] + long[place + 1 :] for place in places)
    return short in shortened and (long[-1] == short[-1] or long[-1] not in _INDIRECT)


def _is_respelled(first: str, second: str, *, is_last: bool) -> bool:
    """One word is shortened or slightly changed."""
    short, long = sorted((first, second), key=len)
    if not (short + long).isalpha() or (short, long) == ("HTTP", "HTTPS") or len(short) < 3:
        return False
    is_typo = long[:2] == short[:2] and SequenceMatcher(None, short, long).ratio() >= _LIKE_A_TYPO
    return is_typo or (is_last and long.startswith(short)) or {short, long} == {"URI", "URL"}
