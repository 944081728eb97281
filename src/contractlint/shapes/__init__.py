"""The one model of a contract, and the comparison of two of them. Nothing here parses.

What readers build:     model, declarations, paths, verdicts
What a shape means:     normal and intersections flatten it; judging, scalars and patterns test a value
Getting about in one:   selection follows a path, walking visits all, rewriting renames
Comparing two:          comparison unfolds a graph of their parts; pairing, variants and rivals match the
                        members of unions; leaves, limits, fields, names, custom_code and condition_drift
                        find the differences, with values from probing; witnesses proves them
Showing one:            export, and inference for code
"""
