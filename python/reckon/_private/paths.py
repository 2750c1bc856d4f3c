"""TensorFlow's own modules, which scripts were never meant to import and did: `tensorflow.python.ops.math_ops`.

Each is a window on the public namespaces that have its names.
"""

import importlib
from types import ModuleType
from typing import Any

from reckon._framework.namespace import V1, UnsupportedNameError

# From a path, or the start of several, to the namespaces under tf.compat.v1 that are searched, in order. "" is
# tf.compat.v1 itself, and one that starts with an underscore is a module of the package.
SOURCES = {
    "core.example": ["train"],
    "core.framework.node_def_pb2": ["_private.names"],
    "core.framework.summary_pb2": [""],
    "core.protobuf.config_pb2": [""],
    "python.client": ["", "_private.names"],
    "python.data": ["data", "data.experimental"],
    "python.eager": [""],
    "python.estimator": ["estimator", "estimator.export", "estimator.inputs", "estimator.experimental"],
    "python.estimator.canned": ["estimator", "estimator.experimental", "_private.canned"],
    "python.estimator.head": ["estimator"],
    "python.feature_column": ["feature_column", "_columns.columns"],
    "python.framework": ["", "dtypes", "errors", "_private.names"],
    "python.layers": ["layers"],
    "python.lib.io": ["io.gfile", "python_io", "_private.names"],
    "python.ops": ["", "math", "nn", "debugging", "_private.names"],
    "python.ops.image_ops": ["image"],
    "python.ops.init_ops": ["", "initializers"],
    "python.ops.lookup_ops": ["contrib.lookup", "lookup", ""],
    "python.ops.losses": ["losses"],
    "python.ops.metrics": ["metrics"],
    "python.ops.metrics_impl": ["metrics", "_private.names"],
    "python.ops.nn": ["nn"],
    "python.ops.nn_impl": ["nn"],
    "python.ops.nn_ops": ["nn"],
    "python.ops.rnn_cell": ["nn.rnn_cell"],
    "python.ops.rnn_cell_impl": ["nn.rnn_cell"],
    "python.platform.app": ["app"],
    "python.platform.flags": ["flags"],
    "python.platform.gfile": ["gfile"],
    "python.platform.tf_logging": ["logging"],
    "python.pywrap_tensorflow": ["train"],
    "python.saved_model": ["saved_model"],
    "python.summary": ["summary", "train"],
    "python.tf2": ["_private.names"],
    "python.tpu": ["tpu", "estimator.tpu"],
    "python.training": ["train", "_private.names"],
    "python.util": ["nest", "compat", "_private.names"],
}

# The modules in each of those. Any other name there is looked up in the sources.
MODULES = {
    "core.example": "example_pb2 feature_pb2",
    "python.client": "device_lib session timeline",
    "python.data": "ops",
    "python.data.ops": "dataset_ops iterator_ops readers",
    "python.eager": "backprop context",
    "python.estimator": "canned estimator export exporter inputs model_fn run_config training",
    "python.estimator.canned": "baseline dnn dnn_linear_combined head linear metric_keys optimizers prediction_keys",
    "python.estimator.export": "export export_lib export_output",
    "python.estimator.head": "base_head binary_class_head multi_class_head multi_head multi_label_head regression_head",
    "python.estimator.inputs": "numpy_io pandas_io",
    "python.feature_column": "feature_column feature_column_lib feature_column_v2",
    "python.framework": "constant_op device dtypes errors errors_impl ops random_seed smart_cond sparse_tensor "
    "tensor_shape tensor_util",
    "python.layers": "base convolutional core normalization pooling",
    "python.lib.io": "file_io tf_record",
    "python.ops": "array_ops check_ops clip_ops control_flow_ops embedding_ops functional_ops gradients math_ops "
    "parsing_ops partitioned_variables random_ops rnn script_ops sparse_ops state_ops string_ops tensor_array_ops "
    "variable_scope variables",
    "python.ops.losses": "losses",
    "python.saved_model": "signature_constants tag_constants",
    "python.summary": "summary summary_iterator writer",
    "python.summary.writer": "writer writer_cache",
    "python.training": "adagrad adam basic_session_run_hooks checkpoint_utils device_setter ftrl gradient_descent "
    "momentum "
    "learning_rate_decay monitored_session moving_averages optimizer rmsprop saver session_run_hook training "
    "training_util",
    "python.util": "compat deprecation nest",
}


def _source(name: str) -> ModuleType:
    return importlib.import_module(f"reckon.{name}" if name.startswith("_") else f"{V1}.{name}".rstrip("."))


class PrivatePath(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__path__":
            return []
        here = self.__name__.removeprefix("reckon.")
        inner = f"{here}.{name}"
        if inner == "python.keras":
            return _source("keras")
        if name in MODULES.get(here, "").split() or any(f"{path}.".startswith(f"{inner}.") for path in SOURCES):
            setattr(self, name, PrivatePath(f"reckon.{inner}"))
            return getattr(self, name)
        while here and here not in SOURCES:
            here = here.rpartition(".")[0]
        for source in map(_source, [] if name.startswith("__") else SOURCES.get(here, [])):
            # Many names lost a leading underscore when they became public.
            for spelling in (name, name.removeprefix("_")):
                if hasattr(source, spelling):
                    return getattr(source, spelling)
        message = f"tensorflow.{inner} is private to TensorFlow, and is not supported. Use its name in tf.compat.v1."
        raise UnsupportedNameError(message, name=None, obj=None)
