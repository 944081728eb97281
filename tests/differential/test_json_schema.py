"""Holds the JSON Schema reader, the comparer and `show` to the jsonschema library, on generated schemas."""

import json
from random import Random

import jsonschema
import pytest
from msgspec import UNSET

from contractlint.comparing import compare, show
from contractlint.core.source import Source
from contractlint.documents.json_nodes import parse_json
from contractlint.notations.json_schema.schemas import schema_declaration
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge
from tests.support import write_files

SCALARS = [None, True, False, 0, 1, 2, 3, -1, 0.5, 4.0, 10, "", "a", "b", "ab", "abc", "12", "é"]
NAMES = ["a", "b", "c"]
SEEDS = range(12)


def some(random, **keywords):
    return {key: random.choice(choices) for key, choices in keywords.items() if random.random() < 0.3}


def make_schema(random, depth=2, *, exotic=False):
    """`exotic` adds the keywords that narrow a shape without describing one."""
    kinds = ["string", "number", "boolean", "enum"] + [
        "object",
        "object",
        "array",
        "tuple",
        "map",
        "union",
        "tagged",
    ] * (depth > 0)
    kinds += ["typeless", "oneOf", "allOf", "not"] * (exotic and depth > 0)

    def inner():
        return make_schema(random, depth - 1, exotic=exotic)

    def record(**fixed):
        fields = {name: inner() for name in random.sample(NAMES, random.randint(1, 3))} | fixed
        required = [name for name in fields if name in fixed or random.random() < 0.6]
        closed = some(random, additionalProperties=[False], **({"minProperties": [2]} if exotic else {}))
        return {"type": "object", "properties": fields, "required": required, **closed}

    match random.choice(kinds):
        case "string":
            forms = {"pattern": ["^a", r"\d"]} if exotic else {}
            return {"type": "string", **some(random, minLength=[1, 2], maxLength=[2, 3], **forms)}
        case "number":
            limits = some(random, minimum=[0, 1], exclusiveMaximum=[3, 10], multipleOf=[2])
            return {"type": random.choice(["number", "integer", ["integer", "null"]]), **limits}
        case "boolean":
            return {"type": "boolean"}
        case "enum":
            return {"enum": random.sample(["a", "b", "ab", 1, 2, None], random.randint(1, 3))}
        case "object":
            return record()
        case "array":
            return {"type": "array", "items": inner(), **some(random, minItems=[1], maxItems=[2, 3])}
        case "tuple":
            return {"type": "array", "prefixItems": [inner(), inner()], "items": False, "minItems": 2}
        case "map":
            return {"type": "object", "additionalProperties": inner()}
        case "tagged":
            return {"anyOf": [record(tag={"const": tag}) for tag in random.sample("xyz", 2)]}
        case "typeless":
            return {key: value for key, value in inner().items() if key != "type"}
        case "not":
            return {"allOf": [inner()], "not": {"enum": ["a", 1]}}
        case "union":
            return {"anyOf": [inner(), inner()]}
        case keyword:
            return {keyword: [inner(), inner()]}


def make_value(random, schema):
    """Mostly of the right form, so that the limits deep inside get tried."""
    if random.random() < 0.1:
        return random.choice([*SCALARS, [], {}])
    for keyword in ("anyOf", "oneOf", "allOf"):
        if keyword in schema:
            return make_value(random, random.choice(schema[keyword]))
    if "properties" in schema:
        fields = {**schema["properties"], **({"z": {}} if random.random() < 0.1 else {})}
        return {name: make_value(random, each) for name, each in fields.items() if random.random() < 0.85}
    if "prefixItems" in schema:
        return [make_value(random, each) for each in schema["prefixItems"]]
    if "items" in schema:
        return [make_value(random, schema["items"]) for _ in range(random.randint(0, 3))]
    if "additionalProperties" in schema:
        return {"k": make_value(random, schema["additionalProperties"])}
    return schema.get("const") or random.choice(schema.get("enum", SCALARS))


def mutate(random, schema):
    """Replaces one part."""
    holders = [schema[key] for key in ("properties", "anyOf", "prefixItems") if key in schema]
    if not holders or random.random() < 0.15:
        return make_schema(random, 1)
    copy = json.loads(json.dumps(schema))
    holder = next(copy[key] for key in ("properties", "anyOf", "prefixItems") if key in copy)
    key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    holder[key] = mutate(random, holder[key])
    return copy


