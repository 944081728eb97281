"""Works out what code does without running it: the values of constants, and what validators accept.

Every language is lowered to one common form (`ir/form.py`), and one interpreter gives that form its meaning.
What it cannot work out becomes an `Unknown` value with a reason. At a test of an unknown value it takes
both branches, and merges them where they meet.

The terms that the code uses:

    probe        A value that is tried on a validator, such as `"admin"` for the field `role`. The rest of
                 the input is unknown, and is taken to be valid.
    holder       A list or a record of the input that lies around the probe.
    mark         A note on a value that says how it is related to the probe. Constants have none.
    fact         A set of values that an unknown may be, such as "any string but the empty one".
    path         One way through a function, with the facts that its tests have shown.
    choice       A value that differs from path to path. Each of its options is a value with its path.
    gap          The unknown that stands for the items or keys of a container beyond the listed ones.
    doubt        The unknown that a path rests on, if it passed a test of the probe that was not understood.
                 A path with a doubt never counts as accepting.
    environment  One setting of all that is not the input: flags, variables of the process, other services.
    sink         A list to which a validator adds its problems.

Where to start reading:

    calls.py, nodes.py          evaluate code and turn the result into data; most other packages use these
    validators.py               a function as a declaration, which accepts or refuses each probe
    values.py, paths.py         the kinds of value; paths and choices
    facts.py, environments.py   sets of values; sets of environments
    taint.py                    how marks and unknowns spread from operands to results
    loading.py, changes.py      what a module does to its constants while it loads
    importers.py                what other modules do to them
    running/                    the interpreter
    dialects.py                 the table of what differs between languages, which leads to
                                javascript/, python/, go/ and rust/
    probing/                    runs of a function on a probe
    defaults/                   `as: default`: what a function does when a field is absent
    origins/                    where a value comes from, for the readers of frameworks
"""
