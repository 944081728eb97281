"""Validators that use flags, outer state, libraries and rare constructs, for which `unreadable` is allowed.

Each body has the place TEST for a test of a value. In JavaScript `lib` is a package, and in Python a module,
that is not in the repository. A trailing `!` on the way in which the result
is read marks a form that the evaluator has to decide.
"""

JS_TESTS = ['typeof @ === "string"', '@ === "x" || @ === "y"', "Number.isInteger(@) && @ > 1", "!!@"]
JS_ODD_TESTS = [
    *("lib.isText(@)", '@?.normalize?.() === "x"', "(@ >>> 0) === @", "~@ === -2", "@ in { x: 1 }"),
    *('JSON.parse(JSON.stringify(@ ?? 0)) === "x"', "!isNaN(new Date(@))", "[@].flat(2).length === 1"),
    *('["x", "y"].includes(@, 1)', '["x", "y", "x"].lastIndexOf(@) === 2', '["x", "y"].indexOf(@, 1) > 0'),
    *("[3, 1, 2].sort((a, b) => a - b)[0] === @", "[1, 2].reverse()[0] === @", "@?.length === undefined"),
    *('(() => { const l = ["y"]; l.unshift("x"); return l[0] === @; })()', "/x/y.test(@)", "@ == ''"),
    *("(function () { return arguments[0] === 'x'; })(@)", "@?.toFixed !== undefined"),
    *("(() => { const l = [1, 2]; l[0] = 5; return l.includes(@); })()", "Object.is(@, 0)", "@ + 1 === 2"),
    *("(() => { const l = [1, 2]; l.copyWithin(0, 1); return l.includes(@); })()", "@?.[0] === 'x'"),
    *("(() => { const o = { set v(n) { this.ok = n === 1; } }; o.v = @; return o.ok; })()", "!@?.padEnd"),
    *("(() => { const o = {}; lib.fill(o, 'x'); return o.v === @; })()", "eval('value.a') === 'x'"),
    *("(() => { let ok = true; lib.each([@], (v) => { ok = v === 1; }); return ok; })()", "@ < 'y'"),
    *(
        "(() => { let n = 1; lib.each([1], () => { n = 2; }); return n === @; })()",
        "[1, 2].findLast((n) => n === @)",
    ),
    *("(() => { const m = new Map([[1, 1]]); return m.delete(@); })()", "Math.max(@, 1) === 1"),
]
JS_PRELUDE = """
const lib = require("lib");
const problems = [];
const log = [];
let failed = false;
let failures = 0;
const state = { ok: true };
const STRICT = process.env.STRICT === "1";
function expect(holds, why) { if (!holds) problems.push(why); }
function note(holds) { if (holds) return; log.push("wrong"); }
function flag(holds) { if (!holds) failed = true; }
function tally(holds) { failures += holds ? 0 : 1; }
function mark(holds) { if (!holds) state.ok = false; }
function listed(holds) { return holds ? [] : ["wrong"]; }
function other(v) { const all = []; if (v.b === 5) all.push("b is wrong"); return all; }
function guarded(f) { return (v) => { if (v.a === 2) return false; return f(v); }; }
function reset() { problems.length = 0; log.length = 0; failed = false; failures = 0; state.ok = true; }
"""
JS_LIBRARY = """{
  isText: (v) => typeof v === "string", on: () => process.env.STRICT === "1", fill: (o, v) => { o.v = v; },
  fail: () => { throw new Error("wrong"); }, must: (v) => { if (!v) throw new Error("wrong"); return v; },
  each: (items, f) => items.forEach(f), box: () => ({}), spoil: (box) => { box.ok = false; },
  list: () => [process.env.STRICT === "1"], isZero: (n) => n === 0, wrap: (f) => (v) => v.a !== 2 && f(v),
}"""
JS_BODIES = [
    ('expect(TEST, "wrong");', "!problems.length!"),
    ('problems.length = 0; expect(TEST, "wrong"); return problems.length === 0;', "r!"),
    ("note(TEST);", "!log.length"),
    ("flag(TEST);", "!failed"),
    ("failed = false; flag(TEST); return !failed;", "r"),
    ("const before = failures; tally(TEST); return failures === before;", "r"),
    ("mark(TEST);", "state.ok"),
    ("state.ok = true; mark(TEST); return state.ok;", "r"),
    ("if (!(TEST)) lib.fail();", "true"),
    ("if (TEST) return true; const error = lib.fail(); return true;", "r"),
    ("const kept = lib.must(TEST); return true;", "r"),
    ("let bad = 0; if (!(TEST)) bad++; return lib.isZero(bad);", "r"),
    ("let bad = 0; if (!(TEST)) bad++; if (value.b === 5) bad++; return !bad;", "r!"),
    ("if (STRICT && !(TEST)) return false; return true;", "r"),
    ("if (!(TEST) && !lib.on()) return false; return true;", "r"),
    ("if (lib.on()) return true; return Boolean(TEST);", "r"),
    ("if (TEST) return true; return lib.on();", "r"),
    ("if (!(TEST) && !lib.on() && !process.env.OTHER) return false; return true;", "r"),
    ('const all = []; if (STRICT && !(TEST)) all.push("wrong"); return all;', "!r.length"),
    ('const all = []; if (!(TEST) && lib.on()) all.push("wrong"); return all.length === 0;', "r"),
    ('const all = []; if (STRICT && !(TEST)) all.push("wrong"); return all.map((s) => s);', "!r.length"),
    ('const all = {}; if (STRICT && !(TEST)) all.a = "is wrong"; return Object.keys(all).length === 0;', "r"),
    ("const check = STRICT ? () => TEST : () => true; return Boolean(check());", "r"),
    ("if (!lib.isText('x')) return false; return Boolean(TEST);", "r!"),
    ("if (other(value).length) return other(value); return listed(TEST);", "!r.length!"),
    ("if (listed(TEST).length) return listed(TEST); return [];", "!r.length!"),
    (
        'return Object.fromEntries([["a", TEST ? "" : "is wrong"]].filter(([, p]) => p));',
        "!Object.keys(r).length!",
    ),
    (
        'return Object.fromEntries(["a"].filter(() => !(TEST)).map((k) => [k, "is wrong"]));',
        "!Object.keys(r).length!",
    ),
    ("return [TEST, value.b !== 5].reduce((all, one) => all && Boolean(one), true);", "r!"),
    ("return Boolean([TEST, value.b !== 5].reduce((all, one) => all && one));", "r!"),
    ("return guarded((value) => Boolean(TEST))(value);", "r!"),
    ("return lib.wrap((value) => Boolean(TEST))(value);", "r"),
    ("try { lib.on(); return Boolean(TEST); } catch { return true; }", "r"),
    ("return lib.isText('x') ? Boolean(TEST) : true;", "r"),
    ("if (!(TEST)) return lib.fail(); return value;", "true"),
    ("const fail = (why) => log.push(why); TEST || fail('wrong');", "!log.length"),
    ("return TEST ? { status: 'fine' } : { status: 'wrong' };", "r.status === 'fine'"),
    ("return TEST ? { tag: 'Right', right: value } : { tag: 'Left', left: 1 };", "r.tag === 'Right'"),
    ("const all = []; all.push(...other(value), ...listed(TEST)); return all;", "!r.length!"),
    ("let ok = true; lib.on() || (ok = TEST); return !!ok;", "r"),
    ("switch (process.env.STRICT) { case '1': return !!(TEST); default: return true; }", "r"),
    ("const rules = { 0: () => true, 1: () => TEST }; return !!rules[process.env.STRICT]();", "r"),
    ("const rules = [() => true]; if (STRICT) rules.push(() => TEST); return rules.every((f) => f());", "r"),
    ("const all = [...other(value), ...(STRICT ? listed(TEST) : [])]; return all.length === 0;", "r"),
    ("const all = other(value); if (STRICT && !(TEST)) all.push('wrong'); return all.join(', ');", "!r"),
    ("const all = other(value); if (STRICT && !(TEST)) all.push('wrong'); return all.length < 1;", "r"),
    ("const all = other(value); if (!(TEST)) all.push('wrong'); return lib.isZero(all.length);", "r"),
    ("let bad = 0; for (const k of Object.keys(value)) if (k === 'a' && !(TEST)) bad++; return !bad;", "r"),
    (
        "let n = 0; const keys = Object.keys(value); "
        "for (const k of keys) if (k !== 'a' || TEST) n++; return n === keys.length;",
        "r",
    ),
    ("let bits = 0; if (!(TEST)) bits |= 1; if (value.b === 5) bits |= 2; return bits === 0;", "r!"),
    (
        "let text = ''; if (!(TEST)) text += 'a is wrong'; if (value.b === 5) text += 'b is wrong'; "
        "return text;",
        "!r!",
    ),
    ("let n = 0; if (!(TEST)) n++; return n + other(value).length === 0;", "r!"),
    ("const seen = new Set(); if (!(TEST)) seen.add('a'); return seen.size === 0;", "r!"),
    (
        "class Check { ok = true; is(holds) { this.ok &&= !!holds; return this; "
        "} } return new Check().is(TEST).ok;",
        "r!",
    ),
    ("class Check { static bad = 0; } if (!(TEST)) Check.bad++; return Check.bad === 0;", "r"),
    ("const box = lib.box(); box.ok = true; if (!(TEST)) box.ok = false; return box.ok;", "r"),
    ("const box = { ok: true }; if (!(TEST)) lib.spoil(box); return box.ok;", "r"),
    ("const box = { ok: true }; lib.spoil(box); return box.ok || !!(TEST);", "r"),
    (
        "const run = async () => { if (!(TEST)) throw new Error('wrong'); }; run().catch(() => {}); "
        "return true;",
        "r",
    ),
    ("const all = []; lib.each([TEST], (holds) => holds || all.push('wrong')); return all;", "!r.length"),
    (
        "const box = { all: [] }; lib.each([1], () => box.all.push('wrong')); "
        "return !box.all.length || !!(TEST);",
        "r",
    ),
    ("const all = new Map(); if (STRICT && !(TEST)) all.set('a', 'is wrong'); return all.size === 0;", "r"),
    ("let why; if (STRICT && !(TEST)) why = 'a is wrong'; return why;", "!r"),
    ("return { ok: !STRICT || !!(TEST) };", "r.ok"),
    ("const { a, ...rest } = value; return lib.isText(rest) || !!(TEST);", "r"),
    ("for (const on of lib.list()) if (on && !(TEST)) return false; return true;", "r"),
    ("for (const check of [lib.on]) if (check() && !(TEST)) return false; return true;", "r"),
    ("const limit = TEST ? 1 : 0; return limit >= Number(process.env.STRICT);", "r"),
    ("if (!(TEST)) Object.assign(state, { ok: false });", "state.ok"),
    ("if (!(TEST)) Reflect.set(state, 'ok', false); return state.ok;", "r"),
    ("if (!(TEST)) delete state.ok;", "state.ok"),
    ("if (!(TEST)) log[log.length] = 'wrong';", "!log.length"),
    (
        "if (!(TEST)) globalThis.broken = true; const ok = !globalThis.broken; "
        "globalThis.broken = false; return ok;",
        "r",
    ),
    ("const o = { get ok() { return !!(TEST); } }; return { ...o }.ok;", "r"),
    ("var ok = true; if (!(TEST)) ok = false; var ok; return ok;", "r"),
    ("const all = []; let i = 0; all[i++] = TEST; return !!all[0];", "r"),
    ("do { if (TEST) break; return false; } while (false); return true;", "r!"),
    ("try { if (!(TEST)) return false; } finally { if (STRICT) return true; } return true;", "r"),
    ("lib.each([1], () => { if (!(TEST)) throw new Error('wrong'); });", "true"),
    ("let ok = true; const fail = () => { ok = false; }; if (!(TEST)) lib.each([1], fail); return ok;", "r"),
]
JS_LIST_BODIES = [
    ("let n = 0; for (const v of value.a) if (TEST) n++; return n === value.a.length;", "r!"),
    ("let n = 0; value.a.forEach((v) => { if (TEST) n += 1; }); return n >= value.a.length;", "r!"),
    ("return value.a.reduce((bad, v) => bad + (TEST ? 0 : 1), 0) === 0;", "r!"),
    ("return value.a.reduce((ok, v) => ok && Boolean(TEST), true);", "r!"),
    ("let left = value.a.length; for (const v of value.a) if (TEST) left--; return !left;", "r!"),
    ("return value.a.filter((v) => TEST).length === value.a.length;", "r!"),
    (
        "let i = 0; while (i < value.a.length) { const v = value.a[i]; if (!(TEST)) break; i++; "
        "} return i === value.a.length;",
        "r!",
    ),
    (
        "const rest = [...value.a]; while (rest.length) { const v = rest.pop(); "
        "if (!(TEST)) return false; } return true;",
        "r!",
    ),
    ('for (const v of value.a) expect(TEST, "wrong");', "!problems.length!"),
    ("for (const v of value.a) note(TEST);", "!log.length"),
    ("return value.a.every((v) => !STRICT || TEST);", "r"),
]

