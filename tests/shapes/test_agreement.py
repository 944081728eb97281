"""The rule for agreement, facet by facet, on pairs of JSON Schemas."""

import json

import pytest

from tests.support import findings_of

STRING, NUMBER, INTEGER, NULL = ({"type": name} for name in ("string", "number", "integer", "null"))


def record(optional=(), strict=False, **fields):
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": fields, "required": required} | (
        {"additionalProperties": False} if strict else {}
    )


def array(items, **limits):
    return {"type": "array", "items": items, **limits}


def map_of(values):
    return {"type": "object", "additionalProperties": values}


def one_of(*members):
    return {"anyOf": list(members)}


def enum(*values):
    return {"enum": list(values)}


def compare(root, *schemas, options=(), **contract):
    files = {f"{index}.json": json.dumps(schema, indent=1) for index, schema in enumerate(schemas)}
    declarations = [{"at": name} for name in files]
    for declaration, extra in zip(declarations, options, strict=False):
        declaration |= extra
    config = {"contracts": {"it": {"declarations": declarations, **contract}}}
    return findings_of(root, files | {"contractlint.yaml": json.dumps(config)})


def outline(findings):
    return sorted((finding.code, finding.field or "") for finding in findings)


WAIT, CLICK = record(type=enum("wait"), ms=INTEGER), record(type=enum("click"), on=STRING)
TREE = record(name=STRING, children=array({"$ref": "#"}))
SAME = {
    "order": (enum("a", "b"), enum("b", "a")),
    "type list": ({"type": ["string", "null"]}, one_of(NULL, STRING)),
    "both booleans": (enum(True, False), {"type": "boolean"}),
    "whole float": (enum(1), enum(1.0)),
    "absorbed literal": (one_of(STRING, enum("a")), STRING),
    "reference": (record(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": STRING}}, record(a=STRING)),
    "allOf": ({"allOf": [record(a=STRING), record(b=NUMBER)]}, record(b=NUMBER, a=STRING)),
    "strict beside open": (record(a=STRING, strict=True), record(a=STRING)),
    "integer bound": (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}),
    "split range": (one_of(INTEGER | {"maximum": 5}, INTEGER | {"minimum": 6}), INTEGER),
    "range as enum": (INTEGER | {"minimum": 1, "maximum": 3}, enum(1, 2, 3)),
    "respelled pattern": (STRING | {"pattern": r"^\d+$"}, STRING | {"pattern": "^[0-9]+$"}),
    "variant order": (one_of(WAIT, CLICK), {"oneOf": [CLICK, WAIT]}),
    "distributed tag": (record(k=enum(1, 2)), one_of(record(k=enum(1)), record(k=enum(2)))),
    "untagged order": (
        one_of(record(a=STRING), record(b=STRING)),
        one_of(record(b=STRING), record(a=STRING)),
    ),
    "array choice": (one_of(array(STRING), array(NUMBER)), one_of(array(NUMBER), array(STRING))),
    "unrolled recursion": (TREE, record(name=STRING, children=array(TREE))),
    "any JSON": (
        record(a={}),
        record(a={"$ref": "#/$defs/J"})
        | {
            "$defs": {
                "J": one_of(
                    {"type": ["string", "number", "boolean", "null"]},
                    array({"$ref": "#/$defs/J"}),
                    map_of({"$ref": "#/$defs/J"}),
                )
            }
        },
    ),
    "implied object": ({"properties": {"a": STRING}, "required": ["a"]}, record(a=STRING)),
    "default on one side": (record(["a"], a=STRING | {"default": "x"}), record(["a"], a=STRING)),
}
DIFFERENT = {
    "member": (enum("a", "b"), enum("a"), "value-drift", "", "b"),
    "string beside enum": (STRING, enum("a"), "value-drift", "", "other"),
    "true is not 1": (enum(1, 2), enum(True, 2), "value-drift", "", True),
    "type": (record(a=STRING), record(a=NUMBER), "type-drift", "a", {"a": "other"}),
    "any beside a type": (record(a={}), record(a=STRING), "type-drift", "a", {"a": 7}),
    "any beside an enum": (record(a={}), record(a=enum("x")), "type-drift", "a", {"a": 7}),
    "fraction": (NUMBER, INTEGER, "type-drift", "", 0.5),
    "null": (record(a=one_of(STRING, NULL)), record(a=STRING), "nullable-drift", "a", {"a": None}),
    "presence": (
        record(["a"], a=STRING, b=NULL),
        record(a=STRING, b=NULL),
        "required-drift",
        "a",
        {"b": None},
    ),
    "field": (record(a=NULL, b=STRING), record(a=NULL), "field-drift", "b", {"a": None}),
    "bound": (INTEGER | {"minimum": 0}, INTEGER | {"minimum": 1}, "limit-drift", "", 0),
    "open bound": (NUMBER | {"maximum": 1}, NUMBER | {"exclusiveMaximum": 1}, "limit-drift", "", 1),
    "step": (INTEGER | {"multipleOf": 2}, INTEGER | {"multipleOf": 4}, "limit-drift", "", 2),
    "length": (STRING, STRING | {"minLength": 1}, "limit-drift", "", ""),
    "size": (array(NULL), array(NULL, maxItems=1), "limit-drift", "", [None, None]),
    "repeats": (array(NULL), array(NULL, uniqueItems=True), "limit-drift", "", [None, None]),
    "pattern": (STRING | {"pattern": "^[ab]$"}, STRING | {"pattern": "^a$"}, "limit-drift", "", "b"),
    "pattern on one side": (STRING | {"pattern": "^a+$"}, STRING, "limit-drift", "", "other"),
    "format on one side": (STRING | {"format": "uuid"}, STRING, "limit-drift", "", "other"),
    "items": (array(enum("a", "b")), array(enum("a")), "value-drift", "[]", ["b"]),
    "map values": (map_of(NUMBER), map_of(INTEGER), "type-drift", "*", {"key": 0.5}),
    "map beside record": (map_of({}), record(a=STRING, b=STRING), "type-drift", "", {}),
    "variant": (one_of(WAIT, CLICK), WAIT, "value-drift", "type", {"type": "click", "on": "other"}),
    "inside a variant": (
        one_of(record(type=enum("wait"), ms=NUMBER), CLICK),
        one_of(WAIT, CLICK),
        "type-drift",
        "[type=wait].ms",
        {"type": "wait", "ms": 0.5},
    ),
    "untagged member": (
        one_of(record(a=NULL), record(b=NULL)),
        record(a=NULL),
        "value-drift",
        "",
        {"b": None},
    ),
    "recursive": (
        record(name=one_of(STRING, NULL), children=array({"$ref": "#"})),
        TREE,
        "nullable-drift",
        "name",
        {"name": None, "children": []},
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_spelling_is_not_drift(name, tmp_path):
    assert compare(tmp_path, *SAME[name]) == []


@pytest.mark.parametrize("name", DIFFERENT)
def test_each_difference_has_one_finding_and_a_witness(name, tmp_path):
    first, second, code, field, witness = DIFFERENT[name]
    findings = compare(tmp_path, first, second)
    assert outline(findings) == [(code, field)]
    assert findings[0].witness == witness
    assert outline(compare(tmp_path, second, first)) == [(code, field)]


@pytest.mark.parametrize(
    ("schemas", "contract", "blamed"),
    [
        ((enum(1), enum(1, 2), enum(1)), {}, "1.json"),
        ((enum(1), enum(1, 2), enum(1, 2)), {}, "0.json"),
        ((enum(1), enum(1, 2)), {}, "1.json"),
        ((enum(1, 2), enum(1)), {}, "1.json"),
        ((enum(1, 2), enum(1), enum(1)), {"expect": enum(1)}, "0.json"),
        ((enum(1, 2), enum(1, 2), enum(1)), {"expect": enum(1, 2)}, "2.json"),
        ((enum(1), enum(1), enum(1, 2)), {"expect": enum(1, 2)}, "1.json"),
    ],
)
def test_the_first_location_is_the_side_to_mend(schemas, contract, blamed, tmp_path):
    (finding,) = compare(tmp_path, *schemas, **contract)
    assert finding.locations[0].path == blamed
    assert {f"{index}.json" for index in range(len(schemas))} <= {place.path for place in finding.locations}


NARROW, WIDE = record(a=enum(1)), record(["b"], a=enum(1, 2), b=STRING)


@pytest.mark.parametrize(
    ("schemas", "options", "expected"),
    [
        ((NARROW, WIDE), [{"side": "producer"}], []),
        ((NARROW, WIDE), [{}, {"side": "consumer"}], []),
        ((WIDE, NARROW), [{"side": "producer"}], [("field-drift", "b"), ("value-drift", "a")]),
        ((WIDE, NARROW), [{}, {"side": "consumer"}], [("value-drift", "a")]),
        ((NARROW, record(a=enum(1), b=STRING)), [{"side": "producer"}], [("field-drift", "b")]),
        ((WIDE, record(a=enum(1, 2), strict=True)), [{}, {"side": "consumer"}], [("field-drift", "b")]),
        ((WIDE, NARROW), [{"ignore": "b", "ignore-values": 2}], []),
        ((NARROW, NARROW), [{"ignore": "b", "ignore-values": 2}], [("stale-exception", "")] * 2),
        (
            (record(max_age=NULL), record(maxAge=NULL)),
            [],
            [("field-drift", "max_age")],
        ),
        ((record(max_age=NULL), record(maxAge=NULL)), [{"rename": "camelCase"}], []),
        ((record(max_age=NULL), record(maxAge=NULL)), [{}, {"rename": "snake_case"}], []),
        ((record(a=array(record(x=NULL))), record(a=array(record(y=NULL)))), [{"rename": {"x": "y"}}], []),
        ((record(["a"], a=one_of(STRING, NULL)), record(["a"], a=STRING)), [{"omits-null": True}], []),
        (
            (record(a=one_of(STRING, NULL)), record(a=one_of(NULL, STRING))),
            [{"omits-null": True}],
            [("required-drift", "a")],
        ),
    ],
)
def test_options_of_a_declaration(schemas, options, expected, tmp_path):
    assert outline(compare(tmp_path, *schemas, options=options)) == expected


def doubling(leaf, levels=40):
    below = [{"$ref": f"#/$defs/T{level}"} for level in range(levels + 1)]
    definitions = {f"T{level + 1}": record(left=below[level], right=below[level]) for level in range(levels)}
    return below[-1] | {"$defs": {"T0": leaf, **definitions}}


def test_heavily_shared_shapes_end(tmp_path):
    assert compare(tmp_path, doubling(STRING), doubling(STRING)) == []
    findings = compare(tmp_path, doubling(STRING), doubling(NUMBER))
    assert {finding.code for finding in findings} == {"type-drift"}
    assert len(findings) <= 16


def test_a_large_tagged_union_names_the_one_member_that_differs(tmp_path):
    members = [record(kind=enum(f"k{index}"), size=INTEGER) for index in range(2000)]
    changed = [*members[:-1], record(kind=enum("k1999"), size=STRING)]
    findings = compare(tmp_path, one_of(*members), one_of(*changed))
    assert outline(findings) == [("type-drift", "[kind=k1999].size")]
