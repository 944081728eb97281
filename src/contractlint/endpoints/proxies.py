"""What a checkout's settings say about the way from a client to its server."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct

from contractlint.core.source import Source, Span
from contractlint.endpoints.matching import Segments, is_catch_all, segments
from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.naming import definition_at
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES, is_tool_config
from contractlint.project.checkout import Project
from contractlint.project.paths import join

PASSES_ON = re.compile(
    r"(?i:\b\w*proxy\w*|\bforward\w*)(?:\.\w+)?\(|\bfetch\([^;]*\.(?:originalUrl|url|pathname)\b"
    r"|\bhttpx\.|\brequests\.request\(|\btoNodeHandler\(|\bWrap[HF]\("
)
"""Matches the text of a handler that gives the request to another server."""
_STRIPS = (
    re.compile(r"replace\(\s*/\^((?:\\/[\w-]+)+)(?:\\/)?/\w*,\s*(['\"`])/?\2"),  # Vite
    re.compile(r"['\"]\^((?:/[\w-]+)+)/?['\"]\s*:\s*(['\"])/?\2"),  # webpack and Angular
)
_SOURCE = r"""source:\s*['"`](?P<old>/[^'"`]*)['"`]"""
_DESTINATION = r"""destination:\s*(?:.\w+://)?[^/\n]*(?P<new>(?:/[^'"`?]*)?)[^'"`]*['"`]"""
_NEXT_RULES = (re.compile(rf"{_SOURCE},\s*{_DESTINATION}"), re.compile(rf"{_DESTINATION},\s*{_SOURCE}"))
_NEXT_CONFIGS = tuple(f"next.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts"))
_USES_PROXY = re.compile(r"""^\s*\w+\.use\(\s*['"](/[\w/-]*)['"],\s*\w*[pP]roxy""", re.M)
_NGINX_CONFIG = re.compile(r"\.conf(?:\.(?:template|tmpl|j2))?$")
_NGINX_RULE = re.compile(
    r"location\s+(?:\^~\s*)?(?P<old>(?:/[\w-]+)+)/?\s*\{(?:[^{}]|\{[^{}]*\})*?"
    r"\bproxy_pass\s+https?://[^/;\s]+(?P<new>/[\w/-]*)\s*;"
)
_NGINX_REWRITE = re.compile(
    r"\brewrite\s+\^?(?P<old>(?:/[\w-]+)+)/?\??\(/?\.[*+]\)\$?\s+(?P<new>[\w/-]*)\$1\s+break\s*;"
)
_CREATE_REACT_APP = "src/setupProxy.js"
_REST = ":rest*"


class Rewrite(Struct, frozen=True):
    """Its paths are spelled as in Next.js: `:name` is one segment, and `:name*` all the rest."""

    old: Segments
    new: Segments

    def applied_to(self, path: Segments) -> Segments | None:
        has_rest = bool(self.old) and self.old[-1].endswith(("*", "+"))
        fixed = self.old[:-1] if has_rest else self.old
        if len(path) < len(fixed) or (len(path) > len(fixed) and not has_rest):
            return None
        values = {self.old[-1]: path[len(fixed) :]} if has_rest else {}
        for wanted, given in zip(fixed, path, strict=False):
            if wanted.startswith(":"):
                values[wanted] = (given,)
            elif wanted != given:
                return None
        return tuple(part for segment in self.new for part in values.get(segment, (segment,)))


def stripping(prefix: Segments) -> Rewrite:
    return Rewrite((*prefix, _REST), (_REST,))


def rewrites_of(project: Project, package: str) -> list[Rewrite]:
    """What the development proxy of a client's package, or an nginx before the server, does to a path."""
    names = [name for name in project.list_dir(package) if is_tool_config(name) or "proxy" in name]
    if project.is_file(join(package, _CREATE_REACT_APP)):
        names.append(_CREATE_REACT_APP)
    found: list[Rewrite] = []
    for path in paths_mentioning(project, (join(package, name) for name in names), "ewrite"):
        source = project.source(path)
        prefixes = (match[1] for pattern in _STRIPS for match in pattern.finditer(source.text))
        found += (stripping(segments(prefix.replace("\\", ""))) for prefix in prefixes)
        found += (rewrite for rewrite, _ in _next_rules(source))
    return list(dict.fromkeys([*found, *project.service(_nginx_rules)]))


def _nginx_rules(project: Project) -> list[Rewrite]:
    """A `proxy_pass` whose address has a path puts that in place of the prefix of its `location`.

    So does a `rewrite` that keeps the rest of the path.
    """
    configs = (path for path in project.files if ".conf" in path and _NGINX_CONFIG.search(path))
    texts = (project.source(path).text for path in paths_mentioning(project, configs, "proxy_pass"))
    return [
        Rewrite((*segments(rule["old"]), _REST), (*segments(rule["new"]), _REST))
        for text in texts
        for pattern in (_NGINX_RULE, _NGINX_REWRITE)
        for rule in pattern.finditer(re.sub(r"#.*", "", text))
    ]


def _next_rules(source: Source) -> Iterator[tuple[Rewrite, Span]]:
    for rule in (rule for pattern in _NEXT_RULES for rule in pattern.finditer(source.text)):
        yield Rewrite(segments(rule["old"]), segments(rule["new"])), source.span(*rule.span())


def proxy(span: Span, prefix: str) -> Gap:
    return Gap(span, "this is a proxy", prefix, is_third_party=True, is_possible=True, serves="proxy")


def proxies_of(project: Project, files: Sequence[str], endpoints: Sequence[Endpoint]) -> Iterator[Gap]:
    """Catch-all routes that pass a request on, proxies on any router, and rewrites to another host."""
    with_routes = {endpoint.span.source.path for endpoint in endpoints if not is_catch_all(endpoint)}
    for endpoint in filter(is_catch_all, endpoints):
        span = endpoint.span
        if span.source.path not in with_routes:
            span = span.source.span(0, len(span.source.text))
        elif (around := definition_at(project, span)) and around.extent.text.startswith("@"):
            span = around.extent
        if endpoint.method not in ("GET", "HEAD", "OPTIONS") and PASSES_ON.search(span.text):
            yield proxy(endpoint.span, endpoint.path.rpartition("/")[0])
    scripts = (file for file in files if file.endswith(JAVASCRIPT_SUFFIXES))
    for source in map(project.source, paths_mentioning(project, scripts, "http-proxy")):
        yield from (proxy(source.span(*use.span()), use[1]) for use in _USES_PROXY.finditer(source.text))
    for path in paths_mentioning(project, project.files_named(_NEXT_CONFIGS), "rewrites"):
        for rewrite, span in _next_rules(project.source(path)):
            if not re.search(r"destination:\s*./", span.text):
                yield proxy(span, "/" + "/".join(takewhile(lambda part: ":" not in part, rewrite.old)))


def lacks_submodule(project: Project) -> bool:
    """Whether a git submodule is not checked out, so that part of the server may be missing."""
    for path in paths_mentioning(project, [".gitmodules"], "path"):
        folders = re.findall(r"^\s*path\s*=\s*(.*\S)", project.source(path).text, re.MULTILINE)
        return any(not project.list_dir(folder) for folder in folders)
    return False
