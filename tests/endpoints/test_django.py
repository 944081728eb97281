import pytest

from contractlint.endpoints.servers.django.regexes import paths_of
from tests.endpoints.python_servers import found_in, summary

MODELS = """
from django.db import models
from django.utils.translation import gettext_lazy as _

class Stamped(models.Model):
    made = models.DateTimeField(auto_now_add=True)
    class Meta:
        abstract = True

class Shelf(models.Model):
    label = models.CharField(max_length=9)

class Book(Stamped):
    class Cover(models.TextChoices):
        SOFT = "soft", _("Soft")
        HARD = "hard", _("Hard")
    cover = models.CharField(choices=Cover.choices, default=Cover.SOFT)
    shelf = models.ForeignKey(Shelf, null=True, on_delete=models.CASCADE)
    title = models.TextField()
"""
HEAD = """
from django.urls import include, path
from rest_framework import generics, pagination, routers, serializers as s, status, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.response import Response
from rest_framework.views import APIView
from .models import Book, Shelf

class Shelves(s.ModelSerializer):
    class Meta:
        model = Shelf
        fields = "__all__"
"""
SHELF = "{id: int, label: string}"


def read(folder, source, **others):
    files = {"shop/__init__.py": "", "shop/models.py": MODELS, "shop/urls.py": HEAD + source}
    return found_in(folder, files | {f"shop/{name}.py": text for name, text in others.items()})


SERIALIZERS = [
    (
        "class Meta: model = Book; fields = ['title', 'cover']\n    def to_internal_value(self, data):\n"
        "        data['cover'] = 'soft'; return super().to_internal_value(data)",
        "{title: string, cover?, ...} | {title: string, cover: 'soft'/'hard'}",
    ),
    (
        "class Meta: model = Book; exclude = ['title']",
        "{cover?: 'soft'/'hard', shelf?: int/null}"
        " | {id: int, made: string, cover: 'soft'/'hard', shelf: int/null}",
    ),
    (
        "class Meta: model = Book; fields = ('title', 'shelf', 'price'); read_only_fields = ['shelf'];"
        " extra_kwargs = {'title': {'write_only': True, 'required': False}}",
        "{title?: string, price?} | {shelf: int/null, price}",
    ),
    (
        "on = Shelves(many=True, read_only=True)\n    name = s.CharField(source='title')\n"
        "    size = s.SerializerMethodField()\n    def get_size(self, book) -> int: ...\n"
        "    class Meta: model = Book; fields = ['on', 'name', 'size']",
        f"{{name: string}} | {{on: [{SHELF}], name: string, size: int}}",
    ),
    (
        "tags = s.ListField(child=s.ChoiceField([(1, 'a'), (2, 'b')]), allow_null=True, default=list)\n"
        "    class Meta: model = Book; fields = ['tags']\n    def to_representation(self, book):\n"
        "        data = super().to_representation(book); data['more'] = 1; return data",
        "{tags?: [1/2]/null} | {tags: [1/2]/null, more}",
    ),
    (
        "class Meta: model = Book; fields = ['title']\n"
        "    def to_representation(self, book): return book.title\n"
        "    def to_internal_value(self, data): ...",
        "{title?, ...} | ?",
    ),
]


@pytest.mark.parametrize(("body", "expected"), SERIALIZERS)
def test_a_serializer(tmp_path, body, expected):
    source = f"""
class Books(s.ModelSerializer):
    {body}
class Create(generics.CreateAPIView):
    serializer_class = Books
urlpatterns = [path("books/", Create.as_view())]
"""
    endpoints, _ = read(tmp_path, source)
    assert summary(endpoints["POST /books"]) == f"{{...}} | {expected}"


def test_a_viewset_with_pages_actions_and_a_serializer_for_each(tmp_path):
    source = """
class Move(s.Serializer):
    to = s.IntegerField()
class ShelfViews(viewsets.ModelViewSet):
    lookup_field = "label"
    http_method_names = ["get", "post", "patch"]
    def get_serializer_class(self):
        if self.action in ("move",):
            return Move
        return Shelves
    def get_serializer(self, *args, **kwargs):
        return super().get_serializer(*args, **kwargs)
    @action(detail=True, methods=["post"], url_path="move-to")
    def move(self, request, label):
        serializer = self.get_serializer(data=request.data)
        if not serializer.is_valid():
            return Response(serializer.errors, status=status.HTTP_400_BAD_REQUEST)
        return Response(Shelves([], many=True).data)
router = routers.DefaultRouter()
router.register("shelves", ShelfViews)
urlpatterns = router.urls
"""
    settings = """
        REST_FRAMEWORK = {
            "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.CursorPagination",
            "PAGE_SIZE": 5,
        }
    """
    endpoints, _ = read(tmp_path, source, settings=settings)
    assert {name: summary(endpoint).partition(" | ")[2] for name, endpoint in endpoints.items()} == {
        "GET /shelves": f"{{}} | {{next: string/null, previous: string/null, results: [{SHELF}]}}",
        "POST /shelves": f"{{label: string}} | {SHELF}",
        "GET /shelves/{label}": f"{{}} | {SHELF}",
        "PATCH /shelves/{label}": f"{{label?: string}} | {SHELF}",
        "POST /shelves/{label}/move-to": f"{{to: int}} | [{SHELF}]",
    }


