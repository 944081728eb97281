"""Runs a function on a probe, and tells whether it accepts it.

subjects.py              finds the parameter or local that holds the value
inputs.py                builds an input around the probe
runs.py                  runs the function on that input, and gathers hints for further probes
memo.py                  saves work from one run to the next
judging.py               sorts the ways out of the function into accepting and refusing ones
styles.py, results.py    tell how the function refuses, and apply that to what it returns
replies.py, messages.py  recognise a handler's refusal, and find the message of any refusal
"""
