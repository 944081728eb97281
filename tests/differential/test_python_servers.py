"""Holds our endpoints to those of real FastAPI and Flask applications."""

import os
import re
from random import Random

import pytest

from contractlint.endpoints.export import openapi_document
from tests.differential.python_applications import FastApiApplication, FlaskApplication, running

SEEDS = range(10 * int(os.environ.get("CONTRACTLINT_SEEDS", "2")))
FACETS = ("type", "minimum", "maximum", "maxLength")


def essence(schema, document, is_written):
    """What both documents must say of a value. A response holds every field, whatever its default."""
    if "$ref" in schema:
        return essence(
            document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document, is_written
        )
    kinds = schema.get("type")
    options = schema.get("anyOf") or (
        [schema | {"type": kind} for kind in kinds] if isinstance(kinds, list) else []
    )
    if options:
        found = (essence(option, document, is_written) for option in options)
        return sorted(found, key=lambda option: option["type"])
    if kinds == "null":
        return {"type": kinds}
    if "enum" in schema:
        return {"enum": sorted(schema["enum"])}
    found = {facet: schema[facet] for facet in FACETS if facet in schema}
    for facet in ("items", "additionalProperties"):
        if isinstance(schema.get(facet), dict):
            found[facet] = essence(schema[facet], document, is_written)
    for name, inner in schema.get("properties", {}).items():
        found[f".{name}"] = (
            essence(inner, document, is_written),
            is_written or name in schema.get("required", ()),
        )
    return found


def operations(document):
    def content(holder, is_written):
        media = holder.get("content", {}).items()
        return {"json" in kind: essence(given["schema"], document, is_written) for kind, given in media}

    return {
        (method, path): {
            "query": {
                given["name"]: (given["required"], essence(given["schema"], document, False))
                for given in operation.get("parameters", ())
                if given["in"] == "query"
            },
            "body": content(operation.get("requestBody", {}), False),
            "responses": {
                status: content(response, True)
                for status, response in operation["responses"].items()
                if status < "300"
            },
        }
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", SEEDS)
def test_our_openapi_is_that_of_fastapi(tmp_path, seed):
    with running(tmp_path, FastApiApplication(Random(seed)).files()) as (main, project, endpoints):
        theirs = operations(main.router.openapi())
    assert sorted((endpoint.method.lower(), endpoint.path) for endpoint in endpoints) == sorted(theirs)
    assert operations(openapi_document(project, endpoints)) == theirs


@pytest.mark.parametrize("seed", SEEDS)
def test_our_endpoints_are_the_rules_of_flask(tmp_path, seed):
    with running(tmp_path, FlaskApplication(Random(seed)).files()) as (main, _, endpoints):
        rules = list(main.router.url_map.iter_rules())
    theirs = [
        (method, re.sub("<.*>", "{key}", rule.rule.replace("<path:key>", "{*key}")).rstrip("/"))
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
    ]
    assert sorted((endpoint.method, endpoint.path) for endpoint in endpoints) == sorted(theirs)
