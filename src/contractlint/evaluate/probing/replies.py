"""Recognises the calls by which a request handler refuses its input."""

import re

from contractlint.evaluate.running.calling import is_error_class
from contractlint.evaluate.running.effects import CONTINUATION
from contractlint.evaluate.values import Closure, Record, Site

_NEXT_LINK = re.compile(r"\s*\.")
_CLIENT_ERROR = re.compile(
    r"(?:(?:[sS]tatus(?:Code|_code)?|writeHead|\bcode|abort)\s*[:=(]|[}\"'`],)\s*4(?:00|22)\b|BAD_REQUEST|UNPROCESSABLE"
)


def answers_with_client_error(site: Site) -> bool:
    """Recognises calls such as `reply.json(problem, 400)` and `reply.status(400).send(problem)`."""
    span = site.span
    is_last_link = not _NEXT_LINK.match(span.source.text, span.end)
    has_callback = any(isinstance(argument, Closure) for argument in site.everything)
    return is_last_link and not has_callback and bool(_CLIENT_ERROR.search(span.text))


def hands_on_error(site: Site) -> bool:
    """Recognises calls such as `next(new Error("why"))`."""
    is_error = isinstance(site[0], Record) and site[0].kind == "instance" and is_error_class(site[0].of)
    return is_error and bool(CONTINUATION.match(site.span.text))
