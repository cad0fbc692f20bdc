"""What users can name: functions, commands and columns. It runs under any release."""

import inspect
import json

import click

import smallprint
from smallprint.cli import cli
from smallprint.lake.lake import Lake
from smallprint.lake.schemas import PUBLIC


def parameters(function):
    """A parameter that can be given by position is recorded with it."""
    return {
        name: {
            "position": None if each.kind is each.KEYWORD_ONLY else position,
            "default": "required" if each.default is each.empty else repr(each.default),
        }
        for position, (name, each) in enumerate(inspect.signature(function).parameters.items())
    }


def functions():
    named = {name: getattr(smallprint, name) for name in smallprint.__all__}
    named |= {f"Lake.{name}": getattr(Lake, name) for name in ("table", "batches")}
    return {name: parameters(each) for name, each in named.items() if inspect.isfunction(each)}


def flags(command):
    found = {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        about = each.to_info_dict()
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts + each.secondary_opts
        described = {
            "default": "required" if each.required else str(about["default"]),
            "values": each.nargs,
            "repeats": each.multiple,
            "choices": sorted(about["type"].get("choices", ())),
        }
        found |= dict.fromkeys(names, described)
    return found


def commands(group=cli, above=""):
    found = {}
    for name, command in group.commands.items():
        found[above + name] = flags(command)
        if isinstance(command, click.Group):
            found |= commands(command, f"{above}{name} ")
    return found


def columns():
    return {name: {column.name: str(column.type) for column in table.schema} for name, table in PUBLIC.items()}


if __name__ == "__main__":
    print(json.dumps({part.__name__: part() for part in (functions, commands, columns)}, indent=1))
