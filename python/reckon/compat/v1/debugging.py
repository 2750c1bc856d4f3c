"""tf.compat.v1.debugging, where it differs from tf.debugging."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._ops.checks import assert_rank_at_least_v1 as assert_rank_at_least
from reckon._ops.checks import assert_rank_in_v1 as assert_rank_in
from reckon._ops.checks import assert_rank_v1 as assert_rank
from reckon._ops.elementwise import is_finite, is_inf, is_nan
from reckon._ops.reductions import is_non_decreasing, is_strictly_increasing
from reckon._ops.v1 import (
    assert_all_finite,
    assert_equal,
    assert_greater,
    assert_greater_equal,
    assert_less,
    assert_less_equal,
    assert_near,
    assert_negative,
    assert_non_negative,
    assert_non_positive,
    assert_none_equal,
    assert_positive,
    assert_scalar,
)

__all__ = [
    "assert_all_finite",
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_less",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_rank",
    "assert_rank_at_least",
    "assert_rank_in",
    "assert_scalar",
    "is_finite",
    "is_inf",
    "is_nan",
    "is_non_decreasing",
    "is_strictly_increasing",
]

if TYPE_CHECKING:
    from reckon.debugging import *  # type: ignore[assignment]

namespace(__name__)
