"""Signals, forks, the interpreter's end, and memory."""

import gc
import signal
import subprocess
import sys
import textwrap
import time
import weakref

import numpy as np
import pytest

import reckon as tf
import reckon.compat.v1 as v1

PREAMBLE = """
import os, signal, sys, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
import reckon as tf
"""


def start(source):
    command = [sys.executable, "-c", PREAMBLE + textwrap.dedent(source)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def ending_of(process):
    try:
        errors = process.communicate(timeout=30)[1]
    finally:
        process.kill()
    return process.returncode, errors


def test_a_second_ctrl_c_ends_a_read_that_never_would():
    process = start("""
        def numbers():
            print("reading", flush=True)
            yield 0
        first = tf.data.Dataset.from_generator(numbers, tf.int64).take(1).cache()
        next(iter(first.repeat().filter(lambda x: x > 0)))
        """)
    process.stdout.readline()
    for pause in (0.3, 1.2):
        time.sleep(pause)
        process.send_signal(signal.SIGINT)
    code, errors = ending_of(process)
    assert code == -signal.SIGINT
    assert "Interrupted twice" in errors


def test_a_forked_child_has_threads_of_its_own():
    process = start("""
        x = tf.ones([300, 300])
        tf.config.threading.set_intra_op_parallelism_threads(3)
        x @ x
        if os.fork() == 0:
            signal.alarm(20)
            assert (x @ x)[0, 0] == 300 and len(os.listdir("/proc/self/task")) >= 3
            tf.config.threading.set_intra_op_parallelism_threads(2)
            sys.exit(int((x @ x)[0, 0]) - 295)
        sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        """)
    code, errors = ending_of(process)
    assert code == 5, errors


def test_a_script_may_end_while_its_input_is_being_read():
    process = start("""
        def slowly(x):
            time.sleep(0.01)
            return x
        numbers = tf.data.Dataset.range(10**9).map(lambda x: tf.numpy_function(slowly, [x], tf.int64), 4).prefetch(99)
        half_read = iter(numbers)
        next(half_read)
        threading.Thread(target=list, args=[numbers], daemon=True).start()
        sys.exit(3)
        """)
    assert ending_of(process) == (3, "")


@pytest.mark.parametrize("call", ["train", "evaluate", "predict"])
def test_a_call_lets_go_of_its_graph(tmp_path, call):
    made = []

    def model_fn(features, mode):
        layer = tf.keras.layers.Dense(1)
        made.extend(map(weakref.ref, [layer, v1.get_default_graph()]))
        y = layer(features)
        loss = tf.reduce_sum(y)
        step = v1.train.AdamOptimizer().minimize(loss, v1.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, y, loss, step)

    estimator = tf.estimator.Estimator(model_fn, tmp_path)
    result = getattr(estimator, call)(lambda: tf.data.Dataset.from_tensors(np.ones([2, 2], np.float32)))
    if call == "predict":
        next(result)
    del result
    gc.collect()
    assert [each() for each in made] == [None, None]
