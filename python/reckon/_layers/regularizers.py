"""Penalties on weights or outputs."""

from typing import Any

import _reckon as core
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._layers.registry import Configurable, resolve


class Regularizer(Configurable):
    def __call__(self, x: TensorLike) -> Any:
        return 0.0


class L1L2(Regularizer):
    def __init__(self, l1: float | None = 0.0, l2: float | None = 0.0) -> None:
        self.l1, self.l2 = float(l1 or 0), float(l2 or 0)

    def __call__(self, x: TensorLike) -> Tensor:
        x = convert_to_tensor(x)
        terms = [
            factor * core.reduce_sum(size(x), [], False)
            for factor, size in ((self.l1, core.abs), (self.l2, core.square))
            if factor
        ]
        return core.add_n(terms) if terms else convert_to_tensor(0, x.dtype)


class L1(L1L2):
    def __init__(self, l1: float | None = 0.01, *, l: float | None = None) -> None:  # noqa: E741
        super().__init__(l1=l if l is not None else 0.01 if l1 is None else l1)


class L2(L1L2):
    def __init__(self, l2: float | None = 0.01, *, l: float | None = None) -> None:  # noqa: E741
        super().__init__(l2=l if l is not None else 0.01 if l2 is None else l2)


def l1_l2(l1: float = 0.01, l2: float = 0.01) -> L1L2:
    return L1L2(l1, l2)


def get(identifier: Any) -> Any:
    known = {"l1": L1, "l2": L2, "l1l2": L1L2, "l1_l2": l1_l2()}
    return resolve(identifier, known, "regularizer")


l1, l2, deserialize = L1, L2, get
