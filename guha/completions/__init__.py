"""Verdicts on tables with unknown values, under `missing: secured` and `missing: optimistic`."""

from guha.completions import classes

__all__ = ["classes"]
