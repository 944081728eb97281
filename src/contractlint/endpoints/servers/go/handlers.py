"""Goes through a handler, and the helpers that it hands its request to, and notes what it reads and sends."""

import re

from contractlint.core.budget import Budget
from contractlint.endpoints.go_values import MARSHALERS
from contractlint.endpoints.model import METHODS
from contractlint.endpoints.servers.go import requests
from contractlint.endpoints.servers.go.factories import is_made_with
from contractlint.endpoints.servers.go.reach import Reach
from contractlint.endpoints.servers.go.reading import Reading, Reply
from contractlint.endpoints.servers.go.requests import Role, Use
from contractlint.endpoints.servers.go.statuses import (
    handles_error,
    is_success,
    returns_error,
    status_of,
    tests_for_error,
)
from contractlint.endpoints.servers.go.wrappers import unwrapped
from contractlint.endpoints.servers.limits import chain_of, limits_past, one_of
from contractlint.evaluate.origins.calling import MAX_CALL_DEPTH, can_enter, enter
from contractlint.evaluate.origins.queries import call_of, closures, library_names, string, strings
from contractlint.evaluate.origins.search import callee_name
from contractlint.evaluate.origins.values import Closure, Frame, Library, Literal, Origin, Site, alternatives
from contractlint.ir import form
from contractlint.ir.form import Form
from contractlint.project.checkout import Project

_READS_REQUEST = re.compile(r"bind|pars|decod|pagin|query|unmarshal|read|serve", re.I)
_IGNORES_DATA = re.compile(
    r"URLParam|Vars|Session|^Get|^Set|^Save|Context|Cookie|Header|Log|IP|ID|Token|^With|^Msg"
)
_STATUS = re.compile(r"[0-9]{3}|\w+\.Status\w+")
_DECODES_BODY = re.compile(
    r"(?!.*(?:Query|Form|Ur[il]|Header|Param|Cookie|XML))\w*(?:Bind|Decode|(?:Read|Parse)(?:JSON|Json|Body))\w*"
)
_BLANKS = ("\n", "null", "{}", "[]")
"""A helper writes one of these where it has nothing to send."""
_MAX_STEPS = 20_000


def read_handler(handler: Origin, method: str) -> Reading:
    reader = _Reader(method)
    reader.serve(handler, None)
    return reader.reading


