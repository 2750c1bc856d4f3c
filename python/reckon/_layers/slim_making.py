"""What slim's layers share: their scope, their variables and the collections of their results."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from reckon._framework import graph
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import variable_scope
from reckon._framework.variables import Variable
from reckon._layers import initializers
from reckon._layers.arg_scope import model_variable
from reckon._layers.reshaping import spatial_axes
from reckon._nn import linear

XAVIER, ZEROS = initializers.GlorotUniform(), initializers.Zeros()


class Making:
    """The variables and the result of one call of a layer."""

    def __init__(self, inputs: Tensor, name: str, collections: Any, trainable: bool) -> None:
        self.x, self._name, self._collections, self._trainable = inputs, name, collections, trainable

    def size(self, axis: int) -> int:
        if self.x.ndim is None or (size := self.x.shape.as_list()[axis]) is None:
            raise ValueError(
                f"{self._name} must know the size of axis {axis} of its input, whose shape is {self.x.shape}."
            )
        return int(size)

    def channels(self, data_format: str | None) -> int:
        return self.size(1 if spatial_axes(1, data_format) == [2] else -1)

    def variable(
        self, name: str, shape: list[int], initializer: Any, regularizer: Any = None, *, trains: bool = True
    ) -> Variable:
        keys = self._collections.get(name) if isinstance(self._collections, Mapping) else self._collections
        dtype = self.x.dtype if self.x.dtype.is_floating else None
        sizes = shape if initializer is None or callable(initializer) else None
        return model_variable(name, sizes, dtype, initializer, regularizer, self._trainable and trains, keys)

    def finish(self, y: Tensor, options: Mapping[str, Any]) -> Tensor:
        """Adds the bias or normalizes, then activates, as a layer's arguments say."""
        data_format = options.get("data_format")
        if options.get("normalizer_fn") is not None:
            y = options["normalizer_fn"](y, **options["normalizer_params"] or {})
        elif options.get("biases_initializer") is not None:
            size = y.shape[1 if spatial_axes(1, data_format) == [2] else -1]
            y = linear.bias_add(
                y,
                self.variable("biases", [size], options["biases_initializer"], options["biases_regularizer"]),
                data_format,
            )
        if options.get("activation_fn") is not None:
            y = options["activation_fn"](y)
        return collected(y, self._name, options["outputs_collections"])


def collected(y: Tensor, alias: str, collections: Any) -> Tensor:
    if collections:
        vars(y).setdefault("aliases", []).append(alias)
        graph.get_default_graph().add_to_collections(collections, y)
    return y


def collect_named_outputs(collections: Any, alias: str, outputs: Tensor) -> Tensor:
    return collected(outputs, alias, collections)


def convert_collection_to_dict(collection: str, clear_collection: bool = False) -> dict[str, Tensor]:
    outputs = graph.get_default_graph().get_collection_ref(collection)
    by_alias = {alias: y for y in outputs for alias in y.aliases}
    if clear_collection:
        outputs.clear()
    return by_alias


@contextmanager
def making(default_name: str, options: Mapping[str, Any]) -> Iterator[Making]:
    """`options` are the layer's arguments."""
    with variable_scope(options["scope"], default_name, reuse=options["reuse"]) as scope:
        yield Making(
            convert_to_tensor(options["inputs"]), scope.name, options["variables_collections"], options["trainable"]
        )
