"""The Estimator with model functions of its user's: its calls, config, hooks and exports.

TensorFlow keeps one event writer for each path, so a case that reads its events needs a folder's name of its own.
"""

import collections
import functools
import json
import os
from pathlib import Path

import numpy as np
import tensorflow as tf

from calls.harness import raises

v1 = tf.compat.v1
est = tf.estimator
X = np.float32([[1, 2], [3, 1], [0, 4], [2, 2], [5, 0], [1, 1]])
Y = X @ np.float32([1, -1])


def batches(epochs=None):
    return tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).repeat(epochs).batch(3)


def once():
    return batches(1)


def line(features, labels, mode):
    slopes = v1.get_variable("slopes", initializer=[0.5, 0.25])
    with tf.device("/gpu:7"):
        guess = tf.identity(tf.reduce_sum(features["x"] * slopes, 1), name="guess")
    if mode == est.ModeKeys.PREDICT:
        return est.EstimatorSpec(mode, {"guess": guess, "x": features["x"]})
    loss = tf.reduce_mean(tf.square(guess - labels))
    step = v1.train.GradientDescentOptimizer(0.02).minimize(loss, v1.train.get_global_step())
    metrics = {"error": v1.metrics.mean_absolute_error(labels, guess), "each": v1.metrics.mean_tensor(slopes)}
    return est.EstimatorSpec(mode, {"guess": guess}, loss, step, metrics)


def receiver():
    x = v1.placeholder(tf.float32, [None, 2], name="fed")
    return est.export.ServingInputReceiver({"x": x}, {"x": x})


def case_calls():
    model = est.Estimator(line, Path("model"))
    untrained = model.evaluate(once), list(model.predict(once)), model.latest_checkpoint()
    errors = [
        raises(ValueError, model.get_variable_names),
        raises(ValueError, lambda: model.export_saved_model("export", receiver)),
        raises(ValueError, lambda: model.train(batches, steps=1, max_steps=1)),
        raises(ValueError, lambda: model.train(batches, steps=0)),
        raises(ValueError, lambda: list(model.predict(once, ["gues"]))),
        raises(TypeError, lambda: model.train(batches, hooks=[print])),
    ]
    model.train(batches, steps=5).train(once).train(batches, max_steps=3)
    return {
        "untrained": untrained,
        "errors": errors,
        "scores": model.evaluate(batches, steps=3, name="some", checkpoint_path="model/model.ckpt-5"),
        "batches": list(model.predict(once, ["guess"], yield_single_examples=False)),
        "none": list(model.predict(lambda: once().take(0))),
        "variables": {name: model.get_variable_value(name) for name in model.get_variable_names()},
        "paths": [model.model_dir, model.config.model_dir, model.eval_dir("some"), model.latest_checkpoint()],
    }


def case_arguments_go_by_name():
    pair = collections.namedtuple("pair", "left right")
    seen = []

    def input_fn(config, mode, params, size=2):
        seen.append([mode, params.size, config.model_dir, size])
        words = tf.sparse.from_dense([[0, 7], [8, 0]])
        return {"pair": pair(tf.constant([1.0, 2.0]), [tf.constant([3, 4])]), "words": words, "plain": 5}

    def model_fn(params, features, factor):
        seen.append(
            [type(features["pair"]).__name__, type(features["pair"].right).__name__, features["plain"], params.size]
        )
        total = factor * features["pair"].left + tf.cast(tf.sparse.to_dense(features["words"])[:, 1], tf.float32)
        return est.EstimatorSpec(est.ModeKeys.PREDICT, total)

    params = collections.namedtuple("params", "size")(9)
    model = est.Estimator(functools.partial(model_fn, factor=2), "model", params=params)
    rows = model.predict(functools.partial(input_fn, mode="mine"))
    refused = [raises(ValueError, lambda f=f: est.Estimator(f)) for f in (lambda x: x, lambda features, other: 0)]
    return [next(rows), next(rows)], seen, refused, raises(ValueError, lambda: est.Estimator(line, params={}))


