"""cond and its kin. Eagerly they are plain Python."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import _reckon as core
from reckon._control.leaves import from_leaves, to_leaves, with_tensors
from reckon._framework import dtypes, graph
from reckon._framework.arguments import as_index, as_sizes
from reckon._framework.effects import control_dependencies
from reckon._framework.nest import assert_same_structure, map_structure
from reckon._framework.refusal import either
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, named

type Branch = Callable[[], Any]


def as_predicate(value: TensorLike) -> Tensor:
    """A bool scalar, from any tensor of one element."""
    tensor = convert_to_tensor(value)
    tensor = tensor if tensor.dtype is dtypes.bool_ else core.cast(tensor, core.DType.bool)
    return tensor if tensor.ndim == 0 else core.reshape(tensor, as_sizes([]))


def _unwrapped(result: Any, strict: bool) -> Any:
    """As in TensorFlow, a graph does this only after disable_v2_behavior()."""
    unwraps = not strict and (core.executing_eagerly() or TensorShape.gives_dimensions)
    return result[0] if unwraps and type(result) in (list, tuple) and len(result) == 1 else result


def cond_v1(
    pred: TensorLike,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Branch | None = None,
    fn2: Branch | None = None,
) -> Any:
    yes, no = either(true_fn, fn1, "true_fn or fn1"), either(false_fn, fn2, "false_fn or fn2")
    if not callable(yes) or not callable(no):
        raise TypeError("The branches of tf.cond must be functions without arguments. Write `lambda: ...`.")
    if core.executing_eagerly():
        return _unwrapped(yes() if as_predicate(pred) else no(), strict)

    results: list[Any] = []
    makes_ops: list[bool] = []

    def trace(branch: Branch) -> Any:
        result = _unwrapped(branch(), strict)
        if results:
            assert_same_structure(results[0], result, check_types=False)
        results.append(with_tensors(result, *results))
        leaves = to_leaves(results[-1])
        makes_ops.append(bool(core.innermost_graph().operations()))
        return leaves

    with graph.name_scope(name or graph.name_prefix()):
        predicate = as_predicate(pred)
        outputs = core.cond(predicate, *(graph.traced(functools.partial(trace, branch)) for branch in (yes, no)))
        # A constant that chooses between tensors made outside need not wait for the other one. That is often batch
        # normalization in its training form, which an export could not hold.
        if predicate._handle.has_value and not makes_ops[chosen := 0 if predicate.numpy() else 1]:
            outputs = [core.identity(leaf, "") for leaf in to_leaves(results[chosen])]
    return Operation(outputs) if isinstance(outputs, Tensor) else from_leaves(results[0], outputs)


def cond(
    pred: TensorLike, true_fn: Branch | None = None, false_fn: Branch | None = None, name: str | None = None
) -> Any:
    return cond_v1(pred, true_fn, false_fn, strict=True, name=name)


def case(
    pred_fn_pairs: Any, default: Branch | None = None, exclusive: bool = False, strict: bool = False, name: str = "case"
) -> Any:
    from reckon import debugging

    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, Mapping) else pred_fn_pairs)
    if default is None and not pairs:
        raise ValueError("tf.case needs at least one pair of a predicate and a function.")
    predicates = [as_predicate(predicate) for predicate, _ in pairs]
    checks = []
    if pairs and (exclusive or default is None):
        count = core.reduce_sum(core.cast(core.stack(predicates, 0), core.DType.int32), [], False)
        fewest, most = int(default is None), 1 if exclusive else len(pairs)
        rule = f"tf.case needs from {fewest} to {most} true predicates, and has"
        checks.append(debugging.Assert((count >= fewest) & (count <= most), [rule, count]))

    chosen = default or pairs.pop()[1]
    for predicate, (_, branch) in reversed(list(zip(predicates, pairs, strict=False))):
        chosen = functools.partial(cond_v1, predicate, branch, chosen, strict)
    with control_dependencies(checks):
        return chosen()


def switch_case(
    branch_index: TensorLike, branch_fns: Any, default: Branch | None = None, name: str = "switch_case"
) -> Any:
    given = list(branch_fns.items() if isinstance(branch_fns, Mapping) else branch_fns)
    by_index = dict(enumerate(given) if all(map(callable, given)) else given)
    if not given or sorted(by_index) != list(range(len(given))):
        raise ValueError(
            f"The branches of tf.switch_case must be numbered from 0 without gaps, not {sorted(by_index)}."
        )
    index, otherwise = as_index(branch_index), default or by_index.pop(len(given) - 1)
    pairs = [(core.equal(index, convert_to_tensor(i, index.dtype)), branch) for i, branch in by_index.items()]
    return case(pairs, otherwise, strict=True)


def tuple_(tensors: Any, control_inputs: Any = None, name: str | None = None) -> list[Any]:
    """The same tensors, none of which is ready before all are."""
    given = with_tensors(list(tensors))
    with control_dependencies([*given, *(control_inputs or ())]):
        return list(map_structure(lambda x: named(core.identity(x, ""), name) if isinstance(x, Tensor) else x, given))


def tuple_v1(tensors: Any, name: str | None = None, control_inputs: Any = None) -> list[Any]:
    return tuple_(tensors, control_inputs, name)
