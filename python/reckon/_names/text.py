"""Of the ops on strings, the one that TF 2 keeps at its top."""

from reckon.strings import as_string

__all__ = ["as_string"]
