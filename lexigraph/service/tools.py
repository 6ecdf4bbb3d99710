"""The operations as tools for assistants, over the Model Context Protocol."""

import json
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

import lexigraph
from lexigraph.service.lanes import Lanes, worded
from lexigraph.service.table import OPERATIONS

_INSTRUCTIONS = "A field's documents, glossaries and ontologies. Look its terms up here, and cite what you find."


def tool_server(lanes: Lanes) -> Server[Any]:
    operations = {operation.name: operation for operation in OPERATIONS}
    only_reads = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    tools = [
        types.Tool(
            name=name, description=own.description, input_schema=own.body.model_json_schema(), annotations=only_reads
        )
        for name, own in operations.items()
    ]

    async def list_tools(_context: Any, _asked: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_context: Any, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if asked.name not in operations:
                raise lexigraph.InputError(f"There is no tool `{asked.name}`. Choose from: {', '.join(operations)}.")
            reply = await lanes.answer(operations[asked.name], json.dumps(asked.arguments or {}))
        except lexigraph.LexigraphError as error:
            return types.CallToolResult(content=[types.TextContent(text=worded(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=reply)])

    server: Server[Any] = Server(
        "lexigraph",
        version=version("lexigraph"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # It would send traces.
    return server


async def serve_on_stdio(lanes: Lanes) -> None:
    server = tool_server(lanes)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
