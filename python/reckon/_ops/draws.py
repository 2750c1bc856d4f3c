"""Random tensors. The distributions are TensorFlow's, and the numbers are not."""

import math
import secrets
from collections import Counter
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, as_sizes, static_int
from reckon._framework.composites import as_int64
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.graph import current_data
from reckon._framework.rows import checked
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops.common import like, with_rank
from reckon._ops.elementwise import cast, ndtri

_SEEDS = 1 << 64
_STRIDE = 0x9E3779B97F4A7C15  # Odd, so that its multiples reach every seed.
_WHOLE_NUMBERS = 1 << 53  # As many as one draw can choose from.
_GAMMA_TRIES = 8  # Each succeeds more than 95 times in 100.

# How often eager code has used each seed since set_seed.
_eager_uses: Counter[int] = Counter()


def set_seed(seed: int | None) -> None:
    if core.executing_eagerly():
        _eager_uses.clear()
    else:
        current_data().seed = seed
    core.set_random_seed(secrets.randbits(63) if seed is None else int(seed) % (_SEEDS // 2))


def op_seed(seed: TensorLike) -> int | None:
    """The library's seed for an op that was given this one. Eagerly, it differs from call to call."""
    if seed is None:
        return None
    number = static_int(seed, "`seed`")
    if not core.executing_eagerly():
        return number % _SEEDS
    _eager_uses[number] += 1
    return (number + (_eager_uses[number] - 1) * _STRIDE) % _SEEDS


def _are_numbers(*values: TensorLike) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _span(minval: TensorLike, maxval: TensorLike, dtype: DType) -> tuple[Any, Any]:
    if maxval is None and dtype.is_integer:
        raise ValueError(f"Random numbers of {dtype.name} need a `maxval`.")
    return minval, 1 if maxval is None else maxval


def _stretched(shares: Tensor, lowest: TensorLike, end: TensorLike) -> Tensor:
    start = like(lowest, shares)
    return shares * (like(end, shares) - start) + start


def uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    kind, sizes, own = as_dtype(dtype), as_sizes(shape), op_seed(seed)
    lowest, end = _span(minval, maxval, kind)
    if not kind.is_integer:
        if _are_numbers(lowest, end) and lowest <= end:
            return named(core.random_uniform(sizes, lowest, end, kind.core, own), name)
        return named(_stretched(core.random_uniform(sizes, 0, 1, kind.core, own), lowest, end), name)
    if _are_numbers(lowest, end) and max(abs(lowest), abs(end), end - lowest) <= _WHOLE_NUMBERS:
        return named(core.random_uniform(sizes, lowest, end, kind.core, own), name)
    # The product wraps around, which spreads the draws over all of int64.
    draws = core.random_uniform(sizes, 0, _WHOLE_NUMBERS, core.DType.int64, own) * (_STRIDE - _SEEDS)
    return cast(_within(draws, as_int64(lowest), as_int64(end)), kind, name)


def _within(draws: Tensor, lowest: Tensor, end: Tensor) -> Tensor:
    span = checked(end - lowest, lowest < end, "Random integers need minval < maxval, not ", lowest, " and ", end, ".")
    return draws % span + lowest


def _bell(draw: Any, shape: TensorLike, mean: TensorLike, stddev: TensorLike, dtype: Any, seed: int | None) -> Any:
    is_direct = _are_numbers(mean, stddev) and stddev >= 0
    center, width = (mean, stddev) if is_direct else (0, 1)
    draws = draw(as_sizes(shape), center, width, as_dtype(dtype).core, op_seed(seed))
    return draws if is_direct else draws * stddev + mean


def normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    return named(_bell(core.random_normal, shape, mean, stddev, dtype, seed), name)


def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    return named(_bell(core.truncated_normal, shape, mean, stddev, dtype, seed), name)


def gamma(
    shape: TensorLike,
    alpha: TensorLike,
    beta: TensorLike = None,
    dtype: Any = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """By Marsaglia and Tsang's method. Unlike TensorFlow's, it has no gradient for `alpha`."""
    rate = cast(convert_to_tensor(1 if beta is None else beta, dtype), dtypes.float64)
    power = core.stop_gradient(cast(convert_to_tensor(alpha, dtype), dtypes.float64))
    each = [*as_index(shape), *core.shape(power + rate)]
    shares = 1 - uniform([3, _GAMMA_TRIES, *each], dtype=dtypes.float64, seed=seed)
    bell, mode = ndtri(shares[0] - 2**-25), power + 2 / 3
    cubes = core.maximum(1 + bell / core.sqrt(9 * mode), like(0, mode)) ** 3
    accepted = core.log(shares[1]) < bell * bell / 2 + mode * (1 - cubes + core.log(cubes))
    first = accepted & (core.cumsum(as_int64(accepted), 0, True, False) < 1)
    # That is a draw for alpha + 1, which the last factor brings down.
    draws = mode * core.reduce_sum(core.where(first, cubes, like(0, cubes)), [0], False) * shares[2, 0] ** (1 / power)
    return named(core.maximum(cast(draws / rate, dtype), convert_to_tensor(1.2e-38, dtype)), name)


def shuffle(value: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    return named(core.random_shuffle(convert_to_tensor(value), op_seed(seed)), name)


def random_crop(value: TensorLike, size: TensorLike, seed: int | None = None, name: str | None = None) -> Tensor:
    return named(core.random_crop(convert_to_tensor(value), as_sizes(size), op_seed(seed)), name)


def _classes(logits: Tensor, shares: Tensor) -> Tensor:
    wide = core.stop_gradient(cast(logits, dtypes.float64))
    edges = core.cumsum(core.exp(wide - core.reduce_max(wide, [1], True)), 1, False, False)
    return core.searchsorted(edges, shares * edges[:, -1:], True)


def categorical(
    logits: TensorLike, num_samples: TensorLike, dtype: Any = None, seed: int | None = None, name: str | None = None
) -> Any:
    rows = with_rank(convert_to_tensor(logits), 2)
    shares = uniform([core.dimension(rows, 0), num_samples], dtype=dtypes.float64, seed=seed)
    return cast(_classes(rows, shares), dtype or dtypes.int64, name)


# In these, `alg` would only choose other numbers.


def _shares(shape: TensorLike, seed: TensorLike) -> Tensor:
    return core.stateless_uniform(as_sizes(shape), as_index(seed), core.DType.float64)


def stateless_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: object = "auto_select",
) -> Any:
    kind = as_dtype(dtype)
    if not kind.is_integer:
        shares = core.stateless_uniform(as_sizes(shape), as_index(seed), kind.core)
        return named(_stretched(shares, *_span(minval, maxval, kind)), name)
    draws = as_int64(_shares(shape, seed) * _WHOLE_NUMBERS) * (_STRIDE - _SEEDS)
    if minval is None and maxval is None:
        return cast(draws, kind, name)
    return cast(_within(draws, *map(as_int64, _span(minval, maxval, kind))), kind, name)


def _stateless_bell(shape: TensorLike, seed: TensorLike, tail: float, dtype: Any) -> Any:
    """Without that share at each end."""
    return cast(ndtri(_stretched(_shares(shape, seed), tail, 1 - tail)), dtype)


def stateless_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: object = "auto_select",
) -> Tensor:
    return named(_stateless_bell(shape, seed, 2**-52, dtype) * stddev + mean, name)


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
    alg: object = "auto_select",
) -> Tensor:
    return named(_stateless_bell(shape, seed, math.erfc(math.sqrt(2)) / 2, dtype) * stddev + mean, name)


def stateless_categorical(
    logits: TensorLike, num_samples: TensorLike, seed: TensorLike, dtype: Any = dtypes.int64, name: str | None = None
) -> Any:
    rows = with_rank(convert_to_tensor(logits), 2)
    return cast(_classes(rows, _shares([core.dimension(rows, 0), num_samples], seed)), dtype, name)


def split(seed: TensorLike, num: TensorLike = 2, alg: object = "auto_select") -> Any:
    return stateless_uniform([num, 2], seed, None, None, as_index(seed).dtype)


def fold_in(seed: TensorLike, data: TensorLike, alg: object = "auto_select") -> Tensor:
    number = as_index(data)
    return core.stack([stateless_uniform([], seed, None, None, number.dtype), number], 0)
