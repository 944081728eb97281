"""The endpoints of a project with their callers, as text, JSON or an OpenAPI document."""

import re
from collections.abc import Callable
from typing import Any

from contractlint.core.source import Span
from contractlint.endpoints.export import openapi_document
from contractlint.endpoints.links import Link
from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.survey import Survey
from contractlint.reports.plain import json_document, plural, printable

VERSION = 1


def _callers(survey: Survey) -> dict[Endpoint, list[Link]]:
    ordered = sorted(
        (*survey.endpoints, *survey.tools.all), key=lambda endpoint: (endpoint.path, endpoint.method)
    )
    callers: dict[Endpoint, list[Link]] = {endpoint: [] for endpoint in ordered}
    for link in survey.links:
        if link.endpoint:
            callers[link.endpoint].append(link)
    return callers


def _gaps(survey: Survey) -> list[Gap]:
    return [gap for gap in (*survey.gaps, *survey.unread, *survey.tools.gaps) if not gap.is_third_party]


def _place(span: Span) -> dict[str, Any]:
    return {"file": span.source.path, "line": span.source.position(span.start)[0]}


def _line(span: Span) -> str:
    return "{file}:{line}".format_map(_place(span))


def _path(link: Link) -> str | None:
    if link.call.path is None or not re.match(r"/|$", link.call.path):
        return link.call.path
    return "/" + "/".join(link.path)


def _text(survey: Survey) -> str:
    lines = []
    for endpoint, links in _callers(survey).items():
        note = "" if endpoint.is_mounted else "  (not mounted)"
        lines.append(f"{endpoint.method} {endpoint.path}  {_line(endpoint.span)}{note}")
        for link in links:
            why = survey.why_untyped(link)
            lines.append(f"    {_line(link.call.span)}" + f"  untyped: {why}" * bool(why))
    if unlinked := [link for link in survey.links if not link.endpoint]:
        lines += ["", "Calls that are not linked:"]
        for link in unlinked:
            target = f"{link.call.method or '?'} {link.call.host}{_path(link) or '?'}"
            lines.append(f"    {_line(link.call.span)}  {target}: {link.why}")
    if gaps := _gaps(survey):
        lines += ["", "Routes that cannot be read:"]
        lines += (f"    {_line(gap.span)}  under {gap.prefix or '/'}: {gap.reason}" for gap in gaps)
    counts = survey.counts()
    totals = f"{plural(counts['endpoints'], 'endpoint')} and {plural(counts['calls'], 'call')}"
    lines += [""] * bool(lines)
    lines.append(
        f"{totals}: {counts['linked_calls']:,} linked, {counts['typed_calls']:,} with shapes on both ends."
    )
    if outgoing := counts["outgoing_calls"]:
        lines[-1] += f" Not counted: {plural(outgoing, 'outgoing call')}."
    return "".join(f"{printable(line)}\n" for line in lines)


def _json(survey: Survey) -> str:
    endpoints = [
        {
            "method": endpoint.method,
            "path": endpoint.path,
            **_place(endpoint.span),
            "framework": endpoint.framework,
            "mounted": endpoint.is_mounted,
            "calls": [_caller(survey, link) for link in links],
        }
        for endpoint, links in _callers(survey).items()
    ]
    unlinked = [
        {**_place(link.call.span), "method": link.call.method, "path": _path(link), "why": link.why}
        for link in survey.links
        if not link.endpoint
    ]
    unreadable = [{**_place(gap.span), "prefix": gap.prefix, "why": gap.reason} for gap in _gaps(survey)]
    lists = {"endpoints": endpoints, "unlinked": unlinked, "unreadable": unreadable}
    return json_document({"version": VERSION, **lists, "summary": survey.counts()})


def _caller(survey: Survey, link: Link) -> dict[str, Any]:
    why = survey.why_untyped(link)
    return _place(link.call.span) | ({"untyped": why} if why else {})


def _openapi(survey: Survey) -> str:
    return json_document(openapi_document(survey.project, survey.endpoints))


ENDPOINT_FORMATS: dict[str, Callable[[Survey], str]] = {"text": _text, "json": _json, "openapi": _openapi}
