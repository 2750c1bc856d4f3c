"""Tensors, shapes, variables, scopes, sessions and gradients."""

import collections

import numpy as np
import pandas as pd
import tensorflow as tf

from calls.harness import in_graph, raises, v1

Pair = collections.namedtuple("Pair", "left right")
GRID = np.arange(60, dtype=np.float32).reshape(3, 4, 5)


def case_natural_dtypes():
    values = [1, 2**40, 1.5, True, "é", b"a\0", [1, 2.5], [[1], [2]], [], np.float64(2), np.arange(3), range(3)]
    values += [np.array(["a", "bc"]), [np.float64(1), np.float64(2)], pd.Series([1.5, 2]), pd.Series(["a", "b"])]
    values += [tf.TensorShape([2, 3]), [tf.convert_to_tensor(1.0), 2], GRID.T, [np.zeros(2), np.ones(2)]]
    return [tf.convert_to_tensor(value) for value in values]


def case_asked_dtypes():
    return [
        tf.convert_to_tensor([1, 2], tf.float64),
        tf.convert_to_tensor(np.array([0.1]), tf.float32),
        tf.convert_to_tensor(0.1, tf.float64),
        tf.convert_to_tensor(1.5, dtype_hint=tf.int32),
        tf.convert_to_tensor([], tf.string),
        raises(TypeError, lambda: tf.convert_to_tensor(1.5, tf.int32)),
        raises(TypeError, lambda: tf.convert_to_tensor("1", tf.int32)),
        raises(ValueError, lambda: tf.convert_to_tensor([[1], [2, 3]])),
        raises(ValueError, lambda: tf.convert_to_tensor(None)),
        raises(ValueError, lambda: tf.convert_to_tensor(tf.convert_to_tensor(1), tf.float32)),
    ]


