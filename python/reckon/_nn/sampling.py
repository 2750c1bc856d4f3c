"""Losses over a sample of very many classes."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import reshaped
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._nn.activations import as_scalar
from reckon._nn.linear import embedding_lookup
from reckon._ops import draws


class Candidates(NamedTuple):
    sampled_candidates: Tensor
    true_expected_count: Tensor
    sampled_expected_count: Tensor


def _sample(
    true_classes: TensorLike,
    count: int,
    unique: bool,
    classes: int,
    seed: int | None,
    chance: Callable[[Tensor], Tensor],
    quantile: Callable[[Tensor], Tensor],
) -> Candidates:
    def chance_of(ids: Tensor) -> Tensor:
        return chance(core.cast(ids, core.DType.float64))

    if unique:
        if count > classes:
            raise ValueError(f"{count} different classes cannot be drawn from {classes}. Lower num_sampled.")
        # Each class is first drawn after an exponential wait, and drawing stops when `count` have been.
        all_classes = core.range(*(convert_to_tensor(end, dtypes.int64) for end in (0, classes, 1)))
        waits = -core.log1p(-draws.uniform([classes], dtype=dtypes.float64, seed=seed)) / chance_of(all_classes)
        earliest, drawn = core.top_k(-waits, count)
    else:
        drawn = quantile(draws.uniform([count], dtype=dtypes.float64, seed=seed))
    ids = core.cast(drawn, core.DType.int64) % classes

    def expected(of: Tensor) -> Tensor:
        times = -core.expm1(chance_of(of) * earliest[-1]) if unique else chance_of(of) * count
        return core.cast(times, core.DType.float32)

    return Candidates(ids, expected(convert_to_tensor(true_classes)), expected(ids))


def log_uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Candidates:
    span = math.log1p(range_max)
    return _sample(
        true_classes,
        num_sampled,
        unique,
        range_max,
        seed,
        lambda ids: core.log1p(1 / (ids + 1)) / span,
        lambda share: core.expm1(share * span),
    )


def uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Candidates:
    return _sample(
        true_classes,
        num_sampled,
        unique,
        range_max,
        seed,
        lambda ids: core.ones_like(ids) / range_max,
        lambda share: share * range_max,
    )


def fixed_unigram_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Any = (),
    seed: int | None = None,
    name: str | None = None,
) -> Candidates:
    from reckon import gather, searchsorted

    refuse_if_set("fixed_unigram_candidate_sampler", num_shards=num_shards != 1, shard=shard != 0)
    if vocab_file:
        unigrams = [float(line.rpartition(",")[2]) for line in Path(vocab_file).read_text().splitlines() if line]
    weights = np.concatenate([np.zeros(num_reserved_ids), np.asarray(unigrams, np.float64) ** distortion])
    if len(weights) != range_max:
        raise ValueError(f"range_max is {range_max}, and there are {len(weights)} unigrams and reserved ids.")
    if unique and num_sampled > np.count_nonzero(weights):
        raise ValueError(f"Fewer than {num_sampled} classes have a weight. Lower num_sampled.")
    chances = weights / weights.sum()
    return _sample(
        true_classes,
        num_sampled,
        unique,
        range_max,
        seed,
        lambda ids: gather(chances, core.cast(ids, core.DType.int64)),
        lambda share: searchsorted(np.cumsum(chances)[:-1], share, "right"),
    )


def _sampled_logits(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    remove_accidental_hits: bool,
    seed: int | None,
) -> tuple[Tensor, Tensor]:
    """The targets and the logits, of the true classes and then of the sampled ones."""
    x = convert_to_tensor(inputs)
    true_ids = reshaped(core.cast(convert_to_tensor(labels), core.DType.int64), [-1, num_true])
    if sampled_values is None:
        sampled_values = log_uniform_candidate_sampler(true_ids, num_true, num_sampled, True, num_classes, seed)
    drawn, true_counts, drawn_counts = sampled_values
    drawn = core.cast(convert_to_tensor(drawn), core.DType.int64)

    def offset(ids: Tensor, counts: TensorLike) -> Any:
        return embedding_lookup(biases, ids) - core.stop_gradient(core.log(as_scalar(counts, x)))

    true = core.reduce_sum(embedding_lookup(weights, true_ids) * x[:, None, :], [2], False) + offset(
        true_ids, true_counts
    )
    false = core.matmul(x, embedding_lookup(weights, drawn), False, True) + offset(drawn, drawn_counts)
    if remove_accidental_hits:
        is_hit = core.reduce_any(core.equal(true_ids[:, :, None], drawn), [1], False)
        false -= as_scalar(is_hit, x) * float(np.finfo(np.float32).max)
    return core.concat([core.ones_like(true) / num_true, core.zeros_like(false)], 1), core.concat([true, false], 1)


def nce_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = False,
    name: str | None = "nce_loss",
) -> Tensor:
    targets, logits = _sampled_logits(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        None,
    )
    return named(core.reduce_sum(core.sigmoid_cross_entropy_with_logits(targets, logits), [1], False), name)


def sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: TensorLike,
    inputs: TensorLike,
    num_sampled: int,
    num_classes: int,
    num_true: int = 1,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    seed: int | None = None,
    name: str | None = "sampled_softmax_loss",
) -> Tensor:
    targets, logits = _sampled_logits(
        weights,
        biases,
        labels,
        inputs,
        num_sampled,
        num_classes,
        num_true,
        sampled_values,
        remove_accidental_hits,
        seed,
    )
    return named(core.softmax_cross_entropy_with_logits(targets, logits), name)