def respell(random, schema):
    """The same schema, with everything in another order."""
    if isinstance(schema, list):
        return [respell(random, each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    entries = {key: respell(random, value) for key, value in random.sample(list(schema.items()), len(schema))}
    for key in ("anyOf", "enum", "required"):
        random.shuffle(entries.get(key, []))
    if isinstance(entries.get("type"), list):
        return {"anyOf": [entries | {"type": name} for name in entries["type"]]}
    return entries


def is_valid(schema, value):
    return jsonschema.Draft202012Validator(schema).is_valid(value)


def findings_between(root, first, second):
    write_files(root, {"a.json": json.dumps(first), "b.json": json.dumps(second)})
    return compare(str(root), ["a.json", "b.json"]).findings


@pytest.mark.parametrize("seed", SEEDS)
def test_verdicts_equal_the_librarys(seed, tmp_path):
    random = Random(seed)
    for _ in range(40):
        schema = make_schema(random, exotic=True)
        node = parse_json(Source("schema.json", json.dumps(schema)))
        shape = schema_declaration(Project(str(tmp_path)), "it", node).reads
        for value in (make_value(random, schema) for _ in range(15)):
            assert judge(shape, value).accepted == is_valid(schema, value), (schema, value)


@pytest.mark.parametrize("seed", SEEDS)
def test_witnesses_are_real_and_no_difference_passes(seed, tmp_path):
    random = Random(seed)
    for _ in range(30):
        first = make_schema(random)
        second = mutate(random, first)
        findings = findings_between(tmp_path, first, second)
        for finding in findings:
            if finding.witness is not UNSET:
                verdicts = {is_valid(schema, finding.witness) for schema in (first, second)}
                assert verdicts == {True, False}, json.dumps(
                    [finding.message, finding.witness, first, second]
                )
        values = [make_value(random, schema) for schema in (first, second) for _ in range(20)]
        for value in () if findings else values:
            assert '"z"' in json.dumps(value) or is_valid(first, value) == is_valid(second, value), (
                first,
                second,
                value,
            )


@pytest.mark.parametrize("seed", SEEDS)
def test_order_and_spelling_are_never_drift(seed, tmp_path):
    random = Random(seed)
    for _ in range(20):
        schema = make_schema(random, 3)
        assert findings_between(tmp_path, schema, respell(random, schema)) == [], schema


@pytest.mark.parametrize("seed", SEEDS)
def test_what_show_prints_agrees_with_its_source(seed, tmp_path):
    random = Random(seed)
    for _ in range(20):
        schema = make_schema(random, 3)
        write_files(tmp_path, {"a.json": json.dumps(schema)})
        shown, problems = show(str(tmp_path), "a.json")
        assert problems == []
        assert findings_between(tmp_path, schema, shown) == [], (schema, shown)
        for value in (make_value(random, schema) for _ in range(10)):
            assert is_valid(shown, value) == is_valid(schema, value), (schema, shown, value)


def make_test(random):
    """A small schema of the kind that stands under `if`, `then` or `not`."""
    name = random.choice(NAMES)
    value = random.choice([{"const": "a"}, {"type": "string"}, {"minimum": 2}, {"enum": [1, None]}])
    return random.choice(
        [
            {"required": random.sample(NAMES, random.randint(1, 2))},
            {"properties": {name: value}},
            {"properties": {name: value}, "required": [name]},
        ]
    )


def make_condition(random, kind):
    value = random.choice([{"type": "string"}, {"type": "integer"}, {"const": "a"}, {"maxLength": 1}])
    first, second = random.sample(NAMES, 2)
    if kind == "array":
        choices = [
            {"contains": value},
            {"contains": value, "minContains": random.randint(0, 2), "maxContains": 2},
            {"not": {"items": value}},
            {"prefixItems": [{}], "unevaluatedItems": random.choice([False, value])},
            {"if": {"minItems": 2}, "then": {"items": value}},
        ]
    else:
        choices = [
            {
                "if": make_test(random),
                "then": make_test(random),
                **some(random, **{"else": [make_test(random)]}),
            },
            {"not": make_test(random)},
            {"dependentRequired": {first: [second]}},
            {"dependentSchemas": {first: make_test(random)}},
            {random.choice(["minProperties", "maxProperties"]): random.randint(1, 3)},
            {"patternProperties": {random.choice(["^a", "^z", "[bz]"]): value}},
            {"propertyNames": random.choice([{"pattern": "^[ab]"}, {"maxLength": 1}])},
            {"oneOf": [make_test(random), make_test(random)]},
            {"anyOf": [make_test(random), make_test(random)], "unevaluatedProperties": False},
        ]
    return random.choice([*choices, {}])


def make_container(random, kind):
    values = ["a", "a", "ab", 1, 2, None]
    if kind == "array":
        return random.choices(values, k=random.randint(0, 4))
    return {name: random.choice(values) for name in [*NAMES, "z", "zz"] if random.random() < 0.45}


@pytest.mark.parametrize("seed", SEEDS)
def test_conditions_have_a_say_between_schemas(seed, tmp_path):
    random = Random(seed)
    for _ in range(25):
        kind = random.choice(["object", "object", "array"])
        value = {"type": ["string", "integer", "null"]}
        base = {"type": kind} | ({"properties": dict.fromkeys(NAMES, value)} if kind == "object" else {})
        first, second = (base | make_condition(random, kind) for _ in range(2))
        findings = findings_between(tmp_path, first, second)
        assert "unreadable" not in {finding.code for finding in findings}, (first, second)
        witnesses = [finding.witness for finding in findings if finding.witness is not UNSET]
        for witness in witnesses:
            assert is_valid(first, witness) != is_valid(second, witness), (first, second, witness)
        assert witnesses or not findings, (first, second)
        for value in () if findings else [make_container(random, kind) for _ in range(150)]:
            assert is_valid(first, value) == is_valid(second, value), (first, second, value)