def case_spec():
    with tf.Graph().as_default():
        loss = tf.constant(1.0)
        spec = est.EstimatorSpec("eval", loss=loss)
        served = est.EstimatorSpec("infer", loss, export_outputs={"only": est.export.RegressionOutput(loss)})
        return [
            spec._fields,
            [spec.predictions, spec.eval_metric_ops, spec.training_hooks, spec.export_outputs],
            list(spec._replace(predictions={"a": loss}).predictions),
            sorted(served.export_outputs),
            raises(ValueError, lambda: spec._replace(mode="train")),
            raises(ValueError, lambda: est.EstimatorSpec("train", loss=loss)),
            raises(ValueError, lambda: est.EstimatorSpec("eval", loss=tf.ones([2]))),
            raises(TypeError, lambda: est.EstimatorSpec("eval", loss=loss, eval_metric_ops={"a": loss})),
            raises(ValueError, lambda: est.export.ClassificationOutput(classes=loss)),
        ]


def case_config():
    names = "model_dir save_checkpoints_steps save_checkpoints_secs keep_checkpoint_max task_type task_id is_chief"
    names += " num_ps_replicas num_worker_replicas global_id_in_cluster master log_step_count_steps"

    def described(config):
        return {name: getattr(config, name) for name in names.split()}, config.cluster_spec.as_dict()

    plain = est.RunConfig()
    jobs = {"chief": ["a:1"], "worker": ["b:1", "c:1"], "ps": ["d:1"]}
    os.environ["TF_CONFIG"] = json.dumps({"cluster": jobs, "task": {"type": "worker", "index": 1}})
    try:
        worker = est.RunConfig()
    finally:
        del os.environ["TF_CONFIG"]
    cluster = worker.cluster_spec
    return [
        [described(each) for each in (plain, plain.replace(save_checkpoints_steps=5, model_dir="m"), worker)],
        described(est.RunConfig(save_checkpoints_secs=None)),
        [sorted(cluster.jobs), cluster.num_tasks("worker"), cluster.task_address("ps", 0), cluster.job_tasks("worker")],
        v1.train.ClusterSpec({"worker": {2: "a:1"}}).as_dict(),
        raises(ValueError, lambda: est.RunConfig(save_checkpoints_steps=1, save_checkpoints_secs=1)),
        raises(ValueError, lambda: plain.replace(task_id=1)),
        raises(ValueError, lambda: plain.replace(keep_checkpoint_max=-1)),
    ]


class Diary(est.SessionRunHook):
    def __init__(self, steps):
        self.entries, self.steps = [], steps

    def begin(self):
        self.entries.append("begin")

    def after_create_session(self, session, coord):
        self.entries.append(session.run(v1.trainable_variables()))

    def before_run(self, run_context):
        self.steps -= 1
        if self.steps == 0:
            run_context.request_stop()
        return est.SessionRunArgs({"guess": "guess:0", "rest": [run_context.original_args.fetches[1]]})

    def after_run(self, run_context, run_values):
        self.entries.append(run_values.results)

    def end(self, session):
        self.entries.append(session.run(v1.train.get_global_step()))


class Saves(est.CheckpointSaverListener):
    def __init__(self):
        self.steps = []

    def after_save(self, session, global_step_value):
        self.steps.append(int(global_step_value))


class OwnLogging(est.LoggingTensorHook):
    pass


class OwnStop(est.StopAtStepHook):
    pass


def case_hooks():
    model, diary, saves, lines = est.Estimator(line, "model"), Diary(3), Saves(), []
    logging = [kind(["guess"], every_n_iter=2, formatter=lines.append) for kind in (est.LoggingTensorHook, OwnLogging)]
    model.train(batches, [diary, *logging])
    feed = est.FeedFnHook(lambda: {"guess:0": [1, 2, 3]})
    saving = est.CheckpointSaverHook("model", save_steps=2, listeners=[saves])
    others = [est.StepCounterHook(2), est.GlobalStepWaiterHook(1), saving]
    model.train(batches, [est.StopAtStepHook(num_steps=2), *others])
    model.train(batches, [OwnStop(last_step=7)])
    timer = est.SecondOrStepTimer(every_steps=3)
    fired = [
        step for step in range(8) if timer.should_trigger_for_step(step) and timer.update_last_triggered_step(step)
    ]
    return diary.entries, lines, saves.steps, model.evaluate(once, hooks=[feed]), fired


def case_scaffold():
    finals = []

    def model_fn(features, labels, mode):
        spec = line(features, labels, mode)
        (slopes,) = v1.trainable_variables()
        reset = slopes.assign([2.0, 3.0])
        finals.append(est.FinalOpsHook({"slopes": slopes}))
        scaffold = v1.train.Scaffold(init_fn=lambda _, session: session.run(reset), saver=v1.train.Saver(max_to_keep=1))
        return spec._replace(scaffold=scaffold, training_hooks=[finals[-1], est.NanTensorHook(spec.loss)])

    est.Estimator(model_fn, "model").train(batches, steps=1).train(batches, steps=1)
    return [hook.final_ops_values for hook in finals], tf.train.get_checkpoint_state("model").model_checkpoint_path


