"""The one model of a contract, and the comparison of two of them. Nothing here parses.

A comparison holds a *writer* to a *reader*: whatever the one can write, the other must accept. It tries
*probes*, a few telling values, on both. A probe that only the writer allows is a *difference*, and a whole
value that holds it is a *witness*. A *condition* is a test on a whole value, such as JSON Schema's `if`.

What readers build:     model, declarations, paths, verdicts
What a shape means:     normal and intersections flatten it; judging, scalars and patterns test a value
Getting about in one:   selection follows a path, kinds says what is there, walking visits all,
                        rewriting renames
Comparing two:          comparison unfolds a graph of their parts, and listing gives its differences;
                        pairing, variants and rivals match the members of unions; leaves, limits, fields,
                        object_code and condition_drift find the differences, with values from probe_values
Explaining a result:    witnesses proves it, descriptions words it, names and renames pair renamed fields
Showing one:            export, and inference for code
"""
