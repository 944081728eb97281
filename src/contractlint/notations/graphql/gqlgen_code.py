"""What the Go functions of a custom scalar write, and what they take."""

import re
from collections.abc import Iterator

from contractlint.core.source import Span
from contractlint.evaluate.origins.calling import can_enter, enter, returned
from contractlint.evaluate.origins.queries import call_of, closures, is_from, match_name, only, spellings
from contractlint.evaluate.origins.search import call_sites
from contractlint.evaluate.origins.types import stated_types
from contractlint.evaluate.origins.values import Closure, Frame, Origin, Result, Site, alternatives
from contractlint.ir import form
from contractlint.notations.scalar_types import Maker, decimal, implied, integer
from contractlint.notations.stated import declaration_of
from contractlint.shapes.model import Anything, Boolean, Coerced, Number, Object, Shape, String, union
from contractlint.shapes.scalars import kind_of

LIBRARY = "github.com/99designs/gqlgen/graphql"
_SCALARS: dict[str, Maker] = {
    **dict.fromkeys(("String", "ID", "IntID", "UintID", "Duration"), String),
    **dict.fromkeys(("Int", "Int64"), integer()),
    **dict.fromkeys(("Uint", "Uint64"), integer(signed=False)),
    **dict.fromkeys(("Float", "FloatContext"), Number),
    "Int32": integer(32),
    "Uint32": integer(32, signed=False),
    "Boolean": Boolean,
    "Time": implied("date-time"),
    "UUID": implied("uuid"),
    "Map": lambda span: Object(span, extra=Anything(span)),
    "Any": Anything,
}
_LENIENT = ("String", "ID", "IntID", "UintID")
_MARSHAL, _UNMARSHAL = (
    re.compile(rf"{re.escape(LIBRARY)}\.{verb}(\w+)") for verb in ("Marshal", "Unmarshal")
)
_WRITER_FUNCTIONS = (f"{LIBRARY}.WriterFunc", f"{LIBRARY}.ContextWriterFunc")
_QUOTE = re.compile(r"""(?:\[\]byte)?[({]?(?:'"'|`"`|"\\"")[)}]?""")
_PRINTERS = ("io.WriteString", "fmt.Fprint", "fmt.Fprintf")
_TEXTS: dict[str, Maker] = {
    "strconv.Quote": String,
    **dict.fromkeys(("strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint"), integer()),
    "strconv.FormatFloat": Number,
    "strconv.FormatBool": Boolean,
}
_FORMATS: dict[str, Maker] = {r'".*"|%q': String, "%d": integer(), r"%[.\d]*[fg]": Number}
_ASSERTED: dict[str, Maker] = {
    "string": String,
    "bool": Boolean,
    r"u?int\d*": integer(),
    r"float\d+|json\.Number": Number,
}
_Shapes = Iterator[Shape | None]
"""None stands for a way that is not understood."""


def library_scalar(name: str, at: Span, *, is_input: bool) -> Shape | None:
    """gqlgen reads its strings from numbers too, and its numbers from strings."""
    shape = _SCALARS[name](at) if name in _SCALARS else None
    if is_input and isinstance(shape, Number):
        return Coerced(at, shape, lambda probe: kind_of(probe) == "string")
    return decimal(at) if is_input and name in _LENIENT else shape


def written_by(function: Closure, at: Span) -> Shape | None:
    """Of a `MarshalGQL` method, which is given a writer, or of a function that returns a marshaler."""
    is_method = function.form.receiver is not None
    return _joined(at, _writes(function, at) if is_method else _marshaled(returned(enter(function)), at))


def parsed_by(function: Closure, at: Span) -> Shape | None:
    """All the types for which it tests its input. It may still refuse some values of them."""
    parameters = function.form.parameters
    return _joined(at, _takes(enter(function), parameters[-1].name, at)) if parameters else None


def _joined(at: Span, found: _Shapes) -> Shape | None:
    shapes = list(found)
    return union(at, *filter(None, shapes)) if shapes and None not in shapes else None


def _marshaled(marshaler: Origin | None, at: Span) -> _Shapes:
    for option in alternatives(marshaler):
        site = option.site if isinstance(option, Result) else None
        if site and is_from(site.callee, *_WRITER_FUNCTIONS) and closures(site.argument(0)):
            yield from (shape for inner in closures(site.argument(0)) for shape in _writes(inner, at))
        elif site and (name := match_name(site.callee, _MARSHAL)):
            is_typed = name[1] == "Any"
            yield _encoded(site.argument(0)) if is_typed else library_scalar(name[1], at, is_input=False)
        elif not is_from(option, f"{LIBRARY}.Null"):
            yield None


