"""Holds the Go reader to encoding/json and go-playground/validator."""

from random import Random

from tests.differential.compiled import GO_LIBRARIES, disagreements, needs_go, run_trials
from tests.support import write_files

pytestmark = needs_go
TYPES = 400
STAMP = "2020-01-02T03:04:05Z"
TEXTS = [
    "",
    "a",
    "b",
    "ab",
    "Ab1",
    "abcde",
    "12",
    "é",
    "a b",
    "a@example.com",
    "https://example.com/a",
    "2020-01-02",
]
NUMBERS = [-129, -1, 0, 1, 2, 3, 5, 255, 256, 2**31, 1.5]
SIZES = ["min=1", "min=2", "max=2", "len=2", "gt=0", "gte=2", "lt=3", "lte=3"]
FORMS = [
    "email",
    "url",
    "alpha",
    "alphanum",
    "numeric",
    "lowercase",
    "ascii",
    "datetime=2006-01-02",
    "email|url",
]
PARTS = ["oneof=a b", "oneof='a b' ab", "eq=a", "ne=a", "contains=b", "startswith=a", "excludesall=@1"]
NUMBER_RULES = [*SIZES, "eq=2", "ne=0", "ne=2", "eq=0|gt=2"]
INNER = [{}, {"n": 0}, {"n": 1}, {"n": "a"}, {"n": 2, "s": "abc"}]
LEAVES = {
    "string": (TEXTS, [*SIZES, *FORMS, *PARTS]),
    **dict.fromkeys(
        ("int", "int8", "uint8", "int32", "uint"), (NUMBERS, [*NUMBER_RULES, "oneof=0 1", "oneof=2 3"])
    ),
    "float64": (NUMBERS, [*NUMBER_RULES, "gt=1.25"]),
    "bool": ([True, False], ["eq=true"]),
    "any": (["", 0, {}], []),
    "time.Time": ([STAMP, STAMP[:-1], STAMP[:10]], []),
    "Strict": (INNER, []),
    "Loose": (INNER, []),
}
PROGRAM = """package main

import (
	"encoding/json"
	"os"
	"time"

	"github.com/go-playground/validator/v10"
)

type Strict struct {
	N int `json:"n" validate:"required"`
}
type Loose struct {
	N int    `json:"n,omitempty"`
	S string `json:"s" validate:"max=2"`
}

var _ time.Time

func main() {
	var samples [][]string
	json.NewDecoder(os.Stdin).Decode(&samples)
	validate, results := validator.New(), make([][][]any, len(samples))
	for number, values := range samples {
		for _, value := range values {
			target, outcome := makers[number](), []any{}
			if json.Unmarshal([]byte(value), target) == nil && validate.Struct(target) == nil {
				outcome = append(outcome, target)
			}
			results[number] = append(results[number], outcome)
		}
	}
	json.NewEncoder(os.Stdout).Encode(results)
}
"""


def some_rules(random, choices):
    first = random.choice([[], [], ["required"], ["omitempty"]])
    return first + random.sample(choices, min(len(choices), random.choice([0, 1, 1, 2])))


def some_type(random, depth=0):
    """A type, its rules, and values near it."""
    form = random.choice(["", "", "", "*", "[]", "map[string]"] if depth < 2 else ["", "*"])
    if form in ("", "*"):
        name = random.choice(["string"] * 5 + list(LEAVES))
        values, choices = LEAVES[name]
        is_struct = name in ("Strict", "Loose") and not form
        rules = random.choice([[], ["required"]]) if is_struct else some_rules(random, choices)
        return form * (name != "any") + name, rules, [*values, None]
    name, rules, values = some_type(random, depth + 1)
    own = some_rules(random, SIZES if form == "[]" else [])
    # Older versions of the library panic at a last `dive` into anything but structs.
    may_dive = rules or name.lstrip("*") in ("Strict", "Loose")
    rules = [*own, "dive", *rules] if may_dive and random.random() < 0.7 else own
    if form == "[]" and name != "uint8":
        return form + name, rules, [None, [], *([value] * random.randint(1, 3) for value in values)]
    rules = [rule for rule in own if "=" not in rule] + rules[len(own) :]
    return f"map[string]{name}", rules, [None, {}, *({"k": value} for value in values)]


def some_struct(number):
    random = Random(number)
    name, rules, values = some_type(random)
    tag = f'json:"f{random.choice(["", ",omitempty"])}" validate:"{",".join(rules)}"'
    source = f"type T{number} struct {{\n\tF {name} `{tag}`\n}}"
    return source, [{}, *({"f": value} for value in (*values, True))]


def keeps_its_rules(source):
    """A struct that no `dive` reaches may break them, and `omitempty` drops a required empty list."""
    is_collection = "[]" in source or "map[" in source
    return not (is_collection and any(word in source for word in ("Strict", "Loose", "f,omitempty")))


def test_what_is_read_and_written_is_what_the_libraries_read_and_write(tmp_path):
    sources, samples = zip(*map(some_struct, range(TYPES)), strict=True)
    makers = "".join(f"\tfunc() any {{ return new(T{number}) }},\n" for number in range(TYPES))
    write_files(
        tmp_path, {"main.go": "\n".join([PROGRAM, *sources, f"var makers = []func() any{{\n{makers}}}\n"])}
    )
    results = run_trials(
        ["go", "run", "main.go"], tmp_path, samples, GO111MODULE="off", GOPATH=str(GO_LIBRARIES)
    )
    assert list(disagreements(tmp_path, "main.go", sources, samples, results, keeps_its_rules)) == []
