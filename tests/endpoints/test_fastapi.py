import pytest

from tests.endpoints.python_servers import found_in, summary

HEAD = """
from typing import Annotated, Generic, TypeVar
from fastapi import APIRouter, Body, Depends, FastAPI, Form, Header, Query, Request, UploadFile
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import OAuth2PasswordBearer
from pydantic import BaseModel, Field
import fastapi_pagination as pages, vendor

T = TypeVar("T")
class Tool(BaseModel):
    tool_name: str = Field(alias="toolName")
    note: str | None = None
class Owner(BaseModel):
    age: int
class Page(BaseModel, Generic[T]):
    items: list[T]
class Row:
    pass
def paging(skip: int = 0, token=Depends(OAuth2PasswordBearer("t"))): ...
Paging = Annotated[dict, Depends(paging)]
def find_owner() -> Owner: ...
def find_rows() -> list[Row]: ...
app = FastAPI()
"""

TOOL = "{toolName: string, note?: string/null}"
EXCHANGES = [
    ("", "key: int, q: str, size=3, h: str = Header()", "", "{q: string, size?} | {} | ?"),
    ("", "a: Annotated[list[int], Query(alias='A')], b: int = Query(...)", "", "{A: [int], b: int} | {} | ?"),
    ("", "page: Paging", "", "{skip?: int} | {} | ?"),
    ("dependencies=[Depends(paging)]", "", "", "{skip?: int} | {} | ?"),
    ("", "owner: Owner = Depends()", "", "{age: int} | {} | ?"),
    ("", "owner: Annotated[Owner, Query()]", "", "{age: int} | {} | ?"),
    ("", "user=Depends(vendor.user)", "", "{...} | ? | ?"),
    ("", "session: vendor.Session, owner: Owner", "", "{...} | {age: int} | ?"),
    ("", "data: dict", "data['a'], data.get('b')", "{} | {a, b?} | ?"),
    ("", "data: dict", "vendor.save(data)", "{} | ? | ?"),
    ("response_model=list[dict]", "", "return [{'a': 1}]", "{} | {} | [{a: 1}]"),
    ("response_model=list[dict]", "", "return vendor.rows", "{} | {} | [{...}]"),
    ("", "tool: Tool", "", f"{{}} | {TOOL} | ?"),
    ("", "a: Owner, b: int = Body(1)", "", "{} | {a: {age: int}, b?: int} | ?"),
    ("", "name: str = Body()", "", "{} | string | ?"),
    ("", "name: str = Body(embed=True)", "", "{} | {name: string} | ?"),
    ("", "files: list[UploadFile], n: int = Form(0)", "", "{} | form {files, n?: int} | ?"),
    (
        "",
        "r: Request",
        "d = await r.json(); d['a'], d.get('b'), r.query_params.get('c')",
        "{c?} | {a, b?} | ?",
    ),
    ("", "r: Request", "Owner(**await r.json())", "{} | {age: int} | ?"),
    ("", "r: Request", "vendor.handle(await r.body())", "{} | ? | ?"),
    ("", "r: Request", "vendor.handle(r)", "{...} | ? | ?"),
    ("response_model=Page[Owner]", "", "", "{} | {} | {items: [{age: int}]}"),
    (
        "response_model=pages.Page[Owner]",
        "",
        "",
        "{...} | {} | {items: [{age: int}], total, page, size, pages}",
    ),
    ("response_model=list[Tool]", "", "", "{} | {} | [{toolName: string, note: string/null}]"),
    (
        "response_model=Tool, response_model_by_alias=False, response_model_exclude_none=True",
        "",
        "",
        "{} | {} | {tool_name: string, note?: string}",
    ),
    ("response_model=Tool, response_model_exclude_unset=True", "", "", f"{{}} | {{}} | {TOOL}"),
    ("response_model=Tool, response_model_exclude={'note'}", "", "", "{} | {} | {toolName: string}"),
    ("", "", "return {'all': [Owner(age=n) for n in vendor.ages]}", "{} | {} | {all: [{age: int}]}"),
    ("", "", "return find_owner()", "{} | {} | {age: int}"),
    ("", "", "return find_rows()", "{} | {} | ?"),
    ("", "", "return Tool().model_dump()", "{} | {} | {tool_name: string, note: string/null}"),
    ("", "", "d = Owner().model_dump(); d['more'] = 1; return d", "{} | {} | {age: int, more: 1}"),
    ("", "", "return JSONResponse({'a': 1}) if vendor.ok else JSONResponse({}, 404)", "{} | {} | {a: 1}"),
    ("", "", "return {'a': 1} if vendor.ok else FileResponse('a')", "{} | {} | ?"),
]


@pytest.mark.parametrize(("options", "parameters", "body", "expected"), EXCHANGES)
def test_the_exchange_of_a_handler(tmp_path, options, parameters, body, expected):
    handler = f"@app.post('/{{key}}', {options})\nasync def handle({parameters}):\n    {body or '...'}\n"
    endpoints, _ = found_in(tmp_path, {"api.py": HEAD + handler})
    assert summary(endpoints["POST /{key}"]) == expected