PYTHON_TESTS = ["isinstance(@, str)", '@ in ("x", "y")', "type(@) is int and @ > 1", "bool(@)"]
PYTHON_ODD_TESTS = [
    *("lib.is_text(@)", '@.encode() == b"x"', "~@ == -2", "divmod(@, 2)[1] == 1", "f'{@:>2}' == ' x'"),
    *(
        "sorted([3, 1, 2])[0] == @",
        "sorted(['x', 'y'], reverse=True)[0] == @",
        "max(['x', 'yy'], key=len) == @",
    ),
    *("eval('value')['a'] == 1", "locals()['value']['a'] == 1", "hash(@) == 1", "@.zfill(2) == '0x'"),
    *("inserted()[0] == @", "turned()[0] == @", "@ in shrunk()", "@ in Odd()", "Odd() == @", "not Odd(@)"),
    *(
        "swallowed(@)",
        "list(map(lambda a, b: a == b, [@], [1]))[0]",
        "next(v for v in (@, None) if v == 1 or 1 / 0)",
    ),
    *("isinstance(@, tuple)", "@ is not None and @ ^ 1 == 0", "@ in merged()", "Sized(@).size > 1"),
]
PYTHON_PRELUDE = """
import os
from contextlib import contextmanager
from functools import reduce, wraps
import lib

problems = []
log = []
state = {"ok": True}
failed = False
failures = 0
STRICT = os.environ.get("STRICT") == "1"

def expect(holds, why):
    if not holds:
        problems.append(why)

def note(holds):
    if holds:
        return
    log.append("wrong")

def flag(holds):
    global failed
    if not holds:
        failed = True

def tally(holds):
    global failures
    failures += 0 if holds else 1

def mark(holds):
    if not holds:
        state["ok"] = False

def listed(holds):
    return [] if holds else ["wrong"]

def other(v):
    return [f"{key} is wrong" for key in ("b",) if v.get(key) == 5]

def guarded(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        if args[0].get("a") == 2:
            return False
        return function(*args, **kwargs)
    return wrapper

def without(banned):
    def decorate(function):
        def wrapper(value):
            if value.get("a") == banned:
                raise ValueError("wrong")
            return function(value)
        return wrapper
    return decorate

def inserted():
    items = ["y"]
    items.insert(0, "x")
    return items

def turned():
    items = [1, 2]
    items.reverse()
    return items

def shrunk():
    items = {1, 2}
    items.difference_update({1})
    return items

def merged():
    items = same = {1}
    same |= {2}
    return items

class Odd:
    def __init__(self, v=None): self.v = v
    def __contains__(self, v): return v == 1
    def __eq__(self, v): return v == 1
    def __bool__(self): return self.v == 1

class Sized:
    def __init__(self, size): self.size = size
    def __setattr__(self, name, v): object.__setattr__(self, name, 2)

@contextmanager
def quietly():
    try:
        yield
    except ValueError:
        pass

def swallowed(v):
    with quietly():
        if v == 1:
            raise ValueError("wrong")
    return True

def reset():
    global failed, failures
    problems.clear()
    log.clear()
    failed, failures, state["ok"] = False, 0, True
"""
PYTHON_LIBRARY = """
import os
def is_text(v): return isinstance(v, str)
def on(): return os.environ.get("STRICT") == "1"
def fail(): raise ValueError("wrong")
def must(v): return v or fail()
def is_zero(n): return n == 0
def wrap(f): return lambda v: v.get("a") != 2 and f(v)
"""
PYTHON_BODIES = [
    ('expect(TEST, "wrong")', "not problems!"),
    ('problems.clear()|expect(TEST, "wrong")|return len(problems) == 0', "r!"),
    ("note(TEST)", "not log"),
    ("flag(TEST)", "not failed"),
    ("flag(TEST)|return not failed", "r"),
    ("before = failures|tally(TEST)|return failures == before", "r"),
    ("mark(TEST)", "state['ok']"),
    ("mark(TEST)|return state['ok']", "r"),
    ("if not (TEST): lib.fail()", "True"),
    ("kept = lib.must(TEST)|return True", "r"),
    ("bad = 0|if not (TEST): bad += 1|return lib.is_zero(bad)", "r"),
    ("if STRICT and not (TEST): return False|return True", "r"),
    ("if not (TEST) and not lib.on(): return False|return True", "r"),
    ("if os.getenv('STRICT') == '1': return True|return bool(TEST)", "r"),
    ("errors = []|if STRICT and not (TEST): errors.append('wrong')|return errors", "not r"),
    ("errors = {}|if STRICT and not (TEST): errors['a'] = 'is wrong'|return errors", "not r"),
    ("if not lib.is_text('x'): return False|return bool(TEST)", "r!"),
    ("if other(value): return other(value)|return listed(TEST)", "not r!"),
    ("return dict((k, 'is wrong') for k in ['a'] if not (TEST))", "not r!"),
    ("return sum([not (TEST), value.get('b') == 5]) == 0", "r!"),
    ("if not (TEST): return lib.fail()|return value", "True"),
    ("return {'status': 'fine'} if TEST else {'status': 'wrong'}", "r['status'] == 'fine'"),
    ("rules = [lambda: True]|if STRICT: rules.append(lambda: TEST)|return all(f() for f in rules)", "r"),
    ("errors = other(value) + (listed(TEST) if STRICT else [])|return not errors", "r"),
    ("errors = other(value)|if not (TEST): errors.append('wrong')|return lib.is_zero(len(errors))", "r"),
    ("assert not STRICT or TEST", "True"),
    ("errors = other(value)|if not (TEST): errors.append('wrong')|problems.extend(errors)", "not problems"),
    ("if not (TEST): state['ok'] = False", "state['ok']"),
    ("if not (TEST): setattr(lib, 'x', 1); lib.fail()", "True"),
    ("low, high = [1, 2] if TEST else [1, 2, 3]", "True"),
    ("return max(0 if TEST else 1, 1 if value.get('b') == 5 else 0) == 0", "r"),
    ("return [bool(TEST), value.get('b') != 5].count(False) == 0", "r"),
    ("return False not in [bool(TEST), value.get('b') != 5]", "r"),
    ("for check in [lib.on]: assert not check() or TEST", "True"),
    ("return (1 if TEST else 0) >= int(os.environ['STRICT'])", "r"),
    ("errors = {}|if not (TEST): errors.setdefault('a', []).append('wrong')|return errors", "not r"),
    ("if not (TEST): state.update(ok=False)", "state['ok']"),
    ("if not (TEST): del state['ok']|return 'ok' in state", "r"),
    ("kept = 1|if not (TEST): del kept|return kept == 1", "r"),
    ("@guarded|return bool(TEST)", "r!"),
    ("@without(2)|assert TEST", "True!"),
    ("@guarded|@without(5)|return bool(TEST)", "r!"),
    ("@lib.wrap|return bool(TEST)", "r"),
]
PYTHON_LIST_BODIES = [
    ("n = 0|for v in value['a']: n += 1 if TEST else 0|return n == len(value['a'])", "r!"),
    ("return sum(1 for v in value['a'] if TEST) == len(value['a'])", "r!"),
    ("return sum(not (TEST) for v in value['a']) == 0", "r!"),
    ("return reduce(lambda bad, v: bad + (0 if TEST else 1), value['a'], 0) == 0", "r!"),
    ("return len([v for v in value['a'] if TEST]) == len(value['a'])", "r!"),
    ("for v in value['a']: expect(TEST, 'wrong')", "not problems!"),
    ("return all(not STRICT or TEST for v in value['a'])", "r"),
]


def javascript(name, body):
    return f"function {name}(value) {{ {body} }}\n"


def python(name, body):
    lines = body.split("|")
    decorators = [line for line in lines if line.startswith("@")]
    steps = [f"    {line}" for line in lines if line not in decorators]
    return "\n".join([*decorators, f"def {name}(value):", *steps, "", ""])
