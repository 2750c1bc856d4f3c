"""tf.random.Generator."""

from __future__ import annotations

import secrets
from typing import Any

import reckon as tf
from reckon._framework import dtypes
from reckon._framework.nearest import explain_missing_member
from reckon._framework.tensor import Tensor, TensorLike
from reckon._framework.variables import Variable
from reckon._ops import draws


def _start(seed: int) -> list[int]:
    return [int(seed) % 2**63, 0]


class Generator:
    """Its state is a variable that holds a seed and the number of draws. `alg` would only choose other numbers."""

    def __init__(self, copy_from: Generator | None = None, state: TensorLike = None, alg: object = None) -> None:
        if (copy_from is None) == (state is None):
            raise ValueError("A Generator needs either a state or one to copy. Use Generator.from_seed.")
        start = tf.cast(state if copy_from is None else copy_from.state, dtypes.int64)
        if start.shape != [2]:
            raise ValueError(f"A Generator's state is two integers, not of shape {start.shape}. Use from_seed.")
        self.state: Variable = Variable(start, False, name="StateVar")

    @classmethod
    def from_seed(cls, seed: int, alg: object = None) -> Generator:
        return cls(state=_start(seed))

    @classmethod
    def from_state(cls, state: TensorLike, alg: object = None) -> Generator:
        return cls(state=state)

    @classmethod
    def from_non_deterministic_state(cls, alg: object = None) -> Generator:
        return cls.from_seed(secrets.randbits(63))

    def reset(self, state: TensorLike) -> None:
        self.state.assign(state)

    def reset_from_seed(self, seed: int) -> None:
        self.reset(_start(seed))

    def _next_seed(self) -> Tensor:
        return tf.convert_to_tensor(self.state.assign_add([0, 1]))

    def normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        return draws.stateless_normal(shape, self._next_seed(), mean, stddev, dtype, name)

    def truncated_normal(
        self,
        shape: TensorLike,
        mean: TensorLike = 0.0,
        stddev: TensorLike = 1.0,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Tensor:
        return draws.stateless_truncated_normal(shape, self._next_seed(), mean, stddev, dtype, name)

    def uniform(
        self,
        shape: TensorLike,
        minval: TensorLike = 0,
        maxval: TensorLike = None,
        dtype: Any = dtypes.float32,
        name: str | None = None,
    ) -> Any:
        return draws.stateless_uniform(shape, self._next_seed(), minval, maxval, dtype, name)

    def make_seeds(self, count: int = 1) -> Any:
        """A column for each."""
        return self.uniform([2, count], None, None, dtypes.int64)

    def split(self, count: int = 1) -> list[Generator]:
        return [Generator(state=seed * [1, 0]) for seed in tf.unstack(self.make_seeds(count), axis=1)]

    def _trackable_children(self) -> dict[str, Any]:
        return {"_state_var": self.state}

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)
