"""The method and path of a request, and what they still depend on."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from contractlint.endpoints.bases import is_local
from contractlint.endpoints.clients.edits import edits_of
from contractlint.endpoints.clients.request import Request
from contractlint.endpoints.clients.spelling import HOLE, is_absolute, is_blank, ways_of, written
from contractlint.endpoints.model import INVOKE
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import Spelling, call_of, holes, spellings, string
from contractlint.evaluate.origins.values import (
    Argument,
    Attribute,
    Class,
    Computed,
    Element,
    Frame,
    Instance,
    Library,
    Origin,
    Result,
    Text,
    Unknown,
    alternatives,
)
from contractlint.languages.suffixes import PAGE_SUFFIXES
from contractlint.shapes.model import remembered

_HOST = re.compile(rf"(?:[a-z{HOLE}]+:|{HOLE}(?=//(?:[\w.-]*{HOLE}|localhost)))?//[^/]*")
_DOUBLED_SLASH = re.compile(r"^//(?!localhost)(?=[\w-]+/)")
"""A base of "/" before a path. With no scheme, dot or port, it is no host."""
_OPEN_BASE = re.compile(rf"{HOLE}+(?::[\d{HOLE}]+|/{HOLE}+(?=[a-z]))?")
_UP_TO_A_PORT = re.compile(rf"[^/]*//{HOLE}:(?:\d+|{HOLE})")
"""Such an address leaves no room for a base path, whatever its host is."""
_PLACEHOLDER = re.compile(rf"{HOLE}|\{{\w+\}}|(?<=/):\w+")
_RELATIVE = re.compile(r"(?!\w+://)[\w.]")
_ONLY_A_PREFIX = re.compile(rf"(?:/|{HOLE}|api|rest|v\d+)*")
_NAMES_A_PATH = re.compile(r"(?i)(?:path|url|uri|endpoint|route|resource|action|suffix)s?\b")
_NAMES_A_QUERY = re.compile(r"(?i)query|qs\b|param|search|filter|stringify|urlencode|\bq\b")
_NAMES_A_BASE = re.compile(r"(?i)base|host|origin|server|domain|prefix|root")
_OWN_ROOT = re.compile(r"(?:window\.)?\$SCRIPT_ROOT|[{\s]*request\.(?:script_root|root_path)\b[\w\s|}]*")
"""Flask's names for where the application is mounted. Its routes start there."""
_MAX_ROOT_DEPTH = 6


class Target(Struct):
    path: str | None
    host: str = ""
    has_open_base: bool = False
    base_name: str = ""
    queries: list[Spelling] = []
    """What follows the question mark, in each spelling that comes to this path."""
    wanted: list[Origin] = []
    """The holes that may be more than one segment's value, so that it pays to find what fills them."""
    segments: list[Origin] = []
    """The other holes: the base, and the values of segments."""


def methods_of(request: Request) -> tuple[list[str], list[Origin]]:
    """The methods that are known, and the holes that stand for others."""
    if isinstance(request.method, str):
        return [request.method.upper()], []
    ways = spellings(request.method)
    known = [written(way).upper() for way in ways if not holes(way)]
    unknown = [hole for way in ways for hole in holes(way) if not is_blank(hole)]
    return list(dict.fromkeys(known)), unknown


def with_own_method(request: Request) -> Request:
    """For a function that nothing calls, and whose optional settings could replace the method it states."""
    known, unknown = methods_of(request)
    roots = list(_roots(unknown))
    is_optional = all(isinstance(root, Argument) and root.parameter.default for root in roots)
    return replace(request, method=known[0]) if len(known) == 1 and roots and is_optional else request


def targets_of(request: Request) -> list[Target]:
    return remembered(request, "targets", lambda: _targets(request))


