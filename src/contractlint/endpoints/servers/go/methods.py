"""The methods of a route that names none, from the tests of `r.Method` in its handler."""

from contractlint.endpoints.model import ANY_METHOD
from contractlint.endpoints.servers.go.handlers import read_handler
from contractlint.endpoints.servers.go.reading import Reading
from contractlint.endpoints.servers.go.statuses import is_success
from contractlint.endpoints.servers.go.wrappers import unwrapped
from contractlint.evaluate.origins.values import Closure, Origin


def accepted_methods(handler: Origin) -> list[str]:
    others = read_handler(handler, ANY_METHOD) if _may_test_method(handler) else Reading()
    tested = dict.fromkeys(others.tested_methods)
    kept = [method for method in tested if not _refuses(read_handler(handler, method))]
    ignores_others = not (others.replies or others.statuses or others.lost or others.targets)
    return kept if kept and (_refuses(others) or ignores_others) else [*kept, ANY_METHOD]


def _may_test_method(handler: Origin) -> bool:
    return any(
        "Method" in inner.span.source.text for _, inner in unwrapped(handler) if isinstance(inner, Closure)
    )


def _refuses(reading: Reading) -> bool:
    answers = any(map(is_success, reading.statuses)) or "writer" in reading.lost
    return any(reading.statuses) and not answers and not reading.targets
