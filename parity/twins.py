"""Compares the results of `reckon_cases` with those of the same cases in TensorFlow. cases/harness.h says how."""

import atexit
import json
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import groupby, product
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import pytest
import tensorflow as tf

import saved_models

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/bin/reckon_cases"

# Cases whose export must be refused, with the op that is to blame.
UNEXPORTABLE = {("training", "host_function"): "HostCallback", ("record", "read_file"): "ReadFile"}

Twin = Callable[..., Any]


@cache
def folder_of(name: str) -> str:
    """Where the family's cases write their files."""
    folder = mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def run_family(name: str) -> dict[str, Any]:
    result = subprocess.run([PROGRAM, name], capture_output=True, cwd=folder_of(name), timeout=120)
    assert result.returncode == 0, f"reckon_cases {name} exited with {result.returncode}: {result.stderr!r}"
    cases = json.loads(result.stdout)
    by_name = {case["name"]: case for case in cases}
    assert len(by_name) == len(cases), "two cases have one name"
    return by_name


def _array(tensor: dict[str, Any]) -> Any:
    if tensor["dtype"] == "string":
        return np.array([text.encode("latin-1") for text in tensor["values"]], object).reshape(tensor["shape"])
    return np.array(tensor["values"], tensor["dtype"]).reshape(tensor["shape"])


def _keys(nest: Any) -> Iterator[str]:
    if isinstance(nest, Mapping):
        yield from sorted(nest)
        nest = [nest[key] for key in sorted(nest)]
    for item in nest if isinstance(nest, list | tuple) else ():
        yield from _keys(item)


def _weighted_sum(outputs: list[Any]) -> Any:
    total = tf.constant(0, tf.float64)
    for k, output in enumerate(outputs):
        if output.dtype.is_floating:
            weights = np.cos(np.arange(output.shape.num_elements()) + k).reshape(output.shape)
            total += tf.reduce_sum(tf.cast(output, tf.float64) * weights)
    return total


def _assert_same(ours: dict[str, Any], theirs: Any, tolerance: float, what: str) -> None:
    assert (ours["dtype"], ours["shape"]) == (theirs.dtype.name, theirs.shape.as_list()), what
    if theirs.dtype.is_floating:
        np.testing.assert_allclose(_array(ours), theirs.numpy(), rtol=tolerance, atol=tolerance, err_msg=what)
    else:
        assert _array(ours).tolist() == np.array(theirs.numpy(), _array(ours).dtype).tolist(), what


def repeat_calls(calls: list[dict[str, Any]], tolerance: float) -> None:
    for (folder, is_variation), group in groupby(calls, lambda call: (call["folder"], call["is_variation"])):
        with saved_models.loaded(folder, only_in_session=is_variation) as loaders:
            for call, (loader, run) in product(group, loaders.items()):
                inputs = {name: _array(tensor) for name, tensor in call["inputs"]}
                what = f"{loader}, {call['signature']} of {folder} on {[x.shape for x in inputs.values()]}"
                if isinstance(call["outputs"], str):
                    with pytest.raises(tf.errors.InvalidArgumentError, match=call["outputs"]):
                        run(call["signature"], inputs)
                    continue
                outputs = run(call["signature"], inputs)
                assert sorted(outputs) == sorted(name for name, _ in call["outputs"]), what
                for name, ours in call["outputs"]:
                    _assert_same(ours, outputs[name], tolerance, f"{what}: {name}")


def _compare(case: dict[str, Any], twin: Twin, tolerance: float) -> None:
    inputs = [tf.constant(_array(tensor), tensor["dtype"]) for tensor in case["inputs"]]
    differentiates = any(ours["gradients"] for _, ours in case["ways"])
    sources = [x for x in inputs if x.dtype.is_floating and differentiates]
    with tf.GradientTape() as tape:
        tape.watch(sources)
        result = twin(*inputs)
        outputs = [tf.convert_to_tensor(x) for x in tf.nest.flatten(result, expand_composites=True) if x is not None]
        total = _weighted_sum(outputs) if sources else None
    slopes = tape.gradient(total, sources, unconnected_gradients="zero") if sources else []

    for way, ours in case["ways"]:
        assert (ours["keys"], len(ours["outputs"])) == (list(_keys(result)), len(outputs)), way
        for k, (output, static) in enumerate(zip(ours["outputs"], ours["static_shapes"], strict=True)):
            _assert_same(output, outputs[k], tolerance, f"{way}: output {k}")
            allowed = tf.TensorShape(static and [None if size < 0 else size for size in static])
            assert allowed.is_compatible_with(output["shape"]), f"{way}: output {k} has the static shape {static}"
        for k, (slope, sparse_or_dense) in enumerate(zip(ours["gradients"], slopes, strict=way != "export")):
            expected = tf.convert_to_tensor(sparse_or_dense)
            if slope is None:
                assert not np.any(expected), f"{way}: float input {k} has no gradient"
            else:
                _assert_same(slope, expected, tolerance, f"{way}: gradient for float input {k}")


def family(name: str, twins: Mapping[str, Twin | None], tolerance: float = 1e-5) -> type:
    """The tests of one family. `tolerance` is both relative and absolute. Some cases have only exports."""

    class Tests:
        def test_each_case_has_a_twin(self) -> None:
            assert sorted(run_family(name)) == sorted(twins)

        def test_case(self, case: str) -> None:
            ours, twin = run_family(name)[case], twins[case]
            if op := UNEXPORTABLE.get((name, case)):
                assert f"depend on the op {op}" in dict(ours["ways"])["export"]["error"]
                ours = ours | {"ways": [way for way in ours["ways"] if way[0] != "export"]}
            for way, outcome in ours["ways"]:
                assert "error" not in outcome, f"{way}: {outcome['error']}"
            assert twin or ours["calls"]
            if twin:
                _compare(ours, twin, tolerance)
            repeat_calls(ours["calls"], tolerance)

    pytest.mark.parametrize("case", twins)(Tests.test_case)
    return Tests
