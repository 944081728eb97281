"""The spelling of JavaScript module names."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from contractlint.languages.targets import Target

T = TypeVar("T")
_NODE_MODULES = """assert async_hooks buffer child_process cluster console constants crypto dgram
diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process
punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi
worker_threads zlib assert/strict dns/promises fs/promises inspector/promises path/posix path/win32
readline/promises stream/consumers stream/promises stream/web timers/promises util/types"""
NODE_MODULES = frozenset(_NODE_MODULES.split())
_QUERY = re.compile(r"(?<=[^/])[?#].*")
_PACKAGE = re.compile(r"/?((?:@[^/]*/)?[^/@]*)(?:@[^/]*)?(.*)", re.DOTALL)


def is_relative(specifier: str) -> bool:
    return specifier.startswith(("./", "../")) or specifier in (".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """`@a/b@1/c` gives `@a/b` and `./c`."""
    found = _PACKAGE.match(specifier)
    return (found[1], f".{found[2].rstrip('/')}") if found else (specifier, ".")


def external(specifier: str) -> Target:
    if specifier.startswith(("node:", "bun:")) or specifier in NODE_MODULES:
        module = specifier if ":" in specifier else f"node:{specifier}"
        return Target("stdlib", "", module, module.partition("/")[0])
    if "://" in specifier:
        return Target("third-party", "", specifier, specifier)
    package, subpath = split_package(specifier[4:] if specifier.startswith(("npm:", "jsr:")) else specifier)
    return Target("third-party", "", package + subpath[1:], package)


def best_pattern(patterns: Mapping[str, T], name: str) -> tuple[str, str] | None:
    """The key that is the name, or else the most exact one with a `*`, and the text that the star took."""
    if name in patterns:
        return name, ""
    fitting = []
    for pattern in patterns:
        start, star, end = pattern.partition("*")
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            fitting.append((len(start), len(end), pattern, name[len(start) : len(name) - len(end)]))
    return max(fitting)[2:] if fitting else None


def keys_for(name: str) -> Iterator[str]:
    """The keys of an import map that fit a name, longest first."""
    yield name
    while "/" in name:
        name = name.rpartition("/")[0]
        yield from (f"{name}/", name)


def without_query(specifier: str) -> str:
    """`./logo.svg?raw` gives `./logo.svg`."""
    return _QUERY.sub("", specifier)
