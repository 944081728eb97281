"""The kinds of evidence that two declarations are one contract. `table` says how to add one."""
