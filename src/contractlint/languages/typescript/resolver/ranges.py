"""npm's version ranges, as far as they tell a workspace member from another release of it."""

import re

_VERSION = re.compile(r"v?(\d{1,16})\.(\d{1,16})\.(\d{1,16})(?:[-+].*)?")
_COMPARATOR = re.compile(r"([<>]=?|~>?|[=^]?)v?((?:\d{1,16}|[xX*])(?:\.(?:\d{1,16}|[xX*])){0,2})([-+].*)?")


def rules_out(wanted: str, version: str) -> bool:
    """Whether a version is surely outside a range. A tag, a URL or a protocol rules out nothing."""
    found = _VERSION.fullmatch(version)
    if not found:
        return False
    if _VERSION.fullmatch(wanted):
        return wanted.lstrip("v") != version.lstrip("v")
    numbers = tuple(map(int, found.groups()))
    return not any(
        all(_may_hold(comparator, numbers) for comparator in _comparators(choice))
        for choice in wanted.split("||")
    )


def _comparators(choice: str) -> list[str]:
    words = re.sub(r"(?<=[<>=~^])\s+", "", choice).split()
    return [f">={words[0]}", f"<={words[2]}"] if len(words) == 3 and words[1] == "-" else words


def _may_hold(comparator: str, version: tuple[int, ...]) -> bool:
    found = _COMPARATOR.fullmatch(comparator)
    if not found:
        return True
    operator = found[1]
    bound = tuple(map(int, re.findall(r"\d+", re.split(r"[xX*]", found[2])[0])))
    stated = version[: len(bound)]
    if operator.startswith(("<", ">")):
        if stated == bound:
            # Pre-release tags are not ordered here, so they get the benefit of the doubt.
            return operator.endswith("=") or bool(found[3])
        return (stated < bound) == operator.startswith("<")
    fixed = len(bound)
    if operator == "^":
        fixed = next((index + 1 for index, number in enumerate(bound) if number), fixed)
    elif operator.startswith("~"):
        fixed = min(fixed, 2)
    return stated >= bound and version[:fixed] == bound[:fixed]
