"""Holds our endpoints, and the fields of serializers, to those of real REST framework viewsets."""

import os
import re
from random import Random

import pytest

from contractlint.shapes.judging import judge
from contractlint.shapes.model import Object
from contractlint.shapes.normal import normalize
from tests.differential.python_applications import configure_django, running

SEEDS = range(10 * int(os.environ.get("CONTRACTLINT_SEEDS", "2")))
PROBES = [None, "", "a", "b", "abcdefg", "7", 1, 2, -1, True, ["a"], {}]
COLUMNS = [
    "CharField(max_length=5",
    "CharField(max_length=5, choices=Kind.choices",
    "IntegerField(choices=[(1, 'one'), (7, 'seven')]",
    "PositiveIntegerField(verbose_name='n'",
    "BooleanField(verbose_name='b'",
    "JSONField(verbose_name='j'",
]
COLUMN_OPTIONS = ["", "", ", null=True", ", blank=True", ", default=1", ", editable=False"]
FIELDS = [
    "CharField(max_length=3",
    "IntegerField(min_value=2",
    "ChoiceField(['a', 'c']",
    "ListField(label='l'",
]
FIELD_OPTIONS = ["", ", required=False", ", allow_null=True", ", read_only=True", ", write_only=True"]
BASES = [
    "viewsets.ModelViewSet",
    "mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet",
    "mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.GenericViewSet",
]


def generated(seed):
    random = Random(seed)
    choice = random.choice
    columns = "".join(f"    c{n} = models.{choice(COLUMNS)}{choice(COLUMN_OPTIONS)})\n" for n in range(5))
    declared = "".join(f"    d{n} = serializers.{choice(FIELDS)}{choice(FIELD_OPTIONS)})\n" for n in range(2))
    listed = choice(
        ["fields = '__all__'", "exclude = ['c0']", "fields = ('id', 'c1', 'c2', 'c3') + ('d0', 'd1')"]
    )
    extra = choice(["{}", "{'c2': {'required': False}}", "{'c3': {'write_only': False, 'allow_null': True}}"])
    options = choice(["", ", methods=['post', 'put']"]) + choice(["", ", url_path='a/b'"])
    return f"""
from django.db import models
from django.urls import include, path, re_path
from rest_framework import mixins, routers, serializers, viewsets
from rest_framework.decorators import action
class Kind(models.TextChoices):
    A = "a", "First"
    C = "c"
class Row(models.Model):
{columns}    class Meta:
        app_label = "generated{seed}"
class Rows(serializers.ModelSerializer):
{declared}    class Meta:
        model = Row
        {listed}
        read_only_fields = {choice([[], ["c1"]])}
        extra_kwargs = {extra}
class Views({choice(BASES)}):
    serializer_class = Rows
    lookup_field = {choice(["pk", "slug"])!r}
    @action(detail={choice([True, False])}{options})
    def extra(self, request): ...
    @extra.mapping.delete
    def remove(self, request): ...
router = routers.SimpleRouter()
router.register("rows", Views, basename="rows")
urlpatterns = [{choice(["path('api/'", "re_path('^api/'"])}, include(router.urls))]
"""


def accepts(field, value):
    from rest_framework.exceptions import ValidationError

    try:
        field.run_validation(value)
    except ValidationError:
        return False
    return True


@pytest.mark.parametrize("seed", SEEDS)
def test_routes_and_fields_are_those_of_rest_framework(tmp_path, seed):
    configure_django()
    with running(tmp_path, {"main": generated(seed)}) as (main, _, endpoints):
        fields, patterns = main.Rows().fields, main.router.urls
    theirs = [
        (method.upper(), "/api/" + re.sub(r"\(\?P<(\w+)>.*?\)", r"{\1}", str(found.pattern)).strip("^$/"))
        for found in patterns
        for method in found.callback.actions
    ]
    assert sorted((endpoint.method, endpoint.path) for endpoint in endpoints) == sorted(theirs)

    exchange = next(
        found for found in endpoints if (found.method, found.path) == ("POST", "/api/rows")
    ).exchange
    read, written = (
        normalize(shape).shapes(Object)[0].fields for shape in (exchange.body.reads, exchange.response.writes)
    )
    assert set(written) == {name for name, field in fields.items() if not field.write_only}
    assert {name: not field.optional for name, field in read.items()} == {
        name: field.required for name, field in fields.items() if not field.read_only
    }
    # We may let more through than the library does, but never refuse what it takes.
    for name, field in read.items():
        refused = [value for value in PROBES if judge(field.shape, value).refused]
        assert [value for value in refused if accepts(fields[name], value)] == [], fields[name]
        assert refused or type(fields[name]).__name__ == "JSONField"