def _targets(request: Request) -> list[Target]:
    ways = ways_of(request.url)
    if request.method == INVOKE:
        return [Target(None if holes(way) else written(way), wanted=holes(way)) for way in ways]
    targets: list[Target] = []
    for way in ways:
        bases = ways_of(request.base) if request.base and not is_absolute(written(way)) else [()]
        targets += (_target(_joined(base, way)) for base in bases)
    for target in (target for target in targets if _is_moved(target, request)):
        target.path = None
    if request.base and _ends_in_parameter(request.base):
        # One function makes several clients, and gives each a base of its own.
        client = getattr(request.site.form.callee, "target", request.site.form.callee)
        for target in (target for target in targets if target.has_open_base):
            target.base_name += f" of {client.span.text}"
    if (blank := _blank_start(request.url)) and not any(map(_after_own_root, ways)):
        for target in (target for target in targets if not target.host and not target.has_open_base):
            target.has_open_base, target.base_name = True, repr(blank.span)
    if request.url.span.source.path.endswith(PAGE_SUFFIXES) and not request.base:
        # Such a URL is resolved against that of the page, which is not known.
        for target in targets if all(_RELATIVE.match(written(way)) for way in ways) else ():
            target.has_open_base, target.base_name = True, request.url.span.source.path
    if request.site.frame.arguments and any(target.path and not target.wanted for target in targets):
        # What a wrapper may also make of a path that is known is not another call.
        targets = [target for target in targets if target.path or _replaces_default(target)]
    return _merged(targets)


def _is_moved(target: Target, request: Request) -> bool:
    """A `URL` object, which stands among the holes of the query, is given another path after it is made."""
    made = (call_of(hole, "URL", "url.URL") for query in target.queries for hole in holes(query))
    edits = (edit for site in made if site for edit in edits_of(site.form, site.frame, request.site))
    return any(edit.name in ("pathname", "href") for edit in edits)


def _replaces_default(target: Target) -> bool:
    """The whole path is a parameter, so that the one which is known is only for callers that give none."""
    holders = alternatives(target.wanted[-1]) if target.wanted else []
    for _ in range(_MAX_ROOT_DEPTH):
        if any(isinstance(holder, Argument) and holder.frame.arguments is None for holder in holders):
            return not _is_base(target.wanted[-1])
        holders = [
            owner for one in holders if isinstance(one, Attribute) for owner in alternatives(one.owner)
        ]
    return False


def _ends_in_parameter(base: Origin) -> bool:
    ends = (way[-1] for way in ways_of(base) if len(way) > 1 and not isinstance(way[-1], str))
    return any(isinstance(choice, Argument) for end in ends for choice in alternatives(end))


def sources_of(request: Request, *, with_segments: bool = False) -> Iterator[Argument | Instance]:
    """What the method and the path are worked out from, as far as that is still open."""
    gaps = methods_of(request)[1]
    for target in targets_of(request):
        gaps += [*target.wanted, *(target.segments if with_segments else ())]
    return _roots(gaps)


def depends_on(request: Request, frame: Frame) -> bool:
    """Whether the parameters of a function decide more than the values of segments."""
    return any(isinstance(root, Argument) and root.frame is frame for root in sources_of(request))


def _roots(origins: Iterable[Origin]) -> Iterator[Argument | Instance]:
    """The parameters, and the objects with fields not yet known, that some values are worked out from.

    The nearest come first. Many ways lead to one value, and each is looked at once.
    """
    seen: set[Origin] = set()
    for _ in range(_MAX_ROOT_DEPTH):
        parts: list[Origin] = []
        for choice in (choice for origin in dict.fromkeys(origins) for choice in alternatives(origin)):
            if choice not in seen:
                seen.add(choice)
                if isinstance(choice, (Argument, Instance)):
                    yield choice
                else:
                    parts += _parts_of(choice)
        origins = parts


def _parts_of(origin: Origin) -> Sequence[Origin]:
    match origin:
        case Attribute(owner=inner) | Element(collection=inner):
            return [inner]
        case Result():
            return [origin.site.callee, *origin.site.positional[:2]]
        case Computed(operands=parts) | Text(parts=parts):
            return parts
    return ()


