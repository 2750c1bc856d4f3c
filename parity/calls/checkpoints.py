"""Saver, Checkpoint, and reading what they write."""

from pathlib import Path

import tensorflow as tf

from calls.harness import raises, v1


def names_of(paths):
    return [Path(path).name for path in paths]


def save_a_model():
    with tf.Graph().as_default(), v1.Session() as session:
        with v1.variable_scope("old"):
            v1.get_variable("w", initializer=[1.0, 2.0])
            v1.get_variable("b", initializer=3.0)
        step, saver = v1.train.get_or_create_global_step(), v1.train.Saver(max_to_keep=2)
        session.run(v1.global_variables_initializer())
        for _ in range(3):
            session.run(step.assign_add(1))
            saver.save(session, "model/ckpt", step)
        assert v1.train.global_step(session, step) == 3
        return saver


def case_saving_and_reading():
    saver, reader = save_a_model(), tf.train.load_checkpoint("model")
    return [
        saver.last_checkpoints,
        tf.train.latest_checkpoint("model"),
        tf.train.latest_checkpoint("nowhere"),
        list(tf.train.get_checkpoint_state("model").all_model_checkpoint_paths),
        tf.train.list_variables("model"),
        tf.train.load_variable("model", "old/w:0"),
        tf.train.load_variable("model/ckpt-2", "global_step"),
        sorted(reader.get_variable_to_dtype_map().items()),
        v1.train.NewCheckpointReader("model/ckpt-3").has_tensor("old/b"),
        [v1.train.checkpoint_exists(f"model/ckpt-{step}") for step in (1, 2)],
        list(tf.train.checkpoints_iterator("model", timeout=0)),
        raises(tf.errors.NotFoundError, lambda: reader.get_tensor("absent")),
    ]


def case_restoring():
    save_a_model()
    with tf.Graph().as_default(), v1.Session() as session:
        w, wide = tf.Variable([0.0, 0.0], name="w"), tf.Variable([0.0] * 3)
        v1.train.Saver({"old/w": w}).restore(session, "model/ckpt-3")
        return [
            session.run(w),
            raises(tf.errors.NotFoundError, lambda: v1.train.Saver([w]).restore(session, "model/ckpt-3")),
            raises(ValueError, lambda: v1.train.Saver([wide]).restore(session, "model/ckpt-9")),
            raises(ValueError, lambda: v1.train.Saver([])),
        ]


def case_initial_values():
    save_a_model()
    with tf.Graph().as_default(), v1.Session() as session:
        for name, shape in {"new/w": [2], "new/b": [], "x": [2], "y": [], "z": [2]}.items():
            variable = v1.get_variable(name, shape, initializer=v1.zeros_initializer())
        v1.train.init_from_checkpoint("model", {"old/": "new/"})
        v1.train.init_from_checkpoint("model", {"old/w": variable, "old/b": "y"})
        v1.train.warm_start("model", "x", var_name_to_prev_var_name={"x": "old/w"})
        assert raises(ValueError, lambda: v1.train.init_from_checkpoint("model", {"absent": "y"}))
        session.run(v1.global_variables_initializer())
        return session.run(v1.global_variables())


class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.first = tf.keras.layers.Dense(2, kernel_initializer="ones")
        self.rest = [tf.keras.Sequential([tf.keras.layers.Dense(1, kernel_initializer="ones")])]

    def call(self, x):
        return self.rest[0](self.first(x))


class Scale(tf.Module):
    factor = None

    def __call__(self, x):
        if self.factor is None:
            self.factor = tf.Variable(1.0)
        return self.factor * x


def trainer():
    net, scale, optimizer = Net(), Scale(), tf.keras.optimizers.legacy.Adam(0.1)

    def train():
        optimizer.minimize(lambda: scale(net(tf.ones([1, 2]))) ** 2, lambda: [*net.weights, scale.factor])
        return scale(net(tf.ones([1, 2])))

    return tf.train.Checkpoint(net=net, parts={"scale": scale}, optimizer=optimizer, step=tf.Variable(0)), train


def case_objects_go_on_where_they_were():
    checkpoint, train = trainer()
    manager = tf.train.CheckpointManager(checkpoint, "model", max_to_keep=2)
    assert manager.restore_or_initialize() is None
    for _ in range(3):
        train()
        manager.save()
    expected = train()
    keys = [key for key, _ in tf.train.list_variables("model") if not key.startswith("optimizer/")]

    checkpoint, train = trainer()
    status = checkpoint.restore(manager.latest_checkpoint)
    assert raises(AssertionError, status.assert_consumed)
    resumed = train()
    status.assert_consumed()
    return keys, expected, resumed, names_of(manager.checkpoints), checkpoint.save("other/ckpt")


def case_parts_of_a_checkpoint():
    path = tf.train.Checkpoint(a=tf.Variable(1.0), b=[tf.Variable(2.0)]).write("parts")
    part = tf.train.Checkpoint(a=tf.Variable(0.0))
    status = part.read(path).expect_partial().assert_existing_objects_matched().assert_nontrivial_match()
    part.b = [tf.Variable(0.0)]
    status.assert_consumed()
    wrong = tf.train.Checkpoint(a=tf.Variable([0.0, 0.0]))
    return part.a, part.b[0], tf.train.latest_checkpoint("."), raises(ValueError, lambda: wrong.read(path))


def case_objects_in_a_graph():
    with tf.Graph().as_default(), v1.Session() as session:
        x = tf.Variable(1.0)
        checkpoint = v1.train.Checkpoint(x=x)
        checkpoint.restore(None).initialize_or_restore(session)
        path = checkpoint.save("model/ckpt", session)
        session.run(x.assign(5))
        checkpoint.restore(path).run_restore_ops()
        return path, session.run(x)
