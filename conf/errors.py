"""Errors that a user can act on. The command line prints them without a traceback."""


class SmallprintError(Exception):
    """The message names the cause and, where there is one, the cure."""


class InputError(SmallprintError):
    """An input, option or settings file cannot be used."""


class StorageError(SmallprintError):
    """A folder or bucket cannot be read or written, or holds no usable lake."""


class LakeBusyError(StorageError):
    """Another run is writing to the lake."""


class EngineError(SmallprintError):
    """Spark or Ray could not start, or failed."""


class ModelError(SmallprintError):
    """A model cannot be found or loaded, or cannot do the task."""
