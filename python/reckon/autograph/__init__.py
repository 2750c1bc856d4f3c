"""tf.autograph."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from reckon._autograph.conversion import convert
from reckon._framework.namespace import namespace
from reckon._framework.refusal import refuse_if_set

if TYPE_CHECKING:
    from reckon.autograph import experimental as experimental

__all__ = ["set_verbosity", "to_graph"]


def to_graph(entity: Callable[..., Any], recursive: bool = True, experimental_optional_features: object = None) -> Any:
    """The functions that it calls are always converted too."""
    refuse_if_set("tf.autograph.to_graph", experimental_optional_features=experimental_optional_features)
    return convert(entity)


def set_verbosity(level: int, alsologtostdout: bool = False) -> None:
    """Conversion logs nothing."""


namespace(__name__)
