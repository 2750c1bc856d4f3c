"""tf.keras.optimizers.Optimizer."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import _reckon as core
import reckon as tf
from reckon._framework import graph
from reckon._framework.effects import control_dependencies, group
from reckon._framework.gradients import GradientTape
from reckon._framework.log import logger
from reckon._framework.nearest import expect_no_more_keywords, explain_missing_member
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import initial_value
from reckon._framework.variables import Variable, wrap_variable
from reckon._training.dense import cast
from reckon._training.optimizer import (
    OptimizerBase,
    Pairs,
    current,
    gradients_of,
    is_keyed,
    listed,
    overrides,
    with_gradients,
    without_repeats,
)


@dataclass
class _Rate:
    """It is apart from its optimizer so that the library, which calls it, does not keep that alive."""

    value: Any = 0.001
    decay: float = 0.0

    def at(self, step: TensorLike) -> Tensor:
        from reckon.keras.optimizers.schedules import LearningRateSchedule

        rate = current(self.value(step) if isinstance(self.value, LearningRateSchedule) else self.value)
        return rate / (1 + self.decay * cast(step, rate.dtype)) if self.decay else rate


class _Variables(list[Variable]):
    """`variables` was a method before it became a property."""

    def __call__(self) -> Self:
        return self


class Optimizer(OptimizerBase):
    """A subclass overrides `_create_slots` and `_resource_apply_dense`, and may use `add_slot` and `_set_hyper`.

    `jit_compile` changes no result, and the other `ema_` settings none without `use_ema`.
    """

    def __init__(
        self,
        name: str,
        gradient_aggregator: object = None,
        gradient_transformers: Iterable[Callable[[Pairs], Pairs]] | None = None,
        *,
        lr: Any = None,
        decay: float = 0.0,
        weight_decay: TensorLike = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        use_ema: bool = False,
        ema_momentum: float = 0.99,
        ema_overwrite_frequency: int | None = None,
        jit_compile: bool = True,
        **kwargs: object,
    ) -> None:
        expect_no_more_keywords(self, kwargs)
        refuse_if_set("an optimizer", "Use tf.train.ExponentialMovingAverage.", use_ema=use_ema)
        refuse_if_set("an optimizer", gradient_aggregator=gradient_aggregator)
        if clipnorm is not None and global_clipnorm is not None:
            raise ValueError("Give clipnorm or global_clipnorm, not both.")
        if decay < 0:
            raise ValueError(f"decay is {decay}; it must not be negative.")
        self._name, self._use_locking = name, True
        self._hyper: dict[str, Any] = {}
        self._rate = _Rate(decay=decay) if lr is None else _Rate(lr, decay)
        self._has_old_rate = lr is not None
        self.weight_decay = weight_decay
        self.clipnorm, self.clipvalue, self.global_clipnorm = clipnorm, clipvalue, global_clipnorm
        self.gradient_transformers = list(gradient_transformers or ())
        self._undecayed: list[Callable[[Variable], object]] = []
        self._has_warned = False

    @property
    def name(self) -> str:
        return self._name

    @property
    def learning_rate(self) -> Any:
        """Eagerly a number becomes a variable, which can be assigned to. In a graph it is a constant."""
        if isinstance(self._rate.value, int | float):
            if not core.executing_eagerly():
                return current(self._rate.value)
            self._rate.value = Variable(float(self._rate.value), False, name=f"{self._name}/learning_rate/")
        return self._rate.value

    @learning_rate.setter
    def learning_rate(self, value: Any) -> None:
        if not core.executing_eagerly() and self._state.trained:
            refuse(
                "Changing the learning_rate of a step that is already in a graph", "Give it a variable or a schedule."
            )
        if core.executing_eagerly() and isinstance(self._rate.value, Variable) and not callable(value):
            self._rate.value.assign(cast(value, self._rate.value.dtype))
        else:
            self._rate.value = value

    lr = learning_rate

    @property
    def decay(self) -> float:
        return self._rate.decay

    _initial_decay = decay

    @property
    def iterations(self) -> Variable:
        state = self._state
        if state.counter is not None:
            return state.counter
        if self._is_built_in:
            with core.optimizer_prefix(graph.name_prefix()):
                return wrap_variable(self._rule().variables([])[0])
        return self.add_weight("iter", [], tf.int64)

    @iterations.setter
    def iterations(self, variable: Variable | None) -> None:
        self._state.counter = variable

    @property
    def variables(self) -> _Variables:
        counter = self.iterations
        return _Variables([counter, *(each for each in self._variables() if not each.name.endswith("/iter:0"))])

    weights = variables

    def _library_rate(self) -> core.LearningRate:
        if isinstance(self._rate.value, int | float) and not self._rate.decay and not core.executing_eagerly():
            return core.LearningRate.of_tensor(current(self._rate.value))
        return core.LearningRate.of_schedule(self._rate.at)

    def minimize(
        self,
        loss: Any,
        var_list: Any,
        grad_loss: TensorLike = None,
        name: str | None = None,
        tape: GradientTape | None = None,
    ) -> Operation | None:
        return self.apply_gradients(self._gradients(loss, var_list, grad_loss, tape), name=name)

    def compute_gradients(self, loss: Any, var_list: Any, tape: GradientTape | None = None) -> Pairs:
        return self._gradients(loss, var_list, None, tape)

    def _gradients(self, loss: Any, var_list: Any, grad_loss: TensorLike, tape: GradientTape | None) -> Pairs:
        if tape is not None and not callable(loss):
            variables = listed(var_list)()
            return list(zip(tape.gradient(loss, variables, grad_loss), variables, strict=True))
        if not callable(loss) and core.executing_eagerly():
            raise ValueError("A loss that is already computed needs its `tape`. Or pass a function that computes it.")
        value = loss() if callable(loss) and not core.executing_eagerly() else loss
        return gradients_of(value, listed(var_list), grad_loss)

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        pairs = gradients_of(loss, listed(params), None)
        for gradient, variable in pairs:
            if gradient is None:
                raise ValueError(f"The loss has no gradient for {variable.name}. Leave that variable out.")
        return [gradient for gradient, _ in pairs]

    def get_updates(self, loss: Any, params: Any) -> list[Operation | None]:
        return [self.apply_gradients(zip(self.get_gradients(loss, params), listed(params)(), strict=True))]

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        name: str | None = None,
        experimental_aggregate_gradients: bool = True,
        skip_gradients_aggregation: bool = False,
    ) -> Operation | None:
        """Replicas meet where gradients are computed, so there is nothing left to aggregate here."""
        given = list(grads_and_vars)
        pairs = with_gradients(given)
        if len(pairs) < len(given) and not self._has_warned:
            self._has_warned = True
            unused = ", ".join(variable.name for gradient, variable in given if gradient is None)
            logger.warning("The loss has no gradient for %s, which will not be trained.", unused)
        pairs = self._transformed(pairs)
        with control_dependencies(self._decay_weights(pairs)), core.optimizer_prefix(graph.name_prefix()):
            update = self._apply_rule(pairs, self._state.counter) if self._is_built_in else self._apply_own_rule(pairs)
        return self._constrained(update, pairs, name)

    def _transformed(self, pairs: Pairs) -> Pairs:
        gradients = [gradient for gradient, _ in pairs]
        if self.clipnorm is not None:
            gradients = [tf.clip_by_norm(gradient, self.clipnorm) for gradient in gradients]
        if self.global_clipnorm is not None:
            gradients = list(tf.clip_by_global_norm(gradients, self.global_clipnorm)[0])
        if self.clipvalue is not None:
            gradients = [tf.clip_by_value(gradient, -self.clipvalue, self.clipvalue) for gradient in gradients]
        pairs = [(gradient, variable) for gradient, (_, variable) in zip(gradients, pairs, strict=True)]
        for transform in self.gradient_transformers:
            pairs = list(transform(pairs))
        return pairs

    def _decay_weights(self, pairs: Pairs) -> list[Any]:
        if self.weight_decay is None:
            return []
        share = self._decayed_lr(tf.float32) * cast(self.weight_decay, tf.float32)

        def decay(gradient: Any, variable: Variable) -> Any:
            if not is_keyed(variable) or not isinstance(gradient, IndexedSlices):
                return variable.assign_sub(variable * cast(share, variable.dtype), read_value=False)
            keys = tf.unique(gradient.indices)[0]
            return variable.scatter_sub(IndexedSlices(variable.sparse_read(keys) * share, keys))

        return [decay(*pair) for pair in pairs if not any(is_spared(pair[1]) for is_spared in self._undecayed)]

    def exclude_from_weight_decay(
        self, var_list: Iterable[Variable] | None = None, var_names: Iterable[str] | None = None
    ) -> None:
        variables, patterns = list(var_list or ()), list(var_names or ())
        self._undecayed = [
            lambda variable: any(variable is each for each in variables),
            lambda variable: any(re.search(pattern, variable.name) for pattern in patterns),
        ]

    def build(self, var_list: Iterable[Variable]) -> None:
        for variable in var_list:
            self._slots_of(variable, make=True)

    def get_slot(self, var: Variable, slot_name: str) -> Variable:
        if (slot := self._find_slot(var, slot_name)) is None:
            raise KeyError(
                f"{self._name} has no slot {slot_name!r} for {var.name}. Its slots: {self.get_slot_names()}."
            )
        return slot

    def get_weights(self) -> list[Any]:
        return [variable.numpy() for variable in self.variables]

    def set_weights(self, weights: Iterable[TensorLike]) -> None:
        for variable, value in zip(self.variables, weights, strict=True):
            variable.assign(value)

    def get_config(self) -> dict[str, Any]:
        optional = {key: getattr(self, key) for key in ("clipnorm", "clipvalue", "global_clipnorm", "weight_decay")}
        settings = {key: self._serialize_hyperparameter(key) for key in ("learning_rate", "decay", *self._hyper)}
        return {"name": self._name} | settings | {key: value for key, value in optional.items() if value is not None}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: object = None) -> Self:
        return cls(**config)

    def _trackable_children(self) -> dict[str, Any]:
        rate = {"learning_rate": self.learning_rate} if core.executing_eagerly() else {}
        return self._state.scalars | rate | {"iter": self.iterations}

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_hyper", ()):
            return self._hyper[name]
        raise explain_missing_member(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_hyper", ()):
            self._set_hyper(name, value)
        else:
            super().__setattr__(name, value)

    # The rest is for subclasses.

    def _set_hyper(self, name: str, value: Any) -> None:
        if name == "learning_rate":
            self.learning_rate = value
        elif name == "decay":
            self._rate.decay = value
        elif name in self._hyper and self._state.rule is not None:
            refuse(f"Changing {name} of an optimizer that is in use", "Make a new optimizer.")
        else:
            self._hyper[name] = value

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        value = getattr(self, name)
        return value if dtype is None else cast(current(value), dtype)

    def _serialize_hyperparameter(self, hyperparameter_name: str) -> Any:
        value = self._rate.value if hyperparameter_name == "learning_rate" else getattr(self, hyperparameter_name)
        return value.numpy() if isinstance(value, Variable) and value._is_eager else value

    def _decayed_lr(self, var_dtype: Any) -> Tensor:
        return cast(self._rate.at(self.iterations.read_value()), var_dtype)

    def add_slot(self, var: Variable, slot_name: str, initializer: Any = "zeros", shape: Any = None) -> Variable:
        start = _starting_from(initializer, var.shape if shape is None else shape, var.dtype)
        return self._add_slot(var, slot_name, start, f"{graph.name_prefix()}{self._name}/{var.op.name}/{slot_name}")

    def add_weight(self, name: str, shape: Any, dtype: Any = None, initializer: Any = "zeros") -> Variable:
        scalars = self._state.scalars
        if name not in scalars:
            start = _starting_from(initializer, shape, dtype or tf.float32)
            scalars[name] = Variable(start, False, name=f"{graph.name_prefix()}{self._name}/{name}/")
        return scalars[name]

    def _apply_own_rule(self, pairs: Pairs) -> Any:
        self._refuse_keyed_tables(variable for _, variable in pairs)
        counter = self.iterations
        self._create_slots([variable for _, variable in pairs])
        with control_dependencies([self._update(gradient, variable) for gradient, variable in pairs]):
            return group(counter.assign_add(1, read_value=False))

    def _update(self, gradient: Any, variable: Variable) -> Any:
        apply: Callable[..., Any] = self._resource_apply_dense
        if isinstance(gradient, IndexedSlices) and overrides(self, "_resource_apply_sparse"):
            rows = without_repeats(gradient)
            apply, arguments = self._resource_apply_sparse, [rows.values, variable, rows.indices]
        else:
            arguments = [convert_to_tensor(gradient), variable]
        if "apply_state" not in inspect.signature(apply).parameters:
            return apply(*arguments)
        key = variable.device, variable.dtype
        apply_state: dict[Any, dict[str, Any]] = {key: {}}
        self._prepare_local(*key, apply_state)
        return apply(*arguments, apply_state=apply_state)

    def _prepare_local(self, var_device: str, var_dtype: Any, apply_state: dict[Any, dict[str, Any]]) -> None:
        apply_state[var_device, var_dtype]["lr_t"] = self._decayed_lr(var_dtype)

    def _resource_apply_dense(self, grad: Tensor, handle: Variable) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _resource_apply_dense(grad, var).")

    def _resource_apply_sparse(self, grad: Tensor, handle: Variable, indices: Tensor) -> Any:
        raise NotImplementedError


def _starting_from(initializer: Any, shape: Any, dtype: Any) -> Any:
    from reckon.keras import initializers

    if not (isinstance(initializer, str) or callable(initializer)):
        return initializer
    return lambda: initial_value(initializers.get(initializer), tf.TensorShape(shape), tf.as_dtype(dtype))
