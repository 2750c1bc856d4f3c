"""A multiplier for limit.py, on the libraries that Python reaches."""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

SECONDS = 0.5

Operands = tuple[Any, Any]
Pass = Callable[[], object]


def operands(product: str) -> Operands:
    *sizes, layouts = product.split(",")
    rows, inner, columns = map(int, sizes)
    a, b = (np.random.default_rng(0).random(shape, np.float32) for shape in ((rows, inner), (inner, columns)))
    return np.asarray(a, order="F" if layouts[0] == "T" else "C"), np.asarray(
        b, order="F" if layouts[1] == "T" else "C"
    )


def on_numpy(products: list[Operands]) -> Pass:
    calls = [(a, b, a @ b) for a, b in products]
    return lambda: [np.matmul(a, b, out=out) for a, b, out in calls]


def on_mkl(products: list[Operands]) -> Pass:
    import torch

    calls = [[torch.from_numpy(array) for array in (a, b, a @ b)] for a, b in products]
    return lambda: [torch.mm(a, b, out=out) for a, b, out in calls]


def on_onednn(products: list[Operands]) -> Pass:
    """Its operands are laid out beforehand as it likes them, which a training step could not do."""
    import torch

    onednn = torch.ops.mkldnn
    pairs = [(torch.from_numpy(a).contiguous(), torch.from_numpy(b.T).contiguous()) for a, b in products]
    calls = [(a, onednn._reorder_linear_weight(b, len(a))) for a, b in pairs]
    return lambda: [onednn._linear_pointwise(a, b, None, "none", [], "") for a, b in calls]


def on_jax(products: list[Operands]) -> Pass:
    import jax

    calls = jax.device_put(products)
    multiply = jax.jit(lambda pairs: [a @ b for a, b in pairs])
    return lambda: jax.block_until_ready(multiply(calls))


LIBRARIES = {"NumPy's OpenBLAS": on_numpy, "PyTorch's MKL": on_mkl, "PyTorch's oneDNN": on_onednn, "JAX": on_jax}


@functools.cache
def prepare(library: str) -> Pass:
    return LIBRARIES[library]([operands(product) for product in sys.argv[1:]])


def main() -> None:
    for line in sys.stdin:
        multiply = prepare(line.strip())
        multiply()
        start, passes = time.perf_counter(), 0
        while (seconds := time.perf_counter() - start) < SECONDS:
            multiply()
            passes += 1
        time.sleep(0.2)  # Its idle threads spin for a while, which would slow the next library.
        print(passes / seconds, flush=True)


if __name__ == "__main__":
    main()
