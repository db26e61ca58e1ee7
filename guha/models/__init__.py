"""Statistical models, as tasks of their own and as follow-ups: the bridge to the package `discriminant`."""

from guha.errors import TaskError
from guha.plugins.hidden import hidden_package

if hidden_package("discriminant.errors"):
    raise TaskError("Your own discriminant.py, or folder of that name, hides guha's statistics. Rename it.")
