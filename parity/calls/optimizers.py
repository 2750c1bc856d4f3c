"""Optimizers, learning rates and moving averages."""

import tensorflow as tf

from calls.harness import in_graph, raises, v1, within

legacy = tf.keras.optimizers.legacy
schedules = tf.keras.optimizers.schedules

V1 = {
    "descent": lambda: v1.train.GradientDescentOptimizer(0.1),
    "momentum": lambda: v1.train.MomentumOptimizer(0.1, 0.8, use_nesterov=True),
    "adagrad": lambda: v1.train.AdagradOptimizer(0.1),
    "adadelta": lambda: v1.train.AdadeltaOptimizer(1.0, epsilon=1e-3),
    "adam": lambda: v1.train.AdamOptimizer(0.1),
    "ftrl": lambda: v1.train.FtrlOptimizer(0.1, l1_regularization_strength=0.1, l2_regularization_strength=0.2),
    "rmsprop": lambda: v1.train.RMSPropOptimizer(0.1, momentum=0.5),
    "centered": lambda: v1.train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
    "proximal": lambda: v1.train.ProximalGradientDescentOptimizer(0.1, 0.5, 0.2),
    "proximal_adagrad": lambda: v1.train.ProximalAdagradOptimizer(0.1, 0.1, 0.5, 0.2),
}
KERAS = {
    "sgd": lambda: legacy.SGD(0.1, momentum=0.5, decay=0.3, clipvalue=1.0),
    "adagrad": lambda: legacy.Adagrad(lr=0.1, clipnorm=1.0),
    "adadelta": lambda: legacy.Adadelta(1.0, epsilon=1e-3),
    "adam": lambda: legacy.Adam(schedules.ExponentialDecay(0.1, 2, 0.5), global_clipnorm=1.0),
    "amsgrad": lambda: legacy.Adam(0.3, beta_2=0.5, amsgrad=True),
    "adamax": lambda: legacy.Adamax(0.1),
    "nadam": lambda: legacy.Nadam(0.1),
    "ftrl": lambda: legacy.Ftrl(0.1, l2_regularization_strength=0.2, beta=0.1),
    "rmsprop": lambda: legacy.RMSprop(0.1),
    "centered": lambda: legacy.RMSprop(0.1, centered=True),
    "centered_momentum": lambda: legacy.RMSprop(0.1, momentum=0.5, centered=True),
}
BATCHES = [[0, 2, 0], [1, 2, 2], [0, 0, 0]]


def model():
    return tf.Variable([1.0, -2.0], name="w"), tf.Variable([[1.0, 2.0], [-1.0, 0.5], [0.3, 0.1], [4, 5]], name="table")


def loss_of(w, table, ids):
    return tf.reduce_sum(tf.square(tf.gather(table, ids) * w - 1))


def train_eagerly(optimizer):
    weights = model()
    for ids in BATCHES:
        with tf.GradientTape() as tape:
            loss = loss_of(*weights, ids)
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
    return weights


def train_in_graph(make_step):
    with tf.Graph().as_default(), v1.Session() as session:
        weights, ids = model(), v1.placeholder(tf.int32, [None])
        step = make_step(loss_of(*weights, ids), list(weights))
        session.run(v1.global_variables_initializer())
        for batch in BATCHES:
            session.run(step, {ids: batch})
        return session.run({variable.op.name: variable for variable in v1.global_variables()})


def case_v1_rules_and_their_slots():
    return {name: train_in_graph(lambda loss, _, make=make: make().minimize(loss)) for name, make in V1.items()}


def case_v1_rules_eagerly():
    return [train_eagerly(V1[name]()) for name in ("adam", "adadelta", "proximal")]


@within(5e-5)
def case_keras_rules():
    results = {}
    for name, make in KERAS.items():
        optimizer = make()
        weights = train_eagerly(optimizer)
        slots = {slot: optimizer.get_slot(weights[1], slot) for slot in optimizer.get_slot_names()}
        results[name] = weights, sorted(slots.items()), optimizer.iterations
    return results


@within(5e-5)
def case_adamw():
    optimizer = tf.keras.optimizers.AdamW(0.1, weight_decay=0.5, jit_compile=False)
    optimizer.exclude_from_weight_decay(var_names=["table"])
    return train_eagerly(optimizer)


@within(5e-5)
def case_keras_in_a_graph():
    def make_step(loss, weights):
        optimizer = legacy.Adam(schedules.InverseTimeDecay(0.1, 1, 0.5))
        optimizer.iterations = v1.train.get_or_create_global_step()
        return optimizer.get_updates(loss, weights)[0]

    values = train_in_graph(make_step)
    return [values[name] for name in ("w", "table", "global_step")]


def case_keras_rate_can_change():
    optimizer, x = tf.optimizers.legacy.SGD(0.5), tf.Variable(1.0, constraint=lambda x: tf.maximum(x, -0.2))
    seen = []
    for change in (lambda: None, lambda: optimizer.lr.assign(0.25), lambda: setattr(optimizer, "learning_rate", 2.0)):
        change()
        optimizer.minimize(lambda: x * 1, [x])
        seen.append((x.numpy(), optimizer.learning_rate.numpy()))
    copy = legacy.SGD.from_config(optimizer.get_config())
    return seen, copy.learning_rate, copy.nesterov, type(tf.keras.optimizers.get("adam")).__name__


