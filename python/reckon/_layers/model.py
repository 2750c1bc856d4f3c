"""tf.keras.Model and Sequential."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from reckon._framework import graph, nest
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.variables import Variable
from reckon._layers import context, symbolic
from reckon._layers.layer import Layer, placeholders_for
from reckon._layers.module import distinct, members_in
from reckon._layers.network import Input, InputLayer, Network
from reckon._layers.weights import WeightHolder

if TYPE_CHECKING:
    from reckon._layers.objective import Objective
    from reckon.keras.callbacks import History


class Model(Layer):
    """Either given its `inputs` and `outputs`, or subclassed with a `call`."""

    _keras_network: Network | None = None
    _compile_objective: Objective | None = None
    optimizer: Any = None
    history: History | None = None
    stop_training = False

    def __init__(self, inputs: Any = None, outputs: Any = None, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)
        if inputs is not None or outputs is not None:
            self._connect(Network(inputs, outputs))

    def _connect(self, network: Network) -> None:
        self._keras_network, self._autocast, self.built = network, False, True

    def build(self, input_shape: Any) -> None:
        if self._keras_network is None and input_shape is not None:
            with context.sketching():
                needs_phase = {"training": False} if "training" in self._call_parameters.positional else {}
                self.call(placeholders_for(input_shape, self.dtype), **needs_phase)

    def _build_for(self, shapes: Any) -> None:
        if type(self).build not in (Model.build, Sequential.build):
            self.build(shapes)

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._keras_network is None:
            raise NotImplementedError(f"{type(self).__name__} needs a `call` method, or its `inputs` and `outputs`.")
        outputs, losses = self._keras_network.run(inputs, mask)
        self.add_loss(losses)
        return outputs

    def add_loss(self, losses: Any, inputs: object = None) -> None:
        if (symbols := symbolic.symbols_in(losses)) and (old := self._keras_network) is not None:
            self._keras_network = Network(old.input, old.output, (*old.losses, *symbols))
        else:
            super().add_loss(losses)

    def _chained_layers(self) -> list[Layer]:
        return self._keras_network.layers if self._keras_network else []

    def _trackable_children(self) -> dict[str, Any]:
        chain = self._chained_layers()
        children = {f"layer_with_weights-{i}": layer for i, layer in enumerate(each for each in chain if each.weights)}
        children |= {f"layer-{i}": layer for i, layer in enumerate(chain)}
        return children | super()._trackable_children() | ({"optimizer": self.optimizer} if self.optimizer else {})

    def _members(self) -> list[Any]:
        own = {key: value for key, value in Layer._trackable_children(self).items() if key != "optimizer"}
        return distinct([*self._chained_layers(), *members_in(own)])

    @property
    def layers(self) -> list[Any]:
        return self._sublayers()

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        layers = self.layers
        if (name is None) == (index is None):
            raise ValueError("get_layer needs either a name or an index.")
        found = [layer for i, layer in enumerate(layers) if layer.name == name or index in (i, i - len(layers))]
        if not found:
            raise ValueError(f"{self.name} has no layer {name or index!r}. It has {[layer.name for layer in layers]}.")
        return found[0]

    def _in_order(self, own: list[Variable], inner: Iterator[Variable]) -> list[Variable]:
        return distinct([*inner, *own])

    @property
    def weights(self) -> list[Variable]:
        training, fixed = self._own_weights()
        inner = [variable for layer in self._chained_layers() for variable in layer.weights]
        for value in Layer._trackable_children(self).values():
            # Keras takes a list or a dict of layers as one layer.
            group = [each for each in members_in(value) if isinstance(each, WeightHolder)]
            inner += (
                group[0].weights
                if len(group) == 1
                else [
                    variable
                    for side in ("trainable_weights", "non_trainable_weights")
                    for each in group
                    for variable in getattr(each, side)
                ]
            )
        return distinct(inner + training + fixed)

    def get_input_at(self, node_index: int) -> Any:
        return (
            self._keras_network.input
            if self._keras_network and node_index == 0
            else super().get_input_at(node_index - bool(self._keras_network))
        )

    def get_output_at(self, node_index: int) -> Any:
        return (
            self._keras_network.output
            if self._keras_network and node_index == 0
            else super().get_output_at(node_index - bool(self._keras_network))
        )

    @property
    def inputs(self) -> Any:
        return self._keras_network.inputs if self._keras_network else vars(self).get("inputs")

    @inputs.setter
    def inputs(self, value: Any) -> None:
        vars(self)["inputs"] = value

    @property
    def outputs(self) -> Any:
        return self._keras_network.outputs if self._keras_network else vars(self).get("outputs")

    @outputs.setter
    def outputs(self, value: Any) -> None:
        vars(self)["outputs"] = value

    @property
    def input_names(self) -> Any:
        return self._keras_network and self._keras_network.input_names

    @property
    def output_names(self) -> Any:
        return self._keras_network and self._keras_network.output_names

    def get_config(self) -> dict[str, Any]:
        if self._chained_layers():
            refuse("The config of a functional or Sequential model", "Build the model again in code.")
        return super().get_config()

    def summary(
        self,
        line_length: int | None = None,
        positions: object = None,
        print_fn: Callable[[str], object] | None = None,
        expand_nested: bool = False,
        show_trainable: bool = False,
    ) -> None:
        """The columns are as wide as what is in them."""
        if not self.built:
            raise ValueError(f"{self.name} has no weights yet. Call it on a batch, or call build(input_shape), first.")
        rows = [("Layer (type)", "Output Shape", "Param #", "Trainable"), *_rows(self, expand_nested, "")]
        widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)][: 3 + show_trainable]
        table = ["".join(cell.ljust(width) for cell, width in zip(row, widths, strict=False)).rstrip() for row in rows]
        total, rule = self.count_params(), "=" * (line_length or sum(widths))
        trainable = sum(variable.shape.num_elements() or 0 for variable in self.trainable_weights)
        counts = (
            f"Total params: {total}",
            f"Trainable params: {trainable}",
            f"Non-trainable params: {total - trainable}",
        )
        for line in (f'Model: "{self.name}"', table[0], rule, *table[1:], rule, *counts):
            (print_fn or print)(line)

    def compile(
        self,
        optimizer: Any = "rmsprop",
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        weighted_metrics: Any = None,
        run_eagerly: bool | None = None,
        steps_per_execution: int | None = None,
        jit_compile: bool | None = None,
    ) -> None:
        """The last three only say how to compute."""
        from reckon._layers.objective import Objective
        from reckon.keras import optimizers

        self.optimizer, self.loss = optimizers.get(optimizer), loss
        self._compile_objective = Objective(loss, loss_weights, metrics, weighted_metrics)

    def _compiled(self) -> Objective:
        if self._compile_objective is None:
            raise RuntimeError(f"{self.name} has no loss and no optimizer. Call its compile() first.")
        return self._compile_objective

    @property
    def metrics_names(self) -> list[str]:
        return list(self._compile_objective.results()) if self._compile_objective else []

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Any = "auto",
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
    ) -> History:
        """A plain eager loop. An Estimator from model_to_estimator is faster, and has hooks."""
        from reckon._layers import fitting

        refuse_if_set("Model.fit", "Give a sample_weight for each row.", class_weight=class_weight)
        data = fitting.Data(x, y, sample_weight, batch_size, steps_per_epoch, shuffle)
        held_out = None
        if validation_data is not None:
            parts = validation_data if isinstance(validation_data, list | tuple) else [validation_data]
            held_out = fitting.Data(*[*parts, None, None][:3], batch_size, validation_steps)  # type: ignore[call-arg]
        elif validation_split:
            data, held_out = data.split(validation_split)
        return fitting.fit(self, data, held_out, range(initial_epoch, epochs), callbacks, verbose)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: Any = None,
        *,
        return_dict: bool = False,
    ) -> Any:
        from reckon._layers import fitting

        data = fitting.Data(x, y, sample_weight, batch_size, steps)
        audience = fitting.Audience(self, callbacks, verbose=verbose, epochs=1, steps=data.length())
        results = fitting.evaluate(self, data, audience)
        if verbose:
            print(fitting.describe(results))
        return results if return_dict else fitting.listed(results)

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Any = None,
    ) -> Any:
        from reckon._layers import fitting

        data = fitting.Data(x, None, None, batch_size, steps)
        return fitting.predict(
            self, data, fitting.Audience(self, callbacks, verbose=verbose, epochs=1, steps=data.length())
        )

    def train_step(self, data: Any) -> dict[str, Any]:
        from reckon._layers import fitting

        return fitting.step(self, data, training=True)

    def test_step(self, data: Any) -> dict[str, Any]:
        from reckon._layers import fitting

        return fitting.step(self, data, training=False)

    def predict_step(self, data: Any) -> Any:
        return self(data[0] if isinstance(data, tuple) else data, training=False)

    def reset_metrics(self) -> None:
        from reckon.keras.metrics import Metric

        compiled = self._compile_objective.metrics().values() if self._compile_objective else ()
        own = [each for each in nest.flatten(list(vars(self).values())) if isinstance(each, Metric)]
        for metric in (*compiled, *own):
            metric.reset_state()

    def train_on_batch(self, x: Any, y: Any = None, sample_weight: Any = None, *, return_dict: bool = False) -> Any:
        from reckon._layers import fitting

        self.stop_training = False
        results = fitting.run_epoch(self, [(x, y, sample_weight)], fitting.Audience(self, None), training=True)
        return results if return_dict else fitting.listed(results)

    def test_on_batch(self, x: Any, y: Any = None, sample_weight: Any = None, *, return_dict: bool = False) -> Any:
        return self.evaluate(iter([(x, y, sample_weight)]), verbose=0, return_dict=return_dict)

    def predict_on_batch(self, x: Any) -> Any:
        return self.predict(iter([(x,)]))

    def save_weights(self, filepath: Any, overwrite: bool = True, save_format: str | None = None) -> None:
        checkpoint = self._checkpoint(filepath, save_format)
        refuse_if_set("save_weights", "Look for the file first.", overwrite=None if overwrite else True)
        checkpoint._write_as_latest(os.fsdecode(filepath))

    def load_weights(self, filepath: Any) -> Any:
        return self._checkpoint(filepath, None).read(os.fsdecode(filepath))

    def _checkpoint(self, filepath: Any, save_format: str | None) -> Any:
        from reckon import train

        if save_format not in (None, "tf") or os.fsdecode(filepath).endswith((".h5", ".hdf5", ".keras")):
            refuse("A file in one of Keras's own formats", "Give a path without that ending, for a checkpoint.")
        return train.Checkpoint(root=self)


def _rows(model: Model, expands: bool, indent: str) -> Iterator[tuple[str, str, str, str]]:
    for layer in model.layers:
        shapes = (
            nest.map_structure(lambda x: x.shape, layer._inbound_nodes[0].outputs)
            if layer._inbound_nodes
            else layer._output_shapes
        )
        shown = ", ".join(map(str, nest.flatten(shapes))) if shapes is not None else "?"
        yield f"{indent}{layer.name} ({type(layer).__name__})", shown, str(layer.count_params()), "NY"[layer.trainable]
        if expands and isinstance(layer, Model):
            yield from _rows(layer, expands, indent + "  ")


class _Stack:
    """Not a list, so that a checkpoint does not find the layers under another name."""

    def __init__(self) -> None:
        self.layers: list[Layer] = []


class Sequential(Model):
    def __init__(self, layers: Iterable[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name=name, autocast=False)
        self._layer_stack = _Stack()
        for layer in [layers] if isinstance(layers, Layer) else layers or []:
            self.add(layer)

    def add(self, layer: Any) -> None:
        if isinstance(layer, symbolic.KerasTensor):
            layer = layer._node.layer
        if not isinstance(layer, Layer):
            raise TypeError(f"A Sequential holds layers, not {layer!r}. Put a function in a tf.keras.layers.Lambda.")
        stack = self._layer_stack.layers
        if any(layer.name == other.name and layer is not other for other in stack):
            raise ValueError(f"{self.name} has a layer called {layer.name!r} already. Give this one another name.")
        if isinstance(layer, InputLayer):
            self._connect(Network(layer.output, layer.output))
            return
        stack.append(layer)
        if self._keras_network is not None:
            self._connect(Network(self._keras_network.input, layer(self._keras_network.output)))
        elif len(stack) == 1 and (first := _innermost_first(layer))._batch_input_shape:
            self._start_at(first._batch_input_shape, first.dtype)

    def _start_at(self, shape: Any, dtype: Any) -> None:
        x = inputs = Input(batch_shape=shape, dtype=dtype, name=f"{self._layer_stack.layers[0].name}_input")
        for layer in self._layer_stack.layers:
            x = layer(x)
        self._connect(Network(inputs, x))

    def pop(self) -> None:
        if not self._layer_stack.layers:
            raise TypeError(f"{self.name} has no layers.")
        self._layer_stack.layers.pop()
        if self._keras_network is not None:
            self._connect(Network(self._keras_network.input, self._keras_network.outputs[0]._node.arguments[0][0]))

    def build(self, input_shape: Any = None) -> None:
        if self._keras_network is None:
            if input_shape is None:
                raise ValueError(f"{self.name} needs an input_shape to be built, since its first layer has none.")
            self._start_at(tuple(input_shape), self.dtype)

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._keras_network is not None:
            return super().call(inputs, training, mask)
        # Outside a graph, Keras builds the layers for a single input apart from all scopes.
        is_apart = graph.executing_eagerly_outside_functions() and not nest.is_nested(inputs)
        with graph.name_scope(None if is_apart else graph.name_prefix()):
            for layer in self._layer_stack.layers:
                inputs, mask = layer(inputs) if mask is None else layer(inputs, mask=mask), None
        return inputs

    def _chained_layers(self) -> list[Layer]:
        return self._keras_network.layers if self._keras_network else self._layer_stack.layers

    def _sublayers(self) -> list[WeightHolder]:
        return [layer for layer in super()._sublayers() if not isinstance(layer, InputLayer)]


def _innermost_first(layer: Layer) -> Layer:
    return (
        _innermost_first(layer._chained_layers()[0]) if isinstance(layer, Model) and layer._chained_layers() else layer
    )
