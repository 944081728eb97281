"""The results of the functions that a Mongoose schema gives its model, as in `schema.statics.recent = …`."""

import re

from contractlint.evaluate.origins.calling import result_of
from contractlint.evaluate.origins.flow import flow_of
from contractlint.evaluate.origins.queries import closures, is_from
from contractlint.evaluate.origins.search import callee_name, frames_mentioning, modules_mentioning
from contractlint.evaluate.origins.tracer import Tracer
from contractlint.evaluate.origins.values import Origin, Site
from contractlint.languages.suffixes import JAVASCRIPT_SUFFIXES


def static_result(site: Site) -> Origin | None:
    """A model is often looked up by its name, so the function counts only if one schema has it."""
    name = callee_name(site.form)
    if not is_from(site.callee, f"mongoose.model().{name}"):
        return None
    project, target = site.frame.tracer.project, f".statics.{name}"
    tracer = project.service(Tracer)
    scripts = (path for path in project.files if path.endswith(JAVASCRIPT_SUFFIXES))
    functions = [
        function
        for module in modules_mentioning(tracer, scripts, target)
        for frame in frames_mentioning(tracer, module, re.compile(re.escape(target)))
        for write in flow_of(frame.code).writes
        if write.target.span.text.endswith(target)
        for function in closures(frame.trace(write.value))
    ]
    return result_of(functions[0], site, site.frame) if len(functions) == 1 else None
