"""Tauri's `invoke`."""

import re

from contractlint.endpoints.clients.libraries import Libraries
from contractlint.endpoints.clients.request import BODY, Request, first_type, given
from contractlint.endpoints.model import INVOKE
from contractlint.evaluate.origins.queries import match_name
from contractlint.evaluate.origins.values import Origin, Site

_CALL = re.compile(r"(?:@tauri-apps/api|window\.__TAURI(?:_INTERNALS)?__)(?:[./](?:core|tauri))?\.invoke")


def read(site: Site, callee: Origin, _: Libraries) -> Request | None:
    command = site.argument(0) if match_name(callee, _CALL) else None
    if command is None:
        return None
    return Request(
        site=site,
        library="tauri",
        method=INVOKE,
        url=command,
        body=given(site.argument(1)),
        reply=BODY,
        reply_types=first_type(site),
    )
