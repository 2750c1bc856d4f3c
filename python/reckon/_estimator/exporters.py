"""Exporters write SavedModels as train_and_evaluate goes, each into "export/NAME" in the model folder."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

import _reckon as core
from reckon._estimator.calling import Function, PathLike, path_text
from reckon._estimator.estimator import Estimator, Files, extra_files
from reckon._estimator.model_call import metrics_of
from reckon._estimator.receivers import library_receiver_fn
from reckon._framework.arguments import static_int

type EvalResult = Mapping[str, Any]


class Exporter:
    """A subclass gives it a `name`, and an `export`."""

    name: Any

    def export(
        self,
        estimator: Estimator,
        export_path: PathLike,
        checkpoint_path: PathLike,
        eval_result: EvalResult,
        is_the_final_export: bool,
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `export`.")


class LibraryExporter(Exporter):
    def __init__(self, name: str, handle: core.Exporter, as_text: bool) -> None:
        self._name, self._handle = name, handle.also_as_text() if as_text else handle

    @property
    def name(self) -> str:
        return self._name

    def export(
        self,
        estimator: Estimator,
        export_path: PathLike,
        checkpoint_path: PathLike,
        eval_result: EvalResult,
        is_the_final_export: bool,
    ) -> bytes | None:
        scores = dict(eval_result or {})
        step = int(scores.pop("global_step", 0))
        numbers = {name: float(value) for name, value in scores.items() if isinstance(value, int | float | np.number)}
        where = estimator._library(), path_text(export_path), path_text(checkpoint_path)
        folder = self._handle.export_model(*where, core.EvaluateResult(numbers, step), bool(is_the_final_export))
        return None if folder is None else os.fsencode(folder)


def _loss_is_smaller(best_eval_result: EvalResult, current_eval_result: EvalResult) -> bool:
    return bool(current_eval_result["loss"] < best_eval_result["loss"])


class BestExporter(LibraryExporter):
    """It compares with what its newest export says of itself, so it has no use for `event_file_pattern`."""

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Any = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[..., Any] = _loss_is_smaller,
        assets_extra: Files = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        # For the many subclasses whose `export` copies the best checkpoints instead.
        self._compare_fn = compare_fn
        self._best_eval_result: EvalResult | None = None

        def compare(best: core.EvaluateResult, current: core.EvaluateResult) -> bool:
            return bool(compare_fn(best_eval_result=metrics_of(best), current_eval_result=metrics_of(current)))

        receive, extra = library_receiver_fn(serving_input_receiver_fn), extra_files(assets_extra)
        super().__init__(name, core.Exporter.best(name, receive, compare, extra, exports_to_keep), as_text)


class LatestExporter(LibraryExporter):
    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Function,
        assets_extra: Files = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        receive, extra = library_receiver_fn(serving_input_receiver_fn), extra_files(assets_extra)
        kept = None if exports_to_keep is None else static_int(exports_to_keep, "exports_to_keep")
        super().__init__(name, core.Exporter.latest(name, receive, extra, kept), as_text)


class FinalExporter(LibraryExporter):
    def __init__(
        self, name: str, serving_input_receiver_fn: Function, assets_extra: Files = None, as_text: bool = False
    ) -> None:
        receive, extra = library_receiver_fn(serving_input_receiver_fn), extra_files(assets_extra)
        super().__init__(name, core.Exporter.final(name, receive, extra), as_text)
