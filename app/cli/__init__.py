"""The command line."""

from smallprint.cli.root import cli, main

__all__ = ["cli", "main"]
