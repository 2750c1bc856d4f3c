"""What an export takes."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from typing import Any, Self

import _reckon as core
from reckon._estimator.calling import Function
from reckon._estimator.model_call import GraphInput, Passage
from reckon._framework import graph
from reckon._framework.structure import encode
from reckon._framework.tensor import is_dense
from reckon._names.framework_v1 import placeholder

_Receiver = namedtuple("_Receiver", "features receiver_tensors receiver_tensors_alternatives")


def _as_dict(tensors: Any, name: str, key_of_one: str) -> dict[Any, Any]:
    named = dict(tensors) if isinstance(tensors, Mapping) else {key_of_one: tensors}
    for key, value in named.items():
        if not is_dense(value) and not hasattr(value, "_encode"):
            raise ValueError(f"A receiver's {name} must be tensors, and {key!r} is {value!r:.100}.")
    return named


class ServingInputReceiver(_Receiver):
    """A single tensor of features reaches the model function in a dict, as "feature"."""

    __slots__ = ()

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Self:
        others = receiver_tensors_alternatives and {
            name: _as_dict(each, "alternatives", "input") for name, each in receiver_tensors_alternatives.items()
        }
        fed = _as_dict(receiver_tensors, "receiver_tensors", "input")
        return super().__new__(cls, _as_dict(features, "features", "feature"), fed, others)


class TensorServingInputReceiver(_Receiver):
    """For a model function whose features are one tensor."""

    __slots__ = ()

    def __new__(cls, features: Any, receiver_tensors: Any, receiver_tensors_alternatives: Any = None) -> Self:
        if isinstance(features, Mapping):
            raise ValueError("The features are a dict. Use a ServingInputReceiver for those.")
        _, *fed = ServingInputReceiver(features, receiver_tensors, receiver_tensors_alternatives)
        return super().__new__(cls, features, *fed)


def build_parsing_serving_input_receiver_fn(
    feature_spec: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    def serving_input_receiver_fn() -> ServingInputReceiver:
        from reckon import io

        examples = placeholder("string", [default_batch_size], "input_example_tensor")
        return ServingInputReceiver(io.parse_example(examples, feature_spec), {"examples": examples})

    return serving_input_receiver_fn


def build_raw_serving_input_receiver_fn(
    features: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], ServingInputReceiver]:
    """`features` has tensors or TensorSpecs, whose first size is replaced."""

    def like(key: str, model: Any) -> Any:
        shape = None if model.shape.rank is None else [default_batch_size, *model.shape.as_list()[1:]]
        is_in_graph = is_dense(model) and not model._as_tensor()._handle.has_value
        return placeholder(model.dtype, shape, model.op.name if is_in_graph else key)

    def serving_input_receiver_fn() -> ServingInputReceiver:
        placeholders = {key: like(key, model) for key, model in features.items()}
        return ServingInputReceiver(placeholders, placeholders)

    return serving_input_receiver_fn


def library_receiver_fn(receiver_fn: Function) -> Callable[[], core.ServingInputReceiver]:
    if not callable(receiver_fn):
        raise ValueError(f"The serving_input_receiver_fn must be a function, not {receiver_fn!r:.100}.")

    def receive() -> core.ServingInputReceiver:
        receiver = receiver_fn()
        if not hasattr(receiver, "receiver_tensors"):
            raise TypeError(f"The function must return a ServingInputReceiver, not {receiver!r:.100}.")
        given = graph.current_data().local(GraphInput)
        given.features, given.is_for_export = Passage(receiver.features), True
        others = encode(receiver.receiver_tensors_alternatives or {})
        return core.ServingInputReceiver(given.features.encoded, encode(receiver.receiver_tensors), others)

    return receive
