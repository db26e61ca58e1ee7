"""The `guha` command. Nothing heavy is imported before the arguments are known to be good."""

from guha.cli.process import execute, main

__all__ = ["execute", "main"]
