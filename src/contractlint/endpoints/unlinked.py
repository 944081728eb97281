"""The findings on calls that have no endpoint, and on routes that cannot be read."""

from collections import Counter
from collections.abc import Iterator

from contractlint.core.findings import Finding
from contractlint.endpoints.diagnosis import NO_ENDPOINT
from contractlint.endpoints.links import Link, name_of
from contractlint.endpoints.model import INVOKE
from contractlint.endpoints.naming import caller_name
from contractlint.endpoints.survey import Survey
from contractlint.endpoints.wording import and_others, other_calls


def unlinked_findings(survey: Survey, *, strict: bool) -> Iterator[Finding]:
    causes: dict[str, list[Link]] = {}
    for link in survey.links:
        if link.outcome == "missing":
            causes.setdefault(link.cause, []).append(link)
    yield from (_missing(survey, links, strict) for links in causes.values())
    if absent := [link for link in survey.links if link.outcome == "absent"]:
        yield _absent(absent, strict)
    yield from _gaps(survey, strict)
    for gap in survey.unread:
        yield Finding(
            code="unreadable",
            severity="error" if strict else "warning",
            message=f"{gap.reason}, so its calls and routes are not known",
            locations=(gap.span.locate(),),
            subject=(gap.span.source.path,),
            help="Save it as UTF-8, or exclude it.",
        )
    if strict:
        yield from _not_followed(survey)
    else:
        yield from (_damaged(link) for link in survey.links if link.call.is_damaged)


def _damaged(link: Link) -> Finding:
    return Finding(
        code="unreadable",
        severity="warning",
        message=link.why,
        locations=(link.call.span.locate(),),
        subject=(link.call.span.source.path,),
        help="Mend the file, or leave it out of `from`.",
    )


def _missing(survey: Survey, links: list[Link], strict: bool) -> Finding:
    meant = (link for link in links if not (link.call.is_fallback or _is_default_reading(link, survey)))
    live = next(filter(survey.liveness.is_live, meant), None)
    first = live or links[0]
    links = [first, *(link for link in links if link is not first)]
    caller = caller_name(survey.project, first.call.span)
    subject = "nothing answers" if first.call.method == INVOKE else "no endpoint answers"
    message = f"{subject} {first.route}, which {caller} calls{and_others(len(links) - 1)}"
    locations = [first.call.span.locate(f"calls {first.route}")]
    if first.why != NO_ENDPOINT:
        message += f": {first.why}"
    if nearest := first.nearest:
        is_other = nearest.is_mounted or first.why == NO_ENDPOINT
        message += f"; did you mean {name_of(nearest)}?" * is_other
        locations.append(nearest.span.locate(f"answers {name_of(nearest)}" if is_other else "is not served"))
    advice = "Mend the call or the route. If another server answers it, list it in `elsewhere`."
    if not live:
        advice = "It is only a fallback, or nothing uses the function that makes it. Remove it if it is dead."
    return Finding(
        code="missing-endpoint",
        severity="error" if live or strict else "warning",
        message=message,
        locations=(*locations, *other_calls(links)),
        subject=(first.cause,),
        details=tuple(sorted({link.route for link in links} | ({"in use"} if live else set()))),
        help=advice,
    )


def _is_default_reading(link: Link, survey: Survey) -> bool:
    """The same call works with an optional method or end of its path, which may well always be given."""
    call = link.call
    for other in (one for one in survey.links if one.endpoint and one.call.span == call.span):
        if other.path == link.path and call.method == "GET":
            return True
        if other.call.method == call.method and other.path[:-1] == link.path:
            return True
    return False


def _absent(links: list[Link], strict: bool) -> Finding:
    routes = list(dict.fromkeys(link.route for link in links))
    return Finding(
        code="missing-endpoint",
        severity="error" if strict else "warning",
        message=f"the server of {routes[0]}{and_others(len(links) - 1)} seems not to be in the checkout",
        locations=(links[0].call.span.locate(f"calls {routes[0]}"), *other_calls(links)),
        subject=("absent server",),
        details=tuple(sorted(routes)),
        help="Add its OpenAPI file to `to`, or its paths to `ignore`. `contractlint endpoints` lists them.",
    )


def _gaps(survey: Survey, strict: bool) -> Iterator[Finding]:
    """Routes that no call may need cannot hide a mistake, so they are only a warning."""
    hidden = Counter(link.cause for link in survey.links if link.outcome == "hidden")
    subjects: Counter[tuple[str, ...]] = Counter()
    for gap in {gap.span: gap for gap in survey.gaps if not gap.is_third_party}.values():
        count = hidden[repr(gap.span)]
        subject = (gap.span.source.path, " ".join(gap.span.text.split())[:80])
        subjects[subject] += 1
        effect = (
            f", so {count} call{'s' * (count > 1)} under {gap.prefix or '/'} went unchecked" if count else ""
        )
        yield Finding(
            code="unreadable",
            severity="error" if count or strict or not survey.links else "warning",
            message=gap.reason + effect,
            locations=(gap.span.locate(),),
            subject=(*subject, str(subjects[subject])),
            help="Spell the route or mount out, or list its paths in `ignore`.",
        )


def _not_followed(survey: Survey) -> Iterator[Finding]:
    subjects: Counter[tuple[str, ...]] = Counter()
    for link in survey.links:
        if link.outcome == "unknown" or (link.endpoint and link.why):
            span = link.call.span
            subject = (span.source.path, " ".join(span.text.split())[:80])
            subjects[subject] += 1
            yield Finding(
                code="unreadable",
                message=f"this call cannot be followed: {link.why}",
                locations=(span.locate(),),
                subject=(*subject, str(subjects[subject])),
                help="Spell out its method and path, or leave its file out of `from`.",
            )


def unread_findings(survey: Survey, *, strict: bool) -> list[Finding]:
    """On the parts of requests and responses that were passed over, once the links have been compared."""
    findings = (
        Finding(
            code="unreadable",
            severity="error" if strict else "warning",
            is_only_counted=not strict,
            message=f"a call cannot be compared in full: {reason}",
            locations=(span.locate(),),
            subject=(span.source.path, reason),
            help="State its type in the checkout, or list the route in `ignore`.",
        )
        for span, reason in survey.unread_parts.items()
    )
    return list({finding.id: finding for finding in findings}.values() if strict else findings)
