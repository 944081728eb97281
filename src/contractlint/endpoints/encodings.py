"""JSON that is sent to an endpoint which takes only a form, and the reverse."""

import re

from contractlint.endpoints.breakages import Breakage
from contractlint.endpoints.links import Link
from contractlint.endpoints.mismatches import Mismatch
from contractlint.endpoints.model import Call, Endpoint
from contractlint.endpoints.naming import definition_at
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES
from contractlint.project.checkout import Project
from contractlint.shapes.differences import Difference
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize

_PLAIN_LIBRARIES = frozenset({"fetch", "ky", "ofetch", "angular", "requests", "httpx", "aiohttp"})
"""They send a body in the way that the call shows. A generated client may be told to convert it."""
_CONVERTS = {
    "json": re.compile(r"form-data|urlencoded|transformRequest|FormData\(|\bqs\.stringify"),
    "form": re.compile(r"application/json|transformRequest|formToJSON|fromEntries"),
}
"""For each encoding, the signs that axios makes the other of it."""


def wrong_encoding(project: Project, link: Link, endpoint: Endpoint) -> Breakage | None:
    taken = endpoint.exchange.takes_only
    if taken != endpoint.exchange.encoding or taken == link.call.exchange.encoding:
        return None
    if not _is_sent_as_shown(project, link.call):
        return None
    difference = Difference(code="type-drift", written_at=link.call.span, read_at=endpoint.span)
    return Breakage(link, endpoint, "body", Mismatch("value", difference), True, needs=taken)


def _is_sent_as_shown(project: Project, call: Call) -> bool:
    body = call.exchange.body
    if body is None or not any(record.fields for record in normalize(body.writes).shapes(Object)):
        return False
    return (
        not _may_be_converted(project, call) if call.library == "axios" else call.library in _PLAIN_LIBRARIES
    )


def _may_be_converted(project: Project, call: Call) -> bool:
    """Axios changes the encoding if a header says so, in the call or in the setup of its instance."""
    around = definition_at(project, call.span)
    scripts = (path for path in project.files if path.endswith(JAVASCRIPT_SUFFIXES))
    setups = paths_mentioning(project, scripts, "axios.create", ".interceptors.request", ".defaults.")
    texts = ((around.extent if around else call.span).text, *(project.source(path).text for path in setups))
    return any(map(_CONVERTS[call.exchange.encoding].search, texts))
