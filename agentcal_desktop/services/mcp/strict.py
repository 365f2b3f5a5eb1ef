"""An MCP server whose tools refuse unknown arguments, which the library would drop without a word."""

from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentcal_desktop.domain.errors import no_such_argument

# Gemini CLI adds this argument to every tool call for its own scheduling, so the schemas must stay open too.
_CLIENTS_OWN = ("wait_for_previous",)


class StrictServer(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            if tool.name == name:
                known = tool.input_schema.get("properties", {})
                if unknown := [one for one in arguments if one not in known and one not in _CLIENTS_OWN]:
                    raise ToolError(no_such_argument(unknown, known))
        return await super().call_tool(name, arguments, context)