def test_a_factory_gives_each_router_its_own_model_and_prefix(tmp_path):
    source = """
def crud(name, model):
    router = APIRouter(prefix=f"/{name}")
    @router.put("", response_model=list[model])
    def put(item: model): ...
    return router

for name, model in {"owners": Owner, "tools": Tool}.items():
    app.include_router(crud(name, model))
"""
    endpoints, gaps = found_in(tmp_path, {"api.py": HEAD + source})
    assert (sorted(endpoints), gaps) == (["PUT /owners", "PUT /tools"], [])
    assert summary(endpoints["PUT /owners"]) == "{} | {age: int} | [{age: int}]"


def test_prefixes_from_settings_and_routes_in_a_loop(tmp_path):
    source = """
        import os
        from fastapi import APIRouter, FastAPI
        from pydantic import Field
        from pydantic_settings import BaseSettings

        class Settings(BaseSettings):
            api: str = Field(default="/api")

        class Versioned(APIRouter):
            def __init__(self):
                super().__init__(prefix=os.getenv("VERSION", "/v1"))
                self.add_api_route("/ping", self.ping, methods=["HEAD"])

            def ping(self): ...

        router = Versioned()
        for word in ("a", "b"):
            @router.get(f"/{word}/{{rest:path}}")
            def read(rest): ...
        router.post("/c")(read)
        app = FastAPI()
        app.include_router(router, prefix=Settings().api)
    """
    endpoints, gaps = found_in(tmp_path, {"api.py": source})
    assert gaps == []
    assert sorted(endpoints) == [
        "GET /api/v1/a/{*rest}",
        "GET /api/v1/b/{*rest}",
        "HEAD /api/v1/ping",
        "POST /api/v1/c",
    ]


def test_starlette_lists_its_routes(tmp_path):
    source = """
        from starlette.applications import Starlette
        from starlette.endpoints import HTTPEndpoint
        from starlette.responses import JSONResponse
        from starlette.routing import Mount, Route, WebSocketRoute

        async def search(request):
            return JSONResponse({"hits": request.query_params["q"]})

        class Note(HTTPEndpoint):
            async def delete(self, request): ...

        inner = [Route("/search", search), Route("/{n:int}", Note), WebSocketRoute("/live", search)]
        app = Starlette(routes=[Mount("/notes", routes=inner)])
    """
    endpoints, gaps = found_in(tmp_path, {"api.py": source})
    assert (sorted(endpoints), gaps) == (["DELETE /notes/{n}", "GET /notes/search"], [])
    assert summary(endpoints["GET /notes/search"]) == "{q} | {} | {hits}"


def test_a_controller_has_the_parameters_of_its_attributes(tmp_path):
    source = """
class Base:
    page: Paging
class Controller(Base):
    @app.get("/a")
    def read(self, q: str) -> Owner: ...
"""
    endpoints, _ = found_in(tmp_path, {"api.py": HEAD + source})
    assert summary(endpoints["GET /a"]) == "{q: string, skip?: int} | {} | {age: int}"


def test_what_cannot_be_read_is_one_gap_each(tmp_path):
    source = """
        import importlib, os, vendor
        from fastapi import APIRouter, FastAPI
        from fastapi.staticfiles import StaticFiles
        app, filled = FastAPI(), APIRouter()
        vendor.fill(filled)
        app.include_router(vendor.router, prefix="/vendor")
        app.include_router(importlib.import_module(os.name).router, prefix="/plugins")
        app.include_router(filled, prefix="/filled")
        app.mount("/static", StaticFiles())
    """
    _, gaps = found_in(tmp_path, {"api.py": source})
    assert [(gap.prefix, gap.is_third_party) for gap in gaps] == [
        ("/vendor", True),
        ("/plugins", False),
        ("/static", True),
        ("/filled", False),
    ]


def test_decorators_of_the_checkout_that_register_a_route(tmp_path):
    source = """
def protected(method, path, **options):
    def decorate(handler):
        return method(path, **options)(vendor.requires("admin")(handler))
    return decorate

def versioned(path):
    return app.put("/v2" + path)

@protected(app.get, "/a", response_model=Owner)
def read(q: int): ...

@versioned("/b")
def write(owner: Owner): ...
"""
    endpoints, gaps = found_in(tmp_path, {"api.py": HEAD + source})
    assert gaps == []
    assert {name: (summary(endpoint), endpoint.span.text[:9]) for name, endpoint in endpoints.items()} == {
        "GET /a": ("{q: int} | {} | {age: int}", "protected"),
        "PUT /v2/b": ("{} | {age: int} | ?", "versioned"),
    }


def test_an_application_that_is_made_in_either_of_two_branches(tmp_path):
    main = """
        import os
        from fastapi import FastAPI
        if os.getenv("DOCS"):
            app = FastAPI()
        else:
            app = FastAPI(docs_url=None)

        @app.get("/a")
        def read(): ...
    """
    other = "from main import app\n@app.get('/b')\ndef read(): ...\n"
    endpoints, gaps = found_in(tmp_path, {"main.py": main, "other.py": other})
    assert (sorted(endpoints), gaps) == (["GET /a", "GET /b"], [])
