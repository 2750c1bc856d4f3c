"""tf.compat.v1.train.Optimizer."""

from collections.abc import Iterable
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.effects import control_dependencies, group
from reckon._framework.graph import GraphKeys, get_default_graph, name_prefix, name_scope
from reckon._framework.refusal import refuse
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, TensorLike, convert_to_tensor
from reckon._framework.variable_scope import get_variable_scope, initial_value, library_scope
from reckon._framework.variables import Variable, trainable_variables
from reckon._training.optimizer import (
    OptimizerBase,
    Pairs,
    gradients_of,
    listed,
    overrides,
    with_gradients,
    without_repeats,
)


class Optimizer(OptimizerBase):
    """A subclass overrides `apply_gradients`, or else `_create_slots` and `_apply_dense` or their kin.

    Writes never overlap, and come after all gradients. So `use_locking`, `gate_gradients`, `aggregation_method` and
    `colocate_gradients_with_ops` change nothing.
    """

    GATE_NONE, GATE_OP, GATE_GRAPH = 0, 1, 2

    def __init__(self, use_locking: bool, name: str) -> None:
        if not name:
            raise ValueError("An optimizer needs a name.")
        self._use_locking, self._name = use_locking, name

    def get_name(self) -> str:
        return self._name

    def minimize(
        self,
        loss: Any,
        global_step: Variable | None = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: object = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike = None,
    ) -> Operation | None:
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        with_gradients(pairs)
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: object = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: TensorLike = None,
    ) -> Pairs:
        if var_list is None and callable(loss) and core.executing_eagerly():
            return gradients_of(loss, None, grad_loss)
        value = loss() if callable(loss) and not core.executing_eagerly() else loss
        return gradients_of(value, listed(trainable_variables if var_list is None else var_list), grad_loss)

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        global_step: Variable | None = None,
        name: str | None = None,
    ) -> Operation | None:
        pairs = with_gradients(grads_and_vars)
        if global_step is not None and not isinstance(global_step, Variable):
            raise TypeError(f"global_step must be a variable, not {global_step!r:.100}.")
        if self._is_built_in:
            # The branch of a cond, or a loop's body, lends its name to no variable.
            is_nested = not core.executing_eagerly() and not core.outermost_graph().has(pairs[0][1].read_value())
            with library_scope(), name_scope(None if is_nested else name_prefix()):
                update: Any = self._apply_rule(pairs, global_step)
        else:
            update = self._apply_own_rule(pairs)
            if global_step is not None:
                with control_dependencies([update]):
                    update = global_step.assign_add(1, read_value=False)
        if (step := self._constrained(update, pairs, name)) is not None:
            get_default_graph().add_to_collection(GraphKeys.TRAIN_OP, step)
        return step

    def get_slot(self, var: Variable, name: str) -> Any:
        return self._find_slot(var, name)

    def variables(self) -> list[Variable]:
        # The library counts eager steps for a rate that is a function, and TF 1 has no such variable.
        kept = [variable for variable in self._variables() if not variable.name.endswith("/iter:0")]
        return sorted(kept, key=lambda variable: variable.name)

    def _trackable_children(self) -> dict[str, Any]:
        if self._is_built_in and core.executing_eagerly():
            self._rule()
        powers = {name: each for each in self.variables() for name in _POWERS if name in each.name}
        return powers | self._state.scalars

    # The rest is for subclasses.

    def _apply_own_rule(self, pairs: Pairs) -> Any:
        self._refuse_keyed_tables(variable for _, variable in pairs)
        self._create_slots([variable for _, variable in pairs])
        self._prepare()
        return self._finish([self._update(gradient, variable) for gradient, variable in pairs], self._name)

    def _update(self, gradient: Any, variable: Variable) -> Any:
        """Of each two methods the one without "resource" comes first, since the other tends to use raw ops."""
        if isinstance(gradient, IndexedSlices):
            if overrides(self, "_apply_sparse"):
                return self._apply_sparse(without_repeats(gradient), variable)
            if overrides(self, "_resource_apply_sparse"):
                rows = without_repeats(gradient)
                return self._resource_apply_sparse(rows.values, variable, rows.indices)
        apply = self._apply_dense if overrides(self, "_apply_dense") else self._resource_apply_dense
        return apply(convert_to_tensor(gradient), variable)

    def _prepare(self) -> None:
        pass

    def _apply_dense(self, grad: Any, var: Variable) -> Any:
        return self._resource_apply_dense(grad, var)

    def _resource_apply_dense(self, grad: Any, handle: Variable) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define apply_gradients, or _apply_dense(grad, var).")

    def _apply_sparse(self, grad: IndexedSlices, var: Variable) -> Any:
        raise NotImplementedError

    def _resource_apply_sparse(self, grad: Any, handle: Variable, indices: Any) -> Any:
        raise NotImplementedError

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        return group(*update_ops, name=name_scope)

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param

    def _get_or_make_slot(self, var: Variable, val: Any, slot_name: str, op_name: str) -> Variable:
        return self._add_slot(var, slot_name, val, get_variable_scope()._inner(f"{var.op.name}/{op_name}"))

    def _get_or_make_slot_with_initializer(
        self, var: Variable, initializer: Any, shape: Any, dtype: Any, slot_name: str, op_name: str
    ) -> Variable:
        return self._get_or_make_slot(
            var, lambda: initial_value(initializer, tf.TensorShape(shape), tf.as_dtype(dtype)), slot_name, op_name
        )

    def _zeros_slot(self, var: Variable, slot_name: str, op_name: str) -> Variable:
        return self._get_or_make_slot(var, lambda: tf.zeros(var.shape, var.dtype), slot_name, op_name)

    def _create_non_slot_variable(self, initial_value: TensorLike, name: str, colocate_with: object) -> Variable:
        scalars = self._state.scalars
        if name not in scalars:
            scalars[name] = Variable(initial_value, False, name=f"{name_prefix()}{name}/")
        return scalars[name]

    def _get_non_slot_variable(self, name: str, graph: object = None) -> Variable | None:
        return self._state.scalars.get(name)


