"""Decides which differences between calls and their endpoints break something."""

from collections.abc import Hashable

from msgspec.structs import replace

from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.links import Link
from contractlint.endpoints.loose_replies import LooseReplies
from contractlint.endpoints.requests import Requests
from contractlint.endpoints.responses import Responses
from contractlint.endpoints.survey import Survey


def breakages(survey: Survey, *, strict: bool) -> list[Breakage]:
    """Where several servers have the route, only what would break with each of them counts."""
    links = [link for link in survey.links if link.endpoint and not link.why]
    rivals = {link: [replace(link, endpoint=rival) for rival in link.rivals] for link in links}
    found = _judged(survey, [*links, *(rival for others in rivals.values() for rival in others)], strict)
    faults = {(one.link, _fault(one)) for one in found}
    return [
        replace(one, is_dead=not (survey.liveness.is_live(one.link) or survey.liveness.is_library))
        for one in found
        if one.link in rivals and all((rival, _fault(one)) in faults for rival in rivals[one.link])
        if not one.link.call.is_only_inherited
    ]


def _judged(survey: Survey, links: list[Link], strict: bool) -> list[Breakage]:
    """One type often serves several calls, so nothing is judged until all responses have been compared."""
    responses = Responses(survey, links, strict=strict)
    requests = Requests(survey, responses, strict=strict)
    sent = [found for link in links for found in requests.differences(link)]
    if strict:
        return [*sent, *responses.differences]
    found = [*filter(requests.breaks, sent), *filter(responses.breaks, responses.differences)]
    return [*found, *LooseReplies(survey, links).differences(found)]


def _fault(found: Breakage) -> Hashable:
    return found.part, found.mismatch.difference.code, found.mismatch.difference.path
