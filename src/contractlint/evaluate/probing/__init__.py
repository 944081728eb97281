"""A function run on a probe.

`subjects` finds where the value is, `probes` puts the probe there, `memory` saves work from one run to the
next, and `results` tells whether what comes back accepts or refuses.
"""
