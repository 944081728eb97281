"""Recognises what a bundler wrote, wherever it was committed. To evaluate it would take minutes."""

import re

_LARGEST_SOURCE = 1 << 20
_MINIFIED = re.compile(r"^(?=.{5000}).*?(?:function|\bvar )", re.M)


def is_minified(text: str) -> bool:
    return len(text) > 5000 and _MINIFIED.search(text) is not None


def is_bundle(text: str) -> bool:
    return len(text) > _LARGEST_SOURCE or is_minified(text)
