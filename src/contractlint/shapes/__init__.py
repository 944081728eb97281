"""The one model of a contract, and the comparison of two of them. Nothing here parses.

What readers build:     model, declarations, paths, verdicts
What a shape means:     normal and intersections flatten it; judging, scalars and patterns test a value
Getting about in one:   selection follows a path, walking visits all, rewriting renames
Comparing two:          comparison pairs their parts through variants; leaves and fields find the differences,
                        with values from probing; witnesses proves them
Showing one:            export, and inference for code
"""
