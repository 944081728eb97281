"""Writes random validators, in JavaScript and in Python, whose fields are checked independently."""

FIELDS = ("a", "b", "c")
VALUES = [
    *(None, True, False, 0, 1, 2, 5, -3, 1.5, 100),
    *("", " ", "x", "y", "X", "xyz", "12", "x\n", "long enough"),
    *([], ["x"], ["x", "y"], ["x", "x"], [1, 2, 3], [None], [{"k": "x"}], {}, {"k": "x"}, {"k": 1, "j": 2}),
]

JS_TESTS = [
    *(f'typeof @ === "{name}"' for name in ("string", "number", "boolean", "object", "undefined")),
    *("@", "!@", "@ === null", "@ == null", "@ !== undefined", '@ === "x"', "@ == 1", "@ === true", "@ > 1"),
    *("@ <= 2", "@?.length > 1", "@.length === 0", "@ % 2 === 1", "(@ ?? 5) >= 5", '(@ || "x") === "x"'),
    *("Array.isArray(@)", "Number.isInteger(@)", "Number.isFinite(@)", "!isNaN(Number(@))", "Boolean(@)"),
    *("NAMES.includes(@)", "NAME_SET.has(@)", "NAMES.indexOf(@) !== -1", "NAMES.some((n) => n === @)"),
    *("Object.hasOwn(TABLE, @)", "TABLE[@] !== undefined", "SIZES.get(@) > 1", "kind(@) === 'text'"),
    *("/^[a-z]+$/.test(@)", "/^\\d+$/.test(@)", '@.startsWith("x")', '@.trim() !== ""', "isRecord(@)"),
    *('@.toLowerCase() === "x"', '@.includes("x")', "@.every(isText)", "@.map(isText).every(Boolean)"),
    *("@.filter(isText).length > 1", '@.find((v) => v === "y")', '@?.k === "x"', '"k" in @', "allText(@)"),
    *("new Set(@).size === @.length", "Object.keys(@).length < 2", "Object.values(@).every(isText)"),
    *("countText(@) === 1", "safely(() => @.k.length === 1)", "isShort(@)", "`${@}`.length < 3"),
    *("@[0] === 'x'", "(({ k = 'x' }) => k === 'x')(@)", "@.reduce((sum, v) => sum + v, 0) === 6"),
]
JS_PRELUDE = """
const NAMES = Object.freeze(["x", ...["y"], "xyz"]);
const NAME_SET = new Set(NAMES.map((name) => name.toUpperCase()));
const TABLE = { x: 1, [`y`]: 2 };
const SIZES = new Map(NAMES.map((name) => [name, name.length]));
const isText = (v) => typeof v === "string";
function isRecord(v) { return typeof v === "object" && v !== null && !Array.isArray(v); }
function shorterThan(most, v) { return isText(v) && v.length < most; }
const isShort = shorterThan.bind(null, 3);
function kind(v) {
  switch (typeof v) {
    case "number": if (v > 1) break;
    case "string": return "text";
    default: return "other";
  }
  return "large";
}
function allText(list) { for (const v of list) { if (!isText(v)) return false; } return true; }
function countText(list) {
  let n = 0;
  for (let i = 0; i < list.length; i++) if (isText(list[i])) n++;
  return n;
}
function safely(f) { try { return f(); } catch { return true; } }
"""
# What comes before the checks, one check, what comes after, and how the result is read.
JS_STYLES = [
    ("", "if (!(TEST)) return false;", "return true;", "!!r"),
    ("let ok = true;", "if (!(TEST)) ok = false;", "return ok;", "!!r"),
    ("let ok = true;", "ok = ok && (TEST);", "return Boolean(ok);", "!!r"),
    ("", "if (!(TEST)) return `FIELD is wrong`;", "return undefined;", "!r"),
    ("let p = null;", 'p = p ?? ((TEST) ? null : "FIELD is wrong");', "return p;", "!r"),
    ("", 'if (!(TEST)) throw new Error("FIELD is wrong");', "", "true"),
    ("const errors = [];", 'if (!(TEST)) errors.push("FIELD is wrong");', "return errors;", "!r.length"),
    (
        "const all = [];",
        'if (!(TEST)) all.push({ message: "FIELD is wrong" });',
        "return { valid: all.length === 0, all };",
        "r.valid",
    ),
    (
        "const all = [];",
        '(TEST) || all.push("FIELD is wrong");',
        'if (all.length > 0) throw new Error(all.join("; "));',
        "true",
    ),
    (
        "",
        'if (!(TEST)) return { ok: false, error: "FIELD is wrong" };',
        "return { ok: true, value };",
        "r.ok",
    ),
]

