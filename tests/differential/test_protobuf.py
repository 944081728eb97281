"""Holds the protobuf reader to the real library: its compiler, its JSON printer and its JSON parser."""

import random
from importlib.resources import files

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from grpc_tools import protoc

from contractlint.notations.references import Reference
from contractlint.notations.table import read
from contractlint.project.checkout import Project
from contractlint.shapes.judging import judge

INTEGERS = [f"{kind}{bits}" for kind in ("int", "uint", "sint", "fixed", "sfixed") for bits in (32, 64)]
TEXTS = {
    "string": "abcd",
    "bytes": "YWJj",
    "State": "OPEN",
    "google.protobuf.Timestamp": "2020-01-02T03:04:05Z",
    "google.protobuf.Duration": "1.5s",
    "google.protobuf.FieldMask": "abcd",
    "google.protobuf.StringValue": "abcd",
}
PLAIN = [None, 0, 7, -3, 2**31, 2**40, 1.5, [], {}]
TRIALS = {
    **{name: [*PLAIN, "12", "-3", "text", True] for name in [*INTEGERS, "google.protobuf.Int64Value"]},
    **{name: [*PLAIN, "1.5", "text"] for name in ("double", "float", "google.protobuf.DoubleValue")},
    **{name: [*PLAIN, text] for name, text in TEXTS.items()},
    "bool": [*PLAIN, True, False, "true"],
    "State": [None, 0, 1, "UNSET", "OPEN", "NEW", "DONE", "LOST"],
    "Inner": [None, 7, {}, {"partNo": 1}, {"part_no": "1"}, {"other": 1}],
    "google.protobuf.Struct": [None, 7, {}, {"a": [1, None]}],
    "google.protobuf.Value": [7, "text", {"a": 1}, [True]],
}
"""What to try in a field of each type, less the values on which the official libraries differ."""
HEADERS = {"proto2": 'syntax = "proto2";', "proto3": 'syntax = "proto3";', "editions": 'edition = "2023";'}


def make_schema(chance):
    """The text of a file, and for each key of its message the values to try."""
    syntax = chance.choice(list(HEADERS))
    singular = "optional " if syntax == "proto2" else ""
    lines, oneof, trials = [], [], {}
    for number in range(1, 9):
        type_ = chance.choice(list(TRIALS))
        name = chance.choice(["f{}", "field_{}_x", "a_b{}_c", "mixedCase_{}", "_lead{}"]).format(number)
        option = chance.choice(["", "", f' [json_name = "wire{number}"]'])
        values, rest = TRIALS[type_], f"{name} = {number}{option};"
        items = [value for value in values if value is not None]
        nothing = [None] * (None in values)  # The library fails on null for a list of `Value`.
        match chance.choice(["plain", "plain", "optional", "repeated", "map", "oneof"]):
            case "repeated":
                lines.append(f"repeated {type_} {rest}")
                values = [*nothing, 7, [], *([item] for item in items)]
            case "map":
                lines.append(f"map<{chance.choice(['string', 'int32'])}, {type_}> {rest}")
                values = [*nothing, 7, {}, *({"1": item} for item in items)]
            case "oneof":
                oneof.append(f"{type_} {rest}")
            case "optional" if syntax == "proto3":
                lines.append(f"optional {type_} {rest}")
            case _:
                lines.append(f"{singular}{type_} {rest}")
        trials[name] = values
    imports = ("timestamp", "duration", "field_mask", "wrappers", "struct")
    text = [
        HEADERS[syntax],
        *(f'import "google/protobuf/{name}.proto";' for name in imports),
        "enum State { option allow_alias = true; UNSET = 0; OPEN = 1; NEW = 1; DONE = 2; }",
        f"message Top {{ message Inner {{ {singular}int32 part_no = 1; }}",
        *lines,
        *(["oneof choice {", *oneof, "}"] if oneof else []),
        "}",
    ]
    return "\n".join(text), trials


def compile_message(folder):
    include, compiled = files("grpc_tools") / "_proto", folder / "all.bin"
    arguments = [f"-I{folder}", f"-I{include}", "--include_imports", f"-o{compiled}", "api.proto"]
    assert protoc.main(["protoc", *arguments]) == 0
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Top"))


def parsed(message_class, value):
    try:
        return json_format.ParseDict(value, message_class())
    except json_format.ParseError:
        return None


@pytest.mark.parametrize("seed", range(40))
def test_it_reads_and_writes_what_the_library_does(seed, tmp_path):
    chance = random.Random(seed)
    text, trials = make_schema(chance)
    (tmp_path / "api.proto").write_text(text)
    message_class = compile_message(tmp_path)
    declaration = read(Project(str(tmp_path)), Reference("api.proto", "Top")).declaration
    wire_names = {field.name: field.json_name for field in message_class.DESCRIPTOR.fields}
    values = [{"unknown": 1}]
    values += [{key: value} for name in trials for key in (name, wire_names[name]) for value in trials[name]]
    for _ in range(200):
        names = chance.sample(list(trials), 2)
        values.append({wire_names[name]: chance.choice(trials[name]) for name in names})
    for value in values:
        message = parsed(message_class, value)
        assert judge(declaration.reads, value).accepted == (message is not None), (text, value)
        if message is not None:
            written = json_format.MessageToDict(message)
            assert judge(declaration.writes, written).accepted, (text, written)
