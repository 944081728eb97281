"""Holds the Rust reader to serde and serde_json."""

from random import Random

from tests.differential.compiled import CRATES, disagreements, needs_cargo, run_trials
from tests.support import write_files

pytestmark = needs_cargo
TYPES = 80
STAMP = "2020-01-02T03:04:05Z"
NUMBERS = [1, 0, -1, 255, 256, -129, 2**31, 1.5]
TIMES = [STAMP, STAMP[:-1], STAMP[:10], STAMP[11:-1]]
LEAVES = {
    **dict.fromkeys(("u8", "i8", "i32", "u64", "f64", "std::num::NonZeroU8"), NUMBERS),
    "String": ["a", ""],
    "char": ["a", "ab", ""],
    "bool": [True, False],
    "(u8, bool)": [[1, True], [1], [1, True, 2]],
    "[u8; 2]": [[1, 2], [1], [1, 2, 3]],
    "chrono::DateTime<chrono::Utc>": TIMES,
    "chrono::NaiveDateTime": TIMES[1:] + TIMES[:1],
    "chrono::NaiveDate": TIMES[2:] + TIMES[:2],
    "uuid::Uuid": ["0b7e8f0c-5d3a-4c1e-9a2b-6f4d8e1c7a35", "a"],
    "Level": ["low", "top", "very_high", "Low"],
    "Id": NUMBERS,
}
CASES = {
    "camelCase": "maxTries",
    "kebab-case": "max-tries",
    "SCREAMING_SNAKE_CASE": "MAX_TRIES",
    "": "max_tries",
}
DERIVE = "#[derive(Serialize, Deserialize)]"
MANIFEST = """[package]
name = "trials"
version = "0.1.0"
edition = "2021"

[dependencies]
chrono = { version = "0.4", default-features = false, features = ["serde", "alloc"] }
serde = { version = "1", features = ["derive"] }
serde_json = "1"
uuid = { version = "1", features = ["serde"] }

[profile.dev]
debug = false
incremental = false
"""
SOURCES = f'[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "{CRATES}"\n'
PROGRAM = f"""use serde::{{de::DeserializeOwned, Deserialize, Serialize}};
use serde_json::Value;
use std::collections::BTreeMap;

{DERIVE}
#[serde(rename_all = "snake_case")]
enum Level {{ Low, #[serde(alias = "top")] VeryHigh }}
{DERIVE}
#[serde(transparent)]
struct Id(u8);
{DERIVE}
struct Page {{ #[serde(default)] page: u8 }}

fn trial<T: Serialize + DeserializeOwned>(text: &str) -> Option<Value> {{
    serde_json::to_value(serde_json::from_str::<T>(text).ok()?).ok()
}}

fn main() {{
    let samples: Vec<Vec<String>> = serde_json::from_reader(std::io::stdin()).unwrap();
    let results: Vec<Vec<Vec<Value>>> = samples.iter().zip(TRIALS)
        .map(|(values, trial)| values.iter().map(|value| trial(value).into_iter().collect()).collect())
        .collect();
    println!("{{}}", serde_json::to_string(&results).unwrap());
}}
"""


def some_type(random):
    """A type and values near it, of which the first fits."""
    name = random.choice(list(LEAVES))
    values = LEAVES[name]
    return random.choice(
        [
            (name, values),
            (f"Box<{name}>", values),
            (f"Option<{name}>", values),
            (f"Option<{name}>", values),
            (f"Vec<{name}>", [[value] for value in values]),
            (f"BTreeMap<String, {name}>", [{"k": value} for value in values]),
        ]
    )


def some_fields(random, key, is_strict):
    name, values = some_type(random)
    choices = ['rename = "n"', 'alias = "n"', "", ""]
    if name.startswith(("Option", "Vec", "BTreeMap")):
        choices += ["default", "skip_deserializing", "skip"]
    if name.startswith("Option"):
        choices += 2 * ['skip_serializing_if = "Option::is_none"']
    flattened = "#[serde(flatten)] rest: Page" if not is_strict and random.random() < 0.2 else ""
    records = [{}, *({key: value} for value in (*values, None, True))]
    records += [{"n": values[0]}, {"max_tries": values[0]}, {key: values[0], "page": "a"}]
    return f"{{ #[serde({random.choice(choices)})] max_tries: {name}, {flattened} }}", records


def some_declaration(number):
    random = Random(number)
    case, key = random.choice(list(CASES.items()))
    renaming = f'#[serde(rename_all = "{case}")]' if case else ""
    is_strict = random.random() < 0.3
    head = DERIVE + "#[serde(deny_unknown_fields)]" * is_strict
    fields, records = some_fields(random, key, is_strict)
    if random.random() < 0.5:
        return f"{head}{renaming}\nstruct T{number} {fields}", records
    option, wrap = random.choice(
        [
            ("", lambda record: {"Full": record}),
            ('tag = "t"', lambda record: {"t": "Full", **record}),
            ('tag = "t", content = "c"', lambda record: {"t": "Full", "c": record}),
            ("untagged", lambda record: record),
        ]
    )
    values = [
        *map(wrap, records),
        "Unit",
        {"t": "Unit"},
        {"t": "X"},
        None,
    ]
    return f"{head}#[serde({option})]\nenum T{number} {{ Unit, {renaming} Full {fields} }}", values


def test_what_is_read_and_written_is_what_serde_reads_and_writes(tmp_path, cache):
    sources, samples = zip(*map(some_declaration, range(TYPES)), strict=True)
    trials = ", ".join(f"trial::<T{number}>" for number in range(TYPES))
    main = "\n".join([PROGRAM, *sources, f"const TRIALS: &[fn(&str) -> Option<Value>] = &[{trials}];\n"])
    write_files(tmp_path, {"Cargo.toml": MANIFEST, ".cargo/config.toml": SOURCES, "src/main.rs": main})
    command = ["cargo", "run", "--offline", "--quiet"]
    results = run_trials(command, tmp_path, samples, CARGO_TARGET_DIR=str(cache.mkdir("cargo")))
    assert list(disagreements(tmp_path, "src/main.rs", sources, samples, results)) == []