def case_operators():
    x, n = tf.convert_to_tensor([1.5, -2.0]), tf.convert_to_tensor([7, -7])
    floats = [x + 1, 1 - x, np.array([2.0, 3.0]) * x, x / 2, 2 / x, x // 2, x % 2, x**2, 2**x, -x, abs(x)]
    tests = [x > 0, 0 >= x, (x > 0) & True, ~(x > 0) | False, x == 1.5, x != [1.5, 0], x == None]  # noqa: E711, SIM300
    return [*floats, *tests, n / 2, n // 2, n % 2, x[None] @ [[1.0], [2.0]]]


def case_python_values():
    x = tf.convert_to_tensor([[1, 2], [3, 4]])
    return [len(x), [row.numpy() for row in x], int(x[0, 1]), float(x[1][0]), "abc"[x[0, 0]], f"{x[0, 0]:03d}"]


def case_printing():
    values = [1.5, [[1, 2]], [[1], [2]], "a", [True]]
    return [show(tf.convert_to_tensor(value)) for value in values for show in (str, repr)]


@in_graph
def case_equality_in_a_graph_is_identity():
    x = tf.convert_to_tensor(1.0) + v1.placeholder_with_default(0.0, [])
    return [x == 1.0, x == x, x != 1.0, x in [x * 1, x], raises(TypeError, lambda: bool(x > 0))]


def case_slices():
    x = tf.convert_to_tensor(GRID)
    return [x[1], x[:, -1], x[..., ::2], x[None, :, 1:3, tf.newaxis], x[::-1, 9:], x[x[:, 0, 0] > 0]]


@in_graph
def case_slices_known_only_in_the_run():
    x = tf.convert_to_tensor(GRID)
    i, j, far = (v1.placeholder_with_default(value, []) for value in (1, -2, 99))
    parts = [x[i], x[:, j], x[i:], x[:, :j], x[0, i, j:], x[..., i, j], x[i, ..., :far], x[None, j:i], x[:, far:]]
    return [*parts, x[j::-1, None, i], x[:, far:i:-2], [part.shape.rank for part in parts]]


def case_shapes():
    shape = tf.TensorShape([None, 3])
    return [
        [shape.as_list(), shape.rank, shape[1], shape[0], shape[1:], shape + [2], [2] + shape, len(shape)],  # noqa: RUF005
        [shape.is_compatible_with([4, 3]), shape.merge_with([4, None]), shape.num_elements(), repr(shape)],
        [tf.TensorShape(None), tf.TensorShape(3), shape == [None, 3], [d.value for d in shape.dims], bool(shape)],
        [raises(ValueError, lambda: shape.merge_with([1, 1])), raises(ValueError, tf.TensorShape(None).as_list)],
    ]


@in_graph
def case_set_shape():
    x = v1.placeholder_with_default([[1.0, 2.0]], None)
    before = x.shape
    x.set_shape([None, 2])
    return [before, x.shape, (x * 2).shape, x * 2]


def case_dtypes():
    kinds = [tf.as_dtype(each) for each in ("float32", np.int64, float, np.dtype("O"), "double", 3)]
    return [kinds, tf.int32.max, tf.float32 == np.float32, tf.int64.is_integer, tf.bool.name, tf.float64.size]


def case_eager_variables():
    w = tf.Variable([[1.0, 2.0], [3.0, 4.0]], name="w")
    before = w.numpy()
    w.assign_add([[1, 1], [1, 1]])
    w[0, 1].assign(9.0)
    w.scatter_sub(tf.IndexedSlices([[1.0, 1.0]], [1]))
    return [before, w, w * 2, w.name, w.shape, w.trainable, float(w.assign(w + 1)[0, 0]), repr(tf.Variable(1))]


@in_graph
def case_variable_names():
    with tf.name_scope("outer"):
        tf.Variable(0.0)
        with v1.variable_scope("scope") as scope:
            tf.Variable(0.0, name="plain")
            v1.get_variable("got", [1])
    with tf.name_scope("outer"):
        tf.Variable(0.0)
    tf.Variable(0, trainable=False)
    tf.Variable(0.0)
    for _ in range(2):
        with v1.variable_scope(None, default_name="layer"), v1.variable_scope(None, default_name="part"):
            v1.get_variable("w", [])
    with v1.variable_scope("elsewhere"), v1.variable_scope(scope):
        v1.get_variable("again", [])
    v1.get_local_variable("count", [])
    lists = [v1.global_variables(), v1.trainable_variables("layer"), v1.local_variables()]
    return [[[variable.name for variable in each] for each in lists], scope.name, scope.original_name_scope]


@in_graph
def case_reuse():
    def model():
        with v1.variable_scope(None, default_name="dense"):
            return v1.get_variable("w", initializer=[1.0, 2.0])

    with v1.variable_scope("model"):
        first = model()
    with v1.variable_scope("model", reuse=True):
        second = model()
        missing = raises(ValueError, lambda: v1.get_variable("other", [1]))
    with v1.variable_scope("model/dense"):
        taken = raises(ValueError, lambda: v1.get_variable("w", [2]))
        v1.get_variable_scope().reuse_variables()
        third, other_shape = v1.get_variable("w"), raises(ValueError, lambda: v1.get_variable("w", [3]))
    return [first is second, first is third, missing, taken, other_shape, v1.get_variable_scope().reuse, third * 1]


@in_graph
def case_scope_defaults():
    def doubled(getter, name, *args, **kwargs):
        return getter(name, *args, **kwargs) * 2

    def threes(shape, dtype, partition_info=None):
        return np.full(shape, 3, dtype.as_numpy_dtype)

    with v1.variable_scope("a", initializer=threes, regularizer=lambda w: w[0] * 10, dtype=tf.float64):
        w = v1.get_variable("w", [2])
        with v1.variable_scope("b", custom_getter=doubled):
            u = v1.get_variable("u", [1])
    return [w * 1, u, v1.get_collection(v1.GraphKeys.REGULARIZATION_LOSSES)]


@in_graph
def case_templates():
    def scale(x, by):
        with v1.variable_scope(None, default_name="inner"):
            return x * v1.get_variable("factor", initializer=by)

    first, second = v1.make_template("scale", scale, by=2.0), v1.make_template("scale", scale, by=3.0)
    results = [first(1.0), second(1.0), first(5.0)]
    return [results, [variable.name for variable in v1.global_variables()], len(first.trainable_variables)]


def case_private_paths():
    from tensorflow.core.example import example_pb2
    from tensorflow.python.client import device_lib
    from tensorflow.python.framework import dtypes, ops
    from tensorflow.python.lib.io import file_io
    from tensorflow.python.ops import array_ops, math_ops
    from tensorflow.python.ops.variable_scope import EagerVariableStore
    from tensorflow.python.platform import gfile
    from tensorflow.python.training import optimizer

    store = EagerVariableStore()
    for _ in range(2):
        with store.as_default(), v1.variable_scope("model", reuse=v1.AUTO_REUSE):
            v1.get_variable("w", [2])
    with file_io.FileIO("note", "w") as file:
        file.write("text")
    return [
        [math_ops.cast(array_ops.ones([2]), dtypes.int32), ops.GraphKeys.UPDATE_OPS, gfile.Exists("note")],
        [example_pb2.Example is tf.train.Example, optimizer.Optimizer is v1.train.Optimizer],
        [device_lib.list_local_devices()[0].name, [variable.name for variable in store.variables()]],
    ]


def case_session():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None], name="x")
        total = v1.Variable([0.0], name="total")
        follower = v1.Variable(total.initial_value + 5)
        add = v1.assign_add(total, x[:1])
        step = tf.group(add, name="step")
        tf.group(v1.global_variables_initializer(), v1.local_variables_initializer(), name="start")
        v1.add_to_collection("mine", x)
    with v1.Session(graph=graph) as session:
        results = [raises(tf.errors.FailedPreconditionError, lambda: session.run(total))]
        session.run("start")
        results += [session.run({"a": Pair(x, [x * 2, step]), "b": "x:0"}, {x: [1, 2]}), total.eval()]
        results += [
            session.run(add, {"x:0": np.array([2])}),
            session.graph is graph,
            session.run(follower),
            type(session.run(Pair(x, x), {x: []})).__name__,
        ]
        total.initializer.run()
        results += [session.run(total), graph.get_collection("mine") == [x], graph.get_tensor_by_name("x:0") == x]
        total.load([7.0])
        results += [session.run(total), raises(ValueError, lambda: session.run(x, {x: [[1.0]]}))]
    return [*results, raises(RuntimeError, lambda: session.run(total))]


