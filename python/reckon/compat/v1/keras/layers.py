"""The layers that had other defaults in TF 1."""

from typing import TYPE_CHECKING, Any, ClassVar

from reckon._framework.namespace import namespace
from reckon._layers import cells, normalization, recurrent

__all__ = ["GRU", "LSTM", "BatchNormalization", "GRUCell", "LSTMCell"]


class BatchNormalization(normalization.BatchNormalization):
    _freezes_statistics = False


class LSTM(recurrent.LSTM):
    _cell_defaults: ClassVar = {"recurrent_activation": "hard_sigmoid"}


class GRU(recurrent.GRU):
    _cell_defaults: ClassVar = {"recurrent_activation": "hard_sigmoid", "reset_after": False}


class LSTMCell(cells.LSTMCell):
    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(units, activation, recurrent_activation, *args, **kwargs)


class GRUCell(cells.GRUCell):
    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        kwargs.setdefault("reset_after", False)
        super().__init__(units, activation, recurrent_activation, *args, **kwargs)


if TYPE_CHECKING:
    from reckon.keras.layers import *  # type: ignore[assignment]

namespace(__name__)
