"""What the signatures of an export give."""

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.structure import encode, to_tensors
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense

DEFAULT_SIGNATURE = "serving_default"

type LibraryOutput = core.ClassificationOutput | core.RegressionOutput | core.PredictOutput


class ExportOutput:
    def _to_library(self) -> LibraryOutput:
        raise TypeError(f"{type(self).__name__} cannot be exported. Use a PredictOutput, which takes any tensors.")


def _checked(value: Any, name: str, *, is_text: bool = False) -> Tensor:
    if not is_dense(value) or not (value.dtype is dtypes.string if is_text else value.dtype.is_floating):
        raise ValueError(f"`{name}` must be a tensor of {'strings' if is_text else 'floats'}, not {value!r:.100}.")
    return convert_to_tensor(value)


class ClassificationOutput(ExportOutput):
    def __init__(self, scores: Any = None, classes: Any = None) -> None:
        if scores is None and classes is None:
            raise ValueError("A ClassificationOutput needs scores, classes or both.")
        self.scores: Any = None if scores is None else _checked(scores, "scores")
        self.classes: Any = None if classes is None else _checked(classes, "classes", is_text=True)

    def _to_library(self) -> LibraryOutput:
        return core.ClassificationOutput(self.scores, self.classes)


class RegressionOutput(ExportOutput):
    def __init__(self, value: Any) -> None:
        self.value = _checked(value, "value")

    def _to_library(self) -> LibraryOutput:
        return core.RegressionOutput(self.value)


class PredictOutput(ExportOutput):
    def __init__(self, outputs: Any) -> None:
        self.outputs = dict(outputs) if isinstance(outputs, Mapping) else {"output": outputs}

    def _to_library(self) -> LibraryOutput:
        return core.PredictOutput(encode(to_tensors(self.outputs)))


def output_from_library(output: LibraryOutput) -> ExportOutput:
    if isinstance(output, core.ClassificationOutput):
        return ClassificationOutput(output.scores, output.classes)
    if isinstance(output, core.RegressionOutput):
        return RegressionOutput(output.value)
    return PredictOutput(output.outputs)


def with_default_signature(outputs: Any, predictions: Any) -> dict[str, ExportOutput]:
    if outputs is None:
        return {DEFAULT_SIGNATURE: PredictOutput(predictions)}
    if not isinstance(outputs, Mapping) or not all(isinstance(each, ExportOutput) for each in outputs.values()):
        raise TypeError(f"export_outputs must be a dict of ExportOutputs, such as PredictOutput, not {outputs!r:.100}.")
    if len(outputs) > 1 and DEFAULT_SIGNATURE not in outputs:
        raise ValueError(f"None of the export_outputs {list(outputs)} is the default. Name one {DEFAULT_SIGNATURE!r}.")
    return {**outputs, DEFAULT_SIGNATURE: next(iter(outputs.values()))} if len(outputs) == 1 else dict(outputs)
