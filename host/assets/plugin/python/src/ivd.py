"""Turns plain functions into the `tools` that wit/tools.wit asks a plugin to export."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.tools import Tool
from wit_world.imports.catalog_query import Catalog

Arguments = dict[str, Any]
Run = Callable[[Arguments], object]

_tools: list[tuple[Tool, Run]] = []


class ToolError(Exception):
    """An error for the model to read, as those of the toolkit are.

    Any other exception is a fault, which can roll the plugin back.
    """


def open_catalog(arguments: Arguments) -> Catalog:
    """The catalog that a call of an `ivd__` tool is about."""
    return Catalog.open(arguments.get("database"))


class Tools(exports.Tools):
    """The compiler looks for a class of this name in plugin.py."""

    @staticmethod
    def add(
        *,
        name: str,
        description: str,
        title: str | None = None,
        parameters: Mapping[str, object] | None = None,
        required: Sequence[str] = (),
    ) -> Callable[[Run], Run]:
        """Makes a tool of a function, whose result is a string or is written as JSON.

        The name starts with `ivd__` if the tool needs a database, and else with `help_`.
        `parameters` has the JSON Schema of each argument. The server checks calls against them.
        """
        schema = {"type": "object", "properties": parameters or {}, "required": required}

        def register(run: Run) -> Run:
            _tools.append((Tool(name, title, description, json.dumps(schema)), run))
            return run

        return register

    def list_tools(self) -> list[Tool]:
        return [tool for tool, _ in _tools]

    def call_tool(self, name: str, arguments: str) -> str:
        run = next(run for tool, run in _tools if tool.name == name)
        try:
            result = run(json.loads(arguments))
        except ToolError as error:
            raise Err(str(error)) from error
        if result is None:
            raise TypeError(f"the function of {name} returned nothing")
        if isinstance(result, str):
            return result
        return json.dumps(result, ensure_ascii=False, separators=(",", ":"))
