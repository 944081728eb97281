"""`as: default`: a function is run with a field absent and with each of its values.

`tracing` notes what each expression gives, and `uses` compares the runs. `skipping` and `relevance` keep
them out of code that cannot see the field.
"""
