"""A sequence tagger: a generator, padded batches, vocabulary tables, a bidirectional LSTM and a hook of its own."""

import argparse
import functools
import json
import logging
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

WORDS = ["the", "a", "cat", "dog", "sees", "feeds", "tom", "ann"]
TAGS = ["DET", "NOUN", "VERB", "NAME"]


def sentences(count):
    rng = np.random.default_rng(count)
    for _ in range(count):
        ids = rng.integers(0, len(WORDS), rng.integers(2, 7))
        yield ([WORDS[i].encode() for i in ids], len(ids)), [TAGS[i // 2] for i in ids]


def input_fn(count, epochs=1):
    shapes, types = (([None], ()), [None]), ((tf.string, tf.int32), tf.string)
    dataset = tf.data.Dataset.from_generator(functools.partial(sentences, count), types, shapes)
    return dataset.repeat(epochs).padded_batch(20, shapes, (("<pad>", 0), "DET")).prefetch(1)


def table_of(path, **columns):
    return tf.lookup.TextFileInitializer(path, **columns)


def model_fn(features, labels, mode, params):
    words, lengths = features
    line, number = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER
    to_ids = {"key_dtype": tf.string, "key_index": line, "value_dtype": tf.int64, "value_index": number}
    to_text = {"key_dtype": tf.int64, "key_index": number, "value_dtype": tf.string, "value_index": line}
    ids = tf.lookup.StaticVocabularyTable(table_of(params["words"], **to_ids), num_oov_buckets=1).lookup(words)
    rows = tf.nn.embedding_lookup(tf.get_variable("table", [len(WORDS) + 1, 8]), ids)
    keep = 0.9 if mode == tf.estimator.ModeKeys.TRAIN else 1.0
    forward = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.LSTMCell(8), output_keep_prob=keep)
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(forward, tf.nn.rnn_cell.GRUCell(8), rows, lengths, dtype=tf.float32)
    logits = tf.layers.dense(tf.concat(outputs, axis=-1), len(TAGS))
    chosen = tf.argmax(logits, -1)
    if mode == tf.estimator.ModeKeys.PREDICT:
        names = tf.lookup.StaticHashTable(table_of(params["tags"], **to_text), "?").lookup(chosen)
        return tf.estimator.EstimatorSpec(mode, predictions={"tags": names, "length": lengths})

    tags = tf.lookup.StaticHashTable(table_of(params["tags"], **to_ids), -1).lookup(labels)
    mask = tf.sequence_mask(lengths, maxlen=tf.shape(words)[1])
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tags, logits=logits)
    loss = tf.reduce_mean(tf.boolean_mask(losses, mask), name="mean_loss")
    metrics = {"acc": tf.metrics.accuracy(tags, chosen, mask)}
    tf.summary.scalar("acc", metrics["acc"][1])
    if mode == tf.estimator.ModeKeys.EVAL:
        return tf.estimator.EstimatorSpec(mode, loss=loss, eval_metric_ops=metrics)
    train_op = tf.train.RMSPropOptimizer(0.03).minimize(loss, global_step=tf.train.get_or_create_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)


class StopWhenLearned(tf.train.SessionRunHook):
    def begin(self):
        self.timer = tf.train.SecondOrStepTimer(every_steps=10)
        self.fetches = {
            "loss": tf.get_default_graph().get_tensor_by_name("mean_loss:0"),
            "step": tf.train.get_global_step(),
        }
        self.losses = []

    def before_run(self, run_context):
        return tf.train.SessionRunArgs(self.fetches)

    def after_run(self, run_context, run_values):
        if self.timer.should_trigger_for_step(run_values.results["step"]):
            self.timer.update_last_triggered_step(run_values.results["step"])
            self.losses.append(run_values.results["loss"])
        if run_values.results["loss"] < 0.01:
            run_context.request_stop()

    def end(self, session):
        self.last_step = session.run(self.fetches["step"])


def main(folder):
    folder.mkdir()
    logging.getLogger("tensorflow").handlers = [logging.FileHandler(folder / "main.log")]
    tf.logging.set_verbosity(logging.INFO)
    params = {"words": str(folder / "words.txt"), "tags": str(folder / "tags.txt")}
    for key, terms in (("words", WORDS), ("tags", TAGS)):
        Path(params[key]).write_text("\n".join(terms) + "\n")
    model = tf.estimator.Estimator(
        model_fn, folder / "model", tf.estimator.RunConfig(save_checkpoints_secs=120), params
    )
    stop = StopWhenLearned()
    model.train(functools.partial(input_fn, 200, 100), hooks=[stop])
    first = next(model.predict(functools.partial(input_fn, 30)))
    report = {
        "stopped": bool(stop.last_step < 1000 and stop.losses[-1] < stop.losses[0]),
        "learned": bool(model.evaluate(functools.partial(input_fn, 30))["acc"] > 0.99),
        "tags": [tag.decode() for tag in first["tags"][: first["length"]]],
        "variables": [name for name in model.get_variable_names() if "RMSProp" not in name],
        "logged": "model.ckpt" in (folder / "main.log").read_text(),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    main(parser.parse_args().folder)
