"""The MCP tools of a survey. They have no paths and no callers, so they take no part in linking."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from contractlint.core.findings import Finding
from contractlint.endpoints.model import TOOL, Gap
from contractlint.languages.table import language_of
from contractlint.project.checkout import Project
from contractlint.project.search import files_holding

if TYPE_CHECKING:
    from contractlint.endpoints.servers.mcp.tools import Tool

_SIGNS = ("@modelcontextprotocol/", "mcp.server", "fastmcp")


class Tools:
    def __init__(
        self,
        project: Project,
        paths: Sequence[str],
        is_ignored: Callable[[str, str], bool] = lambda *_: False,
    ) -> None:
        self._is_ignored = is_ignored
        self.all: list[Tool] = []
        self.gaps: list[Gap] = []
        code = [path for path in paths if language_of(path)]
        if files_holding(project, code, *_SIGNS):
            from contractlint.endpoints.servers.mcp.tools import find_tools

            # A server that is set up from several places has each of its tools several times.
            found = list(find_tools(project, code))
            self.gaps += {gap.span: gap for gap in found if isinstance(gap, Gap)}.values()
            self.all += {(tool.path, tool.span): tool for tool in found if not isinstance(tool, Gap)}.values()

    @cached_property
    def compared(self) -> "list[Tool]":
        """Those that publish one declaration, and whose handler shows another or has no branch for them."""
        return [tool for tool in self.all if tool.is_comparable and not self._is_ignored(TOOL, tool.path)]

    def counts(self) -> dict[str, int]:
        """For the summary, which names tools only where there are some."""
        counts = {"compared_tools": len(self.compared)} if self.all else {}
        return counts | ({"unread_tool_lists": len(self.gaps)} if self.gaps else {})

    def findings(self, *, strict: bool) -> Iterator[Finding]:
        for tool in self.compared:
            from contractlint.endpoints.servers.mcp.drift import tool_findings

            yield from tool_findings(tool, strict=strict)
