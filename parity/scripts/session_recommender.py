"""Matrix factorization with no Estimator: an initializable iterator, summaries, and then a monitored session."""

import argparse
import json

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
USERS, ITEMS, RANK = 12, 9, 2
rng = np.random.default_rng(0)
RATINGS = rng.normal(size=(USERS, RANK)) @ rng.normal(size=(RANK, ITEMS))
PAIRS = rng.permutation(np.argwhere(np.ones_like(RATINGS)))


def build(pairs, ratings):
    with tf.name_scope("model"), tf.device("/cpu:0"):
        users = tf.Variable(rng.normal(0, 0.3, (USERS, RANK)), dtype=tf.float32, name="users")
        items = tf.Variable(rng.normal(0, 0.3, (ITEMS, RANK)), dtype=tf.float32, name="items")
    user, item = tf.unstack(pairs, axis=1)
    assert users.get_shape()[1].value == RANK
    guesses = tf.reduce_sum(tf.gather(users, user) * tf.gather(items, item), reduction_indices=1)
    with tf.control_dependencies([tf.assert_equal(tf.shape(guesses), tf.shape(ratings))]):
        tf.add_to_collection("costs", tf.losses.huber_loss(ratings, guesses, weights=tf.to_float(user > 0)))
    everything = tf.matmul(tf.nn.l2_normalize(users, 1), items, transpose_b=True)
    return tf.add_n(tf.get_collection("costs"), name="cost"), guesses, tf.nn.top_k(everything, k=2)


def by_hand(folder):
    pairs, ratings = tf.placeholder(tf.int32, [None, 2]), tf.placeholder("float", [None])
    iterator = tf.data.make_initializable_iterator(tf.data.Dataset.from_tensor_slices((pairs, ratings)).batch(27))
    batch = iterator.get_next()
    cost, guesses, best = build(*batch)
    step = tf.Variable(0, name="global_step", trainable=False)
    rate = tf.cond(step < 10, lambda: 0.1 * tf.cast(step + 1, tf.float32), lambda: tf.constant(1.0))
    update = tf.train.MomentumOptimizer(rate, 0.5, use_nesterov=True).minimize(cost, global_step=step)
    error, count_error = tf.metrics.root_mean_squared_error(batch[1], guesses, name="fit")
    reset = tf.variables_initializer(tf.get_collection(tf.GraphKeys.LOCAL_VARIABLES, scope="fit"))
    tf.summary.scalar("train_cost", cost)
    summaries, saver, errors = tf.summary.merge_all(), tf.train.Saver(max_to_keep=1), []

    with tf.Session(config=tf.ConfigProto(log_device_placement=False)) as sess:
        writer = tf.summary.FileWriter(folder, sess.graph)
        tf.global_variables_initializer().run()
        for _ in range(6):
            sess.run([reset, iterator.initializer], {pairs: PAIRS, ratings: RATINGS[tuple(PAIRS.T)]})
            while True:
                try:
                    *_, summary = sess.run([update, count_error, summaries])
                except tf.errors.OutOfRangeError:
                    break
                writer.add_summary(summary, tf.train.global_step(sess, step))
            errors.append(float(error.eval()))
            writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="rmse", simple_value=errors[-1])]), step.eval())
        writer.close()
        saver.save(sess, folder + "/mf", global_step=step)
        liked = sess.run(best).indices.tolist()
    events = [event for path in tf.gfile.Glob(folder + "/events*") for event in tf.train.summary_iterator(path)]
    written = [[event.step, value.tag, value.simple_value] for event in events for value in event.summary.value]
    return {"errors": errors, "liked": liked, "written": written, "stored": tf.train.list_variables(folder)}


def monitored(folder):
    cost, _, _ = build(tf.constant(PAIRS), tf.constant(RATINGS[tuple(PAIRS.T)], tf.float32))
    update = tf.train.AdamOptimizer(0.1).minimize(cost, tf.train.get_or_create_global_step())
    costs = []
    for last_step in (5, 8):
        hooks = [tf.train.StopAtStepHook(last_step=last_step), tf.train.NanTensorHook(cost)]
        with tf.train.MonitoredTrainingSession(checkpoint_dir=folder, hooks=hooks) as sess:
            while not sess.should_stop():
                costs.append(float(sess.run([update, cost])[1]))
    return [costs[:7], tf.train.latest_checkpoint(folder).rpartition("/")[2]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder")
    top = parser.parse_args().folder
    report = by_hand(top + "/hand")
    tf.reset_default_graph()
    print(json.dumps({**report, "monitored": monitored(top + "/monitored")}))