def test_functions_and_plain_classes(tmp_path):
    source = """
import json
from django.conf import settings
from django.http import JsonResponse
from django.views.decorators.csrf import csrf_exempt

@api_view(["GET", "POST"])
def both(request):
    if request.method == "POST":
        return Response(Shelves(data=settings.DATA or request.data).data, 201)
    return Response({"n": request.query_params.get("n")})
def plain(request):
    return JsonResponse({"ok": json.loads(request.body).get("a")})
class Own(APIView):
    def delete(self, request):
        request.data["key"]
        return Response(status=204)
urlpatterns = [path("both", both), path("plain", csrf_exempt(plain)), path("own", Own.as_view())]
"""
    endpoints, _ = read(tmp_path, source)
    assert {name: summary(endpoint) for name, endpoint in endpoints.items()} == {
        "GET /both": "{n?} | ? | {n}",
        "POST /both": f"{{n?}} | {{label: string}} | {SHELF}",
        "ALL /plain": "{} | {a?} | {ok}",
        "DELETE /own": "{} | {key} | ?",
    }


def test_patterns_are_followed_through_modules_lists_and_later_additions(tmp_path):
    root = """
from django.conf import settings
from django.contrib import admin
from django.urls import include, path, re_path
from . import urls

urlpatterns = [path(f"{settings.API}/", include("shop.urls")), path("admin/", admin.site.urls)]
urlpatterns += [re_path(r"^v(?P<v>[0-9]+)/", include((urls.urlpatterns, "app")))]
urlpatterns.append(path("again/", include("shop.root")))
if settings.DEBUG:
    urlpatterns = [path("debug/", include(urls))] + urlpatterns
"""
    source = "@api_view()\ndef view(request): ...\nurlpatterns = [path('<int:key>/', view)]\n"
    endpoints, gaps = read(tmp_path, source, root=root, settings="ROOT_URLCONF = 'shop.root'\nAPI = 'api'\n")
    assert sorted(endpoints) == ["GET /api/{key}", "GET /debug/{key}", "GET /v{v}/{key}"]
    assert all(endpoint.is_mounted for endpoint in endpoints.values())
    assert [(gap.prefix, gap.is_third_party) for gap in gaps] == [("/admin", True)]


@pytest.mark.parametrize(
    ("regex", "paths"),
    [
        (r"^a/(?P<key>[^/.]+)/b\.json$", ["a/{key}/b.json"]),
        (r"^a(?:/(?P<key>\d+))?/?$", ["a/{key}/", "a/{key}", "a/", "a"]),
        (r"^(new|old)/(\d{4})/(?P<file>.*)$", ["new/{value}/{*file}", "old/{value}/{*file}"]),
        (r"^(?!api/).*", ["{*rest}"]),
    ],
)
def test_the_paths_of_a_regular_expression(regex, paths):
    assert paths_of(regex) == paths


def test_patterns_that_another_file_spreads_are_listed_only_there(tmp_path):
    source = """
@api_view()
def view(request):
    return Response(Book.objects.filter(shelf=1).values("id", "title"))
urlpatterns = [path("a/", view)]
"""
    outer = """
        from django.urls import include, path
        from .urls import urlpatterns as inner
        urlpatterns = [path("api/", include([*inner]))]
    """
    endpoints, _ = read(tmp_path, source, outer=outer)
    assert {name: summary(found) for name, found in endpoints.items()} == {
        "GET /api/a": "{} | {} | [{id, title}]"
    }


def test_serializers_and_views_that_lead_back_to_themselves_or_cannot_be_parsed(tmp_path):
    source = """
class Tree(s.Serializer):
    below = s.SerializerMethodField()
    other = Forest(many=True)
    broken = s.CharField(x y)
    def get_below(self, node):
        return Tree(node.below, many=True).data
class Forest(s.Serializer):
    tree = Tree(required=False)
class View(generics.CreateAPIView):
    serializer_class = Tree
    def put(self, request):
        return self.put(request) +
urlpatterns = [path("a", View.as_view())]
"""
    endpoints, _ = read(tmp_path, source)
    assert summary(endpoints["PUT /a"]) == "{...} | ? | ?"
    assert (
        summary(endpoints["POST /a"], 1)
        == "{...} | {other: [object], broken?} | {below, other: [object], broken}"
    )


def test_ninja(tmp_path):
    files = {
        "shop/urls.py": """
            from django.urls import path
            from ninja import NinjaAPI
            api = NinjaAPI()
            api.add_router("/songs/", "shop.songs.router")
            urlpatterns = [path("api/", api.urls)]
        """,
        "shop/songs.py": """
            from ninja import Query, Router, Schema
            from ninja.pagination import paginate
            router = Router()

            class Song(Schema):
                title: str

            @router.put("/{int:key}", response={200: Song, 404: None})
            def change(request, key: int, song: Song, quiet: bool = False): ...

            @router.get("/", response=list[Song])
            @paginate
            def search(request, like: Query[Song]): ...

            @router.get("/count")
            def count(request):
                return {"count": 1}
        """,
    }
    endpoints, gaps = found_in(tmp_path, files)
    assert not gaps
    assert {name: summary(endpoint) for name, endpoint in endpoints.items()} == {
        "PUT /api/songs/{key}": "{quiet?: boolean} | {title: string} | {title: string}",
        "GET /api/songs": "{title: string, ...} | {} | ?",
        "GET /api/songs/count": "{} | {} | {count: 1}",
    }


def test_a_field_named_data_and_a_package_that_is_run_as_a_script(tmp_path):
    files = {
        "shop/__init__.py": "",
        "shop/main.py": "",
        "shop/songs/__init__.py": """
            from rest_framework import decorators, response, serializers
            class Page(serializers.Serializer):
                data = serializers.IntegerField()
            @decorators.api_view()
            def view(request):
                return response.Response(Page({}).data)
        """,
        "shop/config/urls.py": """
            from django.urls import path
            from songs import view
            urlpatterns = [path("songs", view)]
        """,
    }
    endpoints, _ = found_in(tmp_path, files)
    assert summary(endpoints["GET /songs"]).endswith("| {data: int}")
