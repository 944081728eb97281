"""The interpreter. It is three classes, each derived from the one before.

    machine.py       `Machine` forks and merges paths
    frames.py        `CallingMachine` calls functions, within limits on steps and depth
    interpreter.py   `Interpreter` gives each form its meaning

`journal.py` records changes, so that the state of any path can be brought back, and `merging.py` joins
such states. The other modules are the operations that all languages share.
"""
