"""tf.keras.layers.Layer."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, Self

import _reckon as core
from reckon._autograph.function import call_converting, logging_to
from reckon._framework import nest
from reckon._framework.advice import ADVICE
from reckon._framework.dtypes import as_dtype
from reckon._framework.nearest import expect_no_more_keywords, explain_missing_member
from reckon._framework.refusal import refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense
from reckon._framework.variables import Variable
from reckon._layers import activations, constraints, context, initializers, regularizers, symbolic
from reckon._layers.registry import snake_case
from reckon._layers.weights import WeightHolder
from reckon._nn.activations import as_scalar

_GETTERS = {
    "activation": activations.get,
    "initializer": initializers.get,
    "regularizer": regularizers.get,
    "constraint": constraints.get,
}


@dataclass
class InputSpec:
    """What a layer's input must look like."""

    dtype: Any = None
    shape: Any = None
    ndim: int | None = None
    max_ndim: int | None = None
    min_ndim: int | None = None
    axes: Mapping[int, Any] | None = None
    name: str | None = None

    def _admits(self, x: Any) -> bool:
        if self.dtype is not None and x.dtype != self.dtype:
            return False
        rank = x.shape.rank
        return rank is None or (
            self.ndim in (None, rank)
            and (self.min_ndim or 0) <= rank <= (self.max_ndim or rank)
            and x.shape.is_compatible_with(self.shape)
            and all(x.shape.dims[axis].is_compatible_with(size) for axis, size in (self.axes or {}).items())
        )

    def __repr__(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in vars(self).items() if value is not None)


