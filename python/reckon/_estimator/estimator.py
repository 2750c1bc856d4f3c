"""Trains, evaluates, predicts with and exports the model that a function builds."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import _reckon as core
from reckon._estimator.calling import (
    Function,
    PathLike,
    call_by_names,
    expect_parameters_among,
    parameters_of,
    path_text,
    whole,
)
from reckon._estimator.hook import CheckpointSaverListener, SessionRunHook, to_library_hooks, to_library_listeners
from reckon._estimator.hparams import HParams
from reckon._estimator.model_call import ModelCall, metrics_of, restoring
from reckon._estimator.receivers import library_receiver_fn
from reckon._estimator.run_config import RunConfig
from reckon._estimator.spec import EstimatorSpec, ModeKeys
from reckon._estimator.warm_start import WarmStartSettings, as_warm_start_settings
from reckon._framework.log import NOTICE, logger
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse

type Hooks = Iterable[SessionRunHook] | None
type Files = Mapping[str, PathLike] | None


def copy_of_params(params: Any) -> Any:
    """New containers around the same objects, since columns and tables are known by their identity."""
    if isinstance(params, dict | HParams):
        copied = copy.copy(params)
        entries = copied if isinstance(copied, dict) else vars(copied)
        entries.update({key: copy_of_params(value) for key, value in entries.items()})
        return copied
    return [copy_of_params(item) for item in params] if type(params) is list else params


def extra_files(assets_extra: Files) -> dict[str, str]:
    return {name: path_text(source) for name, source in (assets_extra or {}).items()}


def rows_of(batch: Any) -> Iterator[Any]:
    columns = batch if isinstance(batch, Mapping) else {"predictions": batch}
    sizes = {key: len(value) if isinstance(value, np.ndarray) else None for key, value in columns.items()}
    if None in sizes.values() or len(set(sizes.values())) > 1:
        raise ValueError(
            f"Each prediction must be dense with one row for each example, and their rows are {sizes}. "
            "Mend the model, or set yield_single_examples=False."
        )
    if columns is not batch:
        return iter(batch)
    keys = list(batch)
    return (dict(zip(keys, row, strict=False)) for row in zip(*batch.values(), strict=True))


class Estimator:
    """The model lives in its folder: each call builds a new graph, and starts from the newest checkpoint there."""

    def __init__(
        self,
        model_fn: Function,
        model_dir: PathLike | None = None,
        config: RunConfig | None = None,
        params: Any = None,
        warm_start_from: WarmStartSettings | PathLike | None = None,
    ) -> None:
        if not isinstance(config, RunConfig | None):
            raise ValueError(f"config must be a tf.estimator.RunConfig, not {config!r:.100}.")
        if model_fn is None or "features" not in parameters_of(model_fn):
            raise ValueError("An Estimator needs a model_fn, and that needs a parameter named `features`.")
        if params is not None and "params" not in parameters_of(model_fn):
            raise ValueError("The Estimator has params, and its model_fn has no parameter named `params`. Add one.")
        expect_parameters_among(model_fn, "model_fn", "features", "labels", "mode", "params", "config")
        self._model_fn, self._params = model_fn, {} if params is None else copy_of_params(params)
        self._warm_start_settings = as_warm_start_settings(warm_start_from)

        config, folder = config or RunConfig(), path_text(model_dir)
        if folder and config.model_dir and Path(folder).resolve() != Path(config.model_dir).resolve():
            raise ValueError(f"model_dir is {folder!r}, but the config's is {config.model_dir!r}. Keep one.")
        self._config, self._model_dir = config, folder or config.model_dir or ""
        if not self._model_dir:
            self._model_dir = self._library().model_dir
            logger.log(NOTICE, "There is no model_dir, so the model goes to %s.", self._model_dir)
        self._config = config.replace(model_dir=self._model_dir)

    @property
    def model_dir(self) -> str:
        return self._model_dir

    @property
    def config(self) -> RunConfig:
        return copy.copy(self._config)

    @property
    def params(self) -> Any:
        return copy_of_params(self._params)

    @property
    def model_fn(self) -> Function:
        """With this estimator's params bound."""
        return lambda features, labels, mode, config: self._call_model_fn(features, labels, mode, config)

    def _library(self) -> core.Estimator:
        return ModelCall(self).library_estimator()

    def _params_for(self, mode: str) -> Any:
        return self.params

    def _call_input_fn(self, input_fn: Function, mode: str) -> Any:
        offered = {"mode": mode, "params": self._params_for(mode), "config": self.config}
        if (strategy := self._config._strategy_for(mode)) is not None:
            offered["input_context"] = strategy._input_context(self._config, is_training=mode == ModeKeys.TRAIN)
        return call_by_names(input_fn, **offered)

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        if labels is not None and "labels" not in parameters_of(self._model_fn):
            raise ValueError("The input has labels, and the model_fn has no parameter named `labels`. Add one.")
        spec = call_by_names(
            self._model_fn, features=features, labels=labels, mode=mode, params=self.params, config=config
        )
        if not isinstance(spec, EstimatorSpec):
            raise ValueError(
                f"In the mode {mode!r}, the model_fn returned {spec!r:.100}. It must return an EstimatorSpec."
            )
        return spec

    def train(
        self,
        input_fn: Function,
        hooks: Hooks = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Iterable[CheckpointSaverListener] | None = None,
    ) -> Self:
        """Ctrl-C has it save a checkpoint, and then raise KeyboardInterrupt."""
        call = ModelCall(self)
        read, listeners = call.reader(input_fn, ModeKeys.TRAIN), to_library_listeners(saving_listeners)
        with restoring():
            call.library_estimator().train(read, to_library_hooks(hooks), whole(steps), whole(max_steps), listeners)
        return self

    def evaluate(
        self,
        input_fn: Function,
        steps: int | None = None,
        hooks: Hooks = None,
        checkpoint_path: PathLike | None = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        call = ModelCall(self)
        read, checkpoint = call.reader(input_fn, ModeKeys.EVAL), path_text(checkpoint_path)
        library = call.library_estimator()
        with restoring():
            result = library.evaluate(read, whole(steps), to_library_hooks(hooks), checkpoint, name or "")
        return metrics_of(result, call.metric_dtypes)

    def predict(
        self,
        input_fn: Function,
        predict_keys: Sequence[str] | None = None,
        hooks: Hooks = None,
        checkpoint_path: PathLike | None = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        call = ModelCall(self, predict_keys)
        read = call.reader(input_fn, ModeKeys.PREDICT)
        with restoring():
            batches = call.library_estimator().predict(read, to_library_hooks(hooks), path_text(checkpoint_path))
            values = batches.next()
        while values is not None:
            batch = call.predictions.results(values)
            yield from rows_of(batch) if yield_single_examples else [batch]
            values = batches.next()

    def export_saved_model(
        self,
        export_dir_base: PathLike,
        serving_input_receiver_fn: Function,
        assets_extra: Files = None,
        as_text: bool = False,
        checkpoint_path: PathLike | None = None,
        experimental_mode: str = ModeKeys.PREDICT,
    ) -> bytes:
        if experimental_mode != ModeKeys.PREDICT:
            refuse(f"An export of the mode {experimental_mode!r}", "Only prediction is exported.")
        receive, extra = library_receiver_fn(serving_input_receiver_fn), extra_files(assets_extra)
        warm_start = self._warm_start_settings and self._warm_start_settings.ckpt_to_initialize_from
        checkpoint = checkpoint_path or self.latest_checkpoint() or warm_start or self._require_checkpoint()
        base = path_text(export_dir_base)
        with restoring():
            folder = self._library().export_saved_model(base, receive, extra, path_text(checkpoint))
        if as_text:
            core.write_text_graph(folder)
        return os.fsencode(folder)

    def export_savedmodel(
        self,
        export_dir_base: PathLike,
        serving_input_receiver_fn: Function,
        assets_extra: Files = None,
        as_text: bool = False,
        checkpoint_path: PathLike | None = None,
        strip_default_attrs: bool = False,  # It changes only the size of the file.
    ) -> bytes:
        return self.export_saved_model(
            export_dir_base, serving_input_receiver_fn, assets_extra, as_text, checkpoint_path
        )

    def experimental_export_all_saved_models(
        self,
        export_dir_base: PathLike,
        input_receiver_fn_map: Mapping[str, Function],
        assets_extra: Files = None,
        as_text: bool = False,
        checkpoint_path: PathLike | None = None,
    ) -> bytes:
        if list(input_receiver_fn_map) != [ModeKeys.PREDICT]:
            refuse(f"An export of the modes {list(input_receiver_fn_map)}", "Only prediction is exported.")
        receiver_fn = input_receiver_fn_map[ModeKeys.PREDICT]
        return self.export_saved_model(export_dir_base, receiver_fn, assets_extra, as_text, checkpoint_path)

    def eval_dir(self, name: str | None = None) -> str:
        return os.path.join(self.model_dir, f"eval_{name}" if name else "eval")  # noqa: PTH118 (it keeps a leading "./")

    def latest_checkpoint(self) -> str | None:
        return self._library().latest_checkpoint()

    def _require_checkpoint(self) -> str:
        if (checkpoint := self.latest_checkpoint()) is None:
            raise ValueError(f"There is no checkpoint in {self.model_dir}. Train the model first.")
        return checkpoint

    def get_variable_names(self) -> list[str]:
        self._require_checkpoint()
        return self._library().get_variable_names()

    def get_variable_value(self, name: str) -> Any:
        self._require_checkpoint()
        return self._library().get_variable_value(name.removesuffix(":0")).numpy()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise explain_missing_member(self, name)