@in_graph
def case_control_dependencies():
    count = tf.Variable(0)
    with tf.control_dependencies([count.assign_add(5)]):
        return count + 1


@in_graph
def case_gradients():
    x, w, unused = v1.placeholder_with_default([1.0, 2.0], [2]), tf.Variable([3.0, 4.0]), tf.Variable(1.0)
    y = x * x * w
    plain = tf.gradients(y, [x, w, unused])
    return [plain, tf.gradients([y, w], w, [[2.0, 3.0], None]), tf.gradients(y, unused, unconnected_gradients="zero")]


def case_tapes():
    w, frozen, x = tf.Variable(3.0), tf.Variable(2.0, trainable=False), tf.convert_to_tensor(5.0)
    unwatched = tf.convert_to_tensor(1.0)
    with tf.GradientTape() as outer:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = w * w * w * x * frozen * unwatched
            with tape.stop_recording():
                aside = w * 100
        found = tape.gradient([y, aside], {"w": w, "others": (x, frozen, unwatched)})
    return [found, outer.gradient(found["w"], w), raises(RuntimeError, lambda: tape.gradient(y, w))]


def case_sparse_gradient():
    table = tf.Variable(GRID[0])
    with tf.GradientTape() as tape:
        y = table.sparse_read([2, 0, 2]) * 2
    gradient = tape.gradient(y, table)
    return [type(gradient).__name__, gradient.values, tf.convert_to_tensor(gradient), gradient.shape]


def case_nests():
    nest = collections.OrderedDict(b=Pair(1, [2, 3]), a=(4, None))
    doubled = tf.nest.map_structure(lambda x, y: x and x + y, nest, nest)
    return [tf.nest.flatten(nest), doubled, list(doubled), tf.nest.pack_sequence_as(nest, range(5))]


def case_int64_has_numpys_own_type():
    ids = tf.range(2, dtype=tf.int64)
    with tf.Graph().as_default(), v1.Session() as session:
        fetched = session.run(tf.argmax(v1.placeholder_with_default([1, 2], [2])))
    return [isinstance(each, np.int64) for each in (ids[0].numpy(), ids.numpy()[0], np.asarray(ids)[0], fetched)]


def case_mixed_dtypes_in_a_graph():
    with tf.Graph().as_default():
        x, i = tf.ones([1, 1]), tf.ones([1, 1], tf.int32)
        ops = [tf.add, tf.matmul, lambda a, b: a * b, lambda *both: tf.concat(both, 0), lambda _, b: 1.5 * b]
        ops += [lambda a, b: tf.where(a > 0, a, b), lambda a, b: v1.where(a > 0, a, b)]
        return [raises(TypeError, lambda op=op: op(x, i)) for op in ops]


def case_what_a_graph_keeps():
    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [], "x")
        y = tf.multiply(x, tf.Variable(1.0), "y")
        step = v1.train.GradientDescentOptimizer(0.1).minimize(y)
        found = graph.get_tensor_by_name("x:0"), graph.get_tensor_by_name("y:0")
        return found[0] is x, found[1] is y, v1.get_collection(v1.GraphKeys.TRAIN_OP) == [step]


def case_uninitialized_variables():
    with tf.Graph().as_default(), v1.Session() as session:
        a, b = tf.Variable(1.0, name="a"), tf.Variable(2, name="b")
        asked = v1.report_uninitialized_variables(), v1.is_variable_initialized(a), v1.is_variable_initialized(b)
        before = session.run(asked)
        session.run(a.initializer)
        return before, session.run(asked), v1.Session().run(asked)


def case_error_codes():
    kinds = [v1.errors.exception_type_from_error_code(code) for code in range(1, 17)]
    codes = tf.errors.OK, tf.errors.OUT_OF_RANGE, v1.errors.error_code_from_exception_type(tf.errors.DataLossError)
    return [kind.__name__ for kind in kinds], codes
