"""The libraries whose calls are read."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.clients.libraries import Client, Libraries
from contractlint.endpoints.clients.request import VERBS
from contractlint.endpoints.clients.search import Search
from contractlint.endpoints.model import Call
from contractlint.evaluate.origins.search import paths_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project

_HERE = "contractlint.endpoints.clients"
_METHODS = (*VERBS, "request")

CLIENTS = [
    Client("typescript", ("fetch",), f"{_HERE}.fetch:read", ("fetch",)),
    Client(
        "typescript",
        ("axios",),
        f"{_HERE}.axios:read",
        ("axios", "postForm", "putForm", "patchForm", "$get", "$post", "$put", "$patch", "$delete"),
        _METHODS,
    ),
    Client("typescript", ('"ky"', "'ky'", "ky-universal"), f"{_HERE}.ky:read", ("ky",), VERBS),
    Client(
        "typescript",
        ("ofetch", "$fetch", "useFetch", "useLazyFetch"),
        f"{_HERE}.ofetch:read",
        ("ofetch", "$fetch", "useFetch", "useLazyFetch"),
        ("raw",),
    ),
    Client("typescript", ("@angular/common/http",), f"{_HERE}.angular:read", (), _METHODS),
    Client(
        "typescript",
        ('"swr', "'swr"),
        f"{_HERE}.swr:read",
        ("useSWR", "useSWRImmutable", "useSWRInfinite", "useSWRMutation", "useSwr"),
    ),
    Client("typescript", ("@tauri-apps/api", "__TAURI"), f"{_HERE}.tauri:read", ("invoke",)),
    Client(
        "python",
        ("import requests", "from requests", "import httpx", "from httpx"),
        f"{_HERE}.python_http:read",
        (),
        (*_METHODS, "stream"),
    ),
    Client(
        "go",
        ("net/http",),
        f"{_HERE}.go_http:read",
        ("NewRequest", "NewRequestWithContext"),
        ("Get", "Head", "Post", "PostForm"),
    ),
]


def find_calls(project: Project, paths: Sequence[str]) -> Iterator[Call]:
    """The calls that stand in these files. The wrappers that they go through may be in any other."""
    wanted = set(paths)
    for language in dict.fromkeys(client.language for client in CLIENTS):
        files = [path for path in project.files if getattr(language_of(path), "name", "") == language]
        if wanted.isdisjoint(files):
            continue
        signed = {
            client: found
            for client in CLIENTS
            if client.language == language
            and (found := list(paths_mentioning(project, files, *client.signs)))
        }
        if signed:
            search = Search(project.service(Tracer), Libraries(signed), files, wanted)
            yield from (call for call in search.calls() if call.span.source.path in wanted)
