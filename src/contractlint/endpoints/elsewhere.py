"""The calls whose server is not in the checkout, where a rule lists them.

From one commit alone, a router that was deleted looks like a server that lives elsewhere. The list tells.
"""

from collections.abc import Callable, Iterable

from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.linking import ANOTHER_SERVER
from contractlint.endpoints.links import Link
from contractlint.endpoints.matching import resource


def seems_elsewhere(link: Link) -> bool:
    """It is taken to go to another server only because so many calls like it have no endpoint."""
    is_outvoted = link.why == ANOTHER_SERVER and not link.is_base_proven and bool(link.frameworks)
    return link.outcome == "absent" or is_outvoted


def hold_to_list(links: Iterable[Link], is_listed: Callable[[Link], bool]) -> None:
    for link in links:
        if link.outcome == "missing" and is_listed(link):
            link.settle("absent", "`elsewhere` says that its server is not in the checkout")
        elif seems_elsewhere(link) and not is_listed(link):
            link.settle("missing", NO_ENDPOINT, f"/{'/'.join(resource(link.path))}/**")
