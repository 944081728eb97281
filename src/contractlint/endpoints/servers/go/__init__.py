"""Go's servers: net/http, chi, gin, echo, gorilla/mux and others.

They are followed together, because a router of one is a handler that any other can mount. `framework` is the
way in, and each library is a module that fills in a `RouterLibrary` of `setup`. `handlers` goes through a
handler, with the calls that `requests` lists, and gives a `Reading`; `exchanges` makes shapes of that.
"""