def _joined(base: Spelling, way: Spelling) -> Spelling:
    if not written(base) or (len(base) == 1 and not isinstance(base[0], str) and is_blank(base[0])):
        return way
    start, rest = written(base), written(way)
    if start == HOLE == rest[:1] and _identity(holes(base)[0]) == _identity(holes(way)[0]):
        return way  # The URL repeats the base, which is therefore absolute.
    if start == "/" and rest.startswith("/"):
        return way
    return (*base, *way) if start.endswith("/") or rest[:1] in ("", "?", "/") else (*base, "/", *way)


def _after_own_root(way: Spelling) -> Spelling | None:
    match [part for part in way if part != ""]:
        case [Origin() as root, str() as path, *rest] if path[0] == "/":
            return (path, *rest) if _OWN_ROOT.fullmatch(root.span.text) else None
    return None


def _target(way: Spelling) -> Target:
    before, query = _split_at_query(_after_own_root(way) or way)
    text, gaps = written(before), holes(before)
    if re.search(rf"[\w/{HOLE}]{HOLE}$", text) and _is_query(gaps[-1], text):
        text, query = text[:-1], (gaps.pop(), "&", *query)
    target = Target(None, queries=[query])
    text = _DOUBLED_SLASH.sub("/", text)
    if text.startswith((f"http:{HOLE}", f"https:{HOLE}")):
        target.wanted = gaps
        return target
    start = _HOST.match(text) or _OPEN_BASE.match(text)
    if start:
        count = start[0].count(HOLE)
        is_named = bool(re.search(r"[a-zA-Z]\.[a-zA-Z]|//[^/\0]+(?::\0)?$", start[0]))
        is_named |= bool(_UP_TO_A_PORT.fullmatch(start[0]))
        target.host = start[0].replace(HOLE, "{}") if is_named else ""
        target.has_open_base = not is_named
        # The port is all that tells the servers of one machine apart.
        is_told_by_value = not is_named or start[0].endswith(f":{HOLE}")
        target.base_name = "+".join(map(_identity, gaps[:count])) if is_told_by_value else ""
        # In `${page}api/`, the word may as well be the start of the path, so it makes another base.
        target.base_name += start[0].rpartition(HOLE)[2] if target.base_name else ""
        text = text[start.end() :]
        is_all = not text.strip("/")
        for gap in gaps[:count]:
            is_whole = is_all and gap is gaps[count - 1]
            (target.segments if _is_base(gap) and not is_whole else target.wanted).append(gap)
        gaps = gaps[count:]
        if is_all and count and (not is_named or start[0].endswith(HOLE)):
            return target
    elif not text:
        return target  # An empty string is a setting that has not been filled in.
    text = "/" + re.sub(r"^(?:\.?/)+", "", text)
    bases = list(target.segments)
    if _sort_holes(text, gaps, target):
        target.path = _PLACEHOLDER.sub("{}", re.sub(r"/[\w-]+/\.\.(?=/)", "", text))
    else:
        target.wanted = [*bases, *target.wanted]
    return target


def _sort_holes(path: str, gaps: list[Origin], target: Target) -> bool:
    """Whether the path is known well enough to be looked up."""
    # After a hole, text such as `&page=2` or `/{id}/edit` goes on from more than a base.
    is_known = not re.search(r"[&\s]", path) and not (target.has_open_base and path.startswith(f"/{HOLE}"))
    for gap, found in zip(gaps, re.finditer(HOLE, path), strict=True):
        before, is_last = path[: found.start()], not path[found.end() :].strip(f"/{HOLE}")
        is_first = bool(_ONLY_A_PREFIX.fullmatch(before))
        is_glued = before[-1].isalpha() or before[-1] == HOLE
        names_a_path = bool(_NAMES_A_PATH.search(_name_of(gap)))
        is_resource = is_first and not target.wanted
        (target.wanted if is_resource or is_glued or names_a_path else target.segments).append(gap)
        is_known &= not (is_last and (is_first or is_glued))
    return is_known


