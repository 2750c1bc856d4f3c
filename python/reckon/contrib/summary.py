"""tf.contrib.summary: TF 2's summaries, where the step is the global step unless one is given."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon import summary
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike
from reckon._training.steps import get_or_create_global_step
from reckon.compat.v1.summary import all_v2_summary_ops as all_summary_ops
from reckon.compat.v1.summary import initialize
from reckon.summary import SummaryWriter, create_file_writer, flush, should_record_summaries

__all__ = [
    "SummaryWriter",
    "all_summary_ops",
    "always_record_summaries",
    "create_file_writer",
    "flush",
    "histogram",
    "initialize",
    "never_record_summaries",
    "record_summaries_every_n_global_steps",
    "scalar",
    "should_record_summaries",
]


def always_record_summaries() -> Any:
    return summary.record_if(True)


def never_record_summaries() -> Any:
    return summary.record_if(False)


def record_summaries_every_n_global_steps(n: int, global_step: TensorLike = None) -> Any:
    step = get_or_create_global_step() if global_step is None else global_step
    return summary.record_if(lambda: tf.equal(step % n, 0))


def _at_global_step(write: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(name: str, tensor: TensorLike, family: str | None = None, step: TensorLike = None) -> Tensor:
        tag = f"{family}/{family}/{name}" if family else name
        return write(tag, tensor, get_or_create_global_step() if step is None else step)

    return function


scalar, histogram = _at_global_step(summary.scalar), _at_global_step(summary.histogram)

namespace(__name__)
