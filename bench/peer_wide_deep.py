"""A training step of a reference model in eager PyTorch or jitted JAX. Prints one JSON object.

usage: peer_wide_deep.py torch|jax census|clicks BATCH_SIZE

The ids are in memory, with no parsing or hashing, and both halves use Adagrad, which is cheaper than FTRL. Each library
has a few ordinary forms, and the rate is that of its fastest.
"""

import functools
import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

BATCHES = 64
SECONDS = 1.2
RATE = 0.01

Batch = tuple[Any, ...]
Epoch = Callable[[], None]


@dataclass(frozen=True)
class Model:
    numbers: int
    embedded_fields: int
    linear_fields: int
    buckets: int
    dimension: int
    hidden_units: list[int]

    def layers(self) -> list[tuple[int, int]]:
        return list(itertools.pairwise([self.numbers + self.embedded_fields * self.dimension, *self.hidden_units, 1]))

    def batch(self, rng: np.random.Generator, size: int) -> Batch:
        def ids(fields: int) -> Any:
            ranks = np.floor(self.buckets ** (rng.random((size, fields)) ** 1.5))
            return (ranks * 7919 % self.buckets + self.buckets * np.arange(fields)).astype(np.int32)

        labels = (rng.random(size) < 0.25).astype(np.float32)
        return rng.random((size, self.numbers), np.float32), ids(self.embedded_fields), ids(self.linear_fields), labels


MODELS = {
    "census": Model(43, 1, 8, 1000, 8, [100, 75, 50, 25]),
    "clicks": Model(13, 26, 26, 100_000, 16, [256, 128, 64]),
}


def torch_forms(model: Model, batches: list[Batch]) -> Iterator[Epoch]:
    """On one thread, and on all."""
    import torch
    from torch import nn

    torch.set_flush_denormal(True)
    table = nn.Embedding(model.buckets * model.embedded_fields, model.dimension, sparse=True)
    wide = nn.Embedding(model.buckets * model.linear_fields, 1, sparse=True)
    net = nn.Sequential(*[part for sizes in model.layers() for part in (nn.Linear(*sizes), nn.ReLU())][:-1])
    optimizer = torch.optim.Adagrad([table.weight, wide.weight, *net.parameters()], RATE, initial_accumulator_value=0.1)
    tensors = [tuple(map(torch.from_numpy, batch)) for batch in batches]

    def epoch() -> None:
        for numbers, embedded, linear, labels in tensors:
            logits = net(torch.cat([numbers, table(embedded).flatten(1)], 1))[:, 0] + wide(linear).sum((1, 2))
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
            optimizer.step()

    for threads in {1, len(os.sched_getaffinity(0))}:
        torch.set_num_threads(threads)
        yield epoch


def jax_forms(model: Model, batches: list[Batch]) -> Iterator[Epoch]:
    """Waiting for each step, and running ahead of the results."""
    import jax
    import jax.numpy as jnp

    def weights(*shape: int) -> Any:
        return jnp.asarray(np.random.default_rng(0).standard_normal(shape, np.float32) * 0.05)

    def loss(net: Any, embeddings: Any, terms: Any, numbers: Any, labels: Any) -> Any:
        units = jnp.concatenate([numbers, embeddings.reshape(len(numbers), -1)], 1)
        for kernel, bias in net[:-1]:
            units = jax.nn.relu(units @ kernel + bias)
        logits = (units @ net[-1][0] + net[-1][1])[:, 0] + terms.sum(1)
        return jnp.mean(jnp.logaddexp(0, logits) - labels * logits)

    def update_rows(table: Any, sums: Any, ids: Any, gradient: Any) -> Any:
        sums = sums.at[ids].add(gradient * gradient)
        return table.at[ids].add(-RATE * gradient / jnp.sqrt(sums[ids])), sums

    def update(state: Any, numbers: Any, embedded: Any, linear: Any, labels: Any) -> Any:
        (net, net_sums), table, wide = state
        slopes = jax.grad(loss, (0, 1, 2))(net, table[0][embedded], wide[0][linear], numbers, labels)
        net_sums = jax.tree.map(lambda sums, slope: sums + slope * slope, net_sums, slopes[0])
        net = jax.tree.map(lambda value, sums, slope: value - RATE * slope / jnp.sqrt(sums), net, net_sums, slopes[0])
        table = update_rows(table[0], table[1], embedded, slopes[1])
        return (net, net_sums), table, update_rows(wide[0], wide[1], linear, slopes[2])

    parts = (
        [(weights(inputs, units), weights(units)) for inputs, units in model.layers()],
        weights(model.buckets * model.embedded_fields, model.dimension),
        weights(model.buckets * model.linear_fields),
    )
    state = tuple((part, jax.tree.map(lambda value: jnp.full_like(value, 0.1), part)) for part in parts)
    step, arrays = jax.jit(update, donate_argnums=0), jax.device_put(batches)

    def epoch(waits: bool) -> None:
        nonlocal state
        for batch in arrays:
            state = step(state, *batch)
            if waits:
                state[-1][0].block_until_ready()
        jax.block_until_ready(state)

    return (functools.partial(epoch, waits) for waits in (True, False))


def epochs_per_sec(epoch: Epoch) -> float:
    start, epochs = time.perf_counter(), 0
    while (seconds := time.perf_counter() - start) < SECONDS:
        epoch()
        epochs += 1
    return epochs / seconds


def main(library: str, job: str, batch_size: int) -> None:
    rng = np.random.default_rng(0)
    batches = [MODELS[job].batch(rng, batch_size) for _ in range(BATCHES)]
    rates: list[float] = []
    for epoch in {"torch": torch_forms, "jax": jax_forms}[library](MODELS[job], batches):
        if not rates:
            epoch()  # Compiles, and touches the tables.
        rates.append(epochs_per_sec(epoch) * BATCHES * batch_size)
    print(json.dumps({"examples_per_sec": max(rates), "forms": rates}))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
