"""The list of commands in --help: grouped by job, each with the whole of its first sentence."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import click


class SectionedGroup(click.Group):
    """A group whose --help lists its commands under headings. Any that `sections` leaves out come last."""

    def __init__(self, *args: Any, sections: Mapping[str, Sequence[str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._sections = sections

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        placed = {name for names in self._sections.values() for name in names}
        others = [name for name in self.commands if name not in placed]
        width = max(map(len, self.commands))
        for heading, names in {**self._sections, "Other commands": others}.items():
            if names:
                with formatter.section(heading):
                    formatter.write_dl([(name.ljust(width), _first_sentence(self.commands[name])) for name in names])


def _first_sentence(command: click.Command) -> str:
    paragraph = inspect.cleandoc(command.help or "").partition("\n\n")[0]
    return " ".join(paragraph.split()).partition(". ")[0].removesuffix(".") + "."