def _writes(function: Closure, at: Span) -> _Shapes:
    """Each use of the writer must write a whole value, unless the first and the last write a quote."""
    frame, writer = enter(function), function.form.parameters[-1].name if function.form.parameters else ""
    uses = set(_uses(function.form.body, writer))
    sites = [site for site in call_sites(frame) if any(site.span.holds(use.span) for use in uses)]
    pieces = [site.form.arguments[-1].span.text for site in sites if site.form.arguments]
    if pieces[1:] and _QUOTE.fullmatch(pieces[0]) and _QUOTE.fullmatch(pieces[-1]):
        yield String(at)
        return
    for site in sites:
        match site.form:
            case form.Call(callee=form.Member(target=target, key=form.Constant(value="Write"))) if (
                target in uses
            ):
                uses.discard(target)
                yield from _printed(site.argument(0), at)
            case form.Call(arguments=[target, *_]) if target in uses:
                uses.discard(target)
                yield from _passed_on(site, frame, at)
    if uses:
        yield None


def _passed_on(site: Site, frame: Frame, at: Span) -> _Shapes:
    match site.form.callee:
        case form.Member(target=marshaler, key=form.Constant(value="MarshalGQL")):
            yield from _marshaled(frame.trace(marshaler), at)
        case _ if is_from(site.callee, *_PRINTERS):
            yield from _printed(site.argument(1), at)
        case _:
            yield None


def _printed(text: Origin | None, at: Span) -> _Shapes:
    """Null is left to the schema, which says where it may stand."""
    for way in spellings(text) if text else [()]:
        made = only(way[0]) if len(way) == 1 and isinstance(way[0], Origin) else None
        spelled = "".join(part if isinstance(part, str) else "?" for part in way)
        if encoding := call_of(made, "encoding/json.Marshal"):
            yield _encoded(encoding.argument(0))
        elif made:
            yield next((make(at) for name, make in _TEXTS.items() if call_of(made, name)), None)
        elif spelled != "null":
            yield next(
                (make(at) for pattern, make in _FORMATS.items() if re.fullmatch(pattern, spelled)), None
            )


def _encoded(value: Origin | None) -> Shape | None:
    stated = next(stated_types(value), None)
    declaration = declaration_of(stated) if stated else None
    return declaration.writes if declaration else None


def _takes(frame: Frame, name: str, at: Span) -> _Shapes:
    """Each use of the input must test its type, hand it to a parser, or name it in an error."""
    assert isinstance(frame.code, form.Function)
    body = frame.code.body
    uses = set(_uses(body, name))
    for node in form.walk(body):
        match node:
            case form.Block(steps=[subject], annotation=form.Annotation() as stated) if subject in uses:
                uses.discard(subject)
                # No decoded variable is a pointer, or has a type that the package itself exports.
                if not re.fullmatch(r"\*.+|[A-Z]\w*", stated.span.text):
                    yield _asserted(stated.span.text, at)
            case form.Block(steps=[_, _, form.Labelled(body=arms)]) if switch := re.match(
                rf"switch\s+(?:(\w+)\s*:=\s*)?{name}\.\(type\)", node.span.text
            ):
                header = Span(node.span.source, node.span.start, node.span.start + switch.end())
                cases = [arm.span for arm in form.walk(arms) if _types_in(arm)]
                uses |= set(_uses(arms, switch[1] or name))
                uses = {use for use in uses if not any(span.holds(use.span) for span in (header, *cases))}
                types = (type_ for arm in form.walk(arms) for type_ in _types_in(arm) if type_ != "nil")
                yield from (_asserted(type_, at) for type_ in types)
            case form.Operation(operator="==", operands=[subject, form.Constant(value=None)]):
                uses.discard(subject)
            case form.Call() if not uses.isdisjoint(node.arguments):
                position = next(place for place, given in enumerate(node.arguments) if given in uses)
                uses.difference_update(node.arguments)
                yield from _handed_over(frame.site(node), position, at)
    if uses:
        yield None


def _handed_over(site: Site, position: int, at: Span) -> _Shapes:
    helper = only(site.callee)
    if name := match_name(site.callee, _UNMARSHAL):
        yield None if name[1] in ("Any", "Map") else library_scalar(name[1], at, is_input=True)
    elif isinstance(helper, Closure) and can_enter(helper, site.frame):
        parameters = helper.form.parameters[bool(helper.form.receiver) + position :]
        yield from _takes(enter(helper, site, site.frame), parameters[0].name, at) if parameters else [None]
    elif not is_from(site.callee, "fmt.Errorf", "github.com/pkg/errors.Errorf"):
        yield None


def _types_in(arm: form.Form) -> list[str]:
    """Those that a case of a switch on types lists. The common form keeps only their text."""
    is_case = isinstance(arm, form.If) and isinstance(arm.test, form.Unsupported)
    listed = re.match(r"case\s([^:]*):", arm.span.text) if is_case else None
    return [type_.strip() for type_ in listed[1].split(",")] if listed else []


def _asserted(type_: str, at: Span) -> Shape | None:
    """Code that picks a map or a list apart decides its shape."""
    return next((make(at) for pattern, make in _ASSERTED.items() if re.fullmatch(pattern, type_)), None)


def _uses(body: form.Form, name: str) -> Iterator[form.Form]:
    return (node for node in form.walk(body) if isinstance(node, form.Name) and node.name == name)
