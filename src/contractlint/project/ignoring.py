"""The rules of `.gitignore` files. Git itself is not asked, so they hold in a plain folder too."""

import re
from itertools import groupby

_TOKEN = re.compile(r"(?<![^/])\*\*+(?:/|$)|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+\]|\\.|.", re.DOTALL)
_IN_BRACKETS = re.compile(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_WITHOUT_TRAILING_SPACE = re.compile(r"(?:\\.|[^ \\]| +(?=[^ ]))*")
_CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z"}


class IgnoreFile:
    """Paths are given from the project's root, and those of folders end in `/`.

    `below` is the path to drop from their start (the file's own folder), and `above` the path to put there
    instead, for a file that lies above the root.
    """

    def __init__(self, text: str, below: str = "", above: str = "") -> None:
        self._skip = len(below)
        self._above = above
        lines = [found[0] for line in text.splitlines() if (found := _WITHOUT_TRAILING_SPACE.match(line))]
        rules = [line for line in reversed(lines) if line.strip("!/") and not line.startswith("#")]
        # The last rule that matches decides, so each run of rules with one sign is tried at once.
        anchored = (rule.lstrip("!/") for rule in rules if "/" in rule[:-1])
        self._anchors = {re.split(r"[*?[\\]", rule)[0] for rule in anchored}
        self._runs = []
        for keeps, run in groupby(rules, lambda rule: rule.startswith("!")):
            patterns = [rule[keeps:] for rule in run]
            by_name = _compile([pattern for pattern in patterns if "/" not in pattern[:-1]])
            by_path = _compile([pattern.removeprefix("/") for pattern in patterns if "/" in pattern[:-1]])
            self._runs.append((not keeps, by_name, by_path))

    def decide(self, folder: str, names: set[str]) -> dict[str, bool]:
        """For each name that a rule matches, whether it is ignored."""
        start = self._above + folder[self._skip :]
        answers: dict[str, bool] = {}
        for ignored, by_name, by_path in reversed(self._runs):
            if by_name:
                answers.update(dict.fromkeys(filter(by_name.fullmatch, names), ignored))
            if by_path and any(start.startswith(fixed) or fixed.startswith(start) for fixed in self._anchors):
                matches = by_path.fullmatch
                answers.update({name: ignored for name in names if matches(start + name)})
        return answers


def ignored_names(chain: tuple[IgnoreFile, ...], folder: str, names: set[str]) -> set[str]:
    """`chain` holds the files that bear on the folder, outermost first."""
    answers: dict[str, bool] = {}
    for file in chain:
        answers |= file.decide(folder, names)
    return {name for name, ignored in answers.items() if ignored}


def _compile(patterns: list[str]) -> re.Pattern[str] | None:
    choices = [
        _translate(pattern.rstrip("/")) + ("/" if pattern[-1] == "/" else "/?") for pattern in patterns
    ]
    return re.compile("|".join(choices), re.DOTALL) if choices else None


def _translate(pattern: str) -> str:
    """The regular expression for one rule."""
    parts = []
    is_atomic = False
    tokens = _TOKEN.findall(pattern)
    for index, token in enumerate(tokens):
        if is_atomic and token[0] == "*":
            parts.append(")")
            is_atomic = False
        if token.startswith("**") and (index == 0 or tokens[index - 1].endswith("/")):
            is_last = index == len(tokens) - 1
            parts.append("(?:.*/)?" if token[-1] == "/" else ".*[^/]" if is_last else "[^/]*")
        elif token[0] == "*":
            # Between two stars of one name the earliest match is as good as any, so none is tried twice.
            is_atomic = next((later[0] for later in tokens[index + 1 :] if later[0] in "*/"), "") == "*"
            parts.append("(?>[^/]*?" if is_atomic else "[^/]*")
        else:
            parts.append(_one_character(token))
    return "".join(parts) + "(?<!/)"


def _one_character(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token[0] == "[":
        return _brackets(token[1:-1]) if token != "[" else "(?!)"
    return re.escape(token[-1])


def _brackets(inside: str) -> str:
    is_negated = inside[0] in "!^"
    members = "".join(
        _CLASSES.get(name, "") if name else re.escape(low) + (f"-{re.escape(high)}" if high > low else "")
        for name, low, high in _IN_BRACKETS.findall(inside[is_negated:])
    )
    return f"(?!/)[{'^' * is_negated}{members}]" if members else "(?!)"