class Noting(est.Exporter):
    name = "noting"

    def export(self, estimator, export_path, checkpoint_path, eval_result, is_the_final_export):
        return [export_path, checkpoint_path, eval_result["global_step"]]


def case_train_and_evaluate():
    model = est.Estimator(line, config=est.RunConfig("exported", save_checkpoints_steps=4))
    rising = lambda best_eval_result, current_eval_result: current_eval_result["loss"] > best_eval_result["loss"]  # noqa: E731
    exporters = [
        Noting(),
        est.LatestExporter("latest", receiver, exports_to_keep=1),
        est.FinalExporter("final", receiver),
    ]
    worst = est.BestExporter("worst", receiver, compare_fn=rising)
    evaluation = est.EvalSpec(once, exporters=[*exporters, worst], throttle_secs=0)
    scores, (noted, latest, final, last_worst) = est.train_and_evaluate(model, est.TrainSpec(batches, 8), evaluation)
    served = tf.saved_model.load(final).signatures["serving_default"](x=tf.constant(X))
    again = [est.train_and_evaluate(model, est.TrainSpec(once), est.EvalSpec(once))[0]["global_step"] for _ in range(2)]
    return scores, noted, os.path.dirname(latest), last_worst, served, again  # noqa: PTH120


def case_early_stopping():
    model = est.Estimator(line, config=est.RunConfig("stopped", save_checkpoints_steps=5))
    often = {"run_every_secs": None, "run_every_steps": 1}
    hooks = [
        est.experimental.stop_if_lower_hook(model, "loss", 1.0, **often),
        est.experimental.stop_if_higher_hook(model, "loss", 1e9, **often),
        est.experimental.stop_if_no_decrease_hook(model, "loss", 1000, **often),
        est.experimental.stop_if_no_increase_hook(model, "loss", 1000, **often),
        est.experimental.make_early_stopping_hook(model, lambda: False, **often),
    ]
    # TensorFlow's cannot be combined.
    scores, _ = est.train_and_evaluate(
        model, est.TrainSpec(batches, 200, hooks[:1]), est.EvalSpec(once, throttle_secs=0)
    )
    return bool(scores["loss"] < 1), bool(scores["global_step"] < 30)


def case_in_memory_evaluator():
    model = est.Estimator(line, "watched")
    model.train(batches, [est.experimental.InMemoryEvaluatorHook(model, once, every_n_iter=2)], steps=5)
    events = [event for path in Path(model.eval_dir()).iterdir() for event in v1.train.summary_iterator(str(path))]
    return sorted((e.step, value.simple_value) for e in events for value in e.summary.value if value.tag == "loss")


def case_exports():
    model = est.Estimator(line, "model").train(batches, steps=2)
    Path("note").write_text("hello")
    folder = model.export_saved_model("export", receiver, assets_extra={"note.txt": "note"})
    signature = tf.saved_model.load(folder).signatures["serving_default"]
    with v1.Session(graph=tf.Graph()) as session:
        stored = v1.saved_model.loader.load(session, [tf.saved_model.SERVING], folder).signature_def
        ends = stored[v1.saved_model.signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY]
        loaded = session.run(ends.outputs["guess"].name, {"fed:0": X}), ends.method_name
    warm = est.Estimator(line, "warm", warm_start_from=os.fsdecode(folder))
    return [
        os.path.dirname(folder),  # noqa: PTH120
        Path(os.fsdecode(folder), "assets.extra/note.txt").read_text(),
        signature(tf.constant(X)),
        {key: spec.shape for key, spec in signature.structured_outputs.items()},
        loaded,
        tf.saved_model.contains_saved_model(os.fsdecode(folder)),
        warm.evaluate(once),
    ]


