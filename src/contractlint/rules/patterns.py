"""The `patterns` section: code that must not, or must, appear in some files or symbols."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

import regex
from msgspec import Struct
from msgspec.structs import replace

from contractlint.config.options import DeclarationOptions, PatternOptions, listed
from contractlint.config.rule import Rule
from contractlint.core.errors import InputError, Unreadable, Unresolved, UsageError
from contractlint.core.expressions import Runaway, compile_expression, heeds_spaces, may_match, search
from contractlint.core.findings import Finding
from contractlint.core.source import SUPPRESSION_MARK, Source, Span
from contractlint.languages.comments import is_code, without_comments
from contractlint.notations.references import parse_reference
from contractlint.notations.table import reader_for, require_file
from contractlint.project.checkout import Project
from contractlint.project.disk import digest
from contractlint.project.globs import is_exception
from contractlint.project.parallel import map_in_parallel
from contractlint.project.reading import decode
from contractlint.rules.scope import select
from contractlint.suppressions import BASELINE_NAME

_QUOTED_LENGTH = 80
_TARGETS_PER_WORKER = 32
_REST_OF_LINE = regex.compile(r"[^\n]*+(?:(?<=\( *)\s*+[^\n]*+)?")
"""A line that ends in an opening bracket goes on with the first argument."""


class _Pattern(Struct):
    expression: regex.Pattern[str]
    is_required: bool
    span: Span


class _Target(Struct):
    """A whole file, or one symbol."""

    name: str
    span: Span
    further: tuple["_Target", ...] = ()
    """The other places where the symbol is declared, such as the methods of a Rust or Go type."""

    @property
    def parts(self) -> tuple["_Target", ...]:
        return (self, *self.further)

    def code(self, *, rough: bool = False) -> str:
        return without_comments(self.span.source, rough=rough)[self.span.start : self.span.end]


def check(project: Project, rule: Rule[PatternOptions]) -> Iterator[Finding]:
    patterns = _patterns(rule)
    searched: dict[str, int] = {}
    candidates, problems = [], []
    for target in _targets(project, rule):
        if isinstance(target, Finding):
            problems.append(target)
            continue
        searched |= {part.span.source.path: 1 for part in target.parts}
        if target.further or any(
            pattern.is_required or may_match(pattern.expression, target.span.text) for pattern in patterns
        ):
            candidates.append(target)
    yield from (replace(problem, voids_rule=not searched) for problem in problems)
    project.count_once("files", searched)
    found = map_in_parallel(partial(_search_all, patterns), candidates, _TARGETS_PER_WORKER)
    # Each worker reports a runaway expression for itself.
    yield from {finding.subject: finding for findings in found for finding in findings}.values()


def _search_all(patterns: list[_Pattern], targets: Sequence[_Target]) -> list[list[Finding]]:
    return [list(_search(patterns, target)) for target in targets]


def _search(patterns: list[_Pattern], target: _Target) -> Iterator[Finding]:
    """A pattern that runs away is taken off the list."""
    code = cache(lambda place: target.parts[place].code())
    for pattern in list(patterns):
        repeats: Counter[str] = Counter()
        try:
            if pattern.is_required:
                yield from _missing(target, map(code, range(len(target.parts))), pattern)
                continue
            for place, part in enumerate(target.parts):
                if _could_match(part, pattern.expression):
                    yield from _forbidden(part, code(place), pattern, repeats)
        except Runaway as error:
            patterns.remove(pattern)
            yield replace(error.finding(pattern.span, pattern.expression.pattern), voids_rule=True)


def _could_match(target: _Target, expression: regex.Pattern[str]) -> bool:
    """Finding comments exactly is slow, and most files have no match with them or without."""
    matches = partial(search, expression, path=target.name, first_only=True)
    if not may_match(expression, target.span.text):
        return False
    return bool(matches(target.span.text) or (heeds_spaces(expression) and matches(target.code(rough=True))))


def _patterns(rule: Rule[PatternOptions]) -> list[_Pattern]:
    patterns = {}
    for key, texts in (("forbid", rule.options.forbid), ("require", rule.options.require)):
        for index, text in enumerate(listed(texts)):
            span = rule.span(key, index)
            expression = compile_expression(text, span)
            if _is_vacuous(expression):
                raise UsageError(f"`{text}` matches even where there is no code, so it tells nothing", span)
            patterns[key, text] = _Pattern(expression, key == "require", span)
    if not patterns:
        raise UsageError(f"`{rule.name}` needs `forbid` or `require`, or it checks nothing", rule.span())
    return list(patterns.values())


def _is_vacuous(expression: regex.Pattern[str]) -> bool:
    looks_around = "(?!" in expression.pattern or "(?<!" in expression.pattern
    return not looks_around and all(expression.search(text) for text in ("", "\0"))


def _targets(project: Project, rule: Rule[PatternOptions]) -> Iterator[_Target | Finding]:
    entries = {entry: rule.span("from", index) for index, entry in enumerate(listed(rule.options.from_))}
    if not entries:
        yield from select(project, rule, "from", []).findings
    exceptions = [(entry, entries.pop(entry)) for entry in list(entries) if is_exception(entry)]
    if exceptions and not entries:
        entries["**"] = rule.span("from")
    # The config spells out the very patterns that it forbids.
    config_path = rule.span().source.path
    seen = {config_path}
    for entry, span in entries.items():
        reference = parse_reference(DeclarationOptions(at=entry))
        if reference.fragment and not set(reference.path) & set("*?{"):
            paths = [reference.path]
        else:
            scope = select(project, rule, "from", [(entry.partition("#")[0], span), *exceptions])
            yield from scope.findings
            paths = scope.files
        is_empty = bool(paths)
        for path in paths:
            name = f"{path}#{reference.fragment}" if reference.fragment else path
            if name in seen:
                is_empty = is_empty and path == config_path
                continue
            target: _Target | Finding | None
            try:
                target = _symbol(project, name) if reference.fragment else _file(project, path)
            except InputError as error:
                target = error.finding(span, name)
            if target:
                seen.add(name)
                is_empty = False
                yield target
        if is_empty:
            problem = Unresolved(f"`from` names no text file: {entry}", help="Mend the glob, or remove it.")
            yield problem.finding(span, "from", entry)


def _symbol(project: Project, name: str) -> _Target:
    reference = parse_reference(DeclarationOptions(at=name))
    require_file(project, reference.path)
    reader = reader_for(reference.path)
    span = reader.symbol_span(project, reference)
    further = reader.further_spans(project, reference) if hasattr(reader, "further_spans") else ()
    return _Target(name, span, tuple(_Target(name, other) for other in further))


def _file(project: Project, path: str) -> _Target | None:
    """None for a binary file. The project does not keep the text: a rule may cover a whole repository."""
    if path.rpartition("/")[2].startswith(BASELINE_NAME):  # It quotes the code that it accepts.
        return None
    data = project.read_bytes(path)
    is_wide_text = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_code(path) and not is_wide_text and (b"\0" in data or data.startswith(b"%PDF")):
        return None
    if data.count(b"\0") > len(data) // 4:
        raise Unreadable(f"{path} is not UTF-8 text", Source(path, "").span(), "Save it as UTF-8.")
    source = project.sources.get(path) or decode(path, data)
    if SUPPRESSION_MARK in source.text:
        project.sources[path] = source
    return _Target(path, source.span(0, len(source.text)))


def _forbidden(target: _Target, code: str, pattern: _Pattern, repeats: Counter[str]) -> Iterator[Finding]:
    expression, span = pattern.expression, target.span
    last_line = 0
    for found in search(expression, code, target.name):
        place = span.source.span(span.start + found.start(), span.start + found.end())
        location = place.locate("forbidden")
        is_blanked_comment = found[0].isspace() and not place.text.isspace()
        if location.line == last_line or is_blanked_comment:
            continue
        last_line = location.line
        quoted = " ".join(found[0].split())[:_QUOTED_LENGTH]
        repeats[quoted] += 1
        yield Finding(
            code="forbidden-code",
            message=f"{target.name} has `{quoted}`, which matches the forbidden `{expression.pattern}`",
            locations=(location,),
            subject=(target.name, expression.pattern, quoted, str(repeats[quoted])),
            details=(_context(code, found),),
            help="Remove it, or `exclude` the file if the rule is not meant for it.",
        )


def _context(code: str, found: regex.Match[str]) -> str:
    """The lines of a match, so that a baseline can tell it from another match of the same words."""
    start = code.rfind("\n", 0, found.start()) + 1
    rest = _REST_OF_LINE.match(code, max(found.start(), found.end() - 1))
    text = " ".join(code[start : rest.end() if rest else None].split())
    if len(text) > _QUOTED_LENGTH:
        return f"{text[:_QUOTED_LENGTH]}… {digest(text.encode()).hex()[:8]}"
    return text


def _missing(target: _Target, codes: Iterable[str], pattern: _Pattern) -> Iterator[Finding]:
    expression, span = pattern.expression, target.span
    if any(search(expression, code, target.name, first_only=True) for code in codes):
        return
    code = target.code()
    is_in_comment = search(expression, span.text, target.name, first_only=True)
    start = span.start + (len(code) - len(code.lstrip()) if "#" in target.name else 0)
    yield Finding(
        code="missing-code",
        message=f"nothing in {target.name} matches the required `{expression.pattern}`",
        locations=(
            span.source.span(start, span.end).locate("lacks it"),
            pattern.span.locate("required here"),
        ),
        subject=(target.name, expression.pattern),
        help="It appears only in a comment, which does not count." if is_in_comment else "Add it there.",
    )
