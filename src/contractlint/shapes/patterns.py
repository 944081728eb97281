"""String patterns and formats: testing a string against them, and making strings that pass."""

import re
from functools import cache

_SECONDS_PER_MATCH = 0.2
_CLOCK = r"\d\d:\d\d(:\d\d(\.\d+)?)?"
_ZONE = r"([zZ]|[-+]\d\d:?\d\d)"
_LOCAL = rf"\d{{4}}-\d\d-\d\d[Tt ]{_CLOCK}"
_URI = ("https://example.com/a", r"[a-zA-Z][\w+.-]*:\S*")
_BASE64 = r"[\w+/\r\n-]*={0,2}"
# Libraries disagree at the edges of each format, so these refuse only what all of them refuse.
_FORMATS = {
    "date-time": ("2020-01-02T03:04:05Z", _LOCAL + _ZONE),
    "date-time-local": ("2020-01-02T03:04:05", _LOCAL),
    "iso-date-time": ("2020-01-02T03:04:05Z", f"{_LOCAL}{_ZONE}?"),
    "date": ("2020-01-02", r"\d{4}-\d\d-\d\d"),
    "time": ("03:04:05", f"{_CLOCK}{_ZONE}?"),
    "time-local": ("03:04:05", _CLOCK),
    "duration": ("PT5M", r"-?P\S+"),
    "email": ("a@example.com", r"[^@]+@[^@\s]+"),
    "uuid": ("0b7e8f0c-5d3a-4c1e-9a2b-6f4d8e1c7a35", r"(urn:uuid:)?[\da-fA-F-]{32,36}"),
    "uri": _URI,
    "url": _URI,
    "hostname": ("example.com", r"[\w.-]+"),
    "byte": ("YWJj", _BASE64),
    "base64": ("YWJj", _BASE64),
    "ulid": ("01ARZ3NDEKTSV4RRFFQ69G5FAV", r"[\da-zA-Z]{26}"),
    "ipv4": ("192.0.2.1", r"\d+\.\d+\.\d+\.\d+"),
    "ipv6": ("2001:db8::1", r"[\da-fA-F.]*:[\da-fA-F:.]+(%\S+)?"),
}


def fits_format(name: str, text: str) -> bool:
    return name not in _FORMATS or re.fullmatch(_FORMATS[name][1], text) is not None


def format_example(name: str | None) -> str | None:
    """None for a format that is only an annotation here."""
    return _FORMATS[name][0] if name in _FORMATS else None


@cache
def matches(pattern: str, text: str) -> bool | None:
    """None if the pattern is malformed or runs away."""
    import regex

    try:
        if not re.match(r"\(\?[a-z]*m", pattern):
            # Python's `$` also matches before a last line break.
            pattern = re.sub(r"(\\.|\[(?:\\.|[^\]\\])*\])|\$", lambda found: found[1] or r"\Z", pattern)
        # `[^]` is JavaScript's way to write any character.
        compiled = regex.compile(pattern.replace("[^]", r"[\s\S]"), regex.ASCII * (r"\p" not in pattern))
        return compiled.search(text, timeout=_SECONDS_PER_MATCH) is not None
    except (regex.error, TimeoutError, RecursionError, OverflowError):
        return None


@cache
def pattern_examples(pattern: str) -> list[str]:
    """Strings that are likely to match, shortest first and the same on every run."""
    from random import Random

    from rstr.xeger import Xeger

    plain = re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", pattern)
    plain = re.sub(r"\\p\{(\w+)\}", lambda found: {"Lu": "A", "N": "1", "Nd": "1"}.get(found[1], "a"), plain)
    plain = re.sub(r"\{(\d+),\d{3,}\}", r"{\1,}", plain)
    # Repeats inside repeats would multiply into huge strings, so open ones stay short.
    plain = re.sub(r"(?<![\\(?*+}])([*+])(?![^\[]*(?<!\\)\])", lambda m: "{%d,3}" % (m[1] == "+"), plain)  # noqa: UP031
    generator = Xeger(Random(0))
    try:
        examples = {generator.xeger(plain) for _ in range(24)}
    except (re.error, KeyError, ValueError, IndexError, RecursionError, OverflowError):
        return []
    return sorted(examples, key=lambda text: (not text.isprintable(), len(text), text))
