"""tf.app."""

import sys
from collections.abc import Callable
from typing import Any

from reckon._framework.namespace import namespace
from reckon.compat.v1 import flags

__all__ = ["flags", "run"]


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parses the flags, calls `main` with the other arguments, unknown flags included, and exits with its result."""
    from absl import app

    app.run(main or sys.modules["__main__"].main, argv, flags_parser=lambda given: flags.FLAGS(given, known_only=True))


namespace(__name__)