def _name_of(hole: Origin) -> str:
    for choice in alternatives(hole):
        if isinstance(choice, Argument):
            return choice.parameter.name
        if isinstance(choice, Attribute):
            return choice.name
    return hole.span.text


def _identity(base: Origin) -> str:
    """A text that is equal for one value, wherever that is used."""
    steps = ""
    for _ in range(6):
        match alternatives(base)[:1]:
            case [Attribute(name="defaults", span=span)]:
                return span.text + steps  # Each instance of a client has defaults of its own.
            case [Attribute(owner=base, name=name)]:
                steps = f".{name}{steps}"
            case [Result(site=site)]:
                base, steps = site.callee, f"(){steps}"
            case [Library(name=name)]:
                return name + steps
            case [Unknown(span=span)] if span.text.startswith("import.meta"):
                return span.text + steps
            case [Instance(of=Class(form=named))]:
                return f"{named.span.source.path}#{named.name}{steps}"
    return base.span.source.path + steps


def _blank_start(url: Origin) -> Origin | None:
    """A base that is an empty string in the code is a setting, which is filled in at run time."""
    for text in (choice for choice in alternatives(url) if isinstance(choice, Text)):
        first = next((part for part in text.parts if part.span != text.span or string(part) != ""), None)
        if first and string(first) == "":
            return first
        if first and isinstance(first, Text):
            return _blank_start(first)
    return None


def _is_base(hole: Origin) -> bool:
    """A function that takes its server as a parameter is still the one that gives the path."""
    choices = alternatives(hole)
    if any(
        isinstance(choice, Argument) and len(flow_of(choice.frame.code).functions) > 1 for choice in choices
    ):
        return False  # It makes several functions for one resource.
    is_passed = any(isinstance(choice, Argument | Attribute) for choice in choices)
    return not is_passed or bool(_NAMES_A_BASE.search(_name_of(hole)))


def _is_query(hole: Origin, text: str) -> bool:
    name = _name_of(hole)
    return bool(_NAMES_A_QUERY.search(name)) and (text[-2] != "/" or name in ("search", "queryString", "qs"))


def _split_at_query(way: Spelling) -> tuple[Spelling, Spelling]:
    for index, part in enumerate(way):
        if isinstance(part, str) and (mark := re.search("[?#]", part)):
            query = (part[mark.end() :], *way[index + 1 :]) if mark[0] == "?" else ()
            return (*way[:index], part[: mark.start()]), query
        if index > 1 and isinstance(part, str) and re.match(r"\w+=", part):
            # In `/files${separator}page=2`, the hole holds the question mark.
            return way[: index - 1], (way[index - 1], "&", *way[index:])
    return way, ()


def _merged(targets: list[Target]) -> list[Target]:
    """One for each path. A base with a default is one base, and a segment with a default is one segment."""
    kept: list[Target] = []
    for target in sorted(targets, key=_generality):
        same = next((other for other in kept if _covers(other, target)), None)
        if same is None:
            kept.append(target)
            continue
        same.queries = same.queries + target.queries
        same.base_name = same.base_name or target.base_name
        same.wanted = same.wanted + target.wanted
        same.has_open_base |= target.has_open_base and (not same.host or is_local(same.host))
    for target in kept:
        target.path = target.path and re.sub("/+", "/", target.path)
    return [target for target in targets if any(target is other for other in kept)]


def _generality(target: Target) -> tuple[int, int, bool]:
    path = target.path or ""
    return -path.count("/"), -path.count("{}"), not target.host


def _covers(general: Target, target: Target) -> bool:
    if general.path is None or target.path is None:
        return general.path == target.path
    ours, theirs = general.path.split("/")[1:], target.path.split("/")[1:]
    ours = ours[-len(theirs) :] if target.has_open_base else ours
    if len(ours) != len(theirs) or ours == theirs:
        return ours == theirs
    # With another query it is a URL of its own, and no default.
    return set(map(written, target.queries)) <= set(map(written, general.queries)) and all(
        own in ("{}", other) for own, other in zip(ours, theirs, strict=True)
    )
