"""Describes the public surface, as surface.json holds it. `make generated` renews that file."""

import argparse
import inspect
import json
from pathlib import Path

import litcoach
from litcoach._cli.arguments import build_parser
from litcoach._mcp.tools import tools
from litcoach._output.schemas import request_schema, response_schema

SNAPSHOT = Path(__file__).with_name("surface.json")


def describe():
    """Return all that a caller's program may rely on, as JSON values."""
    surface = {
        "python": {name: _python_name(getattr(litcoach, name)) for name in litcoach.__all__},
        "flags": _commands(),
        "request_schema": request_schema(),
        "response_schema": response_schema(),
        "mcp_tools": {tool.name: tool.input_schema for tool in tools()},
    }
    return json.loads(json.dumps(surface))


def _python_name(value):
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        return [f"{parameter.name} ({parameter.kind.description})" for parameter in parameters]
    if inspect.isclass(value):
        return {
            "required": sorted(value.__required_keys__),
            "optional": sorted(value.__optional_keys__),
        }
    return type(value).__name__


def _commands():
    # argparse has no public way to list what a parser takes.
    [commands] = [a for a in build_parser()._actions if isinstance(a, argparse._SubParsersAction)]
    described = {}
    for name, parser in commands.choices.items():
        described[name] = dict(map(_flag, parser._actions))
    return described


def _flag(action):
    facts = [type(action).__name__.strip("_").removesuffix("Action")]
    if action.nargs:
        facts.append(f"takes {action.nargs}")
    if action.choices:
        facts.append(f"one of {', '.join(action.choices)}")
    if action.default not in (None, False, argparse.SUPPRESS):
        facts.append(f"default {action.default}")
    return " ".join(action.option_strings) or action.dest, "; ".join(facts)


if __name__ == "__main__":
    SNAPSHOT.write_text(json.dumps(describe(), indent=1, ensure_ascii=False) + "\n", "utf-8")
