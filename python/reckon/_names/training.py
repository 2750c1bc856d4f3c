"""Reading the tensor in a summary."""

from reckon._training.events import make_ndarray

__all__ = ["make_ndarray"]
