"""The server behind `uptake mcp`. It serves one repository, and holds nothing open between calls."""

from __future__ import annotations

import os
import traceback
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, InputRequiredResult, ListRootsRequest, ListRootsResult, TextContent
from pydantic import ValidationError

from uptake.actions.operation import Operation
from uptake.core.errors import UptakeError
from uptake.core.files import file_error
from uptake.core.plain_text import one_line, storable
from uptake.core.provider import NESTED
from uptake.core.repo import Repo
from uptake.server import client_folder, tools
from uptake.server.wire import bounded_stdin

_ROOTS = "roots"
_PATIENCE = 3  # seconds for a client to list its roots
_NAMED = 5  # faults of one call


class Server(MCPServer[Any]):
    def __init__(self, project: str | None) -> None:
        # The SDK would log each expected failure, with its traceback, as a crash.
        super().__init__(
            "uptake", instructions=tools.INSTRUCTIONS, version=version("uptake"), log_level="CRITICAL"
        )
        self._given = client_folder.given_folder(project)
        self._repo: Repo | None = None
        if os.environ.get(NESTED):  # the model that uptake itself has called gets no tools
            return
        for tool, title, hints in tools.TOOLS.values():
            self.add_tool(tool, title=title, description=one_line(str(tool.__doc__)), annotations=hints)

    async def run_stdio_async(self) -> None:
        server = self._lowlevel_server
        with bounded_stdin() as stdin:
            async with stdio_server(anyio.wrap_file(stdin)) as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        try:
            warnings = self._ignored(name, arguments)
            if self._repo is None:
                roots = await _roots(context) if context and not self._given else []
                if isinstance(roots, InputRequiredResult):
                    return roots
                self._repo = self._repo or client_folder.locate(self._given, roots)
            # Actions work in the current folder, which may have been removed and made again.
            client_folder.locate(self._repo.root, [])
            os.chdir(self._repo.root)
            tools.current.set(Operation(f"mcp {name}", warnings))
            return await super().call_tool(name, arguments, context)
        except (UptakeError, OSError, ToolError) as error:
            failure = _explained(error.__cause__ or error if isinstance(error, ToolError) else error)
            return CallToolResult(
                content=[TextContent(text=storable(f"{failure.code}: {failure}"))], is_error=True
            )

    def _ignored(self, name: str, arguments: dict[str, Any]) -> list[str]:
        """A misspelt parameter should not pass without a word."""
        if (tool := self._tool_manager.get_tool(name)) is None:
            raise UptakeError(
                "usage", f"There is no tool {name[:60]!r}.", f"Use one of {', '.join(tools.TOOLS)}."
            )
        known = tool.parameters["properties"]
        unknown = ", ".join([repr(each[:60]) for each in arguments if each not in known][:_NAMED])
        return [f"Ignored {unknown}: `{name}` takes {', '.join(known)}."] if unknown else []


async def _roots(context: Context[Any, Any]) -> list[str] | InputRequiredResult:
    """The client's folders. In the newer protocol they are asked for by a result, and come with a retry."""
    if not context.client_capabilities or context.client_capabilities.roots is None:
        return []
    if context.session.can_send_request:
        try:
            listed: object = await context.session.send_request(
                ListRootsRequest(), ListRootsResult, _PATIENCE
            )
        except (MCPError, ValidationError):  # Cursor has claimed roots, and then not listed them
            return []
    elif context.input_responses is None:
        return InputRequiredResult(input_requests={_ROOTS: ListRootsRequest()})
    else:
        listed = context.input_responses.get(_ROOTS)
    return (
        client_folder.folders_of(str(root.uri) for root in listed.roots)
        if isinstance(listed, ListRootsResult)
        else []
    )


def _explained(error: BaseException) -> UptakeError:
    if isinstance(error, UptakeError):
        return error
    if isinstance(error, OSError):
        return file_error(error)
    if isinstance(error, ValidationError) and error.title.endswith("Arguments"):
        # Without the values, which may be long or secret.
        faults = (f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}." for each in error.errors()[:_NAMED])
        return UptakeError("usage", " ".join(faults))
    traceback.print_exception(error)
    message = f"uptake hit a bug ({type(error).__name__})."
    return UptakeError("crashed", message, "Please report it, with the client's log of this server.")