class Parameters:
    """Those of a function that may or may not take `training` and `mask`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._all = dict(inspect.signature(function).parameters)
        self.positional = [name for name, each in self._all.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in self._all.values())

    def __contains__(self, name: str) -> bool:
        return name in self._all or self._takes_any

    def default(self, name: str) -> Any:
        given = self._all[name].default if name in self._all else None
        return None if given is inspect.Parameter.empty else given

    def __deepcopy__(self, memo: object) -> Self:
        return self


def mask_of(inputs: Any) -> Any:
    masks = [getattr(x, "_keras_mask", None) if isinstance(x, Tensor) else None for x in nest.flatten(inputs)]
    return nest.pack_sequence_as(inputs, masks) if any(mask is not None for mask in masks) else None


def _by_name(activation: Any) -> Any:
    """If it has one under which it can be found again."""
    with suppress(ValueError):
        if activation is not None and activations.get(name := activations.serialize(activation)) is activation:
            return name
    return activation


def shapes_of(inputs: Any) -> Any:
    return nest.map_structure(lambda x: getattr(x, "shape", None), inputs)


def placeholders_for(shapes: Any, dtype: Any) -> Any:
    if nest.is_nested(shapes) and any(nest.is_nested(x) or isinstance(x, TensorShape) for x in nest.children(shapes)):
        return nest.rebuild(shapes, [placeholders_for(child, dtype) for child in nest.children(shapes)])
    return symbolic.placeholder(shapes, dtype)


class Layer(WeightHolder):
    built = False
    supports_masking = False
    stateful = False
    input_spec: Any = None
    _activity_regularizer: Any = None
    _given: Callable[[], tuple[Any, ...]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        layer = super().__new__(cls)
        # In a function, so that a search of the attributes passes them by.
        layer._given = functools.partial(tuple, (args, kwargs))
        return layer

    def __init_subclass__(cls) -> None:
        if (build := vars(cls).get("build")) is not None:

            @functools.wraps(build)
            def build_and_mark(self: Layer, *args: Any, **kwargs: Any) -> None:
                build(self, *args, **kwargs)
                self.built = True

            cls.build = build_and_mark  # type: ignore[method-assign]

    def __init__(
        self,
        trainable: bool = True,
        name: str | None = None,
        dtype: Any = None,
        dynamic: bool = False,
        *,
        input_shape: Any = None,
        input_dim: int | None = None,
        batch_size: int | None = None,
        batch_input_shape: Any = None,
        weights: Any = None,
        activity_regularizer: Any = None,
        autocast: bool = True,
        implementation: int | None = None,
        **kwargs: object,
    ) -> None:
        """`implementation` only chose between equal ways to compute."""
        expect_no_more_keywords(self, kwargs)
        refuse_if_set("a layer", "Write `call` with ops, or use tf.numpy_function in it.", dynamic=dynamic)
        super().__init__(trainable, dtype or "float32")
        self._name = name or self._default_name()
        self._autocast, self._initial_weights = autocast, weights
        self._inbound_nodes: list[symbolic.Node] = []
        self._option_names: list[str] = []
        self._output_shapes: Any = None
        self.activity_regularizer = regularizers.get(activity_regularizer)
        if input_shape is None and input_dim is not None:
            input_shape = (input_dim,)
        if batch_input_shape is None and input_shape is not None:
            batch_input_shape = (batch_size, *TensorShape(input_shape).as_list())
        self._batch_input_shape = batch_input_shape and tuple(batch_input_shape)

    @property
    def activity_regularizer(self) -> Any:
        """Subclasses use the attribute behind it too."""
        return self._activity_regularizer

    @activity_regularizer.setter
    def activity_regularizer(self, regularizer: Any) -> None:
        self._activity_regularizer = regularizer

    def _default_name(self) -> str:
        return context.unique_name(snake_case(type(self).__name__))

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Takes a constructor's `locals()` as attributes and as the config. Activations and their kin may be names."""
        for key, value in arguments.items():
            if key not in ("self", "kwargs", "__class__"):
                setattr(self, key, _GETTERS.get(key.rpartition("_")[2], lambda same: same)(value))
                self._option_names.append(key)

    def _add_part(self, name: str, shape: Any, options: str | None = None) -> Variable:
        """A weight whose initializer, regularizer and constraint are the attributes that start with `options`."""
        kinds = ("initializer", "regularizer", "constraint")
        initializer, regularizer, constraint = (vars(self).get(f"{options or name}_{kind}") for kind in kinds)
        return self.add_weight(name, shape, None, initializer, regularizer, constraint=constraint)

    def _known_size(self, input_shape: Any, axis: int = -1) -> int:
        sizes = TensorShape(input_shape).sizes
        if sizes is None or not -len(sizes) <= axis < len(sizes) or (size := sizes[axis]) is None:
            raise ValueError(
                f"{self.name} must know the size of axis {axis} of its input, of shape {TensorShape(input_shape)}. "
                "Give it with tf.reshape or set_shape."
            )
        return size

    def build(self, input_shape: Any) -> None:
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return inputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask if self.supports_masking else None

    @functools.cached_property
    def _call_parameters(self) -> Parameters:
        return Parameters(self.call)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not args:
            first = next(iter(self._call_parameters.positional), "inputs")
            if first not in kwargs:
                raise ValueError(f"{self.name} needs its input as the first argument.")
            args = (kwargs.pop(first),)
        if symbolic.symbols_in((args, kwargs)):
            return symbolic.record(self, args, kwargs)

        inputs, rest = nest.map_structure(self._as_input, args[0]), list(args[1:])
        outer = context.current_call()
        phases = outer.training, context.state().learning_phase, self._call_parameters.default("training")
        training = self._fill("training", next((phase for phase in phases if phase is not None), None), rest, kwargs)
        mask = mask_of(args[0])
        if mask is not None or "mask" in self._call_parameters.positional or "mask" in kwargs:
            mask = self._fill("mask", mask, rest, kwargs)
        call = context.Call(
            training, outer.is_frozen or not self.trainable, outer.is_symbolic, outer.outermost or object()
        )
        self._begin_call(call, inputs)
        with context.calling(call), self._call_scope():
            self._check_and_build(inputs)
            outputs = call_converting(self.call, lambda: ((inputs, *rest), kwargs))
            self._conclude(inputs, outputs, mask)
        return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self(inputs, *args, **kwargs)

    def _call_scope(self) -> AbstractContextManager[Any]:
        return self.name_scope

    def _as_input(self, x: Any) -> Any:
        if not is_dense(x) and (isinstance(x, int | float) or hasattr(x, "__array__")) and not hasattr(x, "_encode"):
            x = convert_to_tensor(x)
        if self._autocast and is_dense(x) and x.dtype.is_floating and x.dtype != self.dtype:
            return core.cast(convert_to_tensor(x), as_dtype(self.dtype).core) if as_dtype(self.dtype).is_floating else x
        return x

    def _fill(self, name: str, inherited: Any, rest: list[Any], kwargs: dict[str, Any]) -> Any:
        """Passes `inherited` to `call` if that takes it, unless the caller gave one. Returns the one that counts."""
        places = self._call_parameters.positional[1 : len(rest) + 1]
        given = rest[places.index(name)] if name in places else kwargs.pop(name, None)
        value = inherited if given is None else given
        if name in places:
            rest[places.index(name)] = value
        elif name in self._call_parameters and (value is not None or name in self._call_parameters.positional):
            kwargs[name] = value
        return value

    def _check_and_build(self, inputs: Any) -> None:
        for spec, x in zip(nest.flatten(self.input_spec), nest.flatten(inputs), strict=False):
            if spec is not None and not spec._admits(x):
                raise ValueError(f"{self.name} needs an input with {spec}. It was given {x.dtype.name} {x.shape}.")
        if not self.built:
            with context.lifted(), logging_to(None):
                self._build_for(shapes_of(inputs))
            self.built = True

    def _build_for(self, shapes: Any) -> None:
        self.build(shapes)

    def _conclude(self, inputs: Any, outputs: Any, mask: Any) -> None:
        if self._initial_weights is not None:
            self._start_from(self._initial_weights)
            self._initial_weights = None
        if self._output_shapes is None:
            self._output_shapes = shapes_of(outputs)
        results = nest.flatten(outputs)
        if self.activity_regularizer is not None:
            self.add_loss([self.activity_regularizer(y) / as_scalar(core.dimension(y, 0), y) for y in results])
        if (mask is not None or type(self).compute_mask is not Layer.compute_mask) and mask_of(outputs) is None:
            for y, kept in zip(results, nest.flatten(self.compute_mask(inputs, mask)), strict=False):
                if kept is not None and isinstance(y, Tensor):
                    vars(y)["_keras_mask"] = kept

    def _start_from(self, weights: Any) -> None:
        self.set_weights(weights)

    def compute_output_shape(self, input_shape: Any) -> Any:
        with context.sketching():
            return shapes_of(self(placeholders_for(input_shape, self.dtype)))

    def _inbound_node(self, index: int = 0) -> symbolic.Node:
        if not self._inbound_nodes:
            raise AttributeError(f"{self.name} has no input or output, since it was never called on a tf.keras.Input.")
        return self._inbound_nodes[index]

    def get_input_at(self, node_index: int) -> Any:
        node = self._inbound_node(node_index)
        return node.arguments[0][0] if node.sources() else node.outputs

    def get_output_at(self, node_index: int) -> Any:
        return self._inbound_node(node_index).outputs

    @property
    def input(self) -> Any:
        return self.get_input_at(0)

    @property
    def output(self) -> Any:
        return self.get_output_at(0)

    @property
    def input_shape(self) -> Any:
        return nest.map_structure(lambda x: x.shape.sizes, self.input)

    @property
    def output_shape(self) -> Any:
        return nest.map_structure(lambda x: x.shape.sizes, self.output)

    def get_config(self) -> dict[str, Any]:
        """Initializers and inner layers are in it as they are."""
        config = {"name": self.name, "trainable": self.trainable, "dtype": self.dtype}
        if self._batch_input_shape:
            config["batch_input_shape"] = self._batch_input_shape
        if type(self).get_config is Layer.get_config and not type(self).__module__.startswith("reckon."):
            args: tuple[Any, ...]
            kwargs: dict[str, Any]
            args, kwargs = self._given()
            takes = Parameters(self.__init__)  # type: ignore[misc]
            return (
                {key: value for key, value in config.items() if key in takes}
                | dict(zip(takes.positional, args, strict=False))
                | kwargs
            )
        options = {key: getattr(self, key) for key in self._option_names}
        return config | {
            key: _by_name(value) if key.endswith("activation") else value for key, value in options.items()
        }

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        return cls(**config)

    def __getattr__(self, name: str) -> Any:
        if any(f"{base.__name__}.{name}" in ADVICE for base in type(self).__mro__):
            raise explain_missing_member(self, name)
        if name == "_ledger":
            raise RuntimeError(f"{type(self).__name__}.__init__ must call super().__init__() first.")
        return object.__getattribute__(self, name)


class OpLayer(Layer):
    """An op that was applied to a KerasTensor."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(name=context.unique_name(f"tf.{function.__name__}"))
        self._function = function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)
