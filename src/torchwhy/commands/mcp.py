"""`torchwhy mcp`: serves the tools to a coding assistant, over standard input and output."""

import functools
import inspect
import sys
from argparse import Namespace
from collections.abc import Callable

from torchwhy.commands.mcp_tools import INSTRUCTIONS, TOOLS
from torchwhy.errors import UsageError

try:
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError as error:
    raise UsageError(
        f"`mcp` needs version 2 of the package mcp ({error}). In your clone of torchwhy, run:\n"
        f'  {sys.executable} -m pip install ".[mcp]"'
    ) from None


def main(_: Namespace) -> int:
    server = MCPServer("torchwhy", instructions=INSTRUCTIONS, log_level="WARNING")
    only_reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in TOOLS:
        server.add_tool(
            _with_tool_errors(tool),
            description=inspect.getdoc(tool),
            annotations=only_reads,
            structured_output=False,  # or each text would be sent twice
        )
    if sys.stdin.isatty():
        print("torchwhy: waiting for a coding assistant. Ctrl-D stops it.", file=sys.stderr)
    server.run("stdio")
    return 0


def _with_tool_errors(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK hides the message of any other exception from the assistant."""

    @functools.wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return tool(**arguments)
        except (UsageError, OSError) as error:
            raise ToolError(str(error)) from None

    return call
