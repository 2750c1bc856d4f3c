"""tf.layers: Keras's layers, with their variables from `get_variable`, and their updates in a collection."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import _reckon as core
from reckon._framework import graph, nest
from reckon._framework.graph import GraphKeys
from reckon._framework.nearest import unexpected_keyword
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import is_dense
from reckon._framework.variable_scope import (
    EagerVariableStore,
    VariableScope,
    get_variable,
    get_variable_scope,
    variable_scope,
)
from reckon._framework.variables import Variable
from reckon._layers import basic, context, convolutional, initializers, layer, normalization, reshaping
from reckon._layers.registry import snake_case


class Layer(layer.Layer):
    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        *,
        _scope: Any = None,
        _reuse: Any = None,
        **kwargs: Any,
    ) -> None:
        if isinstance(name, VariableScope):
            name, _scope = name.name, _scope or name
        self._base_name = name or snake_case(type(self).__name__)
        super().__init__(trainable, name, dtype, **kwargs | {"autocast": False})
        self._dtype = self._dtype if dtype else None
        self._reuse = _reuse
        self._variable_scope: VariableScope | None = None
        if _scope:
            self._claim_scope(_scope)

    def _default_name(self) -> str:
        outer = get_variable_scope().name
        return context.unique_name(f"{outer}/{self._base_name}" if outer else self._base_name).rpartition("/")[2]

    def _claim_scope(self, given: Any = None) -> VariableScope:
        if self._variable_scope is None:
            with variable_scope(given or (self._base_name if self._reuse else None), self._base_name) as scope:
                self._variable_scope = scope
        return self._variable_scope

    @property
    def scope_name(self) -> str:
        if self._variable_scope is None:
            raise ValueError(f"{self.name} has no scope yet. It gets one in its first call.")
        return self._variable_scope.name

    def __call__(self, *args: Any, scope: Any = None, **kwargs: Any) -> Any:
        own = self._claim_scope(scope)
        if self._dtype is None:
            floats = [
                x.dtype.name
                for x in nest.flatten(args[:1] or kwargs.get("inputs"))
                if hasattr(x, "dtype") and x.dtype.name.startswith("float")
            ]
            self._dtype = next(iter(floats), None)
        if "scope" in self._call_parameters.positional:
            kwargs["scope"] = own
        return super().__call__(*args, **kwargs)

    @contextmanager
    def _call_scope(self) -> Iterator[None]:
        own = self._claim_scope()
        with (
            variable_scope(own, reuse=self.built or self._reuse, auxiliary_name_scope=False),
            graph.name_scope(own.original_name_scope),
        ):
            yield

    def _make_variable(
        self, name: str, shape: TensorShape, dtype: Any, initializer: Any, regularizer: Any, **options: Any
    ) -> Variable:
        options["trainable"] &= self.trainable
        with variable_scope(self._claim_scope(), reuse=self._reuse, auxiliary_name_scope=False):
            start = initializers.get(initializer) if isinstance(initializer, str) else initializer
            variable = get_variable(
                name, shape if start is None or callable(start) else None, dtype, start, regularizer, **options
            )
        if regularizer is not None:
            self._ledger.penalties.append(functools.partial(regularizer, variable))
        return variable

    def add_update(self, updates: Any, inputs: object = None) -> None:
        earlier = len(self._byproducts().updates)
        super().add_update(updates)
        for update in self._byproducts().updates[earlier:]:
            graph.get_default_graph().add_to_collection(GraphKeys.UPDATE_OPS, update)

    def add_loss(self, losses: Any, inputs: object = None) -> None:
        super().add_loss(losses)
        for loss in [] if core.executing_eagerly() else nest.flatten(losses):
            if is_dense(value := loss() if callable(loss) else loss):
                graph.get_default_graph().add_to_collection(GraphKeys.REGULARIZATION_LOSSES, value)


def _signature(kind: type[layer.Layer], drop: str, add: dict[str, Any]) -> inspect.Signature:
    """That of the Keras layer, where a kernel's initializer is by default the variable scope's."""
    kept = [
        each.replace(default=None) if each.default == "glorot_uniform" else each
        for each in inspect.signature(kind.__init__).parameters.values()
        if each.kind is each.POSITIONAL_OR_KEYWORD and each.name not in ("self", *drop.split())
    ]
    return inspect.Signature(kept + _optional(add))


def _optional(defaults: dict[str, Any]) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(key, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=value)
        for key, value in defaults.items()
    ]


def _twin(kind: type[layer.Layer], drop: str = "", **add: Any) -> Any:
    """The class in tf.layers. It lacks the arguments `drop`, and has others at the end."""
    signature = _signature(kind, drop, add)

    def construct(self: Layer, *args: Any, **kwargs: Any) -> None:
        bound = signature.bind(*args, **{key: kwargs.pop(key) for key in list(kwargs) if key in signature.parameters})
        bound.apply_defaults()
        kind.__init__(self, **bound.arguments, **kwargs)

    members = {"__init__": construct, "__signature__": signature, "__module__": __name__, "_freezes_statistics": False}
    return type(kind.__name__, (kind, Layer), members)


def _as_function(kind: Any, name: str, order: str = "", **add: Any) -> Callable[..., Any]:
    """Makes a layer and calls it. `order` names the last arguments, where they are not in the order of the class."""
    by_name = {each.name: each for each in (*kind.__signature__.parameters.values(), *_optional(add))}
    ordered = [by_name[key] for key in (*(key for key in by_name if key not in order.split()), *order.split())]
    signature = inspect.Signature([inspect.Parameter("inputs", inspect.Parameter.POSITIONAL_OR_KEYWORD), *ordered])

    def apply(*args: Any, **kwargs: Any) -> Any:
        for key in kwargs.keys() - signature.parameters.keys():
            raise unexpected_keyword(f"tf.layers.{name}", key, signature.parameters)
        options = signature.bind(*args, **kwargs).arguments
        inputs = options.pop("inputs")
        in_call = {"training": options.pop("training", False)} if "training" in add else {}
        if "reuse" in add:
            options |= {"_scope": options.get("name"), "_reuse": options.pop("reuse", None)}
        return kind(**options)(inputs, **in_call)

    apply.__name__ = apply.__qualname__ = name
    vars(apply)["__signature__"] = signature
    return apply


_twin_with_weights = functools.partial(_twin, trainable=True, name=None)

Dense = _twin_with_weights(basic.Dense)
Conv1D = _twin_with_weights(convolutional.Conv1D, "groups")
Conv2D = _twin_with_weights(convolutional.Conv2D, "groups")
Conv3D = _twin_with_weights(convolutional.Conv3D, "groups")
Conv2DTranspose = _twin_with_weights(convolutional.Conv2DTranspose, "output_padding dilation_rate")
SeparableConv1D = _twin_with_weights(convolutional.SeparableConv1D)
SeparableConv2D = _twin_with_weights(convolutional.SeparableConv2D)
MaxPooling1D = _twin(convolutional.MaxPooling1D, name=None)
MaxPooling2D = _twin(convolutional.MaxPooling2D, name=None)
AveragePooling1D = _twin(convolutional.AveragePooling1D, name=None)
AveragePooling2D = _twin(convolutional.AveragePooling2D, name=None)
MaxPooling3D = _twin(convolutional.MaxPooling3D, name=None)
AveragePooling3D = _twin(convolutional.AveragePooling3D, name=None)
Flatten = _twin(reshaping.Flatten, name=None)
Dropout = _twin(basic.Dropout, "rate noise_shape seed", rate=0.5, noise_shape=None, seed=None, name=None)
BatchNormalization = _twin(
    normalization.BatchNormalization,
    "synchronized",
    renorm=False,
    renorm_clipping=None,
    renorm_momentum=0.99,
    fused=None,
    trainable=True,
    virtual_batch_size=None,
    adjustment=None,
    name=None,
)

dense = _as_function(Dense, "dense", reuse=None)
conv1d = _as_function(Conv1D, "conv1d", reuse=None)
conv2d = _as_function(Conv2D, "conv2d", reuse=None)
conv3d = _as_function(Conv3D, "conv3d", reuse=None)
conv2d_transpose = _as_function(Conv2DTranspose, "conv2d_transpose", reuse=None)
separable_conv1d = _as_function(SeparableConv1D, "separable_conv1d", reuse=None)
separable_conv2d = _as_function(SeparableConv2D, "separable_conv2d", reuse=None)
max_pooling1d = _as_function(MaxPooling1D, "max_pooling1d")
max_pooling2d = _as_function(MaxPooling2D, "max_pooling2d")
average_pooling1d = _as_function(AveragePooling1D, "average_pooling1d")
average_pooling2d = _as_function(AveragePooling2D, "average_pooling2d")
max_pooling3d = _as_function(MaxPooling3D, "max_pooling3d")
average_pooling3d = _as_function(AveragePooling3D, "average_pooling3d")
flatten = _as_function(Flatten, "flatten", "name data_format")
dropout = _as_function(Dropout, "dropout", "training name", training=False)
batch_normalization = _as_function(
    BatchNormalization,
    "batch_normalization",
    "training trainable name reuse renorm renorm_clipping renorm_momentum fused virtual_batch_size adjustment",
    training=False,
    reuse=None,
)


def track_tf1_style_variables(method: Callable[..., Any]) -> Callable[..., Any]:
    """For a method of a layer or a module, which then owns the variables that the method makes by name."""

    def outlasting(getter: Callable[..., Variable], *args: Any, **kwargs: Any) -> Variable:
        with context.lifted():
            return getter(*args, **kwargs)

    @functools.wraps(method)
    def tracked(self: Any, *args: Any, **kwargs: Any) -> Any:
        holder = vars(self._ledger if isinstance(self, layer.Layer) else self)
        store = holder["store"] = holder.get("store") or EagerVariableStore()
        holder.setdefault("_tf1_style_var_store", {"_vars": store._by_name})
        with (
            store.as_default(),
            variable_scope(get_variable_scope(), custom_getter=outlasting, auxiliary_name_scope=False),
        ):
            return method(self, *args, **kwargs)

    return tracked
