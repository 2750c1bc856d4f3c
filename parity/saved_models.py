"""Loads an export in each of TensorFlow's two ways."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import tensorflow as tf

v1 = tf.compat.v1

Run = Callable[[str, Mapping[str, Any]], Mapping[str, tf.Tensor]]


@contextmanager
def loaded(folder: str, *, only_in_session: bool = False) -> Iterator[dict[str, Run]]:
    """Functions from a signature's key and its inputs to its outputs. TF Serving does as the Session does."""
    model: Any = None if only_in_session else tf.saved_model.load(folder)
    session = v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        signatures = v1.saved_model.loader.load(session, ["serve"], folder).signature_def

    def in_session(key: str, inputs: Mapping[str, Any]) -> Mapping[str, tf.Tensor]:
        feeds = {info.name: inputs[name] for name, info in signatures[key].inputs.items()}
        values = session.run({name: info.name for name, info in signatures[key].outputs.items()}, feeds)
        return {name: tf.constant(values[name], info.dtype) for name, info in signatures[key].outputs.items()}

    def as_function(key: str, inputs: Mapping[str, Any]) -> Any:
        dtypes = {name: info.dtype for name, info in signatures[key].inputs.items()}
        return model.signatures[key](**{name: tf.constant(x, dtypes[name]) for name, x in inputs.items()})

    try:
        yield {"Session": in_session} | ({} if only_in_session else {"tf.saved_model.load": as_function})
    finally:
        session.close()
