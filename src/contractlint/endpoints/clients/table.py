"""The libraries whose calls are read."""

from collections.abc import Iterator, Sequence

from contractlint.endpoints.clients.libraries import Client, Libraries
from contractlint.endpoints.clients.request import VERBS
from contractlint.endpoints.clients.texts import Texts
from contractlint.endpoints.model import Call
from contractlint.endpoints.scope import Scope
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.languages.suffixes import PAGE_SUFFIXES
from contractlint.languages.table import LANGUAGES, Language
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

_HERE = "contractlint.endpoints.clients"
_METHODS = (*VERBS, "request")

CLIENTS = [
    Client("typescript", ("fetch",), f"{_HERE}.fetch:read", ("fetch",)),
    Client(
        "typescript",
        ("EventSource", "sendBeacon"),
        f"{_HERE}.events:read",
        ("EventSource", "fetchEventSource", "sendBeacon"),
    ),
    Client("typescript", ("XMLHttpRequest(",), f"{_HERE}.opened:read_xhr", (), ("open",)),
    Client(
        "typescript",
        tuple(f"{module}.{name}(" for module in ("http", "https") for name in ("request", "get")),
        f"{_HERE}.opened:read_node",
        (),
        ("request", "get"),
    ),
    Client(
        "typescript",
        ("$.ajax", "$.get", "$.post", "jQuery.ajax", "jQuery.get", "jQuery.post"),
        f"{_HERE}.jquery:read",
        ("ajax", "getJSON"),
        ("get", "post"),
    ),
    Client(
        "typescript",
        ("axios", "xior"),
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
    Client(
        "typescript", ("hono/client",), f"{_HERE}.hono:read", ("$get", "$post", "$put", "$patch", "$delete")
    ),
    Client("typescript", ("createAlova",), f"{_HERE}.alova:read", ("Get", "Post", "Put", "Patch", "Delete")),
    Client("typescript", ("@angular/common/http",), f"{_HERE}.angular:read", ("httpResource",), _METHODS),
    Client(
        "typescript",
        ("openapi-fetch",),
        f"{_HERE}.openapi_fetch:read",
        ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"),
    ),
    Client(
        "typescript",
        ("openapi-react-query",),
        f"{_HERE}.openapi_fetch:read",
        ("useQuery", "useSuspenseQuery", "queryOptions", "useMutation"),
    ),
    Client("typescript", ("@reduxjs/toolkit/query",), f"{_HERE}.rtk_query:read", (), ("query", "mutation")),
    Client(
        "typescript",
        ("@hey-api/", "openapi-typescript-codegen", "OpenAPI Generator"),
        f"{_HERE}.generated:read",
        ("__request", "toPathString"),
        _METHODS,
    ),
    Client(
        "typescript",
        ('"swr', "'swr"),
        f"{_HERE}.swr:read",
        ("useSWR", "useSWRImmutable", "useSWRInfinite", "useSWRMutation", "useSwr"),
    ),
    Client(
        "typescript",
        ('"umi"', "'umi'", "@umijs/max", "umi-request"),
        f"{_HERE}.umi:read",
        (),
        _METHODS,
    ),
    Client(
        "typescript",
        ("superagent", *(f"{before}request{quote}" for before in "/-" for quote in "'\"")),
        f"{_HERE}.other_packages:read",
        (),
        VERBS,
    ),
    Client("typescript", ("@tauri-apps/api", "__TAURI"), f"{_HERE}.tauri:read", ("invoke",)),
    Client(
        "python",
        tuple(
            f"{before} {name}"
            for before in ("import", "from", ",")
            for name in ("requests", "httpx", "aiohttp")
        ),
        f"{_HERE}.python_http:read",
        (),
        (*_METHODS, "stream"),
    ),
    Client(
        "python",
        ("urllib.request", "urllib import request"),
        f"{_HERE}.urllib:read",
        ("urlopen",),
        ("Request",),
    ),
    Client(
        "go",
        ("net/http",),
        f"{_HERE}.go_http:read",
        ("NewRequest", "NewRequestWithContext"),
        ("Get", "Head", "Post", "PostForm"),
    ),
]


def client_suffixes(language: Language) -> tuple[str, ...]:
    return language.suffixes + (PAGE_SUFFIXES if language.name == "typescript" else ())


def find_calls(project: Project, paths: Sequence[str]) -> Iterator[Call]:
    """The calls that stand in `paths`. The wrappers that they go through may be in other files."""
    wanted, scope = set(paths), project.service(Scope)
    for language in LANGUAGES:
        suffixes = client_suffixes(language)
        if not any(path.endswith(suffixes) for path in paths):
            continue
        own = (path for path in project.files if path.endswith(suffixes))
        files = [path for path in own if path in wanted or scope.is_product(path)]
        pages = [path for path in files if path.endswith(PAGE_SUFFIXES)]
        idle = set(pages).difference(files_holding(project, pages, "<script"))
        files = [path for path in files if path not in idle]
        clients = [client for client in CLIENTS if client.language == language.name]
        # A search for many words at once is quicker than one for each.
        with_sign = files_holding(project, files, *(sign for client in clients for sign in client.signs))
        signed = {
            client: found for client in clients if (found := files_holding(project, with_sign, *client.signs))
        }
        if signed:
            # A run that recalls the calls needs none of the code that finds them.
            from contractlint.endpoints.clients.search import Search

            texts = Texts(project, files)
            search = Search(project.service(Tracer), Libraries(signed, texts), texts)
            yield from (call for call in search.calls() if call.span.source.path in wanted)