class _Reader:
    def __init__(self, method: str) -> None:
        self.reading = Reading()
        self._method = method
        self._reach = Reach()
        self._status: int | None = 200
        """The one that was last set on the way to this point."""
        self._branches = 0
        self._is_failing = False
        """Whether this point is in a branch for an error."""
        self._refusing: set[Form | None] = set()
        """The arms that always turn the request down."""
        self._running: list[Form] = []
        self._called: set[Site] = set()
        self._budget = Budget(_MAX_STEPS, "this handler is too long to read")

    def serve(self, handler: Origin, site: Site | None) -> None:
        for _, inner in unwrapped(handler):
            if isinstance(inner, Closure) and (site is None or can_enter(inner, site.frame)):
                self._enter(enter(inner, site))
            else:
                self.reading.lost |= {"request", "writer"}

    def _enter(self, frame: Frame) -> None:
        assert isinstance(frame.code, form.Function)
        self.reading.frames.append(frame)
        if isinstance(frame.code.body, form.Block) and len(self._running) < MAX_CALL_DEPTH * 2:
            self._running.append(frame.code)
            self._visit(frame.code.body, frame)
            self._running.pop()
        elif _gives_data(frame.code):
            self.reading.lost.add("request")
        else:
            self.reading.lost |= {"request", "writer"}  # It is too deep, or the method of an interface.

    def _visit(self, node: Form | None, frame: Frame) -> bool:
        """Returns whether the function goes on after it."""
        if node is None or not self._budget.try_spend(1):
            self.reading.lost |= {"request", "writer"} if node else set()
            return True
        match node:
            case form.Name() | form.Constant():
                return True
            case form.If():
                return self._branch(node, frame)
            case form.Function():
                for closure in closures(frame.trace(node)):
                    self._aside(node.body, enter(closure))
                return True
            case form.While() | form.ForEach():
                self._note_loop(node, frame)
                return True
        goes_on = all(self._visit(part, frame) for part in form.children(node))
        if isinstance(node, form.Call):
            self._call(frame.site(node))
        elif isinstance(node, form.Member) and node.subscript:
            self._subscript(node, frame)
        return goes_on and not (isinstance(node, form.Leave) and node.label in ("return", "throw"))

    def _aside(self, node: Form | None, frame: Frame) -> bool:
        """Visits code that may not run. A status that it sets holds only inside it."""
        status = self._status
        self._branches += 1
        goes_on = self._visit(node, frame)
        self._branches -= 1
        self._status = status
        return goes_on

    def _note_loop(self, loop: form.While | form.ForEach, frame: Frame) -> None:
        if isinstance(loop, form.ForEach):
            sources = loop.source.operands if isinstance(loop.source, form.Operation) else [loop.source]
            self.reading.lost.update(role for source in sources if (role := self._reach.role(source, frame)))
        for part in form.children(loop):
            self._aside(part, frame)

    def _branch(self, node: form.If, frame: Frame) -> bool:
        self._visit(node.test, frame)
        truth = self._truth(node.test, frame)
        if truth is not None:
            return self._visit(node.then if truth else node.otherwise, frame)
        is_sure = not self._branches and not any(map(is_success, self.reading.statuses))
        was_failing = self._is_failing
        self._is_failing |= tests_for_error(node.test)
        goes_on = self._arm(node.then, frame)
        self._is_failing = was_failing
        if node.then in self._refusing and not self._branches:
            self.reading.refusals.append((node.test, frame))
            self.reading.limits += limits_past(node.test, frame) if is_sure else ()
        goes_on |= self._arm(node.otherwise, frame)
        if is_sure:
            self._note_dispatch(node, frame)
        return goes_on

    def _arm(self, arm: Form | None, frame: Frame) -> bool:
        before = len(self.reading.statuses)
        goes_on = self._aside(arm, frame)
        statuses = self.reading.statuses[before:]
        if arm and not goes_on and not any(map(is_success, statuses)) and (statuses or returns_error(arm)):
            self._refusing.add(arm)
        else:
            self._refusing.discard(arm)
        return goes_on

    def _note_dispatch(self, branch: form.If, frame: Frame) -> None:
        """A `switch`, or a chain of `else if`, that tests one value for words and refuses all others."""
        chain = chain_of(branch)
        if chain[-1].otherwise in self._refusing and (limit := one_of([one.test for one in chain], frame)):
            self.reading.limits.append(limit)

    def _truth(self, test: Form, frame: Frame) -> bool | None:
        """Of a test of the request's method, or of a constant that the handler was made with. Else None."""
        match test:
            case form.Operation(operator="not", operands=[inner]):
                truth = self._truth(inner, frame)
                return None if truth is None else not truth
            case form.Logical():
                truths, deciding = (
                    {self._truth(test.left, frame), self._truth(test.right, frame)},
                    test.operator == "or",
                )
                return deciding if deciding in truths else None if None in truths else not deciding
            case form.Operation(operator="==", operands=[left, right]):
                for subject, other in ((left, right), (right, left)):
                    if (
                        self._reach.is_method(subject, frame)
                        and (method := string(frame.trace(other))) in METHODS
                    ):
                        self.reading.tested_methods.append(method)
                        return method == self._method
                return is_made_with(left, right, frame)
        return None

    def _subscript(self, node: form.Member, frame: Frame) -> None:
        role = self._reach.role(node.target, frame)
        if role in ("query", "form"):
            self._key("query_key" if role == "query" else "form_key", frame.trace(node.key))

    def _call(self, site: Site) -> None:
        if site in self._called:  # A call with several results is reached once for each.
            return
        self._called.add(site)
        callee, frame = site.form.callee, site.frame
        receiver = callee.target if isinstance(callee, form.Member) else None
        role = self._reach.role(receiver, frame) if receiver else None
        if role and (use := requests.METHODS.get((role, callee_name(site.form)))):
            self._use(use, site)
            return
        roles = {given for node in site.form.arguments if (given := self._reach.role(node, frame))}
        holders = (node for node in (receiver, *site.form.arguments) if node)
        if roles or any(self._reach.holds_request(node, frame) for node in holders):
            self._hand_over(
                site,
                receiver,
                roles
                | (
                    {role} & {"query", "form", "body"}
                    if role and callee_name(site.form) != "Close"
                    else set()
                ),
            )

    def _hand_over(self, site: Site, receiver: Form | None, roles: set[Role]) -> None:
        helpers = closures(site.callee)
        names = library_names(site.callee)
        use = next((requests.FUNCTIONS[name] for name in names if name in requests.FUNCTIONS), None)
        if use and use.effect == "write":
            if (
                len(site.form.arguments) == 2
                and self._reach.role(site.form.arguments[0], site.frame) == "writer"
            ):
                self._use(use, site)
            else:
                self._lose(site, roles)
        elif use:
            # What is decoded may be some other text, such as the value of one field of a form.
            if use.effect != "decode" or roles & {"body", "request"}:
                self._use(use, site)
        elif receiver and callee_name(site.form) == "ServeHTTP" and not helpers:
            self.serve(site.frame.trace(receiver), site)
        elif helpers:
            for helper in helpers:
                if self._reach.is_given_request(helper, site):
                    self._help(helper, site)
        elif not names and roles & {*requests.CONTEXTS, "request", "writer"}:
            self.serve(site.callee, site)
        elif names and (target := self._bound_by_library(site, roles)):
            self.reading.targets.append(("decode_any", target))
            self.reading.lost.add("query")
        else:
            self._lose(site, roles)

    def _bound_by_library(self, site: Site, roles: set[Role]) -> Origin | None:
        """The variable that a call such as `kit.BindAndCheck(c, &input)` fills from the body."""
        if self._method not in ("POST", "PUT", "PATCH") or roles.isdisjoint({*requests.CONTEXTS, "request"}):
            return None
        last, text = site.form.arguments[-1], site.span.text
        is_pointer = text.removesuffix(")").rpartition(",")[2].lstrip().startswith("&")
        return (
            site.frame.trace(last) if is_pointer and _DECODES_BODY.fullmatch(callee_name(site.form)) else None
        )

    def _help(self, helper: Closure, site: Site) -> None:
        """The helpers that report an error are called at every turn, so each is read once for a project."""
        if not handles_error(site):
            self.serve(helper, site)
            return
        reports = site.frame.tracer.project.service(_error_reports)
        statuses = (node.span.text for node in site.form.arguments if _STATUS.fullmatch(node.span.text))
        key = (helper.form, self._status, *statuses)
        if key not in reports:
            reader = _Reader(self._method)
            reader._status, reader._is_failing, reports[key] = self._status, True, reader.reading
            reader.serve(helper, site)
        self.reading.add(reports[key])

    def _lose(self, site: Site, roles: set[Role]) -> None:
        """A library that is given a framework's context seldom wants more than its deadline."""
        name, harmless = callee_name(site.form), set[Role]()
        if not _READS_REQUEST.search(name):
            harmless |= requests.CONTEXTS
        if _IGNORES_DATA.search(name):
            harmless |= {"request", "writer"}
        if name.startswith("New") or not is_success(self._status):
            harmless.add("writer")
        self.reading.lost |= roles - harmless

    def _use(self, use: Use, site: Site) -> None:
        if use.status is not None:
            self._status = status_of(site.argument(use.status), is_failing=self._is_failing)
            self.reading.statuses.append(self._status)
        value = site.argument(use.value)
        match use.effect:
            case "send" | "send_other" | "write":
                self._send(use.effect, value)
            case "query_key" | "form_key" | "body_key":
                self._key(use.effect, value)
            case "any_key":
                # It is looked up in the query and then in a form, so the body may hold any key.
                self._key("query_key", value)
                self.reading.lost.add("body")
            case "path_key":
                if name := string(value):
                    self.reading.path_keys.setdefault(name, site.span)
            case "status" | "nothing":
                pass
            case _ if value:
                self.reading.targets.append((_binding(use.effect, site), value))

    def _send(self, effect: requests.Effect, value: Origin | None) -> None:
        if effect == "write" and string(value) in _BLANKS:
            return
        values = _marshaled(value) if effect == "write" else [value if effect == "send" else None]
        self.reading.statuses.append(self._status)
        self.reading.replies += (Reply(self._status, sent) for sent in values)

    def _key(self, effect: requests.Effect, key: Origin | None) -> None:
        names, is_form = strings(key), effect != "query_key"
        if key is None or names is None:
            self.reading.lost.add("form" if is_form else "query")
            return
        keys = {"form_key": self.reading.form_keys, "body_key": self.reading.body_keys}
        for name in names:
            keys.get(effect, self.reading.query_keys).setdefault(name, key.span)


def _marshaled(text: Origin | None) -> list[Origin | None]:
    """What each choice of a text is the JSON of. A blank one comes with an error, or is not yet assigned."""
    choices = [choice for choice in alternatives(text) if not isinstance(choice, Literal) or choice.value]
    marshalings = (call_of(choice, *MARSHALERS) for choice in choices)
    return [site.argument(0) if site else None for site in marshalings] or [None]


def _error_reports(_: Project) -> dict[tuple[object, ...], Reading]:
    return {}


def _binding(effect: requests.Effect, site: Site) -> requests.Effect:
    """gin's `ShouldBindWith` names the format in its second argument."""
    stated = site.argument(1) if effect == "bind" else None
    formats: dict[str, requests.Effect] = {"JSON": "bind_json", "Query": "bind_query"}
    return formats.get(stated.name.rpartition(".")[2], effect) if isinstance(stated, Library) else effect


def _gives_data(function: form.Function) -> bool:
    """Such a function, as `Email(c) (string, error)`, leaves the reply to a success to its caller.

    A flag or a status may only tell that it has sent one.
    """
    results = (result.split()[-1] for result in function.returns.strip("()").split(",") if result.strip())
    return any(result not in ("error", "bool", "int") for result in results)