_POWERS = ("beta1_power", "beta2_power")


class Wrapper(Optimizer):
    """Passes everything on to another optimizer."""

    def __init__(self, optimizer: Optimizer, name: str) -> None:
        super().__init__(False, name)
        self._opt = optimizer

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Pairs:
        return self._opt.compute_gradients(*args, **kwargs)

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        global_step: Variable | None = None,
        name: str | None = None,
    ) -> Operation | None:
        return self._opt.apply_gradients(grads_and_vars, global_step=global_step, name=name)

    def get_slot(self, var: Variable, name: str) -> Any:
        return self._opt.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._opt.get_slot_names()

    def variables(self) -> list[Variable]:
        return self._opt.variables()


class SyncReplicasOptimizer(Wrapper):
    """For one replica only, where there is nothing to wait for."""

    def __init__(
        self,
        opt: Optimizer,
        replicas_to_aggregate: int,
        total_num_replicas: int | None = None,
        variable_averages: Any = None,
        variables_to_average: Any = None,
        use_locking: bool = False,
        name: str = "sync_replicas",
    ) -> None:
        if replicas_to_aggregate > 1 or (total_num_replicas or 1) > 1:
            refuse(
                "SyncReplicasOptimizer with several replicas",
                "Use the optimizer itself, with a MultiWorkerMirroredStrategy as RunConfig's train_distribute.",
            )
        super().__init__(opt, name)
        self._averages, self._averaged = variable_averages, variables_to_average

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Variable]],
        global_step: Variable | None = None,
        name: str | None = None,
    ) -> Operation | None:
        update = super().apply_gradients(grads_and_vars, global_step, name)
        if self._averages is None:
            return update
        with control_dependencies([update]):
            return group(self._averages.apply(self._averaged))

    def make_session_run_hook(self, is_chief: bool, num_tokens: int = -1) -> Any:
        from reckon.estimator import SessionRunHook

        return SessionRunHook()
