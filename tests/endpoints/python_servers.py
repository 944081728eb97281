"""Lists the endpoints of Python samples, and spells their shapes in a few characters."""

import json
from textwrap import dedent

from contractlint.endpoints.model import Endpoint
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from contractlint.shapes.model import Anything, Array, Const, Number, Object
from contractlint.shapes.normal import normalize
from tests.support import write_files


def found_in(root, files):
    """The endpoints by `METHOD path`, and the gaps."""
    project = Project(str(write_files(root, {path: dedent(text) for path, text in files.items()})))
    found = list(find_endpoints(project, project.files))
    endpoints = {f"{end.method} {end.path}": end for end in found if isinstance(end, Endpoint)}
    return endpoints, [gap for gap in found if not isinstance(gap, Endpoint)]


def summary(endpoint, depth=4):
    """`query | body | response`, with `?` for what is not known and `...` for keys that are left open."""
    exchange = endpoint.exchange
    query, body, response = exchange.query, exchange.body, exchange.response
    shapes = (query and query.reads, body and body.reads, response and response.writes)
    texts = [spelled(shape, depth) if shape else "?" for shape in shapes]
    texts[1] = "form " * (exchange.encoding == "form") + texts[1]
    return " | ".join(texts)


def spelled(shape, depth):
    return "/".join(dict.fromkeys(_option(option.shape, depth) for option in normalize(shape).options))


def _option(shape, depth):
    match shape:
        case Anything():
            return "any"
        case Const():
            return json.dumps(shape.value).replace('"', "'")
        case Number():
            return "int" if shape.integer else "number"
        case Array():
            return f"[{spelled(shape.items, depth)}]"
        case Object() if depth:
            parts = [
                f"{name}{'?' * field.optional}: {spelled(field.shape, depth - 1)}".removesuffix(": any")
                for name, field in shape.fields.items()
            ]
            return "{" + ", ".join(parts + ["..."] * (shape.extra is not None)) + "}"
    return type(shape).__name__.lower()
