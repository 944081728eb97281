"""One plain outline of a type, from the TypeScript compiler and from the reader.

An outline is a sorted list of alternatives, cut off at a fixed depth, which also ends recursion.
"""

import json

from contractlint.shapes import model as m
from tests.differential.node import FOLDER, run_node

DEPTH = 4


def compile_files(paths, depth=DEPTH, check=True):
    """For each file, the outlines of its exported types and the compiler's errors."""
    results = run_node(
        (FOLDER / "typescript_outlines.js").read_text(),
        {"files": [str(path) for path in paths], "depth": depth, "check": check},
    )
    return [({name: _tidy(raw) for name, raw in r["types"].items()}, r["errors"]) for r in results]


def outline(shape, depth=DEPTH):
    return _tidy(_alternatives(shape, depth))


def _alternatives(shape, depth):
    match shape:
        case m.Lazy():
            return _alternatives(shape.force(), depth)
        case m.Union():
            return [case for member in shape.members for case in _alternatives(member, depth)]
        case m.Unknown():
            return [f"unknown: {shape.reason}"]
        case m.Const():
            return [{"is": shape.value}]
        case m.Boolean():
            return [{"is": True}, {"is": False}]
        case m.Foreign(name="undefined"):
            return []
        case m.Foreign(wire=m.Object()):
            return _alternatives(shape.wire, depth)
        case m.Anything():
            return ["any"]
        case m.String() | m.Number() | m.Foreign():
            return [type(shape).__name__.lower()]
    if not depth:
        return ["deep"]

    def inner(part):
        return _alternatives(part, depth - 1) if part else []

    if isinstance(shape, m.Array):
        return [{"array": inner(shape.items)}]
    if isinstance(shape, m.Tuple):
        items = [inner(item) for item in shape.items]
        return [{"tuple": items, "least": shape.required, "rest": shape.rest and inner(shape.rest)}]
    fields = {name: {"optional": f.optional, "type": inner(f.shape)} for name, f in shape.fields.items()}
    return [{"fields": fields, "extra": inner(shape.extra)}]


def _tidy(alternatives):
    distinct = {}
    for case in alternatives:
        if isinstance(case, dict) and "fields" in case:
            fields = {
                name: {"optional": field["optional"], "type": _tidy(field["type"])}
                for name, field in case["fields"].items()
                if field["type"] or not field["optional"]
            }
            case = {"fields": fields, "extra": _tidy(case["extra"])}
        elif isinstance(case, dict) and "array" in case:
            case = {"array": _tidy(case["array"])}
        elif isinstance(case, dict) and "tuple" in case:
            case = case | {
                "tuple": list(map(_tidy, case["tuple"])),
                "rest": case["rest"] and _tidy(case["rest"]),
            }
        elif isinstance(case, dict) and isinstance(case["is"], str) and "string" in alternatives:
            continue
        distinct[json.dumps(case, sort_keys=True)] = case
    return [distinct[key] for key in sorted(distinct)]
