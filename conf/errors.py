"""Errors that a user can act on. The command line prints them without a traceback."""

from smallprint.conf.printable import printable_lines


class SmallprintError(Exception):
    """The message names the cause and, where there is one, the cure."""

    def __str__(self) -> str:
        return printable_lines(super().__str__())


class InputError(SmallprintError):
    """An input, option or settings file cannot be used."""


class StorageError(SmallprintError):
    """A folder or bucket cannot be read or written, or holds no usable lake."""


class DamageError(StorageError):
    """A file of the lake is missing, cut or corrupt."""

    def __init__(self, lake: str, fault: str) -> None:
        super().__init__(lake, fault)

    def __str__(self) -> str:
        lake, fault = self.args
        return printable_lines(
            f"The lake at {lake} is damaged: {fault}. `smallprint doctor {lake} --repair` rebuilds it."
        )


class LakeBusyError(StorageError):
    """Another run is writing to the lake."""


class EngineError(SmallprintError):
    """Spark or Ray could not start, or failed."""


class ModelError(SmallprintError):
    """A model cannot be found or loaded, or cannot do the task."""