PYTHON_TESTS = [
    *(f"isinstance(@, {name})" for name in ("str", "int", "bool", "float", "list", "dict", "(int, float)")),
    *("@", "not @", "@ is None", "@ is not None", '@ == "x"', "@ == 1", "@ is True", "@ > 1", "0 < @ <= 2"),
    *("len(@) > 1", "@ % 2 == 1", '(@ or "x") == "x"', "type(@) is int", "isinstance(@, str | None)"),
    *(
        "@ in NAMES",
        "@ not in NAME_SET",
        "@ in TABLE",
        "TABLE.get(@, 0) > 1",
        "kind(@) == 'text'",
        "is_role(@)",
    ),
    *(
        "WORD.match(@)",
        "re.fullmatch(r'\\d+', @)",
        "@.startswith('x')",
        "@.strip() != ''",
        "@.lower() == 'x'",
    ),
    *(
        "'x' in @",
        "all(is_text(v) for v in @)",
        "any([v == 'y' for v in @])",
        "@.get('k') == 'x'",
        "@['k'] == 1",
    ),
    *("len(set(@)) == len(@)", "set(@) <= set(NAMES)", "not set(@) - {'k'}", "all(map(is_text, @.values()))"),
    *("count_text(@) == 1", "safely(lambda: int(@) > 1)", "is_short(@)", "len(str(@)) < 3", "@[0] == 'x'"),
    *("@ in get_args(Name)", "@ in [role.value for role in Role]", "@ == []", "@ != {}"),
]
PYTHON_PRELUDE = """
import re
from enum import Enum
from functools import partial
from typing import Literal, get_args

Name = Literal["x", "y"]
NAMES = ("x", *["y"], "xyz")
NAME_SET = frozenset(name.upper() for name in NAMES)
TABLE = {name: len(name) for name in NAMES}
WORD = re.compile("[a-z]+$", re.I)

class Role(str, Enum):
    FIRST = "x"
    LAST = "xyz"

def is_text(v): return isinstance(v, str)
def shorter_than(most, v): return is_text(v) and len(v) < most
is_short = partial(shorter_than, 3)

def is_role(v):
    try:
        Role(v)
    except ValueError:
        return False
    return True

def kind(v):
    match v:
        case str() | [str(), *_] | {"k": "x"}:
            return "text"
        case int(n) if n > 1:
            return "text"
        case _:
            return "other"

def count_text(items):
    n = 0
    for v in items:
        if not is_text(v):
            continue
        n += 1
    return n

def safely(f):
    try:
        return f()
    except TypeError:
        return True
"""
PYTHON_STYLES = [
    ("", "if not (TEST): return False", "return True", "bool(r)"),
    ("ok = True", "if not (TEST): ok = False", "return ok", "bool(r)"),
    ("", "if not (TEST): return f'FIELD is wrong'", "return None", "not r"),
    ("", "if not (TEST): raise ValueError('FIELD is wrong')", "return value", "True"),
    ("", "assert TEST, 'FIELD is wrong'", "", "True"),
    ("errors = []", "if not (TEST): errors.append('FIELD is wrong')", "return errors", "not r"),
    (
        "errors = []",
        "errors += [] if (TEST) else ['FIELD is wrong']",
        "if errors: raise ValueError(', '.join(errors))",
        "True",
    ),
    ("", "if not (TEST): return False, 'FIELD is wrong'", "return True, None", "r[0]"),
    ("", "if not (TEST): yield 'FIELD is wrong'", "", "not list(r)"),
]


def _condition(random, tests, words, depth):
    if depth == 0 or random.random() < 0.3:
        return random.choice(tests)
    left, right, third = (_condition(random, tests, words, depth - 1) for _ in range(3))
    return random.choice(words).format(left, right, third)


def _checks(random, tests, words, step, accessors):
    for field in FIELDS:
        test = _condition(random, tests, words, 2).replace("@", random.choice(accessors).format(field))
        yield step.replace("FIELD", field).replace("TEST", test)


def javascript(random, name):
    """The function, and the expression that tells from its result `r` whether it accepts."""
    before, step, after, reading = random.choice(JS_STYLES)
    words = ["({} && {})", "({} || {})", "!({})", "(({}) ? {} : {})"]
    checks = _checks(
        random, [f"({test})" for test in JS_TESTS], words, step, ["value.{}", 'value["{}"]', "{}"]
    )
    lines = ["const { a, b, c } = value;", before, *checks, after]
    return f"function {name}(value) {{\n  " + "\n  ".join(lines) + "\n}\n", reading


def python(random, name):
    before, step, after, reading = random.choice(PYTHON_STYLES)
    words = ["({} and {})", "({} or {})", "(not {})", "({1} if {0} else {2})"]
    accessors = ['value.get("{}")', 'value["{}"]', 'value.get("{}", "x")']
    checks = _checks(random, [f"({test})" for test in PYTHON_TESTS], words, step, accessors)
    return f"def {name}(value):\n    " + "\n    ".join([before, *checks, after]) + "\n", reading
