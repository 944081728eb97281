"""Generates applications whose routes are reached through random routers, files and idioms."""

import importlib
import sys
from contextlib import contextmanager
from itertools import count

import django
from django.conf import settings

from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from tests.support import write_files

VERBS = ["get", "post", "put", "patch", "delete"]


def configure_django():
    if not settings.configured:
        settings.configure(
            DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        )
        django.setup()


@contextmanager
def running(root, files):
    """The module `main` of the package `generated`, really imported, and the endpoints that we read of it."""
    files = {f"generated/{name}.py": text for name, text in ({"__init__": ""} | files).items()}
    project = Project(str(write_files(root, files)))
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
    try:
        yield importlib.import_module("generated.main"), project, list(find_endpoints(project, project.files))
    finally:
        sys.path.remove(str(root))
        for name in [name for name in sys.modules if name.partition(".")[0] == "generated"]:
            del sys.modules[name]


class Application:
    """Each router has a file, and is mounted on one that was made before it."""

    head = root = ""

    def __init__(self, random):
        self.random = random
        self._numbers = count()

    def fresh(self, word):
        return f"{word}{next(self._numbers)}"

    def files(self):
        files = {"settings": "class Settings:\n    base = '/base'\nsettings = Settings()\nNAME = 'named'\n"}
        files["main"] = self._module(self.root, 0, files)
        return files

    def _module(self, made, depth, files):
        lines = [self.head, "from .settings import NAME, settings", made]
        lines += (self.route() for _ in range(self.random.randint(1, 4)))
        for _ in range(self.random.randint(depth == 0, 2) if depth < 2 else 0):
            name = self.fresh("part")
            files[name] = self._module(self.router(name), depth + 1, files)
            lines.append(self._mounting(name))
        return "\n".join(lines) + "\n"

    def _mounting(self, name):
        imported, child = self.random.choice(
            [
                (f"from . import {name}", f"{name}.router"),
                (f"from generated.{name} import router as {name}_router", f"{name}_router"),
            ]
        )
        return f"{imported}\n" + self.random.choice(
            [
                self.mount("router", child),
                f"for child in [{child}]:\n    {self.mount('router', 'child')}",
                f"def add_{name}(host):\n    {self.mount('host', child)}\nadd_{name}(router)",
            ]
        )

    def prefix(self):
        word = self.fresh("p")
        return self.random.choice([f"'/{word}'", f"settings.base + '/{word}'", f"f'/{{NAME}}/{word}'"])


class FastApiApplication(Application):
    head = """
from typing import Annotated, Generic, Literal, TypeVar
from fastapi import APIRouter, Body, Depends, FastAPI, Form, Header, Query, Request
from pydantic import BaseModel, Field
T = TypeVar("T")
class Item(BaseModel):
    item_name: str = Field(alias="itemName")
    size: int = 1
    state: Literal["new", "used"]
class Owner(BaseModel):
    age: int
    items: list[Item] = []
class Page(BaseModel, Generic[T]):
    rows: list[T]
    total: int
class Sorting:
    def __init__(self, order: Literal["up", "down"] = "up"): ...
def paging(skip: int = 0, take: Annotated[int, Query(le=50)] = 10): ...
class Own(APIRouter):
    def __init__(self, where, **options):
        super().__init__(prefix=where, **options)
"""
    root = "router = FastAPI()"
    queries = (
        "q: str",
        "flag: bool | None = None",
        "tags: list[str] = Query([])",
        "low: int = Query(3, ge=1, alias='Low')",
        "word: Annotated[str, Query(max_length=4)]",
        "agent: str = Header()",
        "request: Request",
        "page=Depends(paging)",
        "sorting: Annotated[Sorting, Depends()]",
    )
    bodies = (
        "",
        "item: Item",
        "items: list[Item]",
        "item: Item, owner: Owner",
        "item: Item = Body(embed=True)",
        "note: str = Body()",
        "note: Annotated[str, Body()], count: int = Body(2)",
        "title: str = Form(), rank: int = Form(0)",
    )
    models = ("Item", "list[Owner]", "Page[Item]", "Owner | None", "dict[str, int]")

    def router(self, name):
        options = self.random.choice(["", ", dependencies=[Depends(paging)]"])
        return self.random.choice(
            [
                "router = APIRouter()",
                f"router = APIRouter(prefix={self.prefix()}{options})",
                f"router = Own({self.prefix()}{options})",
                f"def make(where):\n    return APIRouter(prefix=where)\nrouter = make({self.prefix()})",
            ]
        )

    def mount(self, host, child):
        return f"{host}.include_router({child}{self.random.choice(['', f', prefix={self.prefix()}'])})"

    def route(self):
        choice, name = self.random.choice, self.fresh("handle")
        verb, has_key = choice(VERBS), choice([True, False])
        parameters = self.random.sample(self.queries, self.random.randint(0, 3))
        parameters += ["key: int"] * has_key + [choice(self.bodies) if verb in VERBS[1:4] else ""]
        listed = ", ".join(filter(None, parameters))
        model = choice(self.models)
        options, result = choice([(f", response_model={model}", ""), (", status_code=201", f" -> {model}")])
        path = f"'/{name}{choice(['/{key}', '/{key:int}/more']) * has_key}'"
        handler = f"def {name}({'*, ' * bool(listed)}{listed}){result}: ..."
        return choice(
            [
                f"@router.{verb}({path}{options})\n{handler}",
                f"@router.api_route({path}, methods=['{verb.upper()}']{options})\n{handler}",
                f"{handler}\nrouter.add_api_route({path}, {name}, methods=['{verb.upper()}']{options})",
                f"for part in ('/a', '/b'):\n    @router.{verb}(part + {path}{options})\n    {handler}",
            ]
        )


class FlaskApplication(Application):
    head = "from flask import Blueprint, Flask\nfrom flask.views import MethodView"
    root = "router = Flask(__name__, static_folder=None)"

    def router(self, name):
        return f"router = Blueprint('{name}', __name__{self._url_prefix()})"

    def mount(self, host, child):
        return f"{host}.register_blueprint({child}{self._url_prefix()})"

    def _url_prefix(self):
        return self.random.choice(["", f", url_prefix={self.prefix()}"])

    def route(self):
        choice, name = self.random.choice, self.fresh("view")
        path = f"'/{name}{choice(['', '/', '/<key>', '/<int(min=1):key>/more', '/<path:key>'])}'"
        verbs = self.random.sample(VERBS, 2)
        view = f"def {name}(): ..."
        methods = "".join(f"    def {verb}(self): ...\n" for verb in verbs)
        return choice(
            [
                f"@router.route({path})\n{view}",
                f"@router.{verbs[0]}({path})\n{view}",
                f"@router.route({path}, methods={verbs})\n{view}",
                f"{view}\nrouter.add_url_rule({path}, '{name}', {name}, methods={verbs})",
                f"class C{name}(MethodView):\n{methods}"
                f"router.add_url_rule({path}, view_func=C{name}.as_view('{name}'))",
            ]
        )
