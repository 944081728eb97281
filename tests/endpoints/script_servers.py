"""Finds the endpoints of a few script files, and spells their shapes in one line."""

from contractlint.endpoints.model import Endpoint, Gap
from contractlint.endpoints.servers.table import find_endpoints
from contractlint.project.checkout import Project
from contractlint.shapes.model import Array, Const, Object
from contractlint.shapes.normal import normalize
from tests.support import write_files


def found_in(root, files):
    project = Project(str(write_files(root, files)))
    return list(find_endpoints(project, project.files))


def routes(root, files):
    """A route that nothing serves starts with `...`."""
    return sorted(
        {
            f"{'foreign' if found.is_third_party else 'gap'} {found.prefix}"
            if isinstance(found, Gap)
            else f"{found.method} {'' if found.is_mounted else '...'}{found.path}"
            for found in found_in(root, files)
        }
    )


def exchanges(root, files):
    endpoints = (found for found in found_in(root, files) if isinstance(found, Endpoint))
    return {f"{endpoint.method} {endpoint.path}": summary(endpoint.exchange) for endpoint in endpoints}


def summary(exchange):
    """A part that is not known is left out, and so is one of which nothing is read."""
    sides = {
        "query": exchange.query and spell(exchange.query.reads),
        exchange.encoding: exchange.body and spell(exchange.body.reads),
        "gives": exchange.response and spell(exchange.response.writes),
        "forwards": ",".join(sorted(exchange.forwards)),
    }
    return " ".join(f"{name} {text}" for name, text in sides.items() if text and text != "{}")


def spell(shape, depth=0):
    """Scalars other than fixed strings are left blank. `...` is open to other keys, and `!` refuses them."""
    texts = (_spell_one(option.shape, depth) for option in normalize(shape).options) if depth < 3 else ()
    return "|".join(dict.fromkeys(filter(None, texts)))


def _spell_one(shape, depth):
    if isinstance(shape, Object):
        fields = [
            f"{name}{'?' * field.optional}{':' + text if (text := spell(field.shape, depth + 1)) else ''}"
            for name, field in shape.fields.items()
        ]
        return "{" + " ".join(fields + ["..."] * bool(shape.extra) + ["!"] * shape.strict) + "}"
    if isinstance(shape, Array):
        return f"[{spell(shape.items, depth + 1)}]"
    return shape.value if isinstance(shape, Const) and isinstance(shape.value, str) else ""
