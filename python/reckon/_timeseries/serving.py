"""Calls an export that `tf.saved_model.loader.load` has put into a session."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reckon._timeseries.inputs import continuation_features, state_in
from reckon._timeseries.keys import Times, Values

type Arrays = Mapping[str, Any]


def _run(signatures: Any, key: str, session: Any, features: Arrays) -> dict[str, Any]:
    signature = signatures.signature_def[key]
    if missing := signature.inputs.keys() - features.keys():
        raise ValueError(f"The export also needs the features {sorted(missing)}.")
    feeds = {}
    for name, info in signature.inputs.items():
        array = np.asarray(features[name])
        is_column = array.ndim == len(info.tensor_shape.dim) + 1 and array.shape[-1] == 1
        feeds[info.name] = array[..., 0] if is_column else array
    results: dict[str, Any] = session.run({name: info.name for name, info in signature.outputs.items()}, feeds)
    return results


def _as_batch(features: Arrays) -> dict[str, Any]:
    is_single = np.ndim(features[Times.TIMES]) < 2
    batch = {key: np.atleast_1d(x)[np.newaxis] if is_single else np.asarray(x) for key, x in features.items()}
    batch[Values.VALUES] = batch[Values.VALUES].reshape(*batch[Times.TIMES].shape, -1)
    return batch


def predict_continuation(
    continue_from: Arrays,
    signatures: Any,
    session: Any,
    steps: int | None = None,
    times: Any = None,
    exogenous_features: Arrays | None = None,
) -> dict[str, Any]:
    features = continuation_features(continue_from, steps, times, exogenous_features)
    return _run(signatures, "from_state:serving_default", session, {key: x.numpy() for key, x in features.items()})


def cold_start_filter(signatures: Any, session: Any, features: Arrays) -> dict[str, Any]:
    """The state after the values of `features`."""
    batch = _as_batch(features)
    return state_in(_run(signatures, "serving_default", session, batch)) | {Times.TIMES: batch[Times.TIMES]}


def filter_continuation(continue_from: Arrays, signatures: Any, session: Any, features: Arrays) -> dict[str, Any]:
    """The same, for values that follow those of an earlier state."""
    batch = _as_batch(features) | state_in(continue_from)
    return state_in(_run(signatures, "update:serving_default", session, batch)) | {Times.TIMES: batch[Times.TIMES]}
