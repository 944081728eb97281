"""One evaluator for the constants and functions of every language.

Each language's reader lowers code to `form.py`. Running that gives `values.py`; `facts.py` holds what a path
knows of unknown values, and `taint.py` marks what comes from the probe. `worlds.py` holds the flags and
outside effects that a path depends on.

    calls, nodes, declarations, validators   what other packages use
    changes, loading                         what a module does to its constants while it loads
    running/                                 the interpreter, which takes every open path
    javascript/, python/                     each language's built-ins, as a `dialect.py`
    probing/                                 a function run on a probe, and whether it accepts
    defaults/                                `as: default`
"""
