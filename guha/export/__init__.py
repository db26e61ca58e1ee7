"""Results as files, which appear whole or not at all."""

from guha.export.files import check_output, inputs_of

__all__ = ["check_output", "inputs_of"]