def case_tensor_receiver_and_simple_save():
    def model_fn(features, mode):
        return est.EstimatorSpec(mode, features * v1.get_variable("slopes", initializer=[1.0, 1.0]))

    def one_tensor():
        fed = v1.placeholder(tf.float32, [None, 2])
        return est.export.TensorServingInputReceiver(fed, fed)

    est.Estimator(line, "model").train(batches, steps=1)
    folder = est.Estimator(model_fn, "model").export_saved_model("export", one_tensor)
    with v1.Session(graph=tf.Graph()) as session:
        x, factor = v1.placeholder(tf.float32, [None]), tf.Variable(3.0)
        session.run(factor.initializer)
        v1.saved_model.simple_save(session, "simple", {"x": x}, {"y": x * factor})
    first, second = (tf.saved_model.load(path) for path in (folder, "simple"))
    return first.signatures["serving_default"](input=tf.constant(X)), second.signatures["serving_default"](
        x=tf.ones([2])
    )


def case_monitored_session():
    results = []
    for last in (3, 5):
        with tf.Graph().as_default():
            step, total = v1.train.get_or_create_global_step(), tf.Variable(1.0)
            v1.summary.scalar("total", total)
            work = tf.group(step.assign_add(1), total.assign(total * 2))
            final = v1.train.FinalOpsHook(total)
            hooks = [v1.train.StopAtStepHook(last_step=last), final]
            with v1.train.MonitoredTrainingSession(checkpoint_dir="model", hooks=hooks) as session:
                while not session.should_stop():
                    session.run(work)
            results.append([final.final_ops_values, tf.train.latest_checkpoint("model")])
    with tf.Graph().as_default(), tf.device(v1.train.replica_device_setter()):
        number = v1.data.make_one_shot_iterator(tf.data.Dataset.range(3)).get_next()
        with v1.train.SingularMonitoredSession() as session:
            while not session.should_stop():
                results.append(session.run(number))
    coordinator = tf.train.Coordinator()
    with coordinator.stop_on_exception():
        raise KeyError
    return results, coordinator.should_stop(), raises(KeyError, coordinator.join)


def case_array_inputs():
    import pandas as pd

    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "word": pd.Series(["a", "b", "c"], dtype=object), "y": [0, 1, 0]})
    inputs = [
        v1.estimator.inputs.numpy_input_fn(X, {"y": Y}, batch_size=4, num_epochs=2, shuffle=False),
        v1.estimator.inputs.pandas_input_fn(frame[["x", "word"]], frame["y"], batch_size=2, shuffle=False),
        v1.estimator.inputs.pandas_input_fn(frame[["x"]], shuffle=False),
    ]
    read = []
    for input_fn in inputs:
        with tf.Graph().as_default():
            batch = input_fn()
            with v1.train.MonitoredSession() as session:
                while True:
                    read.append(session.run(batch))
    return read, raises(ValueError, lambda: v1.estimator.inputs.numpy_input_fn(X))


def case_tpu_estimator():
    tpu, seen = v1.estimator.tpu, []

    def model_fn(features, labels, mode, params):
        seen.append([mode, params.get("batch_size"), params["use_tpu"]])
        spec = line(features, labels, mode)
        if mode == est.ModeKeys.PREDICT:
            return tpu.TPUEstimatorSpec(mode, spec.predictions)
        metrics = (lambda guess: {"mean": v1.metrics.mean(guess)}), {"guess": spec.predictions["guess"]}
        return tpu.TPUEstimatorSpec(mode, loss=spec.loss, train_op=spec.train_op, eval_metrics=metrics)

    def input_fn(params):
        return once().unbatch().batch(params["batch_size"], drop_remainder=True)

    settings = tpu.TPUConfig(10, per_host_input_for_training=tpu.InputPipelineConfig.PER_HOST_V2)
    config = tpu.RunConfig(settings, model_dir="model")
    model = tpu.TPUEstimator(
        model_fn, config=config, use_tpu=False, train_batch_size=2, eval_batch_size=3, export_to_tpu=False
    )
    scores = model.train(input_fn, max_steps=3).evaluate(input_fn, steps=2)
    model.export_saved_model("export", receiver)
    return scores, seen, raises(ValueError, lambda: model.train(batches, steps=1))


def case_devices():
    strategy = tf.distribute.OneDeviceStrategy("/cpu:0")
    with strategy.scope():
        inside = tf.distribute.has_strategy(), tf.distribute.get_strategy() is strategy
    doubled = strategy.run(lambda x: x * 2, (tf.constant([1.0, 2.0]),))
    return [
        inside,
        tf.distribute.get_strategy().num_replicas_in_sync,
        strategy.reduce(tf.distribute.ReduceOp.SUM, doubled, axis=0),
        tf.config.list_physical_devices("CPU"),
        tf.config.list_logical_devices("CPU"),
        tf.distribute.cluster_resolver.TFConfigClusterResolver().task_type,
    ]