class SignDescent(v1.train.Optimizer):
    def __init__(self):
        super().__init__(False, "Sign")

    def _create_slots(self, var_list):
        for variable in var_list:
            self._zeros_slot(variable, "m", self._name)

    def _resource_apply_dense(self, grad, var):
        mean = self.get_slot(var, "m")
        return var.assign_sub(0.1 * mean.assign(0.5 * mean + tf.sign(grad)))

    def _resource_apply_sparse(self, grad, var, indices):
        return v1.scatter_sub(var, indices, 0.1 * tf.sign(grad))


class KerasSignDescent(legacy.Optimizer):
    def __init__(self, learning_rate):
        super().__init__("Sign", clipvalue=0.5)
        self._set_hyper("learning_rate", learning_rate)
        self._set_hyper("keep", 0.5)

    def _create_slots(self, var_list):
        for variable in var_list:
            self.add_slot(variable, "m")

    def _resource_apply_dense(self, grad, var, apply_state):
        mean = self.get_slot(var, "m")
        rate = apply_state[var.device, var.dtype.base_dtype]["lr_t"]
        return var.assign_sub(rate * mean.assign(self._get_hyper("keep", var.dtype) * mean + grad))

    def _resource_apply_sparse(self, grad, var, indices):
        return var.scatter_sub(tf.IndexedSlices(self._decayed_lr(var.dtype) * grad, indices))


def case_subclasses():
    def make_step(loss, _):
        return SignDescent().minimize(loss, tf.Variable(0, trainable=False, name="count"))

    return train_in_graph(make_step), train_eagerly(KerasSignDescent(0.1))


def case_steps_rates_and_gradients():
    def make_step(loss, weights):
        step, unused = tf.Variable(0, name="step"), tf.Variable(1.0, name="unused")
        optimizer = v1.train.AdamOptimizer(v1.train.exponential_decay(tf.constant(0.1), step, 1.5, 0.5))
        pairs = optimizer.compute_gradients(loss, [*weights, unused])
        assert [gradient is None for gradient, _ in pairs] == [False, False, True]
        assert optimizer.get_slot(weights[0], "m") is None
        assert raises(ValueError, lambda: optimizer.minimize(loss, var_list=[unused]))
        update = optimizer.apply_gradients(pairs, step)
        assert optimizer.get_slot(weights[0], "v").op.name == "w/Adam_1" and len(optimizer.variables()) == 6
        return update

    return train_in_graph(make_step)


def case_a_step_inside_a_branch():
    def make_step(loss, weights):
        step, optimizer = v1.train.create_global_step(), v1.train.MomentumOptimizer(0.1, 0.9)
        pairs = optimizer.compute_gradients(loss)
        update = tf.cond(tf.equal(step % 2, 0), lambda: optimizer.apply_gradients(pairs), tf.no_op)
        with tf.control_dependencies([update]):
            return step.assign_add(1)

    values = train_in_graph(make_step)
    return values["w"], values["table"]


@in_graph
def case_decays():
    train = v1.train
    return [
        [
            train.exponential_decay(0.1, step, 10, 0.5, staircase=True),
            train.natural_exp_decay(0.1, step, 10, 0.5),
            train.inverse_time_decay(0.1, step, tf.constant(10), 0.5),
            train.polynomial_decay(0.1, step, 10, 0.01, power=2, cycle=True),
            train.polynomial_decay(tf.constant(0.1), step, 10.0),
            train.cosine_decay(0.1, step, 20, 0.1),
            train.cosine_decay_restarts(0.1, step, 5, m_mul=0.5),
            train.linear_cosine_decay(0.1, step, 20),
            train.piecewise_constant(step, [3, 12], [1.0, tf.constant(0.5), 0.1]),
        ]
        for step in tf.unstack(tf.constant([0, 3, 12, 27], tf.int64))
    ]


def case_schedules():
    every = [
        schedules.ExponentialDecay(0.1, 10, 0.5),
        schedules.InverseTimeDecay(0.1, 10, 0.5, staircase=True),
        schedules.PolynomialDecay.from_config(schedules.PolynomialDecay(0.1, 10, power=0.5).get_config()),
        schedules.PiecewiseConstantDecay([3, 12], [1.0, 0.5, 0.1]),
        schedules.CosineDecay(0.1, 20),
        schedules.CosineDecay(0.0, 20, warmup_target=0.1, warmup_steps=5),
        schedules.CosineDecayRestarts(0.1, 5),
    ]
    eager = v1.train.exponential_decay(0.1, tf.Variable(5), 10, 0.5)
    return [[schedule(step) for step in (0, 3, 12, 27)] for schedule in every], eager()


def case_moving_average():
    names = []

    def make_step(loss, weights):
        step = v1.train.get_or_create_global_step()
        assert v1.train.get_global_step() is step and raises(ValueError, v1.train.create_global_step)
        averages = tf.train.ExponentialMovingAverage(0.9, step)
        with tf.control_dependencies([v1.train.GradientDescentOptimizer(0.01).minimize(loss, step)]):
            update = averages.apply(weights)
        names.extend([averages.average_name(weights[0]), *sorted(averages.variables_to_restore())])
        return update

    return train_in_graph(make_step), names


@in_graph
def case_names_of_a_keras_optimizers_variables():
    w = tf.Variable([1.0], name="w")
    legacy.Adam().get_updates(w * w, [w])
    with tf.name_scope("tuning"):
        counted = legacy.SGD(momentum=0.5)
        counted.iterations = v1.train.get_or_create_global_step()
        counted.apply_gradients([(w * 2, w)])
    return sorted(variable.name for variable in v1.global_variables())
