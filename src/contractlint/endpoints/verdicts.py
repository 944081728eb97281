"""Decides which differences between calls and their endpoints break something."""

from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.requests import Requests
from contractlint.endpoints.responses import Responses
from contractlint.endpoints.survey import Survey


def breakages(survey: Survey, *, strict: bool) -> list[Breakage]:
    """One type often serves several calls, so nothing is judged until all responses have been compared."""
    links = [link for link in survey.links if link.endpoint and not link.why]
    responses = Responses(survey, links, extras=strict)
    requests = Requests(survey, responses)
    sent = [found for link in links for found in requests.differences(link)]
    if strict:
        return [*sent, *responses.differences]
    return [*filter(requests.breaks, sent), *filter(responses.breaks, responses.differences)]
