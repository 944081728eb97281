"""Where a value comes from: an import, a member, a call or a subclass, in any language.

The interpreter runs code forwards and must understand all of it. This package answers a smaller question
backwards, from one expression, and looks at nothing else. So it can say that `api` is what `axios.create`
returned, in a file that the interpreter could not run.

    tracer = project.service(Tracer)
    for frame in frames_mentioning(tracer, module, pattern):    # search.py
        for site in call_sites(frame):
            library_names(site.callee)                          # queries.py: {"axios.create().get"}

`values` has the answers, and `flow` says which assignment a name reads. `types`, `calling`, `members` and
`summaries` each follow one kind of step, and `tracer` puts them together.
"""
